//! Small models with the results that Spin 6.5.2 gives, with its optimisations off.

use lasso_promela::{Goal, Question, Reduction};

use crate::{ASSERTIONS, Answer, ask, load};

const SAFETY: Question = Question {
    checks_end_states: true,
    ..ASSERTIONS
};

/// The model's assertions hold, it ends properly, and unreduced it has this many states.
#[track_caller]
fn holds(states: u64, text: &str) {
    let program = load(text).unwrap();
    assert_eq!(ask(&program, SAFETY), (Answer::Holds, states));
    let reduced = Question {
        reduction: Reduction::Full,
        ..SAFETY
    };
    assert_eq!(ask(&program, reduced).0, Answer::Holds);
}

#[test]
fn values_are_cut_to_their_types() {
    holds(
        10,
        "unsigned u:3 = 9, v:5;
        active proctype p() { assert(u == 1); u = -1; assert(u == 7); v = 31; v++;
            assert(v == 0); u--; assert(u-7 < 0) }",
    );
    holds(
        11,
        "short s = 32767; int i = 2147483647;
        active proctype p() { s++; assert(s == -32768); s = 65535; assert(s==-1);
            assert(-7/2 == -3 && -7%2 == -1); assert((i>>30)==1); assert((-8>>1)==-4);
            assert(~0 == -1); assert((1<<31)<0) }",
    );
    holds(
        8,
        "bool b; bit c[2];
        active proctype p() { b = 2; assert(!b); c[0] = 2; assert(c[0] == 2); b = 3;
            assert(b == 1) }",
    );
    holds(
        5,
        "chan c = [0] of {byte};
        active proctype s() { c!257 }
        init { int i; c?i; assert(i == 1) }",
    );
    holds(
        5,
        "chan c = [0] of {bit,bit};
        active proctype s() { c!2,3 }
        init { int i,j; c?i,j; assert(i == 0 && j == 1) }",
    );
    holds(
        9,
        "init { assert((1|2&4)==1); assert(1<<1+1==4); assert((2&2==2)==0);
            assert(!0+1==2); assert((1^3|4)==6); assert(-2*-2==4); assert(3>2>1==0) }",
    );
}

#[test]
fn structures_have_initial_values_and_travel_in_messages() {
    holds(
        8,
        "typedef A { byte x[2] = 3; bit f = 1; unsigned w:2 = 3 };
        typedef B { A a[2]; short s = -4; chan c = [1] of {byte} }; B b[2];
        active proctype p() { B l;
            assert(b[1].a[1].x[1] == 3 && l.s == -4 && l.a[0].w == 3); b[0].c!1; l.c!2;
            b[1].c!3; l.c?l.a[1].x[0]; assert(l.a[1].x[0] == 2) }",
    );
    holds(
        11,
        "typedef A { byte x; byte y }; chan c = [2] of {byte, A, bit};
        init { A v; v.x = 1; v.y = 2; c!9,v,1; c!8,3,4,0; byte k; c?k,v,_;
            assert(v.y == 2); c?k,v,0; assert(v.x == 3) }",
    );
}

#[test]
fn channels_sort_match_and_poll() {
    holds(
        16,
        "chan c = [4] of {byte,short};
        init { c!!3,1; c!!1,5; c!!3,-1; c!!2,0; byte a; short b; c?a,b; assert(a==1);
            c??3,b; assert(b==-1); c??<3,b>; assert(b==1 && len(c)==2); c?<a,b>;
            assert(a==2) }",
    );
    holds(
        11,
        "mtype={m,n}; chan c = [2] of {mtype,byte};
        init { byte x = 4; c!m(4); c!n(5); assert(c?[m(4)]); assert(c?[m,eval(x)]);
            assert(!c?[n,_]); assert(c??[n,x]); assert(x == 4);
            (c?[m] && full(c)) -> assert(nempty(c)) }",
    );
    holds(
        5,
        "chan c = [1] of {byte,byte}; byte a[3];
        init { byte i; c!2,7; c?i,a[i]; assert(a[2] == 7) }",
    );
    holds(
        43,
        "chan req = [0] of {chan,byte};
        active proctype srv() { chan r; byte v; end: do :: req?r,v -> r!v+1 od }
        active [2] proctype cl() { chan me = [1] of {byte}; byte v; req!me,_pid; me?v;
            assert(v == _pid+1) }",
    );
}

