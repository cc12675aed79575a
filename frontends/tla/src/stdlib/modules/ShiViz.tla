EXTENDS Toolbox
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSetsExt
LOCAL INSTANCE Json

\* The last process whose pc changed, up to this position of the trace.
LOCAL MoverAt(trace, position) ==
    LET Moved(index) == {p \in DOMAIN trace[index].pc : trace[index].pc[p] # trace[index - 1].pc[p]}
        moves == {index \in 2..position : Moved(index) # {}}
    IN IF moves = {} THEN "--" ELSE CHOOSE p \in Moved(Max(moves)) : TRUE

Host == MoverAt(_TETrace, _TEPosition)

Clock ==
    LET trace == _TETrace
        Steps(p) == Quantify(2.._TEPosition, LAMBDA index : MoverAt(trace, index) = p)
    IN ToJsonObject([p \in DOMAIN trace[1].pc |-> Steps(p)])
