---- MODULE Unassigned ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == \/ count = 0 /\ count' = 1 /\ total' = 1
        \/ count = 1 /\ count' = 2
====
---- CONFIG Unassigned ----
INIT Init NEXT Next
====
