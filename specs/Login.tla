------------------------------- MODULE Login -------------------------------
(* A server compares a guess with a password, one digit a step. An observer *)
(* sees how far it has got. A hasty server stops at the first wrong digit.  *)
EXTENDS Naturals

CONSTANTS Length, IsHasty
VARIABLES password, guess, position, isRight, reply
vars == <<password, guess, position, isRight, reply>>

Words == [1..Length -> 0..2]

\* Of a right guess there is nothing to hide.
Init == /\ password \in Words
        /\ guess \in Words \ {password}
        /\ position = 0
        /\ isRight = TRUE
        /\ reply = "none"

IsOver == position = Length \/ (IsHasty /\ ~isRight)

Compare == /\ ~IsOver
           /\ position' = position + 1
           /\ isRight' = (isRight /\ guess[position'] = password[position'])
           /\ UNCHANGED <<password, guess, reply>>

Reply == /\ IsOver
         /\ reply' = IF isRight THEN "welcome" ELSE "refused"
         /\ UNCHANGED <<password, guess, position, isRight>>

Next == Compare \/ Reply
Spec == Init /\ [][Next]_vars
FairSpec == Spec /\ WF_vars(Next)

Seen == <<guess[1], position, reply>>
FirstDigit == password[1]
=============================================================================
