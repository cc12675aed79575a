------------------------------ MODULE Peterson ------------------------------
(***************************************************************************)
(* Peterson's mutual exclusion for two processes.                          *)
(***************************************************************************)
EXTENDS Naturals

Other(p) == 1 - p

(* --algorithm Peterson {
    variables wants = [p \in 0..1 |-> FALSE], turn = 0;

    process (Worker \in 0..1) {
        idle:     while (TRUE) {
                      wants[self] := TRUE;
        defer:        turn := Other(self);
        wait:         await ~wants[Other(self)] \/ turn = self;
        critical:     skip;
        leave:        wants[self] := FALSE;
                  }
    }
} *)

Inside(p) == pc[p] \in {"critical", "leave"}
Exclusion == ~(Inside(0) /\ Inside(1))

TypeOK ==
    /\ wants \in [0..1 -> BOOLEAN]
    /\ turn \in 0..1
    /\ pc \in [0..1 -> {"idle", "defer", "wait", "critical", "leave"}]

Announced == \A p \in 0..1 : pc[p] # "idle" => wants[p]
Entitled ==
    \A p \in 0..1 : Inside(p) => ~Inside(Other(p)) /\ (pc[Other(p)] = "wait" => turn = p)

Inv == TypeOK /\ Announced /\ Entitled
=============================================================================
