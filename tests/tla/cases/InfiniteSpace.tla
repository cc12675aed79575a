\* exit 13, trace of 1
---- MODULE InfiniteSpace ----
EXTENDS Naturals
VARIABLE x
Spec == x = 0 /\ [][x' = x + 1]_x
Moves == <>(x > 0)
====
---- CONFIG InfiniteSpace ----
SPECIFICATION Spec PROPERTY Moves
====
