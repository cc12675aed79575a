EXTENDS Naturals, Sequences, Functions

\* Each event is ahead of every earlier one on at least one process.
IsCausalOrder(log, Clock(_)) ==
    LET Time(index, process) ==
            IF process \in DOMAIN Clock(log[index]) THEN Clock(log[index])[process] ELSE 0
    IN \A later \in DOMAIN log : \A earlier \in 1..later - 1 :
           \E process \in DOMAIN Clock(log[later]) : Time(later, process) > Time(earlier, process)
