LOCAL INSTANCE TLC
LOCAL INSTANCE Integers
LOCAL INSTANCE FiniteSets

TLCNoOp(value) == value
PickSuccessor(condition) == TRUE

TLCGetAndSet(key, Combine(_, _), value, default) ==
    CHOOSE old \in {TLCGetOrDefault(key, default)} : TLCSet(key, Combine(old, value))

ToTrace(graph) ==
    [index \in 1..Cardinality(graph.state) |-> (CHOOSE node \in graph.state : node[1] = index)[2]]
