\* exit 14, trace of 3
---- MODULE Assertion ----
EXTENDS Naturals, TLC
VARIABLE x
Init == x = 0
Next == Assert(x < 2, "too far") /\ x' = x + 1
====
---- CONFIG Assertion ----
INIT Init NEXT Next
====
