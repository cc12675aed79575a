EXTENDS FiniteSets, Integers, Functions, Sequences, WellFoundedInduction

FiniteSubsetsOf(set) == {part \in SUBSET set : IsFiniteSet(part)}
StrictSubsetOrdering(set) == OpToRel(LAMBDA a, b : a # b /\ a \subseteq b, SUBSET set)
