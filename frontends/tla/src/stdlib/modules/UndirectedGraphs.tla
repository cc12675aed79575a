LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE _GraphSearch

LOCAL Pairs(nodes) == {{one, other} : one, other \in nodes}
UndirectedGraphs(nodes) == [node : {nodes}, edge : SUBSET Pairs(nodes)]
IsUndirectedGraph(graph) ==
    DOMAIN graph = {"node", "edge"} /\ graph.edge \subseteq Pairs(graph.node)
IsLoopFreeUndirectedGraph(graph) ==
    IsUndirectedGraph(graph) /\ \A edge \in graph.edge : Cardinality(edge) = 2
UndirectedSubgraph(graph) ==
    UNION {[node : {nodes}, edge : SUBSET (graph.edge \cap Pairs(nodes))] :
           nodes \in SUBSET graph.node}

LOCAL Neighbours(graph) == [from \in graph.node |-> {to \in graph.node : {from, to} \in graph.edge}]
Path(graph) ==
    {path \in Seq(graph.node) \ {<<>>} :
        \A i \in 2..Len(path) : {path[i - 1], path[i]} \in graph.edge}
SimplePath(graph) == PathsWithoutRepeats(Neighbours(graph))
AreConnectedIn(from, to, graph) ==
    from \in graph.node /\ (from = to \/ to \in Reached(Neighbours(graph), from))
ConnectedComponents(graph) ==
    LET next == Neighbours(graph) IN {Reached(next, from) \cup {from} : from \in graph.node}
IsStronglyConnected(graph) == Cardinality(ConnectedComponents(graph)) = 1
