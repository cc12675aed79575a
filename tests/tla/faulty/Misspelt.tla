---- MODULE Misspelt ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == count' = cuont + 1 /\ UNCHANGED total
====
---- CONFIG Misspelt ----
INIT Init NEXT Next
====
