----------------------------- MODULE LoginPair -----------------------------
(* Two logins with one guess, each at its own pace. Whatever the passwords, *)
(* they end at the same position.                                           *)
CONSTANTS Length, IsHasty
VARIABLES guess, passwordA, positionA, isRightA, replyA,
                 passwordB, positionB, isRightB, replyB

A == INSTANCE Login WITH password <- passwordA, position <- positionA,
                         isRight <- isRightA, reply <- replyA
B == INSTANCE Login WITH password <- passwordB, position <- positionB,
                         isRight <- isRightB, reply <- replyB

Spec == A!FairSpec /\ B!FairSpec

EndAlike == <>[](positionA = positionB /\ replyA = replyB /\ replyA # "none")
=============================================================================
