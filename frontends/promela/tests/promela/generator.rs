//! Small random models that Spin accepts too, and that have no run-time errors.

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

const PRELUDE: &str = "typedef Pair { unsigned low : 2; short high[3] };
byte g, h = 1, own, unread, row[3];
bit flag;
Pair pair;
inline bump(counter) { counter = (counter + 1) % 3 }
";

#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    in_loop: bool,
    in_atomic: bool,
    in_unless: bool,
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
    /// Channels are reached through variables, so only the search can tell who shares them.
    aliases: bool,
    priorities: bool,
    /// `_nr_pr` and remote references.
    spies: bool,
}

struct Generator {
    random: SmallRng,
    features: Features,
    process: usize,
    labels: u32,
}

pub fn model(mut random: SmallRng) -> String {
    let mut feature = |chance| random.random_bool(chance);
    let features = Features {
        channels: feature(0.7),
        rendezvous: feature(0.3),
        exclusive: feature(0.3),
        probes: feature(0.2),
        atomic: feature(0.6),
        unless: feature(0.2),
        jumps: feature(0.3),
        timeout: feature(0.15),
        spawns: feature(0.2),
        provided: feature(0.1),
        aliases: feature(0.5),
        priorities: feature(0.07),
        spies: feature(0.15),
    };
    Generator {
        random,
        features,
        process: 0,
        labels: 0,
    }
    .model()
}

/// Spin refuses a `goto` or a `break` that leads to a `d_step`.
fn jump_target(text: String) -> String {
    if text.trim_start_matches(['{', ' ']).starts_with("d_step") {
        format!("skip; {text}")
    } else {
        text
    }
}

impl Generator {
    fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        (*choices.choose(&mut self.random).unwrap()).to_owned()
    }

    fn model(&mut self) -> String {
        let mut text = PRELUDE.to_owned();
        for channel in 0..3 {
            let is_rendezvous = self.features.rendezvous && self.chance(0.6);
            let capacity = if is_rendezvous {
                0
            } else {
                self.random.random_range(1..=2)
            };
            text += &format!("chan c{channel} = [{capacity}] of {{ byte }};\n");
        }
        let report = if self.features.channels {
            "to!b"
        } else {
            "g = b"
        };
        text += &format!("proctype child(byte a; chan to) {{ byte b; b = a; {report} }}\n");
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
        let any = self.random.random_range(0..3);
        if self.features.aliases {
            head += &format!(" chan to = c{id}; chan from = c{};", (id + 1) % 2);
        }
        // The sends and receives below mostly keep to these, but not always.
        if self.features.exclusive && !self.features.rendezvous {
            head += &format!("\nxs c{id}; xr c{};", (id + 1) % 2);
        }
        if self.features.spawns && self.chance(0.5) {
            head += &format!("\nrun child(b, c{any});");
        }
        let context = Context::default();
        let [first, second] = [(); 2].map(|()| jump_target(self.sequence(context)));
        let body = format!("start: {first};\nmiddle: {second};\n");
        let tail = if self.chance(0.4) {
            "skip; goto start"
        } else {
            "skip"
        };
        let instances = if id == 2 && self.chance(0.3) { 2 } else { 1 };
        let priority = match self.features.priorities && !self.features.rendezvous {
            true => self.pick(&["priority 1", "priority 2"]),
            false => String::new(),
        };
        let header = format!("active [{instances}] proctype p{id}() {priority} {provided}");
        format!("{header} {{\n{head}\n{body}finish: {tail}\n}}\n")
    }

    fn sequence(&mut self, context: Context) -> String {
        let mut text = self.statement(context);
        for _ in 0..self.random.random_range(0..3) {
            let mut label = String::new();
            if self.chance(0.2) {
                self.labels += 1;
                // Spin sees an `accept` inside an `atomic` only now and then.
                let kinds = ["end", "progress", "accept"];
                let kind = self.pick(&kinds[..if context.in_atomic { 2 } else { 3 }]);
                label = format!("{kind}{}: ", self.labels);
            }
            let statement = self.statement(context);
            let follows_loop = text.ends_with("od") || text.ends_with('}');
            let statement = if follows_loop {
                jump_target(statement)
            } else {
                statement
            };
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
                let main = self.sequence(Context {
                    in_unless: true,
                    ..inner
                });
                let escape = format!("{}; {}", self.guard(), self.assignment());
                // Spin confuses the order of nested escapes where the inner one opens a block.
                let opener = if context.in_unless { "skip; " } else { "" };
                format!("{{ {opener}{{ {main} }} unless {{ {escape} }} }}")
            }
            5 if self.chance(0.2) => format!("{{ for (a : 0 .. 1) {{ g = {} }} }}", self.value()),
            5 if self.chance(0.3) => format!("{{ {} }}", self.sequence(inner)),
            _ => self.simple(),
        }
    }

    fn options(&mut self, context: Context) -> String {
        let mut text = String::new();
        for _ in 0..self.random.random_range(1..=2) {
            let guard = if self.features.unless && !context.in_unless && self.chance(0.2) {
                format!("{{ {} }} unless {{ {} }}", self.guard(), self.condition())
            } else if self.chance(0.7) {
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
            7 if self.chance(0.3) => format!("bump({})", self.variable()),
            8 if self.chance(0.3) => format!("unread = {}", self.value()),
            9 if self.features.aliases && self.chance(0.3) => {
                self.pick(&["to = c0", "to = c1", "from = c2", "from = to"])
            }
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
                let channel = self.channel(["from", "to"][self.process % 2], self.process % 2);
                let probe = self.pick(&["len(#) == 1", "len(#) == 0", "#?[1]", "#??[0]"]);
                probe.replace('#', &channel)
            }
            6 if self.features.spies && self.process > 0 => {
                self.pick(&["_nr_pr > 2", "p0[0]@middle", "!p0[0]@finish"])
            }
            5 if timeout => "timeout".to_owned(),
            _ => self.condition(),
        }
    }

    fn channel(&mut self, alias: &str, usual: usize) -> String {
        if self.chance(0.1) || (self.features.rendezvous && self.chance(0.5)) {
            self.pick(&["c0", "c1", "c2"])
        } else if self.features.aliases {
            alias.to_owned()
        } else {
            format!("c{usual}")
        }
    }

    fn communication(&mut self) -> String {
        let is_plain = self.features.rendezvous || self.chance(0.85);
        let marks = if is_plain { 1 } else { 2 };
        if self.chance(0.5) {
            self.channel("to", self.process) + &"!".repeat(marks) + &self.value()
        } else {
            let field = self.pick(&["a", "a", "b", "g", "1", "eval(b)", "_"]);
            self.channel("from", (self.process + 1) % 2) + &"?".repeat(marks) + &field
        }
    }

    fn variable(&mut self) -> String {
        let own = if self.process == 0 { "own" } else { "a" };
        if self.chance(0.05) {
            return self.pick(&["pair.low", "pair.high[a]"]);
        }
        self.pick(&[
            "a", "a", "a", "a", "b", "b", "b", "g", "g", "h", "flag", "row[b]", own,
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
