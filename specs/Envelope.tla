------------------------------ MODULE Envelope ------------------------------
(* A prize is put into an envelope, which is sealed and later opened.        *)
VARIABLES content, shown

Prizes == {"book", "pen"}

Init == content = "nothing" /\ shown = "empty"
Seal == shown = "empty" /\ content' \in Prizes /\ shown' = "sealed"
Open == shown = "sealed" /\ shown' = content /\ UNCHANGED content
Empty == shown \in Prizes /\ content' = "nothing" /\ shown' = "empty"

Spec == Init /\ [][Seal \/ Open \/ Empty]_<<content, shown>>

Seen == shown
=============================================================================
