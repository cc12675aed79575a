---- MODULE InMacro ----
EXTENDS Integers
(* --algorithm InMacro {
  variables queue = <<1>>, x = 0;
  macro Take(i) { x := queue[i] }
  process (P \in {1}) {
    first: Take(self);
    second: Take(self + 1)
  }
} *)
====
