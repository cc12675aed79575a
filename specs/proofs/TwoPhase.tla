------------------------------ MODULE TwoPhase ------------------------------
(***************************************************************************)
(* Two-phase commit over a network that keeps every message. No shard      *)
(* commits while another aborts, however many shards there are.            *)
(***************************************************************************)
CONSTANT Shards
VARIABLES phase, decision, heard, sent

vars == <<phase, decision, heard, sent>>

Yes(s) == [kind |-> "yes", shard |-> s]
Outcome(kind) == [kind |-> kind]

Init ==
    /\ phase = [s \in Shards |-> "working"]
    /\ decision = "open" /\ heard = {} /\ sent = {}

Prepare(s) ==
    /\ phase[s] = "working"
    /\ phase' = [phase EXCEPT ![s] = "prepared"]
    /\ sent' = sent \cup {Yes(s)}
    /\ UNCHANGED <<decision, heard>>

Refuse(s) ==
    /\ phase[s] = "working"
    /\ phase' = [phase EXCEPT ![s] = "abort"]
    /\ UNCHANGED <<decision, heard, sent>>

Hear(s) ==
    /\ Yes(s) \in sent
    /\ heard' = heard \cup {s}
    /\ UNCHANGED <<phase, decision, sent>>

Decide(kind) ==
    /\ decision = "open"
    /\ kind = "commit" => heard = Shards
    /\ decision' = kind
    /\ sent' = sent \cup {Outcome(kind)}
    /\ UNCHANGED <<phase, heard>>

Learn(s, kind) ==
    /\ Outcome(kind) \in sent
    /\ phase' = [phase EXCEPT ![s] = kind]
    /\ UNCHANGED <<decision, heard, sent>>

Outcomes == {"commit", "abort"}

Next ==
    \/ \E s \in Shards : Prepare(s) \/ Refuse(s) \/ Hear(s)
    \/ \E kind \in Outcomes : Decide(kind) \/ \E s \in Shards : Learn(s, kind)

Spec == Init /\ [][Next]_vars

Consistent == \A s, t \in Shards : ~(phase[s] = "commit" /\ phase[t] = "abort")

TypeOK ==
    /\ phase \in [Shards -> {"working", "prepared"} \cup Outcomes]
    /\ decision \in {"open"} \cup Outcomes
    /\ heard \subseteq Shards
    /\ sent \subseteq [kind : {"yes"}, shard : Shards] \cup [kind : Outcomes]

Announced == \A kind \in Outcomes : Outcome(kind) \in sent => decision = kind
Heard == \A s \in heard : Yes(s) \in sent
Unanimous == decision = "commit" => heard = Shards
Committed == \A s \in Shards : phase[s] = "commit" => decision = "commit"
Bound ==
    \A s \in Shards : Yes(s) \in sent =>
        /\ phase[s] # "working"
        /\ phase[s] = "abort" => decision = "abort"

Inv == TypeOK /\ Announced /\ Heard /\ Unanimous /\ Committed /\ Bound
=============================================================================
