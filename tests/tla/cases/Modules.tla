\* exit 0, 0 states
---- MODULE Modules ----
EXTENDS SequencesExt, FiniteSetsExt, Functions, Bags, Bitwise, Graphs, Json, TLC, TLCExt
G == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>}]
ASSUME FlattenSeq(<< <<1>>, <<>>, <<2>> >>) = <<1, 2>> /\ FlattenSeq("") = ""
ASSUME FoldLeft(LAMBDA sum, digit : 10 * sum + digit, 0, <<1, 2, 3>>) = 123
ASSUME SumSet(1..4) = 10 /\ Cardinality(kSubset(2, 1..4)) = 6
ASSUME IsInjective(<<1, 2>>) /\ ~IsInjective(<<1..2, {2, 1}>>)
ASSUME IsABag("a" :> 1) /\ ~IsABag("a" :> 0) /\ ~IsABag("a" :> "b")
ASSUME (6 & 3) = 2 /\ (6 | 3) = 7
ASSUME AreConnectedIn(1, 3, G) /\ ~AreConnectedIn(3, 1, G) /\ ~HasCycle(G)
ASSUME ToJson([a |-> <<1, "b">>]) = "{\"a\":[1,\"b\"]}"
ASSUME TLCSet(1, 7) /\ TLCGet(1) = 7 /\ TLCGetOrDefault(2, 9) = 9
ASSUME TLCGet("config").worker = 1
ASSUME TLCEvalDefinition("G") = G
====
---- CONFIG Modules ----

====
