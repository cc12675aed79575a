//! The lifetimes of temporary values. What expressions evaluate to is tested on whole modules.

use std::sync::Arc;

use super::memos::Subject;
use super::{Evaluation, Evaluator, Failure, Host, Properties, Runtime, Visit};
use crate::state::{Layout, Shape};
use crate::value::{Kind, Permanent, Pool, Value};

fn evaluator() -> Evaluator {
    let printer = Box::new(|_: &str| {});
    let runtime = Runtime {
        program: Box::leak(Box::default()),
        pool: Pool::leaked(),
        symbols: Default::default(),
        sources: Default::default(),
        natives: &[],
        host: Host::new(printer, Arc::default(), 0, false, Properties::new()),
    };
    let layout = Layout::leaked(Shape::of(&[Permanent::TRUE]));
    Evaluator::new(Box::leak(Box::new(runtime)), layout)
}

/// `1..last`
fn interval<'a>(ev: &mut Evaluation<'a>, last: usize) -> Value<'a> {
    ev.heap.object(Kind::Interval, &[1, last].map(Value::count))
}

#[test]
fn a_memo_ends_with_its_evaluation() {
    let mut evaluator = evaluator();
    for _ in 0..2 {
        evaluator.trial(|ev| {
            let subject = Subject::Slot(0, false);
            assert_eq!(ev.recall(subject), None);
            let value = ev.memoise_as(subject, |ev| Ok(interval(ev, 3)));
            assert_eq!(ev.recall(subject), value.ok());
        });
    }
}

#[test]
fn a_visit_frees_what_it_made() {
    evaluator().trial(|ev| {
        let set = interval(ev, 10_000);
        let position = ev.heap.arena().position();
        let stopped = ev.visit(set, |ev, element| {
            ev.heap.tuple(&[element; 2000]);
            Ok(Visit::Used)
        });
        assert_eq!(stopped.ok(), Some(None));
        assert_eq!(ev.heap.arena().position(), position);
    });
}

#[test]
fn a_visit_keeps_what_it_pushed() {
    evaluator().trial(|ev| {
        let set = interval(ev, 1000);
        let visited = ev.visit(set, |ev, element| {
            let tuple = ev.heap.tuple(&[element]);
            ev.heap.push(tuple);
            Ok(Visit::Used)
        });
        assert!(visited.is_ok());
        let pushed = ev.heap.pushed(0).iter();
        assert!(pushed.map(|it| it.entries()[0].as_count()).eq(1..=1000));
    });
}

#[test]
fn a_memo_outlasts_a_visit_in_which_an_error_was_ignored() {
    evaluator().trial(|ev| {
        let set = interval(ev, 1);
        let visited = ev.visit(set, |ev, _| {
            ev.memoise_as(Subject::Slot(0, false), |ev| Ok(interval(ev, 7)))?;
            let inner = interval(ev, 1);
            let failed = ev.visit(inner, |_, _| Err(Failure::limit("none", "none")));
            assert!(failed.is_err());
            Ok(Visit::Used)
        });
        assert!(visited.is_ok());
        ev.heap.tuple(&[Value::TRUE; 20]);
        let memo = ev.recall(Subject::Slot(0, false)).unwrap();
        assert_eq!(memo.items(), [1, 7].map(Value::count));
    });
}

#[test]
fn an_evaluator_changes_threads_between_evaluations() {
    let mut evaluator = evaluator();
    let mut evaluate = move || {
        evaluator.trial(|ev| {
            let set = interval(ev, 5000);
            ev.storable(set).unwrap()
        })
    };
    let here = evaluate();
    assert_eq!(std::thread::spawn(evaluate).join().unwrap(), here);
    assert_eq!(here.items().len(), 5000);
}
