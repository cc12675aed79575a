------------------------------ MODULE SpinLock ------------------------------
(* Clients share a lock with no queue: whoever finds it free takes it.       *)
EXTENDS Naturals, FiniteSets

CONSTANT Clients

(* --algorithm SpinLock {
  variables taken = FALSE;

  fair process (client \in Clients) {
    idle:- while (TRUE) {
      skip;
      wait: await ~taken;
            taken := TRUE;
      work: taken := FALSE;
    }
  }
} *)

Exclusive == Cardinality({c \in Clients : pc[c] = "work"}) <= 1

Served == \A c \in Clients : pc[c] = "wait" ~> pc[c] = "work"
=============================================================================
