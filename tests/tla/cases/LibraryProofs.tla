\* exit 0, 0 states
---- MODULE LibraryProofs ----
EXTENDS FiniteSetTheorems, BagsTheorems, SequencesExtTheorems

ASSUME TransitiveClosureOn({<<1, 2>>, <<2, 3>>, <<3, 9>>}, 1..3) = OpToRel(<, 1..3)
ASSUME PreImage(LAMBDA n : -n, {1, 2}, OpToRel(<, -2..0)) = {<<2, 1>>}
ASSUME LexPairOrdering({<<0, 1>>}, {<<0, 1>>}, 0..1, 0..1) = LexProductOrdering({<<0, 1>>}, 0..1, 2)
ASSUME Cardinality(LexProductOrdering({<<0, 1>>}, 0..1, 2)) = 6
ASSUME StrictSubsetOrdering({1}) = {<<{}, {1}>>} /\ FiniteSubsetsOf({1}) = {{}, {1}}
ASSUME Scaling(2, SeqToBag(<<1, 1, 2>>)) = <<4, 2>> /\ Scaling(0, <<1>>) = EmptyBag
ASSUME FiniteNatInductiveDefConclusion(<<1, 2, 6>>, 1, LAMBDA f, n : f * n, 1, 3)

\* A theorem's name can be cited, and a specification may have its own use for one.
THEOREM Cited == NatInduction /\ FS_Subset
ConsEmpty == 7
ASSUME ConsEmpty = 7
====
---- CONFIG LibraryProofs ----

====
