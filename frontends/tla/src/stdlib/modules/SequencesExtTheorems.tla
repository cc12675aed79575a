EXTENDS SequencesExt, WellFoundedInduction

StrictPrefixesDetermineDef(set, Step(_, _)) ==
    WFDefOn(OpToRel(IsStrictPrefix, Seq(set)), Seq(set), Step)
StrictSuffixesDetermineDef(set, Step(_, _)) ==
    WFDefOn(OpToRel(IsStrictSuffix, Seq(set)), Seq(set), Step)

LOCAL Unrolled(function, set, base, Step(_, _), Rest(_)) ==
    [list \in Seq(set) |-> IF Len(list) > 0 THEN Step(function[Rest(list)], list) ELSE base]

TailInductiveDefConclusion(function, set, base, Step(_, _)) ==
    function = Unrolled(function, set, base, Step, Tail)
TailInductiveDefHypothesis(function, set, base, Step(_, _)) ==
    function = CHOOSE other : TailInductiveDefConclusion(other, set, base, Step)
FrontInductiveDefConclusion(function, set, base, Step(_, _)) ==
    function = Unrolled(function, set, base, Step, Front)
FrontInductiveDefHypothesis(function, set, base, Step(_, _)) ==
    function = CHOOSE other : FrontInductiveDefConclusion(other, set, base, Step)
