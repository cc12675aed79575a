\* exit 0, 4 states
---- MODULE TemporalConnectives ----
EXTENDS Naturals
VARIABLES open, done
vars == <<open, done>>
Flip == open' = ~open /\ UNCHANGED done
Enter == open /\ done' = TRUE /\ UNCHANGED open
Base == open = FALSE /\ done = FALSE /\ [][Flip \/ Enter]_vars /\ WF_vars(Flip)
Spec == Base /\ SF_vars(Enter)
RECURSIVE Often(_)
Often(n) == IF n = 0 THEN open ELSE []<>Often(n - 1)
All == /\ <><<Enter>>_vars <=> <>[]done
       /\ IF open THEN []FALSE ELSE <>open
       /\ CASE done -> []FALSE [] OTHER -> <>[][Flip]_vars
       /\ Often(3)
       /\ WF_vars(Enter)
====
---- CONFIG TemporalConnectives ----
SPECIFICATION Spec PROPERTY All
====
