//! The bits of a handle, and the layout of what it points to.
//!
//! | Low bits | Meaning |
//! |---|---|
//! | `xx1` | an integer of 63 bits |
//! | `000` | a pointer to a settled object: a set, function, wide integer or computed string |
//! | `010` | a pointer to any other object |
//! | `100` | a Boolean, a string of the specification, a model value or a marker |
//! | `110` | a view: a part of a state that has not been read yet |
//!
//! An object is a header word (length, flags, kind) followed by its items, which never change.

use std::marker::PhantomData;

const TAG: u64 = 0b111;
const SETTLED: u64 = 0b000;
const LAZY: u64 = 0b010;
const VIEW: u64 = 0b110;

const ATOM_BITS: u32 = 5;
const ATOM: u64 = (1 << ATOM_BITS) - 1;
const BOOLEAN: u64 = 0b00_100;
const STRING: u64 = 0b01_100;
const MODEL: u64 = 0b10_100;
const MARKER: u64 = 0b11_100;

const PERMANENT: u64 = 1 << 8;
/// On a permanent object: some part of it, at any depth, is not settled.
const HAS_LAZY_PART: u64 = 1 << 9;

/// Ties a type to one arena: it is invariant in `'a`, and neither `Send` nor `Sync`.
pub type Brand<'a> = PhantomData<*mut &'a ()>;

/// A pointer leads to a live object, which is permanent or in an arena with the same `'a`.
///
/// `==` compares handles. For what they mean, see [`super::compare`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'a>(u64, Brand<'a>);

/// What a value is, with the items of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    Integer,
    Boolean,
    /// A computed string that the specification does not spell holds its characters.
    String,
    Model,
    /// The elements, sorted and distinct.
    Set,
    /// The domain (a `Set`, or [`Value::TUPLE`] exactly if it is `1..n`), then the values.
    Function,
    /// The two bounds.
    Interval,
    Naturals,
    Integers,
    Reals,
    Strings,
    Everything,
    /// `Seq(S)`: `S`.
    Sequences,
    Powerset,
    /// `kSubset`: a `Set`, and how many of its elements each subset has, at most all.
    KSubsets,
    /// The domain and the range.
    FunctionSet,
    /// Records or tuples: a domain as in a function, then the set for each entry.
    Product,
    /// Any number of sets.
    Union,
    Difference,
    Intersection,
    /// The base set, the code of the filter, its environment, and the step that it stood in,
    /// plus one if under a prime.
    Filter,
    /// The domain, and then as in a `Filter`.
    LazyFunction,
    /// A function of which some values are views or drafts.
    Draft,
    /// A view of a set, or another of these, and a `Set` of elements that join it or leave it.
    Added,
    Removed,
    /// An argument or a definition that is evaluated when it is needed.
    Thunk,
    /// An operator as an argument: its code and environment.
    Closure,
    /// One local of an environment: its value, and the rest.
    Cell,
    View,
    Marker,
}

impl Kind {
    /// Whether unsafe code relies on what such an object's items are.
    #[inline]
    pub fn has_typed_items(self) -> bool {
        matches!(
            self,
            Kind::Filter | Kind::LazyFunction | Kind::Thunk | Kind::Closure | Kind::Cell
        )
    }

    pub fn is_set(self) -> bool {
        self == Kind::Set || (Kind::Interval..=Kind::Filter).contains(&self)
    }
}

