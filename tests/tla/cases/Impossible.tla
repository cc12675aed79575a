\* exit 10, trace of 0
---- MODULE Impossible ----
VARIABLE x
Init == x = 0
Next == x' \in {0, 1}
Two == x = 2
====
---- CONFIG Impossible ----
INIT Init NEXT Next _POSSIBLE Two
====
