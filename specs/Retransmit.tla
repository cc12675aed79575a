----------------------------- MODULE Retransmit -----------------------------
(***************************************************************************)
(* A sender delivers messages 1..Count over links that lose, duplicate and *)
(* reorder packets. It repeats a message until that is acknowledged, and   *)
(* the receiver recognises repeats by their numbers.                       *)
(***************************************************************************)
EXTENDS Naturals, Sequences

CONSTANTS Count, DropsRepeats

VARIABLES
    current,    \* the message that is being sent, or Count + 1 at the end
    packets,    \* in flight to the receiver
    acks,       \* in flight to the sender
    delivered

vars == <<current, packets, acks, delivered>>

Init == current = 1 /\ packets = {} /\ acks = {} /\ delivered = <<>>

Send ==
    /\ current <= Count
    /\ packets' = packets \cup {current}
    /\ UNCHANGED <<current, acks, delivered>>

Receive(n) ==
    /\ n \in packets
    /\ packets' \in {packets, packets \ {n}}
    /\ delivered' = IF DropsRepeats /\ n <= Len(delivered) THEN delivered ELSE Append(delivered, n)
    /\ acks' = acks \cup {n}
    /\ UNCHANGED current

Advance ==
    /\ current \in acks
    /\ acks' = acks \ {current}
    /\ current' = current + 1
    /\ UNCHANGED <<packets, delivered>>

LosePacket(n) == n \in packets /\ packets' = packets \ {n} /\ UNCHANGED <<current, acks, delivered>>
LoseAck(n) == n \in acks /\ acks' = acks \ {n} /\ UNCHANGED <<current, packets, delivered>>
Finished == current > Count /\ UNCHANGED vars

Next ==
    \/ Send \/ Advance \/ Finished
    \/ \E n \in 1..Count : Receive(n) \/ LosePacket(n) \/ LoseAck(n)

\* A link may lose any packet, but not every copy of it.
Spec ==
    /\ Init /\ [][Next]_vars
    /\ WF_vars(Send) /\ SF_vars(Advance)
    /\ \A n \in 1..Count : SF_vars(Receive(n) /\ n \notin acks)

InOrder == \A i \in DOMAIN delivered : delivered[i] = i
AllDelivered == <>[](Len(delivered) = Count /\ current > Count)
=============================================================================
