//! Lasso checks systems against temporal properties under weak and strong fairness.
//!
//! Describe a [`System`] by its initial states and a step closure, over any state type that is
//! `Hash + Eq`. Checking a [`Formula`] gives a [`Verdict`]: it holds on every fair behaviour, or
//! here is a [`Lasso`], a stem and a loop, on which it fails.
//!
//! ```
//! use lasso_mc::{Formula, System, Verdict};
//!
//! // A message is sent again and again, and may be lost each time.
//! #[derive(Debug, PartialEq, Eq, Hash)]
//! enum Message { Unsent, InFlight, Delivered }
//!
//! let channel = System::new([Message::Unsent], |message, steps| match message {
//!     Message::Unsent => steps.push(Message::InFlight),
//!     Message::InFlight => {
//!         steps.push(Message::Unsent);
//!         steps.push_action("deliver", Message::Delivered);
//!     }
//!     Message::Delivered => {}
//! })
//! .actions(["deliver"])
//! .proposition("delivered", |message| *message == Message::Delivered);
//! let arrives: Formula = "F delivered".parse()?;
//!
//! // Delivery is not possible all the time, so weak fairness does not force it.
//! let channel = channel.assume(Formula::weakly_fair("deliver"));
//! let Verdict::Violated(lasso) = channel.check(&arrives)? else { panic!("it holds") };
//! assert_eq!(lasso.cycle().len(), 2);
//!
//! let channel = channel.assume(Formula::strongly_fair("deliver"));
//! assert!(channel.check(&arrives)?.holds());
//! # Ok::<(), lasso_mc::Error>(())
//! ```
//!
//! A formula can also be examined by itself: see [`Formula::satisfying_word`] and
//! [`Formula::translate`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// No type of an internal crate appears in what these make public.
mod automaton;
mod error;
mod formula;
mod search;
mod system;
mod verdict;

pub use automaton::{Automaton, Word};
pub use error::Error;
pub use formula::Formula;
pub use system::{Steps, System};
pub use verdict::{Lasso, Step, Verdict};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
