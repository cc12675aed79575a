\* exit 0, 6 states
---- MODULE ViewOfVariables ----
EXTENDS Naturals, Sequences
VARIABLES x, history, lamp
Init == x = 0 /\ history = <<>> /\ lamp = [on |-> FALSE]
Next == x' = (x + 1) % 3 /\ history' = Append(history, x) /\ lamp' = [on |-> ~lamp.on]
Present == <<x, lamp>>
====
---- CONFIG ViewOfVariables ----
INIT Init NEXT Next VIEW Present
====
