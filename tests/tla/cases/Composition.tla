\* exit 0, 3 states
---- MODULE Composition ----
EXTENDS Naturals
VARIABLE x
Step == x' = (x + 1) % 6
Init == x = 0
Next == Step \cdot Step
ByTwos == [][Step \cdot Step]_x
====
---- CONFIG Composition ----
INIT Init NEXT Next PROPERTY ByTwos
====
