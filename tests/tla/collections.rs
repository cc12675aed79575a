//! The collection operators against a plain reference, on seeded random operands.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::check;

const MODULES: &str = "EXTENDS Integers, Sequences, FiniteSets, Bags, TLC";
const FIELDS: [&str; 3] = ["a", "b", "c"];

type Set = BTreeSet<i64>;
type Function = BTreeMap<i64, i64>;

trait Literal {
    fn tla(&self) -> String;
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

impl Literal for i64 {
    fn tla(&self) -> String {
        format!("({self})")
    }
}

impl Literal for usize {
    fn tla(&self) -> String {
        self.to_string()
    }
}

impl Literal for bool {
    fn tla(&self) -> String {
        self.to_string().to_uppercase()
    }
}

impl<T: Literal> Literal for BTreeSet<T> {
    fn tla(&self) -> String {
        format!("{{{}}}", joined(self.iter().rev().map(T::tla), ", "))
    }
}

impl Literal for Vec<i64> {
    fn tla(&self) -> String {
        format!("<<{}>>", joined(self.iter().map(i64::tla), ", "))
    }
}

impl Literal for Function {
    fn tla(&self) -> String {
        let point = |(key, value): (&i64, &i64)| format!("{} :> {}", key.tla(), value.tla());
        let points = self.iter().map(point).chain(["<<>>".to_owned()]);
        format!("({})", joined(points, " @@ "))
    }
}

impl Literal for BTreeMap<&str, i64> {
    fn tla(&self) -> String {
        let field = |(name, value): (&&str, &i64)| format!("{name} |-> {}", value.tla());
        format!("[{}]", joined(self.iter().map(field), ", "))
    }
}

/// Assumptions that each compare an expression with what the reference says.
struct Claims {
    random: SmallRng,
    lines: Vec<String>,
}

impl Claims {
    fn claim(&mut self, expression: String, value: impl Literal) {
        let value = value.tla();
        // Equality and membership take different routes through the evaluator.
        let line = format!("ASSUME ({expression}) = {value} /\\ ({expression}) \\in {{{value}}}");
        self.lines.push(line);
    }

    fn number(&mut self) -> i64 {
        self.random.random_range(-1..5)
    }

    fn sequence(&mut self) -> Vec<i64> {
        let length = self.random.random_range(0..4);
        (0..length).map(|_| self.number()).collect()
    }

    /// A set, written as a list, an interval or a filter.
    fn set(&mut self) -> (Set, String) {
        let (low, high) = (self.number(), self.number());
        let interval = format!("({}..{})", low.tla(), high.tla());
        match self.random.random_range(0..4) {
            0 => ((low..=high).collect(), interval),
            1 => {
                let even = (low..=high).filter(|n| n % 2 == 0).collect();
                (even, format!("{{n \\in {interval} : n % 2 = 0}}"))
            }
            _ => {
                let elements = self.sequence();
                let text = format!("{{{}}}", joined(elements.iter().map(i64::tla), ", "));
                (elements.into_iter().collect(), text)
            }
        }
    }

    fn function(&mut self, values: std::ops::Range<i64>) -> Function {
        let (keys, _) = self.set();
        let point = |key| (key, self.random.random_range(values.clone()));
        keys.into_iter().map(point).collect()
    }

