------------------------------- MODULE Euclid -------------------------------
(***************************************************************************)
(* The greatest common divisor, by subtraction. It ends for all positive   *)
(* M and N. If one of them may be 0, it can subtract that for ever.        *)
(***************************************************************************)
EXTENDS Integers

CONSTANTS M, N, AllowsZero

Least == IF AllowsZero THEN 0 ELSE 1

ASSUME M >= Least /\ N >= Least

(* --fair algorithm Euclid {
    variables x = M, y = N;
    {
        subtract: while (x # y) {
                      if (x > y) { x := x - y } else { y := y - x }
                  }
    }
} *)
=============================================================================
