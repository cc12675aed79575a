//! Formulas over named atoms.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::str::FromStr;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use lasso_diagnostics::{Sources, Span};
use lasso_engine::ltl::Formula as Inner;
use lasso_ltl::{Names, parse_formula};

use crate::Error;

/// One numbering for all formulas lets them be combined without being copied. It only grows, and
/// no result depends on its order: see [`Formula::renumbered`].
fn all_names() -> MutexGuard<'static, Names> {
    static NAMES: LazyLock<Mutex<Names>> = LazyLock::new(Mutex::default);
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn enabled_name(action: &str) -> String {
    format!("enabled({action})")
}

/// A formula of linear temporal logic. Cloning is cheap, and equality is by structure.
///
/// Parse one from Spot's, Spin's or the textbook spelling, or build it with the methods here and
/// the operators `!`, `&` and `|`:
///
/// ```
/// use lasso_mc::Formula;
///
/// let built = Formula::atom("request").implies(Formula::atom("grant").eventually()).always();
/// assert_eq!(built, "G(request -> F grant)".parse()?);
/// assert_eq!(built, "[](request -> <>grant)".parse()?);
/// assert_eq!((!built).to_string(), "!G (request -> F grant)");
/// # Ok::<(), lasso_mc::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[must_use]
pub struct Formula(Inner);

impl Formula {
    /// Always true, or always false.
    pub fn constant(value: bool) -> Self {
        Self(Inner::constant(value))
    }

    /// True in a state where the named proposition holds, or on a step that takes the named action.
    pub fn atom(name: &str) -> Self {
        Self(Inner::atom(all_names().add(name)))
    }

    /// True in a state that has a step which takes the action. Its text is `"enabled(action)"`.
    pub fn enabled(action: &str) -> Self {
        Self::atom(&enabled_name(action))
    }

    /// The conjunction of any number of formulas.
    pub fn all(formulas: impl IntoIterator<Item = Self>) -> Self {
        Self(Inner::and(formulas.into_iter().map(|formula| formula.0)))
    }

    /// The disjunction of any number of formulas.
    pub fn any(formulas: impl IntoIterator<Item = Self>) -> Self {
        Self(Inner::or(formulas.into_iter().map(|formula| formula.0)))
    }

    /// `self -> conclusion`.
    pub fn implies(self, conclusion: Self) -> Self {
        Self(Inner::implies(self.0, conclusion.0))
    }

    /// `self <-> other`.
    pub fn iff(self, other: Self) -> Self {
        Self(Inner::iff(self.0, other.0))
    }

    /// `X self`: true after one step.
    pub fn next(self) -> Self {
        Self(Inner::next(self.0))
    }

    /// `G self`: true from now on.
    pub fn always(self) -> Self {
        Self(Inner::always(self.0))
    }

    /// `F self`: true now or later.
    pub fn eventually(self) -> Self {
        Self(Inner::eventually(self.0))
    }

    /// `self U goal`: the goal is reached, and `self` is true at all times before.
    pub fn until(self, goal: Self) -> Self {
        Self(Inner::until(self.0, goal.0))
    }

    /// `self W goal`: like [`Formula::until`], but `self` may instead be true for ever.
    pub fn weak_until(self, goal: Self) -> Self {
        Self(Inner::weak_until(self.0, goal.0))
    }

    /// `self R held`: `held` is true up to and including the first time `self` is, or for ever.
    pub fn release(self, held: Self) -> Self {
        Self(Inner::release(self.0, held.0))
    }

    /// `self M held`: like [`Formula::release`], but `self` must become true.
    pub fn strong_release(self, held: Self) -> Self {
        Self(Inner::strong_release(self.0, held.0))
    }

    /// `G(self -> F response)`.
    pub fn leads_to(self, response: Self) -> Self {
        self.implies(response.eventually()).always()
    }

    /// `G F taken`: it happens infinitely often.
    pub fn unconditional_fairness(taken: Self) -> Self {
        taken.eventually().always()
    }

    /// `F G enabled -> G F taken`: if it stays possible, it happens infinitely often.
    pub fn weak_fairness(enabled: Self, taken: Self) -> Self {
        Self::unconditional_fairness(!enabled | taken)
    }

    /// `G F enabled -> G F taken`: if it is possible infinitely often, it happens infinitely often.
    pub fn strong_fairness(enabled: Self, taken: Self) -> Self {
        Self::unconditional_fairness(enabled).implies(Self::unconditional_fairness(taken))
    }

    /// [`Formula::weak_fairness`] for an action of the system.
    pub fn weakly_fair(action: &str) -> Self {
        Self::weak_fairness(Self::enabled(action), Self::atom(action))
    }

    /// [`Formula::strong_fairness`] for an action of the system.
    pub fn strongly_fair(action: &str) -> Self {
        Self::strong_fairness(Self::enabled(action), Self::atom(action))
    }

    /// The formula with its atoms numbered by `names`, to which the missing ones are added.
    pub(crate) fn renumbered(&self, names: &mut Names) -> Inner {
        let all_names = all_names();
        self.0.map_atoms(|atom| names.add(all_names.get(atom)))
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut sources, mut names) = (Sources::default(), Names::default());
        let span = Span::new(sources.add("formula", text), 0, text.len());
        let formula =
            parse_formula(&sources, span, &mut names).map_err(|problem| Error::Syntax {
                offset: problem
                    .labels
                    .first()
                    .map_or(0, |(span, _)| span.start as usize),
                message: problem.message,
            })?;
        let mut all_names = all_names();
        Ok(Self(
            formula.map_atoms(|atom| all_names.add(names.get(atom))),
        ))
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(Inner::negation(self.0))
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}

/// In Spot's spelling. A text of more than 64 KiB is cut short and ends in `...`.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = all_names().formula(&self.0);
        f.write_str(&text)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
