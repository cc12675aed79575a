------------------------------ MODULE Majority ------------------------------
(***************************************************************************)
(* Each voter votes at most once in a term, and a candidate with the votes *)
(* of a majority wins it. No term has two winners.                         *)
(***************************************************************************)
EXTENDS Naturals, FiniteSets

CONSTANTS Voters, Candidates, Terms
ASSUME IsFiniteSet(Voters)

VARIABLES votes, wins

vars == <<votes, wins>>

Init == votes = {} /\ wins = {}

Vote(voter, term, candidate) ==
    /\ \A other \in Candidates : <<voter, term, other>> \notin votes
    /\ votes' = votes \cup {<<voter, term, candidate>>}
    /\ UNCHANGED wins

Backers(term, candidate) == {voter \in Voters : <<voter, term, candidate>> \in votes}
HasQuorum(term, candidate) == 2 * Cardinality(Backers(term, candidate)) > Cardinality(Voters)

Win(term, candidate) ==
    /\ HasQuorum(term, candidate)
    /\ wins' = wins \cup {<<term, candidate>>}
    /\ UNCHANGED votes

Next ==
    \E term \in Terms, candidate \in Candidates :
        Win(term, candidate) \/ \E voter \in Voters : Vote(voter, term, candidate)

Spec == Init /\ [][Next]_vars

OneWinner == \A first, second \in wins : first[1] = second[1] => first = second

TypeOK == votes \subseteq Voters \X Terms \X Candidates /\ wins \subseteq Terms \X Candidates
OneVote ==
    \A voter \in Voters, term \in Terms : \A first, second \in Candidates :
        <<voter, term, first>> \in votes /\ <<voter, term, second>> \in votes => first = second
Backed == \A win \in wins : HasQuorum(win[1], win[2])

Inv == TypeOK /\ OneVote /\ Backed
=============================================================================