    fn sets(&mut self) {
        let ((left, s), (right, t), n) = (self.set(), self.set(), self.number());
        self.claim(format!(r"{s} \cup {t}"), &left | &right);
        self.claim(format!(r"{s} \cap {t}"), &left & &right);
        self.claim(format!(r"{s} \ {t}"), &left - &right);
        self.claim(format!("UNION {{{s}, {t}}}"), &left | &right);
        self.claim(format!(r"{s} \subseteq {t}"), left.is_subset(&right));
        self.claim(format!(r"{s} \in SUBSET {t}"), left.is_subset(&right));
        self.claim(format!("{s} = {t}"), left == right);
        self.claim(format!(r"{} \in {s}", n.tla()), left.contains(&n));
        self.claim(format!("Cardinality({s})"), left.len());
        let squares: Set = left.iter().map(|n| n * n).collect();
        self.claim(format!(r"{{e * e : e \in {s}}}"), squares);
        let pairs = left
            .iter()
            .flat_map(|&l| right.iter().map(move |&r| vec![l, r]));
        self.claim(format!(r"{s} \X {t}"), BTreeSet::from_iter(pairs));
        let mut subsets = BTreeSet::from([Set::new()]);
        for &element in &left {
            subsets.extend(
                subsets
                    .clone()
                    .iter()
                    .map(|set| set | &Set::from([element])),
            );
        }
        self.claim(format!("SUBSET {s}"), subsets);
        if left.len() < 4 {
            self.claim(format!("[{s} -> {t}]"), all_functions(&left, &right));
        }
        if let Some(&least) = left.first() {
            self.claim(format!(r"CHOOSE e \in {s} : TRUE"), least);
        }
    }

