---- MODULE MissingModule ----
VARIABLE x
Init == x = Len(<<>>)
Next == x' = x
====
---- CONFIG MissingModule ----
INIT Init NEXT Next
====
