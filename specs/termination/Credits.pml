/* A sender counts its messages up to `total`, and keeps at most `window` of them unanswered.
 * Neither of the two is ever assigned, so `--terminates` leaves them open.
 *
 * With -DINCLUSIVE the sender goes on while `sent <= total`. That is always so if `total` is 255,
 * since the counter then wraps around. */

byte total = 5;
byte window = 2;
byte pending;

#ifdef INCLUSIVE
#define UNFINISHED (sent <= total)
#else
#define UNFINISHED (sent < total)
#endif

active proctype Sender() {
    byte sent;
end:
    do
    :: atomic { UNFINISHED && pending < window -> sent++; pending++ }
    od
}

active proctype Receiver() {
end:
    do
    :: atomic { pending > 0 -> pending-- }
    od
}
