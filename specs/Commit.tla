------------------------------- MODULE Commit -------------------------------
(***************************************************************************)
(* A coordinator collects votes, logs its decision, and then announces it. *)
(* The protocol refines Outcome, fairness included: the log is the         *)
(* decision. It does not if a shard that voted may give up waiting.        *)
(***************************************************************************)
EXTENDS Sequences

CONSTANTS Shards, Impatient
VARIABLES phase, votes, heard, log, notices

vars == <<phase, votes, heard, log, notices>>

Init ==
    /\ phase = [s \in Shards |-> "working"]
    /\ votes = {} /\ heard = {} /\ log = <<>> /\ notices = {}

Vote(s) ==
    /\ phase[s] = "working"
    /\ phase' = [phase EXCEPT ![s] = "waiting"]
    /\ votes' = votes \cup {s}
    /\ UNCHANGED <<heard, log, notices>>

Hear(s) ==
    /\ s \in votes /\ log = <<>>
    /\ heard' = heard \cup {s}
    /\ UNCHANGED <<phase, votes, log, notices>>

\* The coordinator's patience may end at any time.
Log ==
    /\ log = <<>>
    /\ log' = <<IF heard = Shards THEN "commit" ELSE "abort">>
    /\ UNCHANGED <<phase, votes, heard, notices>>

Announce(s) ==
    /\ log # <<>>
    /\ notices' = notices \cup {[to |-> s, outcome |-> Head(log)]}
    /\ UNCHANGED <<phase, votes, heard, log>>

Undecided(s) == phase[s] \in {"working", "waiting"}

Learn(s) ==
    /\ Undecided(s)
    /\ \E notice \in notices : notice.to = s /\ phase' = [phase EXCEPT ![s] = notice.outcome]
    /\ UNCHANGED <<votes, heard, log, notices>>

GiveUp(s) ==
    /\ Impatient /\ phase[s] = "waiting"
    /\ phase' = [phase EXCEPT ![s] = "abort"]
    /\ UNCHANGED <<votes, heard, log, notices>>

Next == Log \/ \E s \in Shards : Vote(s) \/ Hear(s) \/ Announce(s) \/ Learn(s) \/ GiveUp(s)

Spec ==
    /\ Init /\ [][Next]_vars
    /\ WF_vars(Log)
    /\ \A s \in Shards : WF_vars(Announce(s)) /\ WF_vars(Learn(s))

Abstract == INSTANCE Outcome WITH
    agreed <- votes,
    decision <- IF log = <<>> THEN "open" ELSE Head(log),
    applied <- [s \in Shards |-> IF Undecided(s) THEN "open" ELSE phase[s]]

Refines == Abstract!Spec
=============================================================================
