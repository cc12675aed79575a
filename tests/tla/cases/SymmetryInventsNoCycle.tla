\* exit 0, 2 states
---- MODULE SymmetryInventsNoCycle ----
EXTENDS TLC
CONSTANTS Nodes, None
VARIABLE holder
Take(n) == holder = None /\ holder' = n
Drop == holder # None /\ holder' = None
Next == Drop \/ \E n \in Nodes : Take(n)
Swaps == Permutations(Nodes)
Served == \A n \in Nodes : []<>(holder = n)
Spec == /\ holder = None /\ [][Next]_holder /\ WF_holder(Drop)
        /\ \A n \in Nodes : SF_holder(Take(n))
====
---- CONFIG SymmetryInventsNoCycle ----
SPECIFICATION Spec PROPERTY Served SYMMETRY Swaps
CONSTANTS Nodes = {a, b}  None = None
====
