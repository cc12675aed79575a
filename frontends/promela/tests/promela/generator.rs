//! Small random models that Spin accepts too, and that have no run-time errors.

use std::collections::HashSet;

use lasso_engine::atoms::AtomSet;
use lasso_engine::model::{Model, Sink, Step, Word};
use lasso_promela::{Program, System};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{COUNT, load};

#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    in_loop: bool,
    in_atomic: bool,
}

/// Each model draws on a few features only, since most of them switch some reduction off.
#[derive(Clone, Copy)]
struct Features {
    channels: bool,
    rendezvous: bool,
    exclusive: bool,
    probes: bool,
    atomic: bool,
    unless: bool,
    jumps: bool,
    timeout: bool,
    spawns: bool,
    provided: bool,
}

struct Generator {
    random: SmallRng,
    features: Features,
    process: usize,
    labels: u32,
}

/// The seed's first model that has from 10 to `max_states` states.
pub fn small_model(seed: u64, max_states: usize) -> (String, Program) {
    let mut seeds = SmallRng::seed_from_u64(seed);
    loop {
        let text = model(SmallRng::from_rng(&mut seeds));
        let program = load(&text).unwrap_or_else(|problem| panic!("{problem:?}\n{text}"));
        if (10..=max_states).contains(&count_up_to(&program, max_states)) {
            return (text, program);
        }
    }
}

#[derive(Default)]
struct Reached {
    seen: HashSet<Vec<Word>>,
    pending: Vec<Vec<Word>>,
}

impl Sink for Reached {
    fn step(&mut self, step: Step<'_>) {
        if self.seen.insert(step.target.to_vec()) {
            self.pending.push(step.target.to_vec());
        }
    }

    fn label(&mut self, _: &AtomSet) {}

    fn stutter(&mut self) {}

    fn withheld(&mut self, _: u64) {}

    fn needs_all_steps(&mut self) -> bool {
        true
    }

    fn level(&self) -> u32 {
        1
    }
}

fn count_up_to(program: &Program, limit: usize) -> usize {
    let system = System::new(program, COUNT);
    let (mut worker, mut reached) = (system.worker(), Reached::default());
    system.initial(&mut worker, &mut reached).unwrap();
    while let Some(state) = reached
        .pending
        .pop()
        .filter(|_| reached.seen.len() <= limit)
    {
        system.expand(&mut worker, &state, &mut reached).unwrap();
    }
    reached.seen.len()
}

fn model(mut random: SmallRng) -> String {
    let mut feature = |chance| random.random_bool(chance);
    let features = Features {
        channels: feature(0.6),
        rendezvous: feature(0.3),
        exclusive: feature(0.7),
        probes: feature(0.2),
        atomic: feature(0.6),
        unless: feature(0.2),
        jumps: feature(0.3),
        timeout: feature(0.15),
        spawns: feature(0.2),
        provided: feature(0.1),
    };
    Generator {
        random,
        features,
        process: 0,
        labels: 0,
    }
    .model()
}

