/* The twin of Commit.tla: a coordinator collects votes, logs its decision, and announces it.
 * The assertions and the formula say what Outcome.tla promises.
 *
 *   lasso-pml Commit.pml --fair weak                passes
 *   lasso-pml Commit.pml --fair weak -DIMPATIENT    fails: a shard that gives up applies
 *                                                   a decision that nobody has made
 */
#define SHARDS 3
#define ALL ((1 << SHARDS) - 1)
#define HAS(set, shard) (set & (1 << shard))
#define ADD(set, shard) set = set | (1 << shard)

mtype = { working, waiting, open, commit, abort };

mtype phase[SHARDS] = working;
mtype decision = open;
byte votes, heard, notified, decided;  /* sets of shards */

inline apply(outcome) {
    assert(outcome == decision);
    phase[_pid] = outcome;
    ADD(decided, _pid)
}

active [SHARDS] proctype shard() {
end:
    do
    :: d_step { phase[_pid] == working -> phase[_pid] = waiting; ADD(votes, _pid) }
    :: d_step { HAS(notified, _pid) && !HAS(decided, _pid) -> apply(decision) }
#ifdef IMPATIENT
    :: d_step { phase[_pid] == waiting -> apply(abort) }
#endif
    od
}

/* The coordinator's connection to one shard. */
active [SHARDS] proctype connection() {
    byte peer = _pid - SHARDS;
end:
    do
    :: d_step { decision == open && HAS(votes, peer) && !HAS(heard, peer) -> ADD(heard, peer) }
    :: d_step { decision != open && !HAS(notified, peer) -> ADD(notified, peer) }
    od
}

/* Its patience may end at any time. */
active proctype coordinator() {
end:
    do
    :: d_step {
        decision == open ->
        decision = (heard == ALL -> commit : abort);
        assert(decision == abort || votes == ALL)
    }
    od
}

ltl applied { <> (decided == ALL) }
