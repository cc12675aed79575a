---- MODULE Wide ----
\* A trace of 500 states, each with 200 records. A step changes one field of one of them.
EXTENDS Naturals, Sequences
VARIABLES clock, server, journal

Servers == 1..200

Init == /\ clock = 0
        /\ server = [s \in Servers |-> [role |-> "follower", term |-> 0, log |-> <<>>,
                                        peers |-> [left |-> s - 1, right |-> s + 1]]]
        /\ journal = {}

Timeout(s) == /\ clock % 100 # 99
              /\ clock' = clock + 1
              /\ server' = [server EXCEPT ![s].term = @ + 1]
              /\ UNCHANGED journal

Lead(s) == /\ clock % 100 = 99
           /\ clock' = clock + 1
           /\ server' = [server EXCEPT ![s].role = "leader"]
           /\ journal' = journal \cup {[leader |-> s, at |-> clock]}

Next == \E s \in {1 + ((37 * clock) % 200)} : Timeout(s) \/ Lead(s)

Early == clock < 499
====
