\* exit 0, 8 states
---- MODULE ChangingShape ----
EXTENDS Naturals, Sequences
CONSTANT None
VARIABLES list, bag
Init == list = <<0>> /\ bag = {}
Next == \/ /\ list # None /\ bag' = bag
           /\ list' = IF Len(list) < 2 THEN Append(list, Len(list)) ELSE None
        \/ list = None /\ list' = <<>> /\ bag' = IF bag = {} THEN {1} ELSE {}
====
---- CONFIG ChangingShape ----
INIT Init NEXT Next CONSTANT None = None
====
