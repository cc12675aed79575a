---- MODULE Level ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == UNCHANGED <<count, total>>
Inv == count' = count
====
---- CONFIG Level ----
INIT Init NEXT Next INVARIANT Inv
====
