---- MODULE Queue ----
\* CHOOSE serves the same node whoever has waited longer, so one order of arrival breaks InTurn.
EXTENDS Naturals, TLC
CONSTANTS Nodes, None
VARIABLES oldest, waiting, served, clock
vars == <<oldest, waiting, served, clock>>
Init == oldest = None /\ waiting = {} /\ served = None /\ clock = 0
Join(n) == /\ n \notin waiting /\ waiting' = waiting \cup {n}
           /\ oldest' = (IF waiting = {} THEN n ELSE oldest) /\ UNCHANGED <<served, clock>>
Serve == /\ waiting = Nodes /\ served = None /\ served' = CHOOSE n \in waiting : TRUE
         /\ UNCHANGED <<oldest, waiting, clock>>
Tick == served # None /\ clock' = (clock + 1) % 40 /\ UNCHANGED <<oldest, waiting, served>>
Next == Serve \/ Tick \/ \E n \in Nodes : Join(n)
Spec == Init /\ [][Next]_vars /\ \A n \in Nodes : WF_vars(Join(n))
InTurn == served \in {None, oldest}
Joins == \A n \in Nodes : <>(n \in waiting)
Alike == Permutations(Nodes)
====
