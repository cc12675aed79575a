//! Lasso checks systems against temporal properties under weak and strong fairness.
