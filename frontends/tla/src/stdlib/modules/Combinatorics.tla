EXTENDS Naturals
LOCAL INSTANCE FiniteSetsExt

factorial[count \in Nat] == ProductSet(1..count)

\* Each partial product is a binomial coefficient too, so none is much greater than the result.
choose(all, some) ==
    LET Extend(step, ways) == (ways * (all + 1 - step)) \div step
    IN CASE some \in 0..all -> FoldSet(Extend, 1, 1..Min({some, all - some}))
         [] all \in 0..some - 1 -> 0
