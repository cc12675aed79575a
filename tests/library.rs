//! The public library, as another program uses it.

use std::rc::Rc;

use lasso_mc::{Error, Formula, Lasso, System, Verdict};

fn formula(text: &str) -> Formula {
    text.parse().unwrap()
}

fn lasso<S: std::hash::Hash + Eq>(system: &System<'_, S>, property: &str) -> Lasso<S> {
    match system.check(&formula(property)) {
        Ok(Verdict::Violated(lasso)) => lasso,
        _ => panic!("{property} is not violated"),
    }
}

#[test]
fn a_state_needs_only_hash_and_eq_and_stutters_at_the_end() {
    #[derive(PartialEq, Eq, Hash)]
    struct Countdown(Rc<u8>);
    let system = System::new([Countdown(Rc::new(2))], |state, steps| {
        if let Some(next) = state.0.checked_sub(1) {
            steps.push_actions(["tock", "tick"], Countdown(Rc::new(next)));
        }
    })
    .actions(["tick", "tock"]);

    assert!(
        system
            .check(&formula(r#"G(tick <-> "enabled(tock)")"#))
            .unwrap()
            .holds()
    );
    let lasso = lasso(&system, "G F tick");
    let stem: Vec<u8> = lasso.stem().iter().map(|step| *step.state().0).collect();
    assert_eq!(stem, [2, 1]);
    assert_eq!(lasso.stem()[0].actions(), ["tick", "tock"]);
    assert!(matches!(lasso.cycle(), [end] if *end.state().0 == 0 && end.actions().is_empty()));
}

#[test]
fn unconditional_fairness_is_stronger_than_strong_fairness() {
    let exit_or_not = |fairness| {
        let system = System::new(['s'], |&state, steps| {
            if state == 's' {
                steps.push('a');
                steps.push('b');
            } else if state == 'a' {
                steps.push_action("work", 'a');
            }
        });
        system
            .actions(["work"])
            .proposition("b", |&state| state == 'b')
            .assume(fairness)
    };
    let always_working = exit_or_not(Formula::unconditional_fairness(Formula::atom("work")));
    assert!(always_working.check(&formula("G !b")).unwrap().holds());
    let lasso = lasso(&exit_or_not(Formula::strongly_fair("work")), "G !b");
    assert_eq!(lasso.to_string(), "'s'\nfor ever:\n  'b'\n");
}

#[test]
fn an_infinite_system_gives_a_violation_or_hits_the_limit() {
    let counter = System::new([0_u64], |&n, steps| {
        steps.push(n + 1);
        if n == 5_000 {
            steps.push(n);
        }
    })
    .proposition("odd", |n| n % 2 == 1)
    .max_states(50_000);
    assert_eq!(lasso(&counter, "G F odd").stem().len(), 5_000);
    assert!(matches!(
        counter.check(&formula("F odd")),
        Err(Error::TooLarge(_))
    ));
}

#[test]
fn a_misspelt_or_repeated_name_is_an_error() {
    let system = || System::new([()], |_, steps| steps.push_action("go", ()));
    let error = |system: System<'_, ()>, text| system.check(&formula(text)).unwrap_err();
    assert_eq!(error(system(), "true"), Error::UnknownName("go".into()));
    assert_eq!(
        error(system().actions(["go"]), "G !og"),
        Error::UnknownName("og".into())
    );
    let unfair = system().actions(["go"]).assume(Formula::weakly_fair("og"));
    assert_eq!(
        error(unfair, "go"),
        Error::UnknownName("enabled(og)".into())
    );
    let twice = system().actions(["go"]).proposition("go", |_| true);
    assert_eq!(error(twice, "go"), Error::DuplicateName("go".into()));
    assert!(matches!(
        "a & )".parse::<Formula>(),
        Err(Error::Syntax { offset: 4, .. })
    ));
}

#[test]
fn built_formulas_mean_what_their_text_does() {
    let (a, b) = (|| Formula::atom("a"), || Formula::atom("b"));
    for (built, text) in [
        (a().until(b()) & a().weak_until(b()), "(a U b) & (a W b)"),
        (
            a().release(b()) | a().strong_release(b()),
            "(a R b) | (a M b)",
        ),
        (a().next().iff(Formula::constant(false)), "X a <-> false"),
        (a().leads_to(b()), "G(a -> F b)"),
        (Formula::weak_fairness(a(), b()), "F G a -> G F b"),
        (Formula::strong_fairness(a(), b()), "G F a -> G F b"),
    ] {
        assert!(built.iff(formula(text)).is_valid().unwrap(), "{text}");
    }
}
