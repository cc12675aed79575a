LOCAL INSTANCE SequencesExt

target := value == target = value

\* Hints to a symbolic checker.
Skolem(formula) == formula
Expand(set) == set
ConstCardinality(comparison) == comparison

Guess(set) == CHOOSE element \in set : TRUE

SetAsFun(pairs) ==
    [key \in {pair[1] : pair \in pairs} |-> (CHOOSE pair \in pairs : pair[1] = key)[2]]
MkSeq(length, Entry(_)) == [index \in 1..length |-> Entry(index)]
FunAsSeq(function, length, capacity) == CASE length <= capacity -> Restrict(function, 1..length)

ApaFoldSeqLeft(Combine(_, _), base, list) == FoldLeft(Combine, base, list)
ApaFoldSet(Combine(_, _), base, set) == FoldLeft(Combine, base, SetToSeq(set))
Repeat(Step(_, _), count, start) == ApaFoldSet(Step, start, 1..count)
