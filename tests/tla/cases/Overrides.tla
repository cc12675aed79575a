\* exit 0, 4 states
---- MODULE Overrides ----
EXTENDS Integers
CONSTANTS Low, Span, Pair
VARIABLE x
Limit == 100
Few == 0..3
Init == x \in Nat
Next == UNCHANGED x
Inv == Limit = 2 /\ Low = -1 /\ Span = {1, 2} /\ Pair = <<1, "a">>
====
---- CONFIG Overrides ----
INIT Init NEXT Next INVARIANT Inv
CONSTANTS Nat <- Few  Limit = 2  Low = -1  Span = 1..2  Pair = <<1, "a">>
====
