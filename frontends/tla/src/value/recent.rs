//! One worker's short cut to the pool, whose locks the workers would else pass to and fro.

use smallvec::SmallVec;

use super::{Permanent, Pool, Value, scramble};

const MIN_PLACES: usize = 1 << 8;
const MAX_PLACES: usize = 1 << 15;

/// It must always be used with the same pool.
#[derive(Default)]
pub struct RecentValues {
    /// Each is in the place that it hashes to. Their number is a power of two, or zero.
    places: Vec<Permanent>,
    misses: usize,
}

impl RecentValues {
    /// At least as many as the values that it has added to the pool.
    pub fn misses(&self) -> usize {
        self.misses
    }

    /// `None` unless the value is settled all the way down.
    #[inline]
    pub fn intern(&mut self, value: Value, pool: &Pool) -> Option<Permanent> {
        match Permanent::of(value) {
            Some(permanent) => value.is_listed().then_some(permanent),
            None => self.intern_object(value, pool),
        }
    }

    fn intern_object(&mut self, object: Value, pool: &Pool) -> Option<Permanent> {
        if object.is_lazy() {
            return None;
        }
        let (kind, mut items) = (object.kind(), SmallVec::<[Permanent; 16]>::new());
        let mut hash = kind as u64;
        for &item in object.items() {
            let item = self.intern(item, pool)?;
            hash = scramble(hash ^ item.bits());
            items.push(item);
        }
        if self.misses >= self.places.len() && self.places.len() < MAX_PLACES {
            self.places =
                vec![Permanent::NONE; (4 * self.places.len()).clamp(MIN_PLACES, MAX_PLACES)];
        }
        let index = hash as usize & (self.places.len() - 1);
        let place = &mut self.places[index];
        if !(place.get().is(kind) && place.items().iter().eq(&items)) {
            *place = pool.object(kind, &items);
            self.misses += 1;
        }
        Some(*place)
    }
}
