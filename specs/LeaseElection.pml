/* The twin of LeaseElection.tla: nodes compete for a lease that lasts a limited time.
 *
 *   lasso-pml LeaseElection.pml --fair strong    passes
 *   lasso-pml LeaseElection.pml --fair weak      fails: a candidate can lose every race
 */
#ifndef NODES
#define NODES 3
#endif
#ifndef TERM
#define TERM 2
#endif
#define NOBODY NODES

mtype = { follower, candidate, leader };

mtype role[NODES] = follower;  /* what each node believes that it is */
byte holder = NOBODY;          /* who the store has granted the lease to */
byte remaining;                /* ticks until the lease runs out */
byte leaders;

inline step_down(who) {
    role[who] = follower;
    leaders--
}

active [NODES] proctype node() {
    do
    :: d_step { role[_pid] == follower -> role[_pid] = candidate }
    :: d_step {
        role[_pid] == candidate && holder == NOBODY ->
        role[_pid] = leader;
        leaders++;
        holder = _pid;
        remaining = TERM
    }
    /* A crash. The store cannot tell, so the lease stays taken. */
    :: d_step { role[_pid] == leader -> step_down(_pid) }
    od
}

active proctype store() {
    do
    :: d_step {
        remaining > 0 ->
        remaining--;
        if
        :: remaining == 0 && role[holder] == leader -> step_down(holder)
        :: else
        fi
    }
    :: d_step { holder != NOBODY && remaining == 0 -> holder = NOBODY }
    od
}

#define ELECTED(n) [] (role[n] == candidate -> <> (role[n] == leader))

ltl one_leader { [] (leaders <= 1) }
/* The nodes are alike, so the first and the last stand for all. */
ltl elected { ELECTED(0) && ELECTED(NODES - 1) }
