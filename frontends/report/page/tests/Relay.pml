/* A link that may drop every copy of a request, so that the client is never answered. */
mtype = { request, reply };

chan up = [1] of { mtype, bit };
chan down = [1] of { mtype, bit };
chan back = [0] of { mtype };
bool answered;

active proctype client() {
    bit round;
    do
    :: up!request, round;
       if
       :: back?reply -> answered = (round == 1); round = 1
       :: timeout
       fi
    od
}

active proctype link() {
    bit round;
    do
    :: up?request, round ->
       if
       :: down!request, round
       :: round == 1 -> skip
       fi
    od
}

active proctype server() {
    bit round;
    do
    :: down?request, round -> back!reply
    od
}

ltl served { <> answered }
