//! Searches for an infinite run.
//!
//! `walk` follows random paths from the start with symbolic values. `cycle` says of each cycle on
//! them from which states it runs for ever, and how to skip many laps of it. `regions` writes what
//! is found as a certificate.
//!
//! Frohn and Giesl, "Proving Non-Termination by Acceleration Driven Clause Learning", CADE 2023.

mod cycle;
mod moves;
mod regions;
mod walk;
mod witness;

pub use walk::search;
pub use witness::{Recurrence, Stretch, Witness};
