//! What a certificate of termination says of each loop, in the user's names.

use std::collections::BTreeSet;

use itertools::Itertools;
use lasso_its_checker::{Cover, Effect, Location, Polynomial, Rank, Termination, Tree};

use crate::program::Program;

pub struct Loop {
    pub places: Vec<Place>,
    /// The names of its rules.
    pub rules: Vec<String>,
    pub reasons: Vec<Reason>,
}

/// A location, or one case of it.
pub struct Place {
    pub name: String,
    pub invariant: Vec<String>,
}

pub enum Reason {
    /// No step raises it.
    Rank {
        /// For each place.
        functions: Vec<(String, String)>,
        /// The paths that lower it, and are taken only where it is not negative.
        ends: Vec<String>,
        /// The other paths that lower it.
        lowers: Vec<String>,
    },
    Dominance {
        faster: String,
        slower: String,
        factor: u32,
    },
    /// One that is left over.
    Loop(Loop),
}

/// A location of one of the systems that the certificate passes through.
#[derive(Clone)]
pub struct Site {
    pub origin: Location,
    pub invariant: Vec<Polynomial>,
}

/// A rule of such a system, and the original ones that it stands for.
#[derive(Clone)]
pub struct Path {
    pub from: Location,
    pub to: Location,
    pub rules: Vec<usize>,
}

pub fn original(program: &Program) -> (Vec<Site>, Vec<Path>) {
    let sites = (0..program.locations.len() as Location).map(|origin| Site {
        origin,
        invariant: Vec::new(),
    });
    let paths = program
        .system
        .rules
        .iter()
        .enumerate()
        .map(|(index, rule)| Path {
            from: rule.from,
            to: rule.to,
            rules: vec![index],
        });
    (sites.collect(), paths.collect())
}

/// The sites and paths of the system that the cover makes.
pub fn covered(sites: &[Site], paths: &[Path], cover: &Cover) -> (Vec<Site>, Vec<Path>) {
    let outgoing = paths.iter().into_group_map_by(|path| path.from);
    let (mut new_sites, mut new_paths) = (Vec::new(), Vec::new());
    for (from, node) in (0..).zip(&cover.nodes) {
        let site = &sites[node.location as usize];
        new_sites.push(Site {
            origin: site.origin,
            invariant: [&site.invariant[..], &node.invariant].concat(),
        });
        let mut pending = vec![(&node.tree, node.location, Vec::new())];
        while let Some((tree, location, rules)) = pending.pop() {
            match tree {
                Tree::Absurd(_) => {}
                Tree::Split(_, holds, fails) => {
                    pending.extend([fails, holds].map(|it| (&**it, location, rules.clone())));
                }
                Tree::Unfold(trees) => {
                    let next = outgoing
                        .get(&location)
                        .map_or(&[][..], |it| it)
                        .iter()
                        .zip(trees)
                        .rev();
                    pending.extend(
                        next.map(|(path, it)| (it, path.to, [&rules[..], &path.rules].concat())),
                    );
                }
                Tree::Enter(leaf) => new_paths.push(Path {
                    from,
                    to: leaf.node,
                    rules,
                }),
            }
        }
    }
    (new_sites, new_paths)
}

pub fn on_level(paths: &[Path], levels: &[u32], level: u32) -> Vec<Path> {
    let is_on = |location: Location| levels.get(location as usize).copied().unwrap_or(0) == level;
    paths
        .iter()
        .filter(|it| is_on(it.from) && is_on(it.to))
        .cloned()
        .collect()
}

pub fn remaining(paths: &[Path], rank: &Rank) -> Vec<Path> {
    let kept = paths
        .iter()
        .zip(&rank.effects)
        .filter(|(_, it)| !matches!(it, Effect::Ends(..)));
    kept.map(|(path, _)| path.clone()).collect()
}

/// The certificate must have been accepted for this program. Its reasons are all loops.
pub fn outline(program: &Program, argument: &Termination) -> Vec<Reason> {
    let (sites, paths) = original(program);
    Outliner { program, sites }.reasons(&paths, argument, false)
}

