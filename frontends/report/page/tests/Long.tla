---- MODULE Long ----
(* A lasso of 500 states: 200 in the stem, and 300 in the loop. *)
EXTENDS Naturals
VARIABLES x, laps
Init == x = 1 /\ laps = {}
Climb == x < 500 /\ x' = x + 1 /\ laps' = IF x % 50 = 0 /\ x < 201 THEN laps \cup {x} ELSE laps
Fall == x = 500 /\ x' = 201 /\ UNCHANGED laps
Spec == Init /\ [][Climb \/ Fall]_<<x, laps>> /\ WF_x(Climb) /\ WF_x(Fall)
Settles == <>[](x < 400)
====
