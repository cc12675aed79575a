use super::{Arena, Kind, Permanent, Pool, Value, is_identical};

fn numbers<'a>(count: usize) -> Vec<Value<'a>> {
    (0..count).map(Value::count).collect()
}

#[test]
fn a_handle_is_one_word() {
    assert_eq!([size_of::<Value>(), size_of::<Permanent>()], [8, 8]);
}

#[test]
fn objects_keep_their_items_while_the_arena_grows() {
    Arena::scoped(|arena| {
        let sizes = (0..200).chain([1023, 1024, 5000, 3]);
        let tuples = Vec::from_iter(sizes.map(|size| (size, arena.tuple(&numbers(size)))));
        for (size, tuple) in tuples {
            assert_eq!(tuple.as_tuple(), Some(&numbers(size)[..]));
        }
    });
}

#[test]
fn integers_of_any_width_are_read_back() {
    let pool = Pool::leaked();
    Arena::scoped(|arena| {
        for number in [0, -1, i64::MAX / 2, i64::MAX / 2 + 1, i64::MAX, i64::MIN] {
            let value = arena.integer(number);
            assert_eq!(value.as_integer(), Some(number));
            assert_eq!(pool.intern(value), pool.integer(number));
        }
    });
}

#[test]
#[should_panic(expected = "out of bounds")]
fn a_missing_item_is_not_read() {
    Arena::scoped(|arena| arena.object(Kind::Interval, &[]).item(0).bits());
}

#[test]
#[should_panic(expected = "only an object has items")]
fn a_scalar_has_no_items() {
    Value::TRUE.item(0);
}

#[test]
#[should_panic(expected = "has_typed_items")]
fn an_arena_makes_no_thunk_of_plain_values() {
    Arena::scoped(|arena| arena.object(Kind::Thunk, &numbers(2)).bits());
}

#[test]
#[should_panic(expected = "has_typed_items")]
fn a_pool_makes_no_cell_of_plain_values() {
    Pool::leaked().object(Kind::Cell, &[Permanent::TRUE; 2]);
}

#[test]
fn rewinding_frees_across_blocks_and_spares_what_is_older() {
    Arena::scoped(|arena| {
        let older = arena.tuple(&numbers(7));
        let position = arena.position();
        for size in [1, 3000, 100, 20_000] {
            let mark = arena.mark();
            let newer = arena.tuple(&numbers(size));
            assert_eq!(newer.entries().len(), size);
            // SAFETY: `newer` is not used again.
            unsafe { arena.rewind(mark) };
            assert_eq!(arena.position(), position);
        }
        assert_eq!(older.entries(), numbers(7));
    });
}

#[test]
fn a_pin_holds_for_all_the_marks_around_it() {
    Arena::scoped(|arena| {
        let (outer, inner) = (arena.mark(), arena.mark());
        let pinned = arena.tuple(&numbers(3));
        arena.pin();
        // SAFETY: the marks end in order, and what is kept has been pinned.
        unsafe {
            arena.rewind(inner);
            arena.rewind(outer);
        }
        arena.tuple(&[Value::TRUE; 9]);
        assert_eq!(pinned.entries(), numbers(3));
    });
}

#[test]
fn an_interned_value_outlives_its_arena_and_is_stored_once() {
    let pool = Pool::leaked();
    let intern = || {
        Arena::scoped(|arena| {
            let inner = arena.tuple(&numbers(4));
            let outer = arena.object(Kind::Set, &[inner]);
            assert_eq!(Permanent::of(outer), None);
            assert!(is_identical(pool.intern(outer).get(), outer));
            pool.intern(outer)
        })
    };
    let [first, second] = std::thread::scope(|scope| {
        let threads = [scope.spawn(intern), scope.spawn(intern)];
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!(Permanent::get_all(first.items()[0].entries()), numbers(4));
}

#[test]
fn a_pool_decodes_only_its_own_handles() {
    let (pool, other) = (Pool::leaked(), Pool::leaked());
    for size in (1..300).chain([4000]) {
        let set = pool.object(Kind::Set, &Vec::from_iter((0..size).map(Permanent::count)));
        assert_eq!(pool.decode(set.bits()), Some(set));
        assert_eq!(other.decode(set.bits()), None);
        let (first_item, with_other_tag) = (set.bits() + 8, set.bits() | 2);
        assert_eq!(pool.decode(first_item), None);
        assert_eq!(pool.decode(with_other_tag), None);
    }
    assert_eq!(pool.decode(0), None);
    assert_eq!(pool.decode(Permanent::TRUE.bits()), Some(Permanent::TRUE));
}
