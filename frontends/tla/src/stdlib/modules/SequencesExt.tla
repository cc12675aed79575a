EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC

ToBag(list) == FoldLeft(LAMBDA bag, entry : bag (+) (entry :> 1), EmptyBag, list)
SetToSortSeq(set, Precedes(_, _)) == SortSeq(SetToSeq(set), Precedes)
SetToAllKPermutations(set) == UNION {SetToSeqs(subset) : subset \in SUBSET set}
TupleOf(entries, length) == [1..length -> entries]
SeqOf(entries, longest) == UNION {TupleOf(entries, length) : length \in 0..longest}
BoundedSeq(entries, longest) == SeqOf(entries, longest)
SeqMod(index, length) == ((index - 1) % length) + 1

Cons(first, list) == <<first>> \o list
Snoc(last, list) == Append(list, last)
Front(list) == SubSeq(list, 1, Len(list) - 1)
LOCAL Before(list, index) == SubSeq(list, 1, index - 1)
LOCAL From(list, index) == SubSeq(list, index, Len(list))
Reverse(list) == [index \in 1..Len(list) |-> list[Len(list) + 1 - index]]
Zip(left, right) == [index \in 1..Min({Len(left), Len(right)}) |-> <<left[index], right[index]>>]

IsSorted(list, Precedes(_, _)) ==
    \A later \in 2..Len(list) : \A earlier \in 1..later - 1 : Precedes(list[earlier], list[later])

\* Each entry comes wrapped in a sequence of its own.
Interleave(left, right) ==
    CASE Len(left) = 0 /\ Len(right) = 0 -> << <<>>, <<>> >>
      [] Len(left) = Len(right) ->
            FlattenSeq([index \in 1..Len(left) |-> << <<left[index]>>, <<right[index]>> >>])

SelectInSeq(list, Fits(_)) == SelectInSubSeq(list, 1, Len(list), Fits)
SelectLastInSeq(list, Fits(_)) == SelectLastInSubSeq(list, 1, Len(list), Fits)

InsertAt(list, index, entry) == Before(list, index) \o Cons(entry, From(list, index))
RemoveAt(list, index) == Before(list, index) \o From(list, index + 1)
ReplaceAt(list, index, entry) == [list EXCEPT ![index] = entry]
ReplaceAll(list, old, new) ==
    [index \in DOMAIN list |-> IF list[index] # old THEN list[index] ELSE new]
Remove(list, unwanted) == SelectSeq(list, LAMBDA entry : entry # unwanted)
RemoveFirstMatch(list, Fits(_)) ==
    LET index == SelectInSeq(list, Fits) IN IF index = 0 THEN list ELSE RemoveAt(list, index)
RemoveFirst(list, unwanted) == RemoveFirstMatch(list, LAMBDA entry : entry = unwanted)

IsStrictPrefix(part, whole) == Len(part) < Len(whole) /\ IsPrefix(part, whole)
IsStrictSuffix(part, whole) == Len(part) < Len(whole) /\ IsSuffix(part, whole)
Prefixes(list) == {Before(list, index) : index \in 1..Len(list) + 1}
Suffixes(list) == {From(list, index) : index \in 1..Len(list) + 1}
SubSeqs(list) == UNION {Prefixes(suffix) : suffix \in Suffixes(list)}
CommonPrefixes(lists) ==
    IF lists = {} THEN {}
    ELSE {part \in Prefixes(CHOOSE one \in lists : TRUE) : \A list \in lists : IsPrefix(part, list)}
LongestCommonPrefix(lists) ==
    LET common == CommonPrefixes(lists)
    IN CHOOSE part \in common : Len(part) = Cardinality(common) - 1
AllSubSeqs(list) ==
    FoldLeft(LAMBDA parts, entry : parts \cup {Append(part, entry) : part \in parts}, {<<>>}, list)

IndexFirstSubSeq(part, whole) ==
    CHOOSE index \in 1..Len(whole) + 1 : IsPrefix(part, From(whole, index))
ReplaceSubSeqAt(index, new, old, whole) ==
    Before(whole, index) \o new \o From(whole, index + Len(old))

FoldSeq(Combine(_, _), base, list) == FoldFunction(Combine, base, list)
LOCAL Indices(list) == [index \in DOMAIN list |-> index]
FoldLeftDomain(Combine(_, _), base, list) == FoldLeft(Combine, base, Indices(list))
FoldRightDomain(Combine(_, _), list, base) == FoldRight(Combine, Indices(list), base)
