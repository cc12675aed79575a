---- MODULE Ranks ----
EXTENDS Naturals, Steps, TLC
CONSTANT Nodes
VARIABLE dials
Dial == INSTANCE Dial
Size == IF (CHOOSE s \in {"z", "a"} : TRUE) = "z" THEN 4 ELSE 3
Init == dials = [n \in Nodes |-> Dial!Start @@ ("b" :> 0)]
Next == \E n \in Nodes :
    \/ dials' = [dials EXCEPT ![n]["b"] = Around(@, Size)]
    \/ dials' = [dials EXCEPT ![n] = Dial!Turn(@)]
Alike == Permutations(Nodes)
====
