---- MODULE Incomparable ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == UNCHANGED <<count, total>>
Inv == count # "none"
====
---- CONFIG Incomparable ----
INIT Init NEXT Next INVARIANT Inv
====
