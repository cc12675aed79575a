//! `SYMMETRY` and `--symmetry`.

mod generated;
mod groups;
mod liveness;
mod soundness;

use itertools::Itertools;

/// The entry of a configuration that gives `Nodes` this many model values.
fn nodes(count: usize) -> String {
    let mut names = (1..=count).map(|number| format!("n{number}"));
    format!("CONSTANTS Nodes = {{{}}} None = None", names.join(", "))
}
