\* exit 0, 4 states
---- MODULE LevelInView ----
EXTENDS Naturals, TLC
VARIABLE x
Init == x = 0
Next == UNCHANGED x
Timed == <<x, TLCGet("level")>>
Early == TLCGet("level") < 4
Reached == TLCGet("stats").diameter = 4
====
---- CONFIG LevelInView ----
INIT Init NEXT Next VIEW Timed ACTION_CONSTRAINT Early POSTCONDITION Reached
====
