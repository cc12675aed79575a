\* These formulas hide a timer or range over the reals. They are here so that a specification
\* which states them loads; checking one is refused.
EXTENDS Reals
VARIABLE now

RTBound(Act, watched, least, most) ==
    \EE waited :
        /\ waited = 0
        /\ [][waited' = IF ~<<Act>>_watched /\ (ENABLED <<Act>>_watched)'
                        THEN waited + (now' - now) ELSE 0]_<<waited, watched, now>>
        /\ [](waited <= most)
        /\ [][Act => waited >= least]_watched

RTnow(watched) ==
    LET Tick == now' \in {time \in Real : time > now} /\ UNCHANGED watched
    IN now \in Real /\ [][Tick]_now /\ \A time \in Real : WF_now(Tick /\ now' > time)
