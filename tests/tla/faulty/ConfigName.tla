---- MODULE ConfigName ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Next == UNCHANGED <<count, total>>
Bounded == count < 3
====
---- CONFIG ConfigName ----
INIT Init NEXT Next INVARIANT Bonded
====
