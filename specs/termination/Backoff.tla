------------------------------- MODULE Backoff ------------------------------
(***************************************************************************)
(* A client retries a request, and doubles its delay up to MaxDelay. It    *)
(* gives up once it has waited for Patience ticks in all.                  *)
(*                                                                         *)
(* A busy server may say how long to wait. A client that takes a delay of  *)
(* 0 from it, as with Trusts, may never use its patience up.               *)
(***************************************************************************)
EXTENDS Integers

CONSTANTS Patience, MaxDelay, Trusts

ASSUME Patience \in Nat /\ MaxDelay >= 1

VARIABLES phase, delay, timer, waited

vars == <<phase, delay, timer, waited>>

Min(a, b) == IF a < b THEN a ELSE b

Init == phase = "sending" /\ delay = 1 /\ timer = 0 /\ waited = 0

Succeed == phase = "sending" /\ phase' = "done" /\ UNCHANGED <<delay, timer, waited>>

Wait(ticks) == phase = "sending" /\ phase' = "waiting" /\ timer' = ticks /\ UNCHANGED waited

Fail == Wait(delay) /\ delay' = Min(2 * delay, MaxDelay)

Busy == \E hint \in (IF Trusts THEN 0 ELSE 1)..MaxDelay : Wait(hint) /\ UNCHANGED delay

Tick ==
    /\ phase = "waiting" /\ timer > 0
    /\ timer' = timer - 1 /\ waited' = waited + 1
    /\ UNCHANGED <<phase, delay>>

Retry ==
    /\ phase = "waiting" /\ timer = 0
    /\ phase' = IF waited < Patience THEN "sending" ELSE "abandoned"
    /\ UNCHANGED <<delay, timer, waited>>

Stay == phase \in {"done", "abandoned"} /\ UNCHANGED vars

Next == Succeed \/ Fail \/ Busy \/ Tick \/ Retry \/ Stay

Spec == Init /\ [][Next]_vars /\ WF_vars(Next)
=============================================================================
