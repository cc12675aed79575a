EXTENDS Bags, FiniteSets, Integers, Sequences, Functions
LOCAL INSTANCE SequencesExt

Scaling(factor, bag) ==
    [element \in {one \in DOMAIN bag : factor > 0} |-> bag[element] * factor]
SeqToBag(list) == ToBag(list)
