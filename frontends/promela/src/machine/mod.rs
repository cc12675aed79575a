//! Compiles a program to closures, and runs single statements on a packed state.

mod builder;
pub mod channels;
mod communication;
mod expressions;
mod guard_table;
pub mod layout;
pub mod monitor;
pub mod moves;
pub mod nodes;
pub mod operations;
pub mod ownership;
pub mod recorder;
pub mod value;

use std::sync::Arc;

use lasso_diagnostics::{Problem, Span};
use lasso_engine::base::words::Word;
use lasso_engine::ltl::GoodPrefixes;

use self::layout::{Cell, Layout, clear};
use self::monitor::Monitor;
use self::moves::{Candidate, Move};
use self::nodes::{Node, Transition};
use self::operations::{Creation, Operation, Setup};
use self::ownership::Ownership;
use self::recorder::Recorder;
use self::value::Value;
use crate::program::{LocationId, ProctypeId};
use crate::question::Question;

const RUN_TIME: &str = "lasso::promela::run_time";

pub type Pid = usize;

/// Stands for the never claim wherever a pid is due. No process has it.
pub const CLAIM: Pid = 255;

/// Why a search stops at a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Assertion(Span),
    /// No process can move, and some are neither finished nor at an `end` label.
    InvalidEndState,
    /// The never claim fails this assertion, or reaches this closing brace.
    Claim(Span),
    Error(Box<Problem>),
    Limit(Box<Problem>),
}

pub fn run_time_problem(
    message: impl Into<String>,
    span: Span,
    label: impl Into<String>,
) -> Box<Problem> {
    Box::new(Problem::new(RUN_TIME, message).at(span, label))
}

#[derive(Clone, Copy)]
pub struct Process {
    /// The position of its frame.
    pub frame: u32,
    pub proctype: ProctypeId,
}

/// A channel's number is its position in the table, counted from 1.
#[derive(Clone, Copy)]
pub struct Channel {
    pub buffer: usize,
    /// The position of the frame that holds it: zero for a global, older frames being lower.
    pub frame: u32,
}

/// A program compiled for one question.
pub struct Code {
    pub question: Question,
    pub layout: Layout,
    /// For each location.
    pub nodes: Vec<Node>,
    pub transitions: Vec<Transition>,
    /// For each statement.
    pub operations: Vec<Operation>,
    /// For each proctype.
    pub creations: Vec<Creation>,
    pub globals: Box<[Setup]>,
    pub atoms: Box<[Value]>,
    /// What the claim tests, if its closure under stuttering runs in its place.
    pub claim_conditions: Option<Box<[Value]>>,
    pub claim_changes_state: bool,
    pub monitor: Option<Monitor>,
    /// Present if some sends or receives may go first.
    pub ownership: Option<Box<Ownership>>,
    /// Present if runs are cut off. Its state is kept where a claim's location would be.
    pub good_prefixes: Option<GoodPrefixes>,
    pub has_transient_processes: bool,
    pub has_clearings: bool,
    pub has_priorities: bool,
    pub has_timeout: bool,
    pub has_ample_sets: bool,
    pub has_safe_steps: bool,
    pub max_processes: u32,
}

/// One state while it is being read and changed.
pub struct Machine {
    pub code: Arc<Code>,
    /// Exactly as long as the globals and the frames need.
    pub words: Vec<Word>,
    pub processes: Vec<Process>,
    pub channels: Vec<Channel>,
    /// The process whose code is running, and its frame.
    pub pid: Pid,
    pub frame: u32,
    pub timeout: bool,
    /// The step has used a channel or started a process, so others may have safe steps now.
    pub has_woken_others: bool,
    /// The step has passed an `accept` label, which the state after it need not show.
    pub has_passed_accept: bool,
    /// Code that fails notes the first reason here, and goes on harmlessly until its caller looks.
    pub fault: Option<Reason>,
    /// The message being sent or received, or the arguments of a `run`.
    pub message: Vec<i32>,
    /// A stack: each search for moves appends, and its caller truncates.
    pub moves: Vec<Move>,
    pub candidates: Vec<Candidate>,
    /// How many calls of `enabled` are under way.
    pub enabled_depth: u32,
    pub recorder: Option<Recorder>,
    /// A new process keeps the values that it will never read.
    pub keeps_dead: bool,
    /// It leaves no record of who uses which channel.
    pub is_probing: bool,
}

impl Machine {
    pub fn new(code: Arc<Code>) -> Self {
        Self {
            channels: (0..code.layout.global_buffers)
                .map(|buffer| Channel { buffer, frame: 0 })
                .collect(),
            code,
            words: Vec::new(),
            processes: Vec::new(),
            pid: 0,
            frame: 0,
            timeout: false,
            has_woken_others: false,
            has_passed_accept: false,
            fault: None,
            message: Vec::new(),
            moves: Vec::new(),
            candidates: Vec::new(),
            enabled_depth: 0,
            recorder: None,
            keeps_dead: false,
            is_probing: false,
        }
    }

    #[inline]
    pub fn load(&mut self, state: &[Word]) {
        if !self.reload(state) {
            self.load_anew(state);
        }
    }

