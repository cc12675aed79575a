EXTENDS Integers, TLAPS

LOCAL Unrolled(function, base, Step(_, _), first, keys) ==
    [n \in keys |-> IF n # first THEN Step(function[n - 1], n) ELSE base]

NatInductiveDefConclusion(function, base, Step(_, _)) ==
    function = Unrolled(function, base, Step, 0, Nat)
NatInductiveDefHypothesis(function, base, Step(_, _)) ==
    function = CHOOSE other : NatInductiveDefConclusion(other, base, Step)

FiniteNatInductiveDefConclusion(function, base, Step(_, _), first, last) ==
    function = Unrolled(function, base, Step, first, first..last)
FiniteNatInductiveDefHypothesis(function, base, Step(_, _), first, last) ==
    function = CHOOSE other : FiniteNatInductiveDefConclusion(other, base, Step, first, last)
