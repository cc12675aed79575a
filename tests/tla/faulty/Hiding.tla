---- MODULE Hiding ----
VARIABLE x
Spec == x = 0 /\ [][x' = x]_x
Hidden == \EE y : [](y = x)
====
---- CONFIG Hiding ----
SPECIFICATION Spec PROPERTY Hidden
====
