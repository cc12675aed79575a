-------------------------------- MODULE Lock --------------------------------
(* Clients share a lock server, which grants the lock in order of request.   *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANT Clients

(* --algorithm Lock {
  variables requests = << >>, granted = {};

  fair process (server = "server") {
    grant: while (TRUE) {
      await requests # << >> /\ granted = {};
      granted := {Head(requests)};
      requests := Tail(requests);
    }
  }

  fair process (client \in Clients) {
    idle:- while (TRUE) {
      requests := Append(requests, self);
      wait: await self \in granted;
      work: granted := granted \ {self};
    }
  }
} *)

Exclusive == Cardinality({c \in Clients : pc[c] = "work"}) <= 1

Served == \A c \in Clients : pc[c] = "wait" ~> pc[c] = "work"
=============================================================================
