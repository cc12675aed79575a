EXTENDS Integers, TLAPS

NatInductiveDefHypothesis(function, base, Step(_, _)) ==
    function = CHOOSE g : g = [n \in Nat |-> IF n = 0 THEN base ELSE Step(g[n - 1], n)]
NatInductiveDefConclusion(function, base, Step(_, _)) ==
    function = [n \in Nat |-> IF n = 0 THEN base ELSE Step(function[n - 1], n)]
