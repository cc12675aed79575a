//! Standard output: plain lines, or the numbered messages of TLC's `-tool` protocol.

use std::fmt::Display;
use std::path::Path;
use std::sync::Once;
use std::time::Instant;

use lasso_diagnostics::{Place, Report};
use lasso_driver::{Notice, Protocol, SUCCESS};
use lasso_engine::base::progress::{Counts, Phase, Status};
use lasso_report::Exit;
use lasso_report::console::{count_lines, print_line, relay_warnings, show_report};
use lasso_tla::{Blame, Refusal};

/// TLC's numbers for the messages that we send.
#[derive(Clone, Copy)]
pub enum Code {
    General = 1000,
    InvariantViolated = 2110,
    ActionPropertyViolated = 2112,
    Deadlock = 2114,
    TemporalViolated = 2116,
    BehaviorUpTo = 2121,
    BackToState = 2122,
    SubscriptLacksVariable = 2140,
    ExceptOnUnknownField = 2144,
    /// For the warnings that TLC lacks. The editor shows a code that it knows by its class.
    OtherWarning = 2156,
    Starting = 2185,
    Finished = 2186,
    Searching = 2187,
    Simulating = 2188,
    ComputingInitial = 2189,
    ComputedInitial = 2190,
    CheckingTemporal = 2192,
    Success = 2193,
    Depth = 2194,
    Counts = 2199,
    Progress = 2200,
    CoverageStart = 2201,
    CoverageEnd = 2202,
    SimulationProgress = 2209,
    SimulationCounts = 2210,
    State = 2217,
    Stuttering = 2218,
    ParsingEnded = 2219,
    ParsingStarted = 2220,
    Version = 2262,
    CounterExample = 2264,
    CheckedTemporal = 2267,
    ActionCoverage = 2772,
    InitialCoverage = 2773,
    ParsingFailed = 3002,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Information = 0,
    Error = 1,
    Warning = 3,
    State = 4,
}

pub struct Messages {
    pub is_tool: bool,
    started: Instant,
    initial: Once,
}

pub fn now() -> impl Display {
    chrono::Local::now().format("%Y-%m-%d %H:%M:%S")
}

impl Messages {
    pub fn new(is_tool: bool) -> Self {
        if is_tool {
            relay_warnings(frame_warning);
        }
        Self {
            is_tool,
            started: Instant::now(),
            initial: Once::new(),
        }
    }

    pub fn send(&self, code: Code, class: Class, text: impl Display) {
        match class {
            _ if self.is_tool => frame(code, class, text),
            Class::Error => print_line(format_args!("Error: {text}")),
            Class::Warning => print_line(format_args!("Warning: {text}")),
            Class::Information | Class::State => print_line(text),
        }
    }

    pub fn say(&self, code: Code, text: impl Display) {
        self.send(code, Class::Information, text);
    }

    pub fn error(&self, code: Code, text: impl Display) {
        self.send(code, Class::Error, text);
    }

    /// What only a tool wants to hear.
    fn tell_tool(&self, code: Code, text: impl Display) {
        if self.is_tool {
            self.say(code, text);
        }
    }

    pub fn begin(&self, is_simulation: bool, seed: u64, workers: usize) {
        self.tell_tool(
            Code::Version,
            format_args!("TLC2 Version Lasso {}", env!("CARGO_PKG_VERSION")),
        );
        let workers = format!("{workers} worker{}", if workers == 1 { "" } else { "s" });
        let (code, mode) = match is_simulation {
            true => (Code::Simulating, "Random Simulation with"),
            false => (
                Code::Searching,
                "breadth-first search Model-Checking with fp 0 and",
            ),
        };
        self.tell_tool(
            code,
            format_args!("Running {mode} seed {seed} with {workers}."),
        );
        self.tell_tool(Code::ParsingStarted, "Starting SANY...");
    }

