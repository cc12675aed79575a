\* exit 12, trace of 4
---- MODULE OutsideConstraint ----
EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == x' = x + 1
Small == x < 3
====
---- CONFIG OutsideConstraint ----
INIT Init NEXT Next CONSTRAINT Small INVARIANT Small
====
