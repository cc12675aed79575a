\* exit 0, 4 states
---- MODULE SymmetricSetsAlone ----
EXTENDS TLC
CONSTANT Nodes
VARIABLE up
Init == up = {}
Next == \E n \in Nodes : up' = up \cup {n}
Swaps == Permutations(Nodes)
====
---- CONFIG SymmetricSetsAlone ----
INIT Init NEXT Next SYMMETRY Swaps CONSTANT Nodes = {a, b, c}
====
