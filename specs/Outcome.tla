------------------------------ MODULE Outcome ------------------------------
(***************************************************************************)
(* What a transaction promises: one decision, which is "commit" only if    *)
(* every shard agreed, and which every shard applies in the end.           *)
(***************************************************************************)
CONSTANT Shards
VARIABLES agreed, decision, applied

vars == <<agreed, decision, applied>>

Init == agreed = {} /\ decision = "open" /\ applied = [s \in Shards |-> "open"]

Agree(s) == agreed' = agreed \cup {s} /\ UNCHANGED <<decision, applied>>

Decide ==
    /\ decision = "open"
    /\ decision' \in IF agreed = Shards THEN {"commit", "abort"} ELSE {"abort"}
    /\ UNCHANGED <<agreed, applied>>

Apply(s) ==
    /\ applied[s] = "open" /\ decision # "open"
    /\ applied' = [applied EXCEPT ![s] = decision]
    /\ UNCHANGED <<agreed, decision>>

Next == Decide \/ \E s \in Shards : Agree(s) \/ Apply(s)
Spec == Init /\ [][Next]_vars /\ WF_vars(Decide) /\ \A s \in Shards : WF_vars(Apply(s))
=============================================================================