struct Outliner<'a> {
    program: &'a Program,
    sites: Vec<Site>,
}

impl Outliner<'_> {
    /// With `is_introduced`, the reader has been told what the sites are.
    fn reasons(&self, paths: &[Path], argument: &Termination, is_introduced: bool) -> Vec<Reason> {
        let (first, rest) = match argument {
            Termination::Cover(cover, rest) => {
                let (sites, paths) = covered(&self.sites, paths, cover);
                return Outliner { sites, ..*self }.reasons(&paths, rest, false);
            }
            Termination::Components { levels, parts } => {
                let parts = parts
                    .iter()
                    .map(|(level, it)| (on_level(paths, levels, *level), it));
                return match &Vec::from_iter(parts)[..] {
                    [(paths, only)] if is_introduced => self.reasons(paths, only, true),
                    all => all
                        .iter()
                        .map(|(paths, it)| self.introduce(paths, it, is_introduced))
                        .collect(),
                };
            }
            Termination::Rank(rank, rest) => (
                self.rank(paths, rank),
                self.reasons(&remaining(paths, rank), rest, is_introduced),
            ),
            Termination::Dominance(step, rest) => {
                let origin = paths
                    .first()
                    .map_or(0, |it| self.sites[it.from as usize].origin);
                let notation = self.program.notation(origin);
                let reason = Reason::Dominance {
                    faster: notation.polynomial(&step.faster),
                    slower: notation.polynomial(&step.slower),
                    factor: step.factor,
                };
                (reason, self.reasons(paths, rest, is_introduced))
            }
        };
        [first].into_iter().chain(rest).collect()
    }

    fn introduce(&self, paths: &[Path], argument: &Termination, knows_invariants: bool) -> Reason {
        let places = sources(paths).map(|location| {
            let Site { origin, invariant } = &self.sites[location as usize];
            let invariant = if knows_invariants { &[][..] } else { invariant };
            Place {
                name: self.name(location),
                invariant: self.program.notation(*origin).conditions(invariant),
            }
        });
        let rules = BTreeSet::from_iter(paths.iter().flat_map(|it| &it.rules));
        let rules = rules.into_iter().map(|it| &self.program.origins[*it].name);
        Reason::Loop(Loop {
            places: places.collect(),
            rules: rules.unique().cloned().collect(),
            reasons: self.reasons(paths, argument, true),
        })
    }

    fn name(&self, location: Location) -> String {
        let origin = self.sites[location as usize].origin;
        let copies = |sites: &[Site]| sites.iter().filter(|it| it.origin == origin).count();
        let name = self.program.name(origin);
        match copies(&self.sites) {
            1 => name.to_owned(),
            _ => format!(
                "{name} (case {})",
                copies(&self.sites[..=location as usize])
            ),
        }
    }

    fn rank(&self, paths: &[Path], rank: &Rank) -> Reason {
        let functions = sources(paths).map(|location| {
            let notation = self.program.notation(self.sites[location as usize].origin);
            let function = rank
                .functions
                .get(location as usize)
                .cloned()
                .unwrap_or_default();
            (self.name(location), notation.polynomial(&function))
        });
        let with = |is_wanted: fn(&Effect) -> bool| {
            let chosen = paths
                .iter()
                .zip(&rank.effects)
                .filter(|(_, it)| is_wanted(it));
            let names = |path: &Path| {
                path.rules
                    .iter()
                    .map(|it| &self.program.origins[*it].name)
                    .dedup()
                    .join(", ")
            };
            chosen.map(|(path, _)| names(path)).unique().collect()
        };
        Reason::Rank {
            functions: functions.collect(),
            ends: with(|it| matches!(it, Effect::Ends(..))),
            lowers: with(|it| matches!(it, Effect::Lowers(_))),
        }
    }
}

fn sources(paths: &[Path]) -> impl Iterator<Item = Location> {
    BTreeSet::from_iter(paths.iter().map(|it| it.from)).into_iter()
}