impl<'a> Value<'a> {
    pub const FALSE: Self = Self::new(BOOLEAN);
    pub const TRUE: Self = Self::new(1 << ATOM_BITS | BOOLEAN);
    /// No value: an unassigned variable, or the end of an environment.
    pub const NONE: Self = Self::new(MARKER);
    /// The domain of a function that is a tuple.
    pub const TUPLE: Self = Self::new(1 << ATOM_BITS | MARKER);

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    const fn new(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    /// # Safety
    ///
    /// They must be the bits of a permanent value, or of a `Value<'a>` that has not been freed.
    #[inline]
    pub unsafe fn from_bits(bits: u64) -> Self {
        Self::new(bits)
    }

    /// `None` for the bits of a pointer.
    #[inline]
    pub fn from_inline_bits(bits: u64) -> Option<Self> {
        Some(Self::new(bits)).filter(|value| !value.is_object())
    }

    #[inline]
    pub fn boolean(truth: bool) -> Self {
        Self::new(u64::from(truth) << ATOM_BITS | BOOLEAN)
    }

    #[inline]
    pub fn as_boolean(self) -> Option<bool> {
        (self.0 & ATOM == BOOLEAN).then_some(self == Value::TRUE)
    }

    /// `None` if the number needs all 64 bits.
    #[inline]
    pub fn small(number: i64) -> Option<Self> {
        number
            .checked_mul(2)
            .map(|doubled| Self::new(doubled as u64 | 1))
    }

    /// A length, an index or a counter, none of which comes near 62 bits.
    #[inline]
    pub fn count(number: usize) -> Self {
        Self::new((number as u64) << 1 | 1)
    }

    #[inline]
    pub fn as_small(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    /// The inverse of [`Value::count`].
    #[inline]
    pub fn as_count(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn as_integer(self) -> Option<i64> {
        self.as_small().or_else(|| {
            let half = |index| self.item(index).as_count() as u64;
            self.is(Kind::Integer)
                .then(|| (half(0) << 32 | half(1)) as i64)
        })
    }

    /// The items of an integer that is not small.
    pub(super) fn halves(number: i64) -> [Self; 2] {
        [number as u64 >> 32, number as u64 & 0xffff_ffff].map(|half| Value::count(half as usize))
    }

    pub(super) fn symbol(rank: usize) -> Self {
        Self::new((rank as u64) << ATOM_BITS | STRING)
    }

    #[inline]
    pub(super) fn as_symbol(self) -> Option<usize> {
        (self.0 & ATOM == STRING).then_some((self.0 >> ATOM_BITS) as usize)
    }

    /// `family` is the `T` of a typed model value `T_x`, and otherwise zero.
    pub(super) fn model(rank: usize, family: u8) -> Self {
        Self::new(((rank as u64) << 8 | u64::from(family)) << ATOM_BITS | MODEL)
    }

    #[inline]
    pub(super) fn as_model(self) -> Option<(usize, u8)> {
        let payload = self.0 >> ATOM_BITS;
        (self.0 & ATOM == MODEL).then_some(((payload >> 8) as usize, payload as u8))
    }

    #[inline]
    pub fn is_model(self) -> bool {
        self.as_model().is_some()
    }

    /// The type of a typed model value, and otherwise zero.
    pub fn family(self) -> u8 {
        self.as_model().map_or(0, |(_, family)| family)
    }

    /// An untyped model value differs from everything else, and comparing it is never an error.
    #[inline]
    pub fn is_untyped_model(self) -> bool {
        matches!(self.as_model(), Some((_, 0)))
    }

    #[inline]
    pub fn view(slot: u32, primed: bool) -> Self {
        Self::new(u64::from(slot) << 4 | u64::from(primed) << 3 | VIEW)
    }

    #[inline]
    pub fn as_view(self) -> Option<(u32, bool)> {
        (self.0 & TAG == VIEW).then_some(((self.0 >> 4) as u32, self.0 & 8 != 0))
    }

    /// Whether this is a view or an object that is not settled.
    #[inline]
    pub fn is_lazy(self) -> bool {
        self.0 & 0b11 == LAZY
    }

    /// Whether it stands for parts of a state that have not been read.
    #[inline]
    pub fn is_deferred(self) -> bool {
        let is_built_on_views = || (Kind::Draft..=Kind::Removed).contains(&self.kind());
        self.is_lazy() && (self.as_view().is_some() || is_built_on_views())
    }

    /// Whether both are inline values of one kind, which are equal exactly if their handles are.
    #[inline(always)]
    pub fn is_scalar_like(self, other: Self) -> bool {
        let kind_bits = match other.0 & ATOM {
            _ if other.0 & 1 == 1 => 1,
            BOOLEAN | STRING => ATOM,
            MODEL => 0xff << ATOM_BITS | ATOM,
            _ => return false,
        };
        (self.0 ^ other.0) & kind_bits == 0
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.0 & 0b101 == 0
    }

    /// Whether the handle outlives every arena.
    #[inline]
    pub fn is_permanent(self) -> bool {
        self.header().is_none_or(|header| header & PERMANENT != 0)
    }

    /// Whether it is settled all the way down, as what a state holds must be.
    pub fn is_listed(self) -> bool {
        match self.header() {
            _ if self.is_lazy() => false,
            None => true,
            Some(header) if header & PERMANENT != 0 => header & HAS_LAZY_PART == 0,
            Some(_) => self.items().iter().all(|item| item.is_listed()),
        }
    }

    /// Whether this is an object of the kind.
    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        // SAFETY: both tags are those of pointers, which lead to the headers of live objects.
        self.0 & TAG == Self::tag_of(kind) && unsafe { (*self.address()).0 } as u8 == kind as u8
    }

    #[inline]
    pub fn kind(self) -> Kind {
        if let Some(header) = self.header() {
            // SAFETY: `Value::header_of` put a `Kind` into the low byte.
            return unsafe { std::mem::transmute::<u8, Kind>(header as u8) };
        }
        match self.0 & ATOM {
            BOOLEAN => Kind::Boolean,
            STRING => Kind::String,
            MODEL => Kind::Model,
            MARKER => Kind::Marker,
            _ if self.0 & 1 == 1 => Kind::Integer,
            _ => Kind::View,
        }
    }

    /// Panics unless this is an object.
    #[inline]
    pub fn items(self) -> &'a [Self] {
        let header = self.header().expect("only an object has items");
        // SAFETY: the header is followed by that many items, which stay as they are for `'a`.
        unsafe { std::slice::from_raw_parts(self.address().add(1), (header >> 32) as usize) }
    }

    /// Panics unless this is an object with such an item.
    #[inline]
    pub fn item(self, index: usize) -> Self {
        self.items()[index]
    }

    /// One of an object's items, or of the mutable words after them.
    ///
    /// # Safety
    ///
    /// This must be an object that was made with such a word.
    #[inline]
    pub unsafe fn word(self, index: usize) -> Self {
        // SAFETY: the caller vouches for the bounds.
        unsafe { *self.address().add(1 + index) }
    }

    /// # Safety
    ///
    /// This must be an object in an arena, and the index that of one of its mutable words. If
    /// `word` is an object, the arena must be told by [`super::Arena::note_write`].
    #[inline]
    pub unsafe fn set_word(self, index: usize, word: Self) {
        // SAFETY: no slice covers a mutable word, and only this thread has the handle.
        unsafe { *self.address().add(1 + index) = word }
    }

    /// The values of a function or a draft, or the sets of a product.
    #[inline]
    pub fn entries(self) -> &'a [Self] {
        &self.items()[1..]
    }

