\* exit 12, trace of 5
---- MODULE LateChange ----
EXTENDS Naturals
VARIABLES x, late
Init == x = 0 /\ late = FALSE
Next == x' = (x + 1) % 9 /\ late' = (x = 3)
Early == ~late
====
---- CONFIG LateChange ----
INIT Init NEXT Next INVARIANT Early
====
