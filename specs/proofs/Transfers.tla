------------------------------ MODULE Transfers ------------------------------
(***************************************************************************)
(* Accounts send coins to each other through a network, which is a bag of  *)
(* their addressees. None arrives that was not sent.                       *)
(***************************************************************************)
EXTENDS Naturals, Bags

CONSTANTS Accounts, Coins
ASSUME Coins \in Nat

VARIABLES held, inFlight, sent, received

vars == <<held, inFlight, sent, received>>

Init ==
    /\ held = [a \in Accounts |-> Coins]
    /\ inFlight = EmptyBag /\ sent = EmptyBag /\ received = EmptyBag

One(a) == SetToBag({a})

Send(from, to) ==
    /\ held[from] > 0
    /\ held' = [held EXCEPT ![from] = @ - 1]
    /\ inFlight' = inFlight (+) One(to)
    /\ sent' = sent (+) One(to)
    /\ UNCHANGED received

Receive(to) ==
    /\ BagIn(to, inFlight)
    /\ held' = [held EXCEPT ![to] = @ + 1]
    /\ inFlight' = inFlight (-) One(to)
    /\ received' = received (+) One(to)
    /\ UNCHANGED sent

Next == \E to \in Accounts : Receive(to) \/ \E from \in Accounts : Send(from, to)
Spec == Init /\ [][Next]_vars

NothingForged == received \sqsubseteq sent

TypeOK == held \in [Accounts -> Nat] /\ IsABag(inFlight) /\ IsABag(received)
Balanced == sent = received (+) inFlight

Inv == TypeOK /\ Balanced

FewSent == BagCardinality(sent) <= 3
=============================================================================