impl Generator {
    fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        (*choices.choose(&mut self.random).unwrap()).to_owned()
    }

    fn model(&mut self) -> String {
        let mut text = "byte g, h = 1, own;\nbit flag;\nbyte row[3];\n".to_owned();
        for channel in 0..3 {
            let is_rendezvous = self.features.rendezvous && self.chance(0.6);
            let capacity = if is_rendezvous {
                0
            } else {
                self.random.random_range(1..=2)
            };
            text += &format!("chan c{channel} = [{capacity}] of {{ byte }};\n");
        }
        text += "proctype child(byte a) { byte b; b = a; g = b }\n";
        for process in 0..self.random.random_range(2..=3) {
            self.process = process;
            text += &self.proctype();
        }
        text + &format!("ltl property {{ {} }}\n{}", self.formula(2), self.claim())
    }

    fn proctype(&mut self) -> String {
        let id = self.process;
        let provided = if self.features.provided && self.chance(0.5) {
            "provided (g < 2)"
        } else {
            ""
        };
        let mut head = "byte a, b = 1;".to_owned();
        // The sends and receives below mostly keep to these, but not always.
        if self.features.exclusive && !self.features.rendezvous {
            head += &format!("\nxs c{id}; xr c{};", (id + 1) % 2);
        }
        if self.features.spawns && self.chance(0.5) {
            head += "\nrun child(b);";
        }
        let context = Context::default();
        let (first, second) = (self.sequence(context), self.sequence(context));
        let body = format!("start: {first};\nmiddle: {second};\n");
        let tail = if self.chance(0.4) {
            "skip; goto start"
        } else {
            "skip"
        };
        format!("active proctype p{id}() {provided} {{\n{head}\n{body}finish: {tail}\n}}\n")
    }

    fn sequence(&mut self, context: Context) -> String {
        let mut text = self.statement(context);
        for _ in 0..self.random.random_range(0..3) {
            let mut label = String::new();
            if self.chance(0.2) {
                self.labels += 1;
                label = format!(
                    "{}{}: ",
                    self.pick(&["end", "progress", "accept"]),
                    self.labels
                );
            }
            let statement = self.statement(context);
            text += &format!("; {label}{statement}");
        }
        text
    }

    fn statement(&mut self, context: Context) -> String {
        let inner = Context {
            depth: context.depth + 1,
            ..context
        };
        let Features { atomic, unless, .. } = self.features;
        match self.random.random_range(0..8 + 10 * context.depth) {
            0 => format!("if\n{} fi", self.options(inner)),
            // Spin's verifier cannot finish an atomic sequence that loops.
            1 if !context.in_atomic => format!(
                "do\n{} od",
                self.options(Context {
                    in_loop: true,
                    ..inner
                })
            ),
            2 if atomic => format!(
                "atomic {{ {} }}",
                self.sequence(Context {
                    in_atomic: true,
                    ..inner
                })
            ),
            3 if atomic => self.d_step(),
            4 if unless => {
                let (main, guard) = (self.sequence(inner), self.guard());
                format!(
                    "{{ {{ {main} }} unless {{ {guard}; {} }} }}",
                    self.assignment()
                )
            }
            5 if self.chance(0.2) => format!("{{ for (a : 0 .. 1) {{ g = {} }} }}", self.value()),
            5 if self.chance(0.3) => format!("{{ {} }}", self.sequence(inner)),
            _ => self.simple(),
        }
    }

    fn options(&mut self, context: Context) -> String {
        let mut text = String::new();
        for _ in 0..self.random.random_range(1..=2) {
            let guard = if self.chance(0.7) {
                self.guard()
            } else {
                self.assignment()
            };
            let rest = self.sequence(context);
            text += &format!(":: {guard} -> {rest}{}\n", self.jump(context));
        }
        if self.chance(0.25) {
            let rest = self.sequence(context);
            text += &format!(":: else -> {rest}{}\n", self.jump(context));
        }
        if context.in_loop && self.chance(0.3) {
            text += ":: break\n";
        }
        text
    }

    fn jump(&mut self, context: Context) -> String {
        if context.in_loop && self.chance(0.3) {
            "; break".to_owned()
        } else if self.features.jumps && self.chance(0.3) {
            format!("; goto {}", self.pick(&["start", "middle", "finish"]))
        } else {
            String::new()
        }
    }

    fn d_step(&mut self) -> String {
        let (guard, test) = (self.condition(), self.condition());
        let [first, second, third] = [(); 3].map(|()| self.assignment());
        let choice = format!("if :: {test} -> {first} :: else -> {second} fi");
        if self.chance(0.5) {
            format!("d_step {{ {guard}; {choice}; {third} }}")
        } else {
            format!("d_step {{ if :: {guard} -> {first} :: {test} -> {second} fi; {third} }}")
        }
    }

    fn simple(&mut self) -> String {
        match self.random.random_range(0..12) {
            0..=2 => self.guard(),
            3 => format!("assert({} || {})", self.condition(), self.condition()),
            4 => self.pick(&["skip", "select (b : 0 .. 2)", "printf(\"%d\", a)"]),
            5 | 6 if self.features.channels => self.communication(),
            _ => self.assignment(),
        }
    }

    fn guard(&mut self) -> String {
        let Features {
            channels,
            probes,
            rendezvous,
            timeout,
            ..
        } = self.features;
        match self.random.random_range(0..8) {
            0..=3 if channels => self.communication(),
            4 if channels && probes && !rendezvous => {
                self.pick(&["len(c0) == 1", "c1?[1]", "c0??[0]"])
            }
            5 if timeout => "timeout".to_owned(),
            _ => self.condition(),
        }
    }

    fn communication(&mut self) -> String {
        let strays = self.chance(0.1) || (self.features.rendezvous && self.chance(0.5));
        let any = self.random.random_range(0..3);
        let is_plain = self.features.rendezvous || self.chance(0.85);
        if self.chance(0.5) {
            let channel = if strays { any } else { self.process };
            format!(
                "c{channel}{}{}",
                if is_plain { "!" } else { "!!" },
                self.value()
            )
        } else {
            let channel = if strays { any } else { (self.process + 1) % 2 };
            let field = self.pick(&["a", "a", "b", "g", "1", "eval(b)", "_"]);
            format!("c{channel}{}{field}", if is_plain { "?" } else { "??" })
        }
    }

    fn variable(&mut self) -> String {
        let own = if self.process == 0 { "own" } else { "a" };
        self.pick(&[
            "a", "a", "a", "b", "b", "g", "g", "h", "flag", "row[b]", own,
        ])
    }

    /// From 0 to 2.
    fn value(&mut self) -> String {
        match self.random.random_range(0..4) {
            0 => self.pick(&["0", "1", "2"]),
            1 => format!("({} + 1) % 3", self.variable()),
            _ => self.variable(),
        }
    }

    fn assignment(&mut self) -> String {
        format!("{} = {}", self.variable(), self.value())
    }

    fn condition(&mut self) -> String {
        let comparison = self.pick(&["==", "!=", "!=", "<=", ">=", "<"]);
        format!("{} {comparison} {}", self.variable(), self.value())
    }

    /// Three places with random ways between them, so most such claims can count steps.
    fn claim(&mut self) -> String {
        let places = ["first", "second", "accept_third"];
        let mut text = "never claim {\n".to_owned();
        for place in places {
            text += &format!("{place}: if\n");
            for _ in 0..self.random.random_range(1..=3) {
                let negation = self.pick(&["", "!", "true || "]);
                let (condition, target) = (self.formula(0), self.pick(&places));
                text += &format!(":: {negation}{condition} -> goto {target}\n");
            }
            if self.chance(0.15) {
                text += &format!(":: {} -> goto matched\n", self.formula(0));
            }
            text += "fi;\n";
        }
        text + "matched: skip\n}\n"
    }

    fn formula(&mut self, depth: u32) -> String {
        if depth == 0 {
            let atoms = [
                "g == 0",
                "g == 1",
                "g != 2",
                "h == 1",
                "flag",
                "own != 0",
                "p0@middle",
                "p1@finish",
                "p1:a == 1",
            ];
            return format!("({})", self.pick(&atoms));
        }
        let first = self.formula(depth - 1);
        if self.chance(0.6) {
            return format!(
                "({} {first})",
                self.pick(&["[]", "<>", "[]<>", "<>[]", "[] !"])
            );
        }
        format!(
            "({first} {} {})",
            self.pick(&["U", "V", "->", "||"]),
            self.formula(depth - 1)
        )
    }
}
