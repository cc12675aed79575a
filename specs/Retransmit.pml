/* The twin of Retransmit.tla: messages 1..COUNT cross links that lose, duplicate and reorder.
 *
 *   lasso-pml Retransmit.pml --fair strong            passes
 *   lasso-pml Retransmit.pml --fair strong -DNAIVE    fails: a message is delivered twice
 *
 * Fairness is per process, so each action that is fair in TLA+ is a process here.
 */
#ifndef COUNT
#define COUNT 3
#endif

byte current = 1;         /* the message that is being sent, or COUNT + 1 at the end */
bool packets[COUNT + 1];  /* in flight to the receiver */
bool acks[COUNT + 1];     /* in flight to the sender */
byte delivered;

inline receive(n) {
    if
    :: packets[n] = false
    :: skip  /* a copy stays in flight */
    fi;
    if
#ifndef NAIVE
    :: n <= delivered
#endif
    :: else ->
        delivered++;
        assert(n == delivered)
    fi;
    acks[n] = true
}

/* A link may lose any packet, but not every copy of it. */
active [COUNT] proctype receiver() {
    byte number = _pid + 1;
    do
    :: atomic { packets[number] && !acks[number] -> receive(number) }
    od
}

/* It can always idle, so fairness forces nothing on it. */
active [COUNT] proctype link() {
    byte number = _pid - COUNT + 1;
    do
    :: atomic { packets[number] && acks[number] -> receive(number) }
    :: packets[number] = false
    :: acks[number] = false
    :: d_step { skip }
    od
}

active proctype sender() {
    do
    :: d_step { current <= COUNT && !packets[current] -> packets[current] = true }
    od
}

active proctype listener() {
    do
    :: d_step { current <= COUNT && acks[current] -> acks[current] = false; current++ }
    od
}

ltl all_delivered { <> [] (delivered == COUNT && current > COUNT) }
