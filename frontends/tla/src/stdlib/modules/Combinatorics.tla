EXTENDS Naturals
LOCAL INSTANCE FiniteSetsExt

factorial[count \in Nat] == ProductSet(1..count)

\* Each partial product is a binomial coefficient too, so none is much greater than the result.
choose(all, some) ==
    IF some > all THEN 0
    ELSE LET Extend(step, ways) == (ways * (all + 1 - step)) \div step
         IN FoldSet(Extend, 1, 1..Min({some, all - some}))
