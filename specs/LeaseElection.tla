--------------------------- MODULE LeaseElection ---------------------------
(***************************************************************************)
(* Nodes compete for a lease that a store grants for a limited time. The   *)
(* lease is free only now and then, so weak fairness lets one candidate    *)
(* lose every race. Each candidate is elected only under strong fairness.  *)
(***************************************************************************)
EXTENDS Naturals

CONSTANTS Nodes, Term, Nobody
ASSUME Term \in Nat \ {0} /\ Nobody \notin Nodes

VARIABLES
    role,       \* what each node believes that it is
    holder,     \* who the store has granted the lease to
    remaining   \* ticks until the lease runs out

vars == <<role, holder, remaining>>

TypeOK ==
    /\ role \in [Nodes -> {"follower", "candidate", "leader"}]
    /\ holder \in Nodes \cup {Nobody}
    /\ remaining \in 0..Term

Init ==
    /\ role = [n \in Nodes |-> "follower"]
    /\ holder = Nobody
    /\ remaining = 0

Campaign(n) ==
    /\ role[n] = "follower"
    /\ role' = [role EXCEPT ![n] = "candidate"]
    /\ UNCHANGED <<holder, remaining>>

Win(n) ==
    /\ role[n] = "candidate"
    /\ holder = Nobody
    /\ role' = [role EXCEPT ![n] = "leader"]
    /\ holder' = n
    /\ remaining' = Term

\* A leader steps down by its own clock, in the same tick as its lease runs out.
Tick ==
    /\ remaining > 0
    /\ remaining' = remaining - 1
    /\ role' = IF remaining = 1 /\ role[holder] = "leader"
               THEN [role EXCEPT ![holder] = "follower"] ELSE role
    /\ UNCHANGED holder

\* The store cannot tell that a node has crashed, so the lease stays taken.
Crash(n) ==
    /\ role[n] = "leader"
    /\ role' = [role EXCEPT ![n] = "follower"]
    /\ UNCHANGED <<holder, remaining>>

Expire ==
    /\ holder # Nobody
    /\ remaining = 0
    /\ holder' = Nobody
    /\ UNCHANGED <<role, remaining>>

Next == Tick \/ Expire \/ \E n \in Nodes : Campaign(n) \/ Win(n) \/ Crash(n)

Timed == Init /\ [][Next]_vars /\ WF_vars(Tick) /\ WF_vars(Expire)
Spec == Timed /\ \A n \in Nodes : SF_vars(Win(n))
WeakSpec == Timed /\ \A n \in Nodes : WF_vars(Win(n))

OneLeader == \A m, n \in Nodes : role[m] = "leader" /\ role[n] = "leader" => m = n
Elected == \A n \in Nodes : role[n] = "candidate" ~> role[n] = "leader"

\* Inductive, for `--prove`: a leader holds the lease, and it has not run out.
Inv ==
    /\ TypeOK
    /\ remaining > 0 => holder \in Nodes
    /\ \A n \in Nodes : role[n] = "leader" => holder = n /\ remaining > 0
=============================================================================
