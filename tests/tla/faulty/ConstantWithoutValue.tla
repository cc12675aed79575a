---- MODULE ConstantWithoutValue ----
CONSTANT Max
VARIABLE x
Init == x = Max
Next == x' = x
====
---- CONFIG ConstantWithoutValue ----
INIT Init NEXT Next
====
