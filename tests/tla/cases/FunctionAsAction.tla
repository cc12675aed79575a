\* exit 0, 3 states
---- MODULE FunctionAsAction ----
VARIABLE x
Go[n \in {1, 2}] == x' = n
Init == x = 0
Next == Go[1] \/ Go[2]
====
---- CONFIG FunctionAsAction ----
INIT Init NEXT Next
====
