\* exit 11, trace of 4
---- MODULE Deadlock ----
EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == x < 6 /\ x' \in {x + 1, x + 2}
====
---- CONFIG Deadlock ----
INIT Init NEXT Next
====
