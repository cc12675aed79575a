//! What differs between a value and the one before it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use lasso_diagnostics::{Datum, Fields};

/// A difference at a path such as `role[a].term`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// A new entry has no old value.
    Becomes {
        path: String,
        old: Option<&'a Datum>,
        new: &'a Datum,
    },
    /// The elements that a set gained, and those that it lost.
    Members {
        path: String,
        gained: Datum,
        lost: Datum,
    },
    Gone(String),
}

impl Change<'_> {
    /// The text, in three parts: what changed, to what, and from what.
    pub fn parts(&self) -> [String; 3] {
        match self {
            Self::Becomes { path, old, new } => {
                let old = old.map_or("new".to_owned(), |old| format!("was {old}"));
                [format!("{path} = "), new.to_string(), old]
            }
            Self::Members { path, gained, lost } => {
                let verbs = [("gains", gained), ("loses", lost)].into_iter();
                let verbs = verbs.filter(|(_, set)| !set.parts().is_empty());
                let verbs = Vec::from_iter(verbs.map(|(verb, set)| format!("{verb} {set}")));
                [format!("{path} "), verbs.join(" and "), String::new()]
            }
            Self::Gone(path) => [format!("{path} "), "is gone".to_owned(), String::new()],
        }
    }
}

impl Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            [path, new, old] if old.is_empty() => write!(f, "{path}{new}"),
            [path, new, old] => write!(f, "{path}{new} ({old})"),
        }
    }
}

/// The entries of a value that is compared entry by entry, under the way each is selected. A
/// sequence whose length changes is more likely a queue than an array, and is compared whole.
fn entries<'a>(value: &'a Datum, other: &Datum) -> Option<Vec<(String, &'a Datum)>> {
    Some(match (value, other) {
        (Datum::Record(fields), Datum::Record(_)) => {
            Vec::from_iter(fields.iter().map(|(name, it)| (format!(".{name}"), it)))
        }
        (Datum::Map(entries), Datum::Map(_)) => {
            Vec::from_iter(entries.iter().map(|(key, it)| (format!("[{key}]"), it)))
        }
        (Datum::Sequence(items), Datum::Sequence(others)) if items.len() == others.len() => {
            Vec::from_iter((1..).zip(items).map(|(key, it)| (format!("[{key}]"), it)))
        }
        _ => return None,
    })
}

pub fn value_of<'a>(fields: &'a Fields, name: &str) -> Option<&'a Datum> {
    let field = fields.iter().find(|(own, _)| own == name);
    field.map(|(_, value)| value)
}

fn without(elements: &[Datum], others: &[Datum]) -> Vec<Datum> {
    let others = BTreeSet::from_iter(others);
    Vec::from_iter(elements.iter().filter(|it| !others.contains(it)).cloned())
}

pub fn changes<'a>(path: &str, old: Option<&'a Datum>, new: &'a Datum) -> Vec<Change<'a>> {
    let whole = || {
        let path = path.to_owned();
        vec![Change::Becomes { path, old, new }]
    };
    let old = match old {
        None => return whole(),
        Some(old) if old == new => return Vec::new(),
        Some(old) => old,
    };
    if let (Datum::Set(before), Datum::Set(after)) = (old, new) {
        let (gained, lost) = (without(after, before), without(before, after));
        if gained.len() + lost.len() >= after.len() {
            return whole();
        }
        return vec![Change::Members {
            path: path.to_owned(),
            gained: Datum::Set(gained),
            lost: Datum::Set(lost),
        }];
    }
    let Some((before, after)) = entries(old, new).zip(entries(new, old)) else {
        return whole();
    };
    let mut before = BTreeMap::from_iter(before);
    let mut found = Vec::new();
    for (key, entry) in after {
        found.extend(changes(&format!("{path}{key}"), before.remove(&key), entry));
    }
    found.extend(
        before
            .keys()
            .map(|key| Change::Gone(format!("{path}{key}"))),
    );
    found
}

