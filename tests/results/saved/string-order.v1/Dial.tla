---- MODULE Dial ----
Start == [mode |-> "slow", on |-> FALSE]
Turn(dial) ==
    [dial EXCEPT !.on = ~@, !.mode = IF dial.on THEN @ ELSE IF @ = "slow" THEN "fast" ELSE "slow"]
====
