\* A family is closed upwards if it is closed under adding one member.
QuorumSystem(members) ==
    {quorums \in SUBSET SUBSET members :
        /\ members \in quorums
        /\ \A quorum \in quorums :
            /\ \A member \in members : quorum \cup {member} \in quorums
            /\ members \ quorum \notin quorums}
