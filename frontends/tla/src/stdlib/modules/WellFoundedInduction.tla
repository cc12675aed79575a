EXTENDS NaturalsInduction
LOCAL INSTANCE _GraphSearch

OpToRel(Rel(_, _), set) == {<<a, b>> \in set \X set : Rel(a, b)}
SetLessThan(bound, pairs, set) == {a \in set : <<a, bound>> \in pairs}
IsTransitivelyClosedOn(pairs, set) ==
    \A a, b, c \in set : {<<a, b>>, <<b, c>>} \subseteq pairs => <<a, c>> \in pairs
IsWellFoundedOn(pairs, set) ==
    \A part \in (SUBSET set) \ {{}} : \E least \in part : SetLessThan(least, pairs, part) = {}

TransitiveClosureOn(pairs, set) ==
    LET next == [a \in set |-> {b \in set : <<a, b>> \in pairs}]
    IN UNION {{a} \X Reached(next, a) : a \in set}
PreImage(Image(_), set, pairs) == OpToRel(LAMBDA a, b : <<Image(a), Image(b)>> \in pairs, set)
LexPairOrdering(major, minor, firsts, seconds) ==
    LET Precedes(a, b) == <<a[1], b[1]>> \in major \/ (a[1] = b[1] /\ <<a[2], b[2]>> \in minor)
    IN OpToRel(Precedes, firsts \X seconds)
LexProductOrdering(pairs, set, length) ==
    LET Precedes(a, b) ==
            \E place \in 1..length :
                <<a[place], b[place]>> \in pairs /\ \A index \in 1..place - 1 : a[index] = b[index]
    IN OpToRel(Precedes, [1..length -> set])

WFInductiveDefines(function, set, Step(_, _)) == function = [key \in set |-> Step(function, key)]
OpDefinesFcn(function, set, Step(_, _)) ==
    function = CHOOSE other : WFInductiveDefines(other, set, Step)
WFInductiveUnique(set, Step(_, _)) ==
    \A one, other :
        WFInductiveDefines(one, set, Step) /\ WFInductiveDefines(other, set, Step) => one = other
WFDefOn(pairs, set, Step(_, _)) ==
    \A key \in set : \A one, other :
        \/ Step(one, key) = Step(other, key)
        \/ \E below \in SetLessThan(key, pairs, set) : one[below] # other[below]
