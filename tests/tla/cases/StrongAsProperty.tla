\* exit 13, trace of 2
---- MODULE StrongAsProperty ----
VARIABLES open, done
vars == <<open, done>>
Flip == open' = ~open /\ UNCHANGED done
Enter == open /\ done' = TRUE /\ UNCHANGED open
Base == open = FALSE /\ done = FALSE /\ [][Flip \/ Enter]_vars /\ WF_vars(Flip)
Spec == Base /\ WF_vars(Enter)
Strong == SF_vars(Enter)
====
---- CONFIG StrongAsProperty ----
SPECIFICATION Spec PROPERTY Strong
====