#[test]
fn loops_and_jumps_cost_what_they_cost_in_spin() {
    holds(
        28,
        "init { byte i,j,n; for (i:1..2) { for (j:i..3) { n++ } } assert(n == 5) }",
    );
    holds(
        21,
        "byte n;
        active proctype p() { byte i; if :: for (i:1..2) { n++ } :: n = 7 fi; do
            :: for (i:0..1) { n = i }; break od }",
    );
    holds(
        37,
        "byte g;
        active [2] proctype p() { byte i; atomic { select(i:1..3); g = i } }",
    );
    holds(
        8,
        "byte x;
        init { goto in; do :: x < 3 -> in: x++ :: else -> break od }",
    );
    holds(
        4,
        "byte x;
        init { x = 1; goto E; x = 2; E: }",
    );
}

#[test]
fn indivisible_sequences_hide_their_inner_states() {
    holds(
        7,
        "byte x;
        active [2] proctype p() { atomic { x++; atomic { x++; x++ }; x++; d_step { x++;
            d_step {x++} }; assert(x%6 == 0) } }",
    );
    holds(
        25,
        "byte x;
        active [2] proctype p() { do :: atomic { x < 3 -> x++; if :: x == 2 -> break
            :: else fi } :: x >= 3 -> break od; x++ }",
    );
    holds(
        10,
        "byte x;
        active [2] proctype p() { L: atomic { x++; if :: x < 4 -> goto L :: else fi } }",
    );
    holds(
        7,
        "byte x;
        active [2] proctype p() { atomic { x++; goto M }; x = 9; atomic { x = 7; M: x++;
            x++ } }",
    );
    holds(
        6,
        "chan c = [2] of {byte};
        active proctype p() { d_step { c!1; c!2 } }
        active proctype q() { byte a,b; d_step { c?a; c?b }; assert(b == 2) }",
    );
    holds(
        6,
        "chan c = [0] of {byte}; byte g;
        active proctype p() { c!1; g++ }
        active proctype q() { byte a; d_step { c?a; g = a+4 } }",
    );
    holds(
        7,
        "byte x;
        active [2] proctype p() { d_step { x++; L: if :: x%4 -> x++; goto L :: else fi;
            skip } }",
    );
}

#[test]
fn escapes_win() {
    holds(
        8,
        "byte x,y;
        active proctype p() { { { x++; x++; x++ } unless { x == 1 -> y = 1;
            y = 2 } } unless { y == 1 -> y = 3 }; assert(y == 3) }",
    );
    holds(
        7,
        "byte x;
        active proctype p() { do :: { x++; x++ } unless { x > 2 -> break } od;
            assert(x == 3) }",
    );
    holds(
        4,
        "byte x,y;
        active proctype p() { if :: { x == 1 -> y = 1 } unless { x == 0 -> y = 2 }
            :: y = 3 fi }",
    );
    holds(
        6,
        "byte x;
        active proctype p() { { d_step { x++; x++ };
            x++ } unless { x == 1 || x == 2 -> x = x+10 }; assert(x == 12) }",
    );
    holds(
        8,
        "chan c = [0] of {byte}; byte x;
        active proctype p() { { do :: x = 1-x od } unless { c?1 } }
        active proctype q() { c!1 }",
    );
}

#[test]
fn the_scheduler_obeys_timeout_provided_and_priorities() {
    holds(
        11,
        "byte x;
        active proctype p() { do :: timeout && x < 2 -> x++ :: x == 2 -> break od }
        active proctype q() { x == 2 }",
    );
    holds(
        8,
        "byte x;
        active proctype p() { atomic { x = 1; timeout; x = 2; timeout; x = 3 } }
        active proctype q() { x == 1 -> skip }",
    );
    holds(
        8,
        "byte t;
        active proctype a() provided (t != 1) { atomic { t = 1; t = 3 } }
        active proctype b() { t == 1 -> t = 2 }",
    );
    holds(
        11,
        "byte x;
        proctype a() { x = x*2 }
        proctype b() { x = x+1 }
        init priority 9 { run a() priority 2; run b() priority 3; _priority = 1;
            _nr_pr == 1; assert(x == 2) }",
    );
    holds(
        7,
        "active proctype a() priority 3 { assert(get_priority(1) == 2); set_priority(1,4);
            assert(get_priority(_pid) == 3) }
        active proctype b() priority 2 { assert(_priority == 4) }",
    );
    holds(
        7,
        "byte x;
        active proctype a() priority 3 { x == 1 -> x = 5 }
        active proctype b() { atomic { x = 1; x++; x++ } }",
    );
}