/// A value's text in pieces, each with whether it is new.
pub fn marked(old: Option<&Datum>, new: &Datum) -> Vec<(String, bool)> {
    let mut pieces: Vec<(String, bool)> = Vec::new();
    mark(old, new, &mut |text, is_new| match pieces.last_mut() {
        _ if text.is_empty() => {}
        Some((last, was_new)) if *was_new == is_new => last.push_str(text),
        _ => pieces.push((text.to_owned(), is_new)),
    });
    pieces
}

fn mark(old: Option<&Datum>, new: &Datum, write: &mut dyn FnMut(&str, bool)) {
    let earlier = old
        .filter(|&old| old != new)
        .and_then(|old| counterparts(old, new));
    let Some((earlier, [open, separator, close])) = earlier.zip(new.punctuation()) else {
        return write(&new.to_string(), old != Some(new));
    };
    // A value that only lost parts has nothing else to show for it.
    let parts = new.parts();
    let has_only_lost = parts
        .iter()
        .zip(&earlier)
        .all(|(it, old)| Some(it.1) == *old);
    write(open, has_only_lost);
    for (index, ((lead, part), old)) in parts.into_iter().zip(earlier).enumerate() {
        write(if index == 0 { "" } else { separator }, false);
        write(&lead, old.is_none());
        mark(old, part, write);
    }
    write(close, has_only_lost);
}

/// For each part of the new value, the part of the old one that it takes the place of.
fn counterparts<'a>(old: &'a Datum, new: &Datum) -> Option<Vec<Option<&'a Datum>>> {
    if let (Datum::Set(before), Datum::Set(after)) = (old, new) {
        let before = BTreeSet::from_iter(before);
        return Some(after.iter().map(|it| before.get(it).copied()).collect());
    }
    if let (Datum::Sequence(before), Datum::Sequence(after)) = (old, new)
        && after.starts_with(before)
    {
        return Some((0..after.len()).map(|index| before.get(index)).collect());
    }
    let before = BTreeMap::from_iter(entries(old, new)?);
    let after = entries(new, old)?.into_iter();
    Some(after.map(|(key, _)| before.get(&key).copied()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(numbers: &[i64]) -> Vec<Datum> {
        numbers.iter().copied().map(Datum::Integer).collect()
    }

    fn node(queue: &[i64], seen: &[i64]) -> Datum {
        let fields = vec![
            ("queue".to_owned(), Datum::Sequence(numbers(queue))),
            ("seen".to_owned(), Datum::Set(numbers(seen))),
        ];
        Datum::Map(vec![(Datum::Name("a".to_owned()), Datum::Record(fields))])
    }

    fn listed(old: &Datum, new: &Datum) -> Vec<String> {
        Vec::from_iter(changes("n", Some(old), new).iter().map(Change::to_string))
    }

    fn starred(old: &Datum, new: &Datum) -> String {
        let piece = |(text, is_new)| if is_new { format!("*{text}*") } else { text };
        marked(Some(old), new).into_iter().map(piece).collect()
    }

    #[test]
    fn changes_are_named_by_their_paths() {
        let old = node(&[1, 2], &[1, 2, 3]);
        assert!(listed(&old, &old).is_empty());
        assert_eq!(
            listed(&old, &node(&[1, 5], &[2, 3, 4])),
            [
                "n[a].queue[2] = 5 (was 2)",
                "n[a].seen gains {4} and loses {1}"
            ]
        );
        assert_eq!(
            listed(&old, &node(&[2], &[])),
            [
                "n[a].queue = <<2>> (was <<1, 2>>)",
                "n[a].seen = {} (was {1, 2, 3})"
            ]
        );
        assert_eq!(listed(&old, &Datum::Map(Vec::new())), ["n[a] is gone"]);
    }

    #[test]
    fn only_new_parts_are_marked() {
        let old = node(&[1], &[1, 2]);
        assert_eq!(starred(&old, &old), old.to_string());
        assert_eq!(
            starred(&old, &node(&[1, 7], &[2, 3])),
            "(a :> [queue |-> <<1, *7*>>, seen |-> {2, *3*}])"
        );
        assert_eq!(
            starred(&old, &node(&[1], &[2])),
            "(a :> [queue |-> <<1>>, seen |-> *{*2*}*])"
        );
    }
}
