//! What a crate's imports must obey. Each rule gives the imports that break it.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::{Crate, Names};

fn shown(from: &Names, to: &Names) -> String {
    format!("{} -> {}", from.join("::"), to.join("::"))
}

/// The imports from a later layer. `layers` are the top modules, lowest first.
pub fn upward_imports(modules: &Crate, layers: &[&str]) -> Vec<String> {
    assert_eq!(modules.top_modules(), layers.iter().copied().collect());
    let height = |name: &Names| match name.first() {
        Some(top) => layers.iter().position(|layer| layer == top),
        None => Some(layers.len()),
    };
    let imports = modules.imports();
    let upward = imports
        .iter()
        .filter(|(from, to)| height(from) < height(to));
    upward.map(|(from, to)| shown(from, to)).collect()
}

/// Such a name would hide which layer its users depend on.
pub fn foreign_reexports(modules: &Crate) -> Vec<String> {
    let reexports = modules.reexports();
    let is_foreign = |(from, to): &&(Names, Names)| !from.is_empty() && from.first() != to.first();
    let foreign = reexports.iter().filter(is_foreign);
    foreign.map(|(from, to)| shown(from, to)).collect()
}

/// The imports on a cycle among the children of one module, each taken with all that is in it.
/// A module and its own children are one unit, and may use each other.
pub fn cyclic_imports(modules: &Crate) -> Vec<String> {
    let imports = modules.imports();
    let mut successors = BTreeMap::<_, BTreeSet<_>>::new();
    for (from, to) in imports.iter().filter_map(as_siblings) {
        successors.entry(from).or_default().insert(to);
    }
    let reaches = |start, goal| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                pending.extend(successors.get(module).into_iter().flatten());
            }
        }
        seen.contains(goal)
    };

    let mut cyclic = Vec::new();
    for import in &imports {
        if as_siblings(import).is_some_and(|(from, to)| reaches(to, from)) {
            cyclic.push(shown(&import.0, &import.1));
        }
    }
    cyclic
}

fn as_siblings((from, to): &(Names, Names)) -> Option<(&[String], &[String])> {
    let fork = from.iter().zip(to).position(|(from, to)| from != to)?;
    Some((&from[..=fork], &to[..=fork]))
}
