\* exit 13, trace of 1
---- MODULE EnabledThroughMapping ----
VARIABLE x
---- MODULE Inner ----
VARIABLE y
Fair == WF_y(y' = ~y)
====
I == INSTANCE Inner WITH y <- TRUE
Spec == x = 0 /\ [][x' = x]_x
Fair == I!Fair
====
---- CONFIG EnabledThroughMapping ----
SPECIFICATION Spec PROPERTY Fair
====
