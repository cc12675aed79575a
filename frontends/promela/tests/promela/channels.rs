//! Channel ends are taken to be private until the search shows otherwise.

use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_promela::{Question, Reduction, System};

use crate::{ASSERTIONS, Answer, ask, load};

const REDUCED: Question = Question {
    reduction: Reduction::Full,
    ..ASSERTIONS
};

#[test]
fn a_pipeline_needs_no_xs_or_xr() {
    let program = load(
        "chan links[5] = [2] of { byte };
        proctype stage(chan from, to) { byte n; do :: from?n -> to!n od }
        init {
            byte i;
            atomic { for (i : 0 .. 3) { run stage(links[i], links[i + 1]) } };
            for (i : 1 .. 8) { links[0]!i };
            links[4]?i;
            assert(i == 1)
        }",
    );
    let program = program.unwrap();
    let ((plain, all), (reduced, few)) = (ask(&program, ASSERTIONS), ask(&program, REDUCED));
    assert_eq!((plain, reduced), (Answer::Holds, Answer::Holds));
    assert!(few * 50 < all, "{few} of {all}");
}

/// The assertion of each rival fails only if it acts before the first process sends.
#[test]
fn a_rival_behind_a_variable_is_found() {
    for rival in [
        "alias!2; alias?n; assert(n == 1)",
        "if :: alias?n :: else -> assert(false) fi",
        "assert(len(alias) == 1)",
        "assert(alias?[1])",
        "atomic { g = 1; alias?n; g = 0 }",
    ] {
        let text = format!(
            "chan c = [2] of {{ byte }}; bit g, h;
            active proctype first() {{ chan alias = c; alias!1 }}
            active proctype rival() {{ chan alias = c; byte n; h = 1; h = 0; {rival} }}
            active proctype witness() {{ assert(!g || h) }}"
        );
        assert_eq!(
            ask(&load(&text).unwrap(), REDUCED).0,
            Answer::Assertion,
            "{rival}"
        );
    }
}

#[test]
fn a_late_rival_gives_the_same_counts_on_any_number_of_workers() {
    let program = load(
        "chan c[3] = [2] of { byte }; byte g;
        active [3] proctype sender() {
            xs c[_pid];
            do :: g < 40 -> g++; c[_pid]!g % 3 :: g >= 40 -> c[0]!0 od
        }
        active [3] proctype receiver() { do :: c[_pid - 3]?_ od }",
    );
    let program = program.unwrap();
    let counts = |workers| {
        let mut system = System::new(&program, REDUCED);
        let task = system.task(NonZeroUsize::new(workers).unwrap());
        let counts = system
            .check(&Default::default(), &task, &Progress::default())
            .counts;
        (counts.generated, counts.distinct, counts.queued)
    };
    assert_eq!(counts(1), counts(3));
}
