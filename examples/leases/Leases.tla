---- MODULE Leases ----
\* A store whose keys are written under leases. Each lease has a fencing token that no other has
\* had, so a client that was too slow cannot overwrite its successor's work.
EXTENDS Naturals

CONSTANTS Clients, Keys, Values, Term, Nobody
VARIABLES now, issued, lease, store
vars == <<now, issued, lease, store>>

Free == [owner |-> Nobody, token |-> 0, expires |-> 0]

Init == /\ now = 0
        /\ issued = 0
        /\ lease = [k \in Keys |-> Free]
        /\ store = [k \in Keys |-> [value |-> 0, token |-> 0]]

Tick == now' = now + 1 /\ UNCHANGED <<issued, lease, store>>

Acquire(c, k) == /\ lease[k].owner = Nobody \/ lease[k].expires < now
                 /\ issued' = issued + 1
                 /\ lease' = [lease EXCEPT ![k] = [owner |-> c, token |-> issued',
                                                   expires |-> now + Term]]
                 /\ UNCHANGED <<now, store>>

Holds(c, k) == lease[k].owner = c /\ now <= lease[k].expires

Renew(c, k) == /\ Holds(c, k)
               /\ lease' = [lease EXCEPT ![k].expires = now + Term]
               /\ UNCHANGED <<now, issued, store>>

Release(c, k) == /\ Holds(c, k)
                 /\ lease' = [lease EXCEPT ![k] = Free]
                 /\ UNCHANGED <<now, issued, store>>

Write(c, k, v) == /\ Holds(c, k)
                  /\ store' = [store EXCEPT ![k] = [value |-> v, token |-> lease[k].token]]
                  /\ UNCHANGED <<now, issued, lease>>

Next == \/ Tick
        \/ \E c \in Clients, k \in Keys : \/ Acquire(c, k) \/ Renew(c, k) \/ Release(c, k)
                                          \/ \E v \in Values : Write(c, k, v)

Spec == Init /\ [][Next]_vars

TokensGrow == [][\A k \in Keys : store'[k].token >= store[k].token]_vars

TypeOK == /\ now \in Nat
          /\ issued \in Nat
          /\ lease \in [Keys -> [owner : Clients \cup {Nobody}, token : Nat, expires : Nat]]
          /\ store \in [Keys -> [value : Values, token : Nat]]

Fenced == \A k \in Keys : lease[k].owner # Nobody => store[k].token <= lease[k].token

\* True of every reachable state, but not inductive.
Weak == TypeOK /\ Fenced

Inv == /\ Weak
       /\ \A k \in Keys : store[k].token <= issued /\ lease[k].token <= issued

Numbers == 0..999999
====
