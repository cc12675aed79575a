---- MODULE Arity ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Add(a, b) == a + b
Next == count' = Add(count) /\ UNCHANGED total
====
---- CONFIG Arity ----
INIT Init NEXT Next
====
