/* Two tokens go round a ring of processes, which are started one by one. */
chan link[3] = [2] of { byte };
byte laps;

proctype node(byte self) {
    byte token;
    do
    :: link[self]?token ->
        if
        :: self == 0 && token == 1 -> laps = (laps + 1) % 3
        :: else
        fi;
        link[(self + 1) % 3]!token
    od
}

init {
    link[0]!1;
    link[1]!2;
    run node(0);
    run node(1);
    run node(2)
}

ltl turning { [] <> (laps == 2) }
