EXTENDS Naturals, FiniteSets
LOCAL INSTANCE _GraphSearch

IsReflexiveUnder(Rel(_, _), set) == \A a \in set : Rel(a, a)
IsIrreflexiveUnder(Rel(_, _), set) == ~\E a \in set : Rel(a, a)
IsSymmetricUnder(Rel(_, _), set) == \A a, b \in set : Rel(a, b) => Rel(b, a)
IsAsymmetricUnder(Rel(_, _), set) == \A a, b \in set : Rel(a, b) => ~Rel(b, a)
IsAntiSymmetricUnder(Rel(_, _), set) == \A a \in set : \A b \in set \ {a} : Rel(a, b) => ~Rel(b, a)
IsTransitiveUnder(Rel(_, _), set) ==
    \A a, b \in set : Rel(a, b) => \A c \in set : Rel(b, c) => Rel(a, c)

LOCAL IsLinear(Rel(_, _), set) == \A a \in set : \A b \in set \ {a} : Rel(a, b) \/ Rel(b, a)
IsStrictlyPartiallyOrderedUnder(Rel(_, _), set) ==
    IsAsymmetricUnder(Rel, set) /\ IsTransitiveUnder(Rel, set)
IsPartiallyOrderedUnder(Rel(_, _), set) ==
    IsReflexiveUnder(Rel, set) /\ IsAntiSymmetricUnder(Rel, set) /\ IsTransitiveUnder(Rel, set)
IsStrictlyTotallyOrderedUnder(Rel(_, _), set) ==
    IsStrictlyPartiallyOrderedUnder(Rel, set) /\ IsLinear(Rel, set)
IsTotallyOrderedUnder(Rel(_, _), set) == IsPartiallyOrderedUnder(Rel, set) /\ IsLinear(Rel, set)

\* The same for a relation that is a Boolean function on pairs.
IsReflexive(table, set) == IsReflexiveUnder(LAMBDA a, b : table[a, b], set)
IsIrreflexive(table, set) == IsIrreflexiveUnder(LAMBDA a, b : table[a, b], set)
IsSymmetric(table, set) == IsSymmetricUnder(LAMBDA a, b : table[a, b], set)
IsAsymmetric(table, set) == IsAsymmetricUnder(LAMBDA a, b : table[a, b], set)
IsAntiSymmetric(table, set) == IsAntiSymmetricUnder(LAMBDA a, b : table[a, b], set)
IsTransitive(table, set) == IsTransitiveUnder(LAMBDA a, b : table[a, b], set)
IsStrictlyPartiallyOrdered(table, set) ==
    IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsPartiallyOrdered(table, set) == IsPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsStrictlyTotallyOrdered(table, set) ==
    IsStrictlyTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)
IsTotallyOrdered(table, set) == IsTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)

TransitiveClosure(table, set) ==
    LET next == [a \in set |-> {b \in set : table[a, b]}]
        reached == [a \in set |-> Reached(next, a)]
    IN [a, b \in set |-> b \in reached[a]]
ReflexiveTransitiveClosure(table, set) ==
    TransitiveClosure([a, b \in set |-> a = b \/ table[a, b]], set)
IsConnected(table, set) ==
    LET closure == ReflexiveTransitiveClosure(table, set) IN \A pair \in set \X set : closure[pair]
