\* exit 13, trace of 2
---- MODULE SymmetryHidesNoCycle ----
EXTENDS TLC
CONSTANTS Nodes, None
VARIABLE holder
Take(n) == holder = None /\ holder' = n
Drop == holder # None /\ holder' = None
Next == Drop \/ \E n \in Nodes : Take(n)
Swaps == Permutations(Nodes)
Served == \A n \in Nodes : []<>(holder = n)
Spec == holder = None /\ [][Next]_holder /\ WF_holder(Next)
====
---- CONFIG SymmetryHidesNoCycle ----
SPECIFICATION Spec PROPERTY Served SYMMETRY Swaps
CONSTANTS Nodes = {a, b}  None = None
====
