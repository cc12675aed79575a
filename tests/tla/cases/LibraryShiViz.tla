\* exit 12, trace of 3
---- MODULE LibraryShiViz ----
EXTENDS Naturals, ShiViz
VARIABLE pc
Init == pc = [p \in {"left", "right"} |-> 0]
Next == \E p \in DOMAIN pc : pc[p] < 2 /\ pc' = [pc EXCEPT ![p] = @ + 1]
NeverTwice == ~(Host = "right" /\ Clock = "{\"left\":0,\"right\":2}")
====
---- CONFIG LibraryShiViz ----
INIT Init
NEXT Next
INVARIANT NeverTwice
====
