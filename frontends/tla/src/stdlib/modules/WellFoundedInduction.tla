EXTENDS NaturalsInduction

OpToRel(Rel(_, _), set) == {<<a, b>> \in set \X set : Rel(a, b)}
SetLessThan(bound, pairs, set) == {a \in set : <<a, bound>> \in pairs}
IsTransitivelyClosedOn(pairs, set) ==
    \A a, b, c \in set : {<<a, b>>, <<b, c>>} \subseteq pairs => <<a, c>> \in pairs
IsWellFoundedOn(pairs, set) ==
    \A part \in (SUBSET set) \ {{}} : \E least \in part : SetLessThan(least, pairs, part) = {}