    /// In the words that the editor looks for in SANY's output.
    pub fn parsed<'a>(&self, files: impl Iterator<Item = &'a str>, error: Option<&'a Report>) {
        if !self.is_tool {
            return;
        }
        let place = error.and_then(|error| error.place.as_ref());
        for file in files
            .chain(place.map(|place| place.file.as_str()))
            .filter(|file| file.ends_with(".tla"))
        {
            let path = std::path::absolute(file).unwrap_or_else(|_| file.into());
            print_line(format_args!("Parsing file {}", path.display()));
        }
        match error.zip(place) {
            Some((error, Place { start, .. })) if error.is_coded("lasso::tla::syntax") => {
                let (line, column) = (start.line, start.column);
                print_line(format_args!(
                    "***Parse Error***\n{error} at line {line}, column {column} .\n"
                ));
            }
            Some((error, place)) => {
                print_line(format_args!(
                    "Semantic processing of module {}",
                    module_of(place)
                ));
                print_line(format_args!(
                    "*** Errors: 1\n\n{}\n\n{error}\n",
                    location(place)
                ));
            }
            None => {}
        }
        self.say(Code::ParsingEnded, "SANY finished.");
        self.say(Code::Starting, format_args!("Starting... ({})", now()));
    }

    /// The drawing goes to standard error. A tool gets a summary as a message too.
    pub fn problem(&self, report: Report) {
        if self.is_tool {
            self.error(Code::General, summary(&report));
        }
        show_report(report);
    }

    pub fn refuse(&self, refusal: Refusal) -> Exit {
        self.problem(refusal.report);
        match refusal.blame {
            Blame::Model => Exit::BadModel,
            Blame::Config => Exit::BadConfig,
            Blame::Assumption => Exit::Assumption,
            Blame::Limit => Exit::Limit,
            Blame::System => Exit::System,
        }
    }

    fn initial_states(&self, counts: Counts) {
        self.initial.call_once(|| {
            let (count, plural) = (counts.initial, if counts.initial == 1 { "" } else { "s" });
            let text = format!("{count} distinct state{plural} generated at {}.", now());
            self.tell_tool(
                Code::ComputedInitial,
                format_args!("Finished computing initial states: {text}"),
            );
        });
    }

    fn progress(
        &self,
        Counts {
            generated,
            distinct,
            queued,
            depth,
            ..
        }: Counts,
    ) {
        let figures = format!("{generated} states generated, {distinct} distinct states found");
        let text = format!(
            "Progress({depth}) at {}: {figures}, {queued} states left on queue.",
            now()
        );
        self.tell_tool(Code::Progress, text);
    }

    pub fn counts(&self, counts: Counts) {
        let [states, depth] = count_lines(counts);
        self.progress(counts);
        self.say(Code::Counts, states);
        self.say(Code::Depth, depth);
    }

    fn status(&self, Status { phase, counts }: Status) {
        match phase {
            Phase::Loading | Phase::Initial => {}
            Phase::Simulating => {
                let (states, traces) = (counts.generated, counts.distinct);
                let text = format!("Progress: {states} states checked, {traces} traces generated");
                self.say(Code::SimulationProgress, text);
            }
            Phase::Exploring | Phase::Liveness | Phase::Replaying | Phase::Symbolic => {
                self.initial_states(counts);
                self.progress(counts);
            }
        }
    }

    fn checking_temporal(&self, counts: Counts) {
        let space = if counts.queued == 0 {
            "complete"
        } else {
            "current"
        };
        let size = format!("{} total distinct states at ({})", counts.distinct, now());
        self.progress(counts);
        self.say(
            Code::CheckingTemporal,
            format_args!("Checking temporal properties for the {space} state space with {size}"),
        );
    }

    pub fn finish(&self) {
        let time = self.started.elapsed().as_millis();
        self.tell_tool(
            Code::Finished,
            format_args!("Finished in {time}ms at ({})", now()),
        );
    }
}

impl Protocol for Messages {
    fn notify(&self, notice: Notice<'_>) {
        match notice {
            Notice::Started => self.say(Code::ComputingInitial, "Computing initial states..."),
            Notice::Progress(status) => self.status(status),
            Notice::Explored(counts) => self.initial_states(counts),
            Notice::TemporalStarted(counts) => self.checking_temporal(counts),
            Notice::TemporalFinished => self.say(
                Code::CheckedTemporal,
                format_args!("Finished checking temporal properties at {}", now()),
            ),
            Notice::Remark(text) => self.say(Code::General, text),
            Notice::Success => self.say(Code::Success, SUCCESS),
        }
    }
}

fn frame(code: Code, class: Class, text: impl Display) {
    let (code, class) = (code as u32, class as u32);
    print_line(format_args!(
        "@!@!@STARTMSG {code}:{class} @!@!@\n{text}\n@!@!@ENDMSG {code} @!@!@"
    ));
}

fn frame_warning(report: &Report) {
    let code = match report {
        _ if report.is_coded("lasso::tla::subscript") => Code::SubscriptLacksVariable,
        _ if report.is_coded("lasso::tla::except") => Code::ExceptOnUnknownField,
        _ => Code::OtherWarning,
    };
    frame(code, Class::Warning, summary(report));
}

fn summary(report: &Report) -> String {
    match &report.place {
        Some(place) => format!("{report}\n{}", link(place)),
        None => report.to_string(),
    }
}

fn module_of(place: &Place) -> impl Display {
    Path::new(&place.file)
        .file_stem()
        .unwrap_or_default()
        .display()
}

/// The form that the editor turns into a link.
fn link(place: &Place) -> String {
    let (start, end, module) = (place.start, place.end, module_of(place));
    format!(
        "Line {}, column {} to line {}, column {} in {module}",
        start.line, start.column, end.line, end.column
    )
}

fn location(place: &Place) -> String {
    let (start, end, module) = (place.start, place.end, module_of(place));
    format!(
        "line {}, col {} to line {}, col {} of module {module}",
        start.line, start.column, end.line, end.column
    )
}
