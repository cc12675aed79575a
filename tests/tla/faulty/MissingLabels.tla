---- MODULE MissingLabels ----
EXTENDS Integers
(* --algorithm MissingLabels {
  variables x = 0;
  process (P = 1) {
    x := 1;
    x := 2;
    while (x > 0) { x := x - 1 }
  }
} *)
====
