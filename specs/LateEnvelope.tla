---------------------------- MODULE LateEnvelope ----------------------------
(* The prize is chosen only when the envelope is opened. Nobody can tell,    *)
(* but no function of this state says what a sealed envelope holds.          *)
VARIABLE shown

Prizes == {"book", "pen"}

Init == shown = "empty"
Seal == shown = "empty" /\ shown' = "sealed"
Open == shown = "sealed" /\ shown' \in Prizes
Empty == shown \in Prizes /\ shown' = "empty"

Spec == Init /\ [][Seal \/ Open \/ Empty]_shown

Seen == shown
=============================================================================
