/* A long step, and a message that is copied before it is taken. */
chan box = [1] of { byte };
byte n;

active proctype sender() {
    atomic { n++; n++; n++; n++; n++; n++; n++; n++; box!n }
}

active proctype reader() {
    byte seen;
    box?<seen>;
    box?seen;
    d_step { do :: n < 200 -> n++ :: else -> break od; assert(n < 200) }
}