    #[inline]
    pub fn as_set(self) -> Option<&'a [Self]> {
        self.is(Kind::Set).then(|| self.items())
    }

    #[inline]
    pub fn as_tuple(self) -> Option<&'a [Self]> {
        (self.is(Kind::Function) && self.item(0) == Value::TUPLE).then(|| self.entries())
    }

    /// The domain and the values of a function or a draft.
    #[inline(always)]
    pub fn as_listed_function(self) -> Option<(Self, &'a [Self])> {
        let kind = self.header()? as u8;
        let is_function = kind == Kind::Function as u8 || kind == Kind::Draft as u8;
        let (&domain, entries) = self.items().split_first().filter(|_| is_function)?;
        Some((domain, entries))
    }

    /// The element of a function's domain that goes with an entry.
    #[inline]
    pub fn key(self, index: usize) -> Self {
        match self.item(0) {
            Value::TUPLE => Value::count(index + 1),
            domain => domain.items()[index],
        }
    }

    #[inline]
    pub(super) fn header_of(kind: Kind, len: usize) -> u64 {
        (len as u64) << 32 | kind as u64
    }

    pub(super) fn permanent_header_of(kind: Kind, items: &[Self]) -> u64 {
        let is_listed = items.iter().all(|item| item.is_listed());
        let flags = PERMANENT | if is_listed { 0 } else { HAS_LAZY_PART };
        Self::header_of(kind, items.len()) | flags
    }

    /// # Safety
    ///
    /// `header` must be that of a whole object of this kind, which lives for `'a`.
    #[inline]
    pub(super) unsafe fn pointer(kind: Kind, header: *mut u64) -> Self {
        Self::new(header.expose_provenance() as u64 | Self::tag_of(kind))
    }

    #[inline]
    fn tag_of(kind: Kind) -> u64 {
        if kind <= Kind::Function {
            SETTLED
        } else {
            LAZY
        }
    }

    #[inline]
    fn address(self) -> *mut Self {
        std::ptr::with_exposed_provenance_mut((self.0 & !TAG) as usize)
    }

    /// `None` unless this is an object.
    #[inline]
    fn header(self) -> Option<u64> {
        // SAFETY: a pointer leads to the header of a live object.
        self.is_object().then(|| unsafe { (*self.address()).0 })
    }
}
