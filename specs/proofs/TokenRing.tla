------------------------------ MODULE TokenRing ------------------------------
(***************************************************************************)
(* Termination detection on a ring: Dijkstra, Feijen and van Gasteren,     *)
(* EWD840. A token goes round from node N - 1 down to node 0. A node that  *)
(* wakes one which the token may have passed taints itself, and then the   *)
(* token.                                                                  *)
(***************************************************************************)
EXTENDS Naturals

CONSTANT N
ASSUME N \in Nat /\ N > 0

VARIABLES busy, tainted, token

vars == <<busy, tainted, token>>
Nodes == 0..N - 1

Init ==
    /\ busy \in [Nodes -> BOOLEAN]
    /\ tainted \in [Nodes -> BOOLEAN]
    /\ token \in [place : Nodes, tainted : {TRUE}]

Launch ==
    /\ token.place = 0
    /\ token.tainted \/ tainted[0]
    /\ token' = [place |-> N - 1, tainted |-> FALSE]
    /\ tainted' = [tainted EXCEPT ![0] = FALSE]
    /\ UNCHANGED busy

Pass(n) ==
    /\ n > 0 /\ token.place = n
    /\ ~busy[n] \/ tainted[n] \/ token.tainted
    /\ token' = [token EXCEPT !.place = n - 1, !.tainted = @ \/ tainted[n]]
    /\ tainted' = [tainted EXCEPT ![n] = FALSE]
    /\ UNCHANGED busy

Wake(n, other) ==
    /\ busy[n] /\ other # n
    /\ busy' = [busy EXCEPT ![other] = TRUE]
    /\ tainted' = [tainted EXCEPT ![n] = @ \/ other > n]
    /\ UNCHANGED token

Rest(n) == busy[n] /\ busy' = [busy EXCEPT ![n] = FALSE] /\ UNCHANGED <<tainted, token>>

Next == Launch \/ \E n \in Nodes : Pass(n) \/ Rest(n) \/ \E other \in Nodes : Wake(n, other)
Spec == Init /\ [][Next]_vars

Detected == token.place = 0 /\ ~token.tainted /\ ~tainted[0] /\ ~busy[0]
Sound == Detected => \A n \in Nodes : ~busy[n]

TypeOK ==
    /\ busy \in [Nodes -> BOOLEAN]
    /\ tainted \in [Nodes -> BOOLEAN]
    /\ token \in [place : Nodes, tainted : BOOLEAN]

Dijkstra ==
    \/ \A n \in Nodes : n > token.place => ~busy[n]
    \/ \E n \in 0..token.place : tainted[n]
    \/ token.tainted

Inv == TypeOK /\ Dijkstra
=============================================================================
