----------------------------- MODULE StopAndWait -----------------------------
(***************************************************************************)
(* A sender repeats each entry of its input until that is acknowledged.    *)
(* Both links are queues that may lose what is at their heads. The output  *)
(* is always a prefix of the input.                                        *)
(***************************************************************************)
EXTENDS Naturals, Sequences

CONSTANTS Data, Input
ASSUME Input \in Seq(Data)

VARIABLES current, packets, acks, output

vars == <<current, packets, acks, output>>

Init == current = 1 /\ packets = <<>> /\ acks = <<>> /\ output = <<>>

Send ==
    /\ current <= Len(Input)
    /\ packets' = Append(packets, [number |-> current, data |-> Input[current]])
    /\ UNCHANGED <<current, acks, output>>

Receive ==
    /\ packets # <<>>
    /\ LET packet == Head(packets) IN
        /\ output' = IF packet.number = Len(output) + 1 THEN Append(output, packet.data) ELSE output
        /\ acks' = Append(acks, packet.number)
    /\ packets' = Tail(packets)
    /\ UNCHANGED current

Advance ==
    /\ acks # <<>>
    /\ current' = IF Head(acks) = current THEN current + 1 ELSE current
    /\ acks' = Tail(acks)
    /\ UNCHANGED <<packets, output>>

LosePacket == packets # <<>> /\ packets' = Tail(packets) /\ UNCHANGED <<current, acks, output>>
LoseAck == acks # <<>> /\ acks' = Tail(acks) /\ UNCHANGED <<current, packets, output>>

Next == Send \/ Receive \/ Advance \/ LosePacket \/ LoseAck
Spec == Init /\ [][Next]_vars

Prefix == Len(output) <= Len(Input) /\ \A i \in 1..Len(output) : output[i] = Input[i]
NothingSkipped == current - 1 <= Len(output)

TypeOK ==
    /\ current \in Nat \ {0}
    /\ packets \in Seq([number : 1..Len(Input), data : Data])
    /\ acks \in Seq(Nat)
    /\ output \in Seq(Data)

Genuine ==
    \A i \in 1..Len(packets) :
        packets[i].number <= current /\ packets[i].data = Input[packets[i].number]
Earned == \A i \in 1..Len(acks) : acks[i] <= Len(output)

Inv == TypeOK /\ Prefix /\ NothingSkipped /\ Genuine /\ Earned

ShortQueues == Len(packets) <= 2 /\ Len(acks) <= 2
=============================================================================
