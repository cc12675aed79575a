\* exit 0, 0 states
---- MODULE Operators ----
EXTENDS Integers, Sequences, FiniteSets, TLC
a ++ b == 10 * a + b
Twice(F(_), v) == F(F(v))
RECURSIVE Sum(_)
Sum(n) == IF n = 0 THEN 0 ELSE n + Sum(n - 1)
fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
Parts == first:: 1 + second:: 2
ASSUME 1 ++ 2 ++ 3 = 123
ASSUME Twice(LAMBDA v : v * v, 3) = 81
ASSUME Sum(100000) = 5000050000
ASSUME fib[60] = 1548008755920
ASSUME -7 \div 2 = -3 /\ (-7) \div 2 = -4 /\ (-7) % 2 = 1 /\ 2^62 > 0
ASSUME (CHOOSE s \in {"zz", "aa"} : TRUE) = "zz"
ASSUME (CASE 1 = 2 -> "a" [] 1 = 1 -> "b" [] 2 = 2 -> "c") = "b"
ASSUME [[r |-> <<1, 2>>] EXCEPT !.r[2] = @ + 1, !.r[1] = 0] = [r |-> <<0, 3>>]
ASSUME [UNION |-> 1].UNION = 1
ASSUME \A <<p, q>> \in {1} \X {2} : p < q
ASSUME 4 \in {n \in Nat : n % 2 = 0} /\ <<1>> \in Seq(Nat) /\ {1} \in SUBSET Int
ASSUME Cardinality([1..40 -> BOOLEAN]) = 2^40
ASSUME ∀ n ∈ 1‥3 : n ≤ 3 ∧ ¬(n = 0)
ASSUME Parts!first!second = 2
ASSUME Len("héllo") = 5 /\ "a" \o "b" = "ab"
====
---- CONFIG Operators ----

====