#[test]
fn processes_start_and_end_in_order() {
    holds(
        16,
        "proctype w() { skip }
        init { pid a,b; atomic { a = run w(); b = run w() }; _nr_pr == 1; a = run w();
            assert(a == 1) }",
    );
    holds(
        38,
        "proctype f(byte n; chan r) { chan c = [1] of {byte}; byte v; if :: n <= 1 -> r!1
            :: else -> run f(n-1,c); c?v; r!n*v fi }
        init { chan r = [1] of {byte}; run f(4,r); r?24 }",
    );
    holds(
        13,
        "active [2] proctype p() { byte a[2] = _pid; byte n = _nr_pr;
            assert(a[1] == _pid); assert(n == _pid+1) }",
    );
    holds(
        51,
        "byte x;
        active [2] proctype p() { x++; assert(_last < 2); x = _last }",
    );
}

#[test]
fn inlines_and_macros_are_substituted_as_text() {
    holds(
        13,
        "inline inc(v) { v++ }
        inline twice(v) { inc(v); inc(v) }
        inline sw(a,b) { byte t; t = a; a = b; b = t } byte g[2];
        init { twice(g[0]); sw(g[0],g[1]); sw(g[1],g[0]); assert(g[0] == 2) }",
    );
    holds(
        4,
        "inline m(r,a) { r = a*2 }
        init { byte x; m(x,1+2); assert(x == 5) }",
    );
    holds(
        4,
        "inline f(a) { return a+1 }
        init { byte x; x = f(2); assert(x == 3) }",
    );
    holds(
        3,
        "#define A 1
        #define F(x,y) ((x)*(y))
        #define CAT(a,b) a##b
        #if A && !defined(B) && F(2,3)==6
        byte CAT(v,1)=F(A+1,F(1,2));
        #elif 1/0
        #else
        not Promela
        #endif
        #undef A
        #ifdef A
        x
        #endif
        init { assert(v1==4) }",
    );
    holds(
        4,
        r#"#define LOG(...) printf(__VA_ARGS__)
        #define L2(f, args...) printf(f, args)
        init { LOG("%d %d\n",1,2); L2("%d",1) }"#,
    );
    holds(
        4,
        r#"init { printf("%d\n", __LINE__); assert(__LINE__ == 1) }"#,
    );
}

#[test]
fn a_trace_assertion_follows_its_events() {
    holds(
        4,
        "mtype={a,b}; chan c = [1] of {mtype};
        active proctype p() { do :: c!a; c!b od }
        active proctype q() { do :: c?_ od }
        trace { do :: c!a; c!b od }",
    );
    holds(
        5,
        "mtype={a,b}; chan c = [0] of {mtype};
        active proctype p() { c!a; c!b }
        active proctype q() { c?_; c?_ }
        trace { c!a; c?a; c!b; c?b }",
    );
    holds(
        3,
        "mtype={a,b}; chan c = [2] of {mtype};
        active proctype p() { c!a }
        trace { c!a; c!b }",
    );
    holds(
        4,
        "mtype={a,b}; chan c = [2] of {mtype};
        active proctype p() { c!b; c!b }
        notrace { c!a; c!b }",
    );
}

#[test]
fn a_wide_choice_inside_an_atomic_is_no_loop() {
    let text = "byte a, b; init { atomic { select (a : 1 .. 30); select (b : 0 .. 99); a = 0 } }";
    holds(201, text);
}

/// Spin finds only the first cycle.
#[test]
fn an_accept_label_counts_inside_an_atomic_or_a_d_step() {
    let accepts = |body: &str| {
        let program = load(&format!("bit x; init {{ do :: {body} od }}")).unwrap();
        let goal = Goal::Accept;
        ask(&program, Question { goal, ..ASSERTIONS }).0 == Answer::Property
    };
    assert!(accepts("atomic { x = 1; accept: x = 0 }"));
    assert!(accepts(
        "atomic { x = 1; if :: x = 0 :: x = 0; accept: skip fi; skip }"
    ));
    assert!(accepts("d_step { x = 1; accept: x = 0 }"));
    assert!(accepts("d_step { x = 1; accept: goto on; on: x = 0 }"));
    assert!(!accepts(
        "atomic { skip; if :: !x -> x = 1; accept: skip :: else fi; skip }"
    ));
}
