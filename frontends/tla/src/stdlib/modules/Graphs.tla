EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation
LOCAL INSTANCE _GraphSearch

LOCAL Graph(nodes, edges) == [node |-> nodes, edge |-> edges]
EmptyGraph == Graph({}, {})
Graphs(nodes) == [node : {nodes}, edge : SUBSET (nodes \X nodes)]
GraphUnion(one, other) == Graph(one.node \cup other.node, one.edge \cup other.edge)
Transpose(graph) == Graph(graph.node, {Reverse(edge) : edge \in graph.edge})

IsDirectedGraph(graph) ==
    DOMAIN graph = {"node", "edge"} /\ graph.edge \subseteq graph.node \X graph.node
IsUndirectedGraph(graph) == IsDirectedGraph(graph) /\ Transpose(graph) = graph
DirectedSubgraph(graph) ==
    UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap (nodes \X nodes))] :
           nodes \in SUBSET graph.node}
UndirectedSubgraph(graph) == {part \in DirectedSubgraph(graph) : Transpose(part) = part}

Successors(graph, from) == {to \in graph.node : <<from, to>> \in graph.edge}
Predecessors(graph, to) == {from \in graph.node : <<from, to>> \in graph.edge}
AllSuccessors(graph, nodes) == UNION {Successors(graph, from) : from \in nodes}
AllPredecessors(graph, nodes) == UNION {Predecessors(graph, to) : to \in nodes}
OutDegree(graph, from) == Cardinality(Successors(graph, from))
InDegree(graph, to) == Cardinality(Predecessors(graph, to))
Roots(graph) == graph.node \ AllSuccessors(graph, graph.node)
Leaves(graph) == graph.node \ AllPredecessors(graph, graph.node)

LOCAL Forwards(graph) == [from \in graph.node |-> Successors(graph, from)]
Descendants(graph, from) == Reached(Forwards(graph), from)
Ancestors(graph, to) == Descendants(Transpose(graph), to)
Path(graph) ==
    {path \in Seq(graph.node) \ {<<>>} :
        \A i \in 2..Len(path) : <<path[i - 1], path[i]>> \in graph.edge}
SimplePath(graph) == PathsWithoutRepeats(Forwards(graph))

AreConnectedIn(from, to, graph) ==
    from \in graph.node /\ (from = to \/ to \in Descendants(graph, from))
ConnectionsIn(graph) ==
    LET related == [pair \in graph.node \X graph.node |-> pair \in graph.edge]
    IN ReflexiveTransitiveClosure(related, graph.node)
IsStronglyConnected(graph) == FALSE \notin Range(ConnectionsIn(graph))
HasCycle(graph) ==
    LET next == Forwards(graph) IN \E start \in graph.node : start \in Reached(next, start)
IsDag(graph) == IsDirectedGraph(graph) /\ ~HasCycle(graph)

\* The edges point towards the root.
IsTreeWithRoot(graph, root) ==
    /\ IsDirectedGraph(graph)
    /\ graph.node = Ancestors(graph, root) \cup {root}
    /\ \A from \in graph.node : OutDegree(graph, from) = IF from = root THEN 0 ELSE 1

IsBipartiteWithPartitions(graph, left, right) ==
    /\ left \cap right = {}
    /\ graph.node \subseteq left \cup right
    /\ graph.edge \subseteq (left \X right) \cup (right \X left)
