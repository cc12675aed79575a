---- MODULE Mail ----
EXTENDS Integers, Sequences, TLC
CONSTANT Nodes
VARIABLES sent, log, clock
vars == <<sent, log, clock>>
Send(n) == /\ sent' = sent \cup {[from |-> n, text |-> "é" \o ToString(clock[n])]}
           /\ clock[n] < 2 /\ clock' = [clock EXCEPT ![n] = @ + 1] /\ UNCHANGED log
Note(m) == Len(log) < 2 /\ log' = Append(log, m) /\ UNCHANGED <<sent, clock>>
Wipe == log' = <<>> /\ UNCHANGED <<sent, clock>>
Next == Wipe \/ (\E n \in Nodes : Send(n)) \/ \E m \in sent : Note(m)
Spec == /\ sent = {} /\ log = <<>> /\ clock = [n \in Nodes |-> 0] /\ [][Next]_vars
        /\ \A n \in Nodes : WF_vars(Send(n))
Alike == Permutations(Nodes)
Seen == <<sent, Len(log)>>
Few == Len(log) < 2 \/ \E n \in Nodes : clock[n] < 2
Drains == <>[](\A n \in Nodes : clock[n] = 2)
Settles == <>[](log = <<>>)
====
