use lasso_diagnostics::{Sources, Span};

use super::{Closure, Code, Env, Lambda, Level, Locals, Memo, Op, Suspension, Thunk};
use crate::value::{Arena, Kind, Pool, Value};

/// A `LAMBDA` at this level, which takes on the level of the innermost local.
fn code(level: Level) -> &'static Code {
    let span = Span::new(Sources::default().add("Test.tla", ""), 0, 0);
    let mut code = Code::new(Op::Lambda(1), [Code::leaf(Op::Local(0), span)], span);
    (code.facts.level, code.facts.weighted) = (level, Locals::only(0));
    Box::leak(Box::new(code))
}

#[test]
fn locals_are_numbered_from_the_innermost() {
    Arena::scoped(|arena| {
        let env = (0..2000).fold(Env::EMPTY, |env, it| env.bind(Value::count(it), arena));
        assert_eq!([0, 1999].map(|it| env.local(it).as_count()), [1999, 0]);
        assert_eq!(env.outer(2000), Env::EMPTY);
    });
}

#[test]
#[should_panic(expected = "only the locals that are bound")]
fn a_local_beyond_the_environment_is_not_read() {
    Arena::scoped(|arena| Env::EMPTY.bind(Value::TRUE, arena).local(1).bits());
}

#[test]
fn a_handle_is_made_only_of_its_own_kind() {
    Arena::scoped(|arena| {
        let lambda = Lambda::new(code(Level::Constant), Env::EMPTY, arena);
        assert!(std::ptr::eq(lambda.body(), &lambda.code().args[0]));
        for value in [lambda.value(), Value::count(8), arena.tuple(&[])] {
            assert!(Thunk::of(value).is_none() && Suspension::function(value).is_none());
            assert_eq!(Lambda::of(value).is_some(), value == lambda.value());
        }
    });
}

#[test]
fn a_memo_in_an_older_thunk_survives_a_rewind() {
    Arena::scoped(|arena| {
        let thunk = Thunk::new(code(Level::Constant), Env::EMPTY, arena);
        let (local, items) = (thunk.local().unwrap(), thunk.value().items());
        let mark = arena.mark();
        let memo = Memo {
            value: arena.tuple(&[Value::TRUE]),
            stamp: 4,
            depth: 1,
        };
        local.set_memo(memo, arena);
        // SAFETY: the tuple is used again only through the thunk.
        unsafe { arena.rewind(mark) };
        arena.tuple(&[Value::FALSE]);
        assert_eq!(local.memo().value.entries(), [Value::TRUE]);
        assert_eq!((local.memo().stamp, local.memo().depth), (4, 1));
        assert_eq!(items.len(), 2, "no slice covers what changes");
    });
}

#[test]
fn a_shared_closure_keeps_its_code_and_cannot_be_written() {
    let (outer, argument) = (code(Level::Constant), code(Level::Action));
    let shared = Arena::scoped(|arena| {
        let thunk = Thunk::new(argument, Env::EMPTY, arena);
        let env = Env::EMPTY.bind(thunk.value(), arena);
        let closure = Closure { code: outer, env };
        assert_eq!([closure.level(), closure.level()], [Level::Action; 2]);
        closure.share(Pool::leaked())
    });
    let thunk = Thunk::of(shared.env().local(0)).unwrap();
    assert!(std::ptr::eq(thunk.code(), argument) && thunk.local().is_none());
    assert_eq!(shared.level(), Level::Action);
}

#[test]
fn updates_leave_the_rest_of_a_lazy_function_as_it_is() {
    Arena::scoped(|arena| {
        let (code, env) = (code(Level::State), Env::EMPTY.bind(Value::TRUE, arena));
        let domain = arena.object(Kind::Naturals, &[]);
        let function = Suspension::new(Kind::LazyFunction, domain, (code, env), 6, arena);
        let updates = [1, 2].map(Value::count);
        let updated = function.with_updates(&updates, arena);
        assert_eq!(
            (function.updates(), updated.updates()),
            (&[][..], &updates[..])
        );
        assert_eq!(
            (updated.set(), updated.env(), updated.origin()),
            (domain, env, 6)
        );
        assert!(std::ptr::eq(updated.code(), code));
    });
}
