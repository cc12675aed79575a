---- MODULE CallChain ----
EXTENDS Naturals
VARIABLES count, total
Init == count = 0 /\ total = 0
Price(n) == <<5, 7>>[n]
Cost == Price(count + 1)
Next == count' = count + 1 /\ total' = total + Cost
====
---- CONFIG CallChain ----
INIT Init NEXT Next
====
