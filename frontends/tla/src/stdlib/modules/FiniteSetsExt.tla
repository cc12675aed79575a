EXTENDS Integers, FiniteSets, Folds, Functions

ReduceSet(Combine(_, _), set, base) == FoldSet(Combine, base, set)
MapThenSumSet(Weight(_), set) == FoldSet(LAMBDA element, sum : Weight(element) + sum, 0, set)
SumSet(numbers) == FoldSet(+, 0, numbers)
ProductSet(numbers) == FoldSet(LAMBDA number, product : product * number, 1, numbers)
FlattenSet(sets) == UNION sets
SymDiff(left, right) == (left \cup right) \ (left \cap right)
Quantify(set, Counts(_)) == Cardinality({element \in set : Counts(element)})

Choices(sets) ==
    FoldSet(LAMBDA set, picks : {picked \cup {one} : picked \in picks, one \in set}, {{}}, sets)

ChooseUnique(set, Fits(_)) ==
    LET fitting == {element \in set : Fits(element)}
    IN CHOOSE element \in fitting : Cardinality(fitting) = 1