    fn sequences(&mut self) {
        let (list, other, n) = (self.sequence(), self.sequence(), self.number());
        let s = list.tla();
        self.claim(format!("Len({s})"), list.len());
        self.claim(format!("DOMAIN {s}"), Set::from_iter(1..=list.len() as i64));
        self.claim(
            format!(r"{s} \o {}", other.tla()),
            [&list[..], &other].concat(),
        );
        self.claim(
            format!("Append({s}, {})", n.tla()),
            [&list[..], &[n]].concat(),
        );
        let large: Vec<i64> = list.iter().copied().filter(|&e| e > 1).collect();
        self.claim(format!("SelectSeq({s}, LAMBDA e : e > 1)"), large);
        self.claim(format!(r"{s} \in Seq(Nat)"), list.iter().all(|&e| e >= 0));
        let mut sorted = list.clone();
        sorted.sort_unstable();
        self.claim(format!("SortSeq({s}, <)"), sorted);
        if let [head, tail @ ..] = &list[..] {
            self.claim(format!("Head({s})"), *head);
            self.claim(format!("Tail({s})"), tail.to_vec());
        }
        for first in -1..=list.len() as i64 + 2 {
            for last in -1..=list.len() as i64 + 2 {
                let entry = |index: i64| list.get(usize::try_from(index - 1).ok()?).copied();
                let call = format!("SubSeq({s}, {}, {})", first.tla(), last.tla());
                match (first..=last).map(entry).collect::<Option<Vec<i64>>>() {
                    Some(part) => self.claim(call, part),
                    None => self.claim(format!(r#"AssertError("", {call})"#), true),
                }
            }
        }
    }

    fn functions(&mut self) {
        let (function, other) = (self.function(-1..5), self.function(-1..5));
        let (f, key) = (function.tla(), self.number());
        let k = key.tla();
        self.claim(
            format!("DOMAIN {f}"),
            Set::from_iter(function.keys().copied()),
        );
        self.claim(format!("{f} = {}", other.tla()), function == other);
        let merged: Function = other.clone().into_iter().chain(function.clone()).collect();
        self.claim(format!("{f} @@ {}", other.tla()), merged);
        let negated: Function = function.iter().map(|(&k, &v)| (k, -v)).collect();
        self.claim(format!(r"[e \in DOMAIN {f} |-> -{f}[e]]"), negated);
        let mut updated = function.clone();
        updated
            .entry(key)
            .and_modify(|value| *value = (*value + 1) * 2);
        self.claim(
            format!("[{f} EXCEPT ![{k}] = @ + 1, ![{k}] = @ * 2]"),
            updated,
        );
        match function.get(&key) {
            Some(&value) => self.claim(format!("{f}[{k}]"), value),
            None => self.claim(format!(r#"AssertError("", {f}[{k}])"#), true),
        }
        let ((domain, s), (range, t)) = (self.set(), self.set());
        let fits = function.keys().eq(&domain) && function.values().all(|v| range.contains(v));
        self.claim(format!(r"{f} \in [{s} -> {t}]"), fits);
    }

    fn records(&mut self) {
        let names = &FIELDS[..self.random.random_range(1..=FIELDS.len())];
        let record: BTreeMap<&str, i64> = names.iter().map(|&name| (name, self.number())).collect();
        let (r, (set, s)) = (record.tla(), self.set());
        self.claim(format!("{r}.a"), record["a"]);
        let mut updated = record.clone();
        updated.entry("b").and_modify(|value| *value -= 1);
        self.claim(format!("[{r} EXCEPT !.b = @ - 1]"), updated);
        let fits = names.len() == 2 && record.values().all(|value| set.contains(value));
        self.claim(format!(r"{r} \in [b : {s}, a : {s}]"), fits);
        self.claim(format!("Cardinality([a : {s}, b : {s}])"), set.len().pow(2));
    }

    fn bags(&mut self) {
        let (left, right, element) = (self.function(1..4), self.function(1..4), self.number());
        let (b, c, e) = (left.tla(), right.tla(), element.tla());
        let copies = |bag: &Function, element| bag.get(&element).copied().unwrap_or(0);
        let combined = |sign: i64| {
            let count = |element| {
                (
                    element,
                    copies(&left, element) + sign * copies(&right, element),
                )
            };
            Function::from_iter((-1..5).map(count).filter(|&(_, count)| count > 0))
        };
        self.claim(format!("{b} (+) {c}"), combined(1));
        self.claim(format!("{b} (-) {c}"), combined(-1));
        self.claim(format!("{b} (-) {b}"), Function::new());
        self.claim(format!(r"{b} \sqsubseteq {c}"), combined(-1).is_empty());
        self.claim(format!("CopiesIn({e}, {b})"), copies(&left, element));
        self.claim(format!("BagIn({e}, {b})"), left.contains_key(&element));
        self.claim(format!("BagCardinality({b})"), left.values().sum::<i64>());
        let parts: i64 = left.values().map(|count| count + 1).product();
        self.claim(format!("Cardinality(SubBag({b}))"), parts);
        let mut by_parity = Function::new();
        for (element, count) in &left {
            *by_parity.entry(element.rem_euclid(2)).or_default() += count;
        }
        self.claim(format!("BagOfAll(LAMBDA n : n % 2, {b})"), by_parity);
    }
}

fn all_functions(domain: &Set, range: &Set) -> BTreeSet<Function> {
    let mut functions = BTreeSet::from([Function::new()]);
    for &key in domain {
        let extensions = |function: Function| {
            let extended = move |&value| function.clone().into_iter().chain([(key, value)]);
            range.iter().map(extended).map(Function::from_iter)
        };
        functions = functions.into_iter().flat_map(extensions).collect();
    }
    functions
}

fn agrees_with_the_reference(add_claims: fn(&mut Claims)) {
    for seed in 0..4 {
        let random = SmallRng::seed_from_u64(seed);
        let mut claims = Claims {
            random,
            lines: vec![format!("{MODULES}, TLCExt")],
        };
        (0..25).for_each(|_| add_claims(&mut claims));
        let run = check(&claims.lines.join("\n"), "", &[]);
        assert_eq!(run.exit, 0, "seed {seed}\n{}", run.stderr);
    }
}

#[test]
fn sets() {
    agrees_with_the_reference(Claims::sets);
}

#[test]
fn sequences() {
    agrees_with_the_reference(Claims::sequences);
}

#[test]
fn functions() {
    agrees_with_the_reference(Claims::functions);
}

#[test]
fn records() {
    agrees_with_the_reference(Claims::records);
}

#[test]
fn bags() {
    agrees_with_the_reference(Claims::bags);
}

#[test]
fn a_false_claim_is_noticed() {
    let run = check(
        &format!("{MODULES}\nASSUME SubSeq(<<1, 2>>, 2, 2) = <<1>>"),
        "",
        &[],
    );
    assert_eq!(run.exit, 10);
}
