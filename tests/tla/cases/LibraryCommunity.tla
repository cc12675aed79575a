\* exit 0, 0 states
---- MODULE LibraryCommunity ----
EXTENDS SequencesExt, BagsExt, CBOR, GraphViz, HTML, Json, Quorum, Statistics, TLCExt
CONSTANT Node

ASSUME 1..10 \in kSubset(10, 1..40) /\ 1..9 \notin kSubset(10, 1..40)
ASSUME 32..41 \notin kSubset(10, 1..40) /\ Node \notin kSubset(1, {Node})
ASSUME Cardinality(kSubset(20, 1..60)) = 4191844505805495
ASSUME kSubset(2, 1..3) = {{1, 2}, {1, 3}, {2, 3}} /\ kSubset(0, {}) = {{}} /\ kSubset(2, {1}) = {}
ASSUME \E subset \in kSubset(10, 1..30) : 11 \in subset

ASSUME SelectInSubSeq(<<1, 0, 1, 1>>, 2, 4, LAMBDA e : e = 1) = 3
ASSUME SelectLastInSubSeq(<<1, 0, 1, 1>>, 1, 2, LAMBDA e : e = 1) = 1
ASSUME MapThenFoldBag(\o, <<>>, LAMBDA e : <<e>>, Max, 1 :> 1 @@ 2 :> 2) = <<1, 2, 2>>
ASSUME TLCDefer(FALSE)

Keyed == [i \in 1..2 |-> i]
ASSUME ToJsonObject(<<7, <<8>> >>) = "{\"0\":7,\"1\":[8]}" /\ ToJsonObject(Keyed) = "[1,2]"
ASSUME ToJson("eu \"west\"" :> 1) = "{\"eu \\\"west\\\"\":1}"

ASSUME ToCBOR({10, 100, -1}) = <<217, 1, 2, 131, 10, 24, 100, 32>>
ASSUME ToCBOR([a |-> <<TRUE>>]) = <<161, 97, 97, 129, 245>>
ASSUME ToCBOR(0 :> "") = <<217, 128, 232, 129, 130, 0, 96>>
ASSUME \A i \in 1..3 : LET value == <<Node :> {1}, [b |-> -500, a |-> {}], <<>> >>[i]
                       IN FromCBOR(ToCBOR(value)) = value

ASSUME DotDiGraph([node |-> {5, 6}, edge |-> {<<6, 5>>}], ToString, LAMBDA e : e[1])
         = "digraph MyGraph {0[label=\"5\"];1[label=\"6\"];1->0[label=6];}"
ASSUME HTMLBox("b", <<"red">>, HTMLSize("1px", "2px"), <<HTMLNewLine>>)
         = "<div id=\"b\" class=\"default_box red\" style=\"width: 1px; height: 2px;\">"
           \o "\n<br>\n</div>"
ASSUME QuorumSystem({1, 2}) = {{{1, 2}}, {{1}, {1, 2}}, {{2}, {1, 2}}}

\* The statistics are 3.24 and 4 against a bound of 3.84, and 5.42 and 6.32 against 5.99.
ASSUME ChiSquare(<<1, 1>>, <<59, 41>>, "0.05") /\ ~ChiSquare(<<1, 1>>, <<60, 40>>, "0.05")
ASSUME ChiSquare(<<1, 1, 1>>, <<119, 91, 90>>, "0.05")
ASSUME ~ChiSquare(<<1, 1, 1>>, <<120, 86, 94>>, "0.05")
====
---- CONFIG LibraryCommunity ----
CONSTANT Node = Node
====
