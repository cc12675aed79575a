---- MODULE Syntax ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == count' = (count + 1 /\ UNCHANGED total
====
---- CONFIG Syntax ----
INIT Init NEXT Next
====
