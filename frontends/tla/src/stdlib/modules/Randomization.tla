LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets

TestRandomSetOfSubsets(count, mean, set) ==
    [draw \in 1..5 |-> Cardinality(RandomSetOfSubsets(count, mean, set))]