    /// Loads a state if it has the same processes as the last one, as most have. Checking that is
    /// much quicker than finding them, where each frame has to wait for the one before.
    #[inline]
    fn reload(&mut self, state: &[Word]) -> bool {
        let (own, excess) = state.split_at(state.len().min(self.words.len()));
        if self.processes.is_empty() || excess.iter().any(|&word| word != 0) {
            return false;
        }
        for (index, word) in self.words.iter_mut().enumerate() {
            *word = own.get(index).copied().unwrap_or(0);
        }
        let (code, end) = (&*self.code, self.end_of_frames());
        let is_same = |process: &Process| {
            let location = self.location_at(process.frame).index();
            location != 0 && code.nodes[location].proctype == process.proctype
        };
        self.processes.iter().all(is_same)
            && (end as usize == self.words.len() * 64 || self.location_at(end) == LocationId(0))
    }

    #[inline]
    fn end_of_frames(&self) -> u32 {
        let layout = &self.code.layout;
        let end = |last: &Process| last.frame + layout.frames[last.proctype.index()].bits;
        self.processes.last().map_or(layout.first_frame, end)
    }

    fn load_anew(&mut self, state: &[Word]) {
        self.words.clear();
        self.words.extend_from_slice(state);
        let layout = &self.code.layout;
        self.processes.clear();
        self.channels.truncate(layout.global_buffers);
        let mut frame = layout.first_frame;
        while (frame as usize / 64) < state.len() {
            let location = layout.location.load(state, frame);
            if location == 0 {
                break;
            }
            let proctype = self.code.nodes[location as usize].proctype;
            self.processes.push(Process { frame, proctype });
            let shape = &layout.frames[proctype.index()];
            self.channels.extend(
                shape
                    .buffers
                    .clone()
                    .map(|buffer| Channel { buffer, frame }),
            );
            frame += shape.bits;
        }
        self.words.resize(frame.div_ceil(64) as usize, 0);
    }

    /// Appends a process with a frame of zeros, and makes it the current one.
    pub fn add_process(&mut self, proctype: ProctypeId) {
        let frame = self.end_of_frames();
        let shape = &self.code.layout.frames[proctype.index()];
        self.words
            .resize((frame + shape.bits).div_ceil(64) as usize, 0);
        self.channels.extend(
            shape
                .buffers
                .clone()
                .map(|buffer| Channel { buffer, frame }),
        );
        self.processes.push(Process { frame, proctype });
        self.switch_to(self.processes.len() - 1);
    }

    pub fn remove_youngest(&mut self) {
        if let Some(Process { frame, proctype }) = self.processes.pop() {
            let shape = &self.code.layout.frames[proctype.index()];
            clear(&mut self.words, frame, shape.bits);
            self.words.truncate(frame.div_ceil(64) as usize);
            self.channels
                .truncate(self.channels.len() - shape.buffers.len());
        }
    }

    #[inline(always)]
    pub fn switch_to(&mut self, pid: Pid) {
        self.pid = pid;
        self.frame = match self.processes.get(pid) {
            Some(process) => process.frame,
            None => self.code.layout.claim,
        };
    }

    /// Runs `body` as another process.
    pub fn as_process<T>(&mut self, pid: Pid, body: impl FnOnce(&mut Self) -> T) -> T {
        let current = (self.pid, self.frame);
        self.switch_to(pid);
        let result = body(self);
        (self.pid, self.frame) = current;
        result
    }

    #[inline(always)]
    pub fn location_at(&self, frame: u32) -> LocationId {
        LocationId(
            self.code
                .layout
                .location
                .load(&self.words, frame)
                .cast_unsigned(),
        )
    }

    #[inline(always)]
    pub fn set_location_at(&mut self, frame: u32, location: LocationId) {
        self.code
            .layout
            .location
            .store(&mut self.words, frame, location.0.cast_signed());
    }

    /// Where each process is, and then the trace assertion and the claim if they run as written.
    pub fn locations(&self) -> impl Iterator<Item = LocationId> {
        let code = &self.code;
        let is_exact = code.claim_conditions.is_none();
        let claim = code
            .question
            .goal
            .claim()
            .filter(|_| is_exact)
            .map(|_| code.layout.claim);
        let monitor = code.monitor.as_ref().map(|_| code.layout.monitor);
        let frames = self
            .processes
            .iter()
            .map(|process| process.frame)
            .chain(claim)
            .chain(monitor);
        frames.map(|frame| self.location_at(frame))
    }

    pub fn priority_cell(&self, pid: Pid) -> (Cell, u32) {
        let process = self.processes[pid];
        (
            self.code.layout.frames[process.proctype.index()].priority,
            process.frame,
        )
    }

    pub fn priority(&self, pid: Pid) -> i32 {
        let (cell, frame) = self.priority_cell(pid);
        cell.load(&self.words, frame)
    }

    /// The pid, if a process has it.
    pub fn existing(&self, pid: i32) -> Option<Pid> {
        usize::try_from(pid)
            .ok()
            .filter(|&pid| pid < self.processes.len())
    }

    #[inline(always)]
    pub fn read(&self, cell: &Cell) -> i32 {
        cell.load(&self.words, self.frame)
    }

    #[inline(always)]
    pub fn write(&mut self, cell: &Cell, value: i32) {
        cell.store(&mut self.words, self.frame, value);
    }

    #[cold]
    pub fn fail(&mut self, reason: Reason) {
        self.fault.get_or_insert(reason);
    }

    #[cold]
    pub fn error(&mut self, message: impl Into<String>, span: Span, label: impl Into<String>) {
        self.fail(Reason::Error(run_time_problem(message, span, label)));
    }
}
