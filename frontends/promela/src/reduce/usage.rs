//! Who reads and writes each variable, and what else a model and its property look at.

use super::cycles;
use crate::lower::MAX_PROCESSES;
use crate::program::{
    Action, Builtin, Expr, LocationId, Place, ProctypeId, Program, Query, VariableId,
};
use crate::question::Goal;
use crate::syntax::ast::Role;
use crate::visit::Use;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Users {
    #[default]
    Nobody,
    /// The only process of this type.
    One(ProctypeId),
    Many,
}

impl Users {
    pub fn add(&mut self, user: Users) {
        *self = if *self == Self::Nobody || *self == user {
            user
        } else {
            Self::Many
        };
    }

    pub fn is_at_most(self, proctype: ProctypeId) -> bool {
        self == Self::Nobody || self == Self::One(proctype)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub readers: Users,
    pub writers: Users,
    /// A local that a remote reference reads.
    pub is_remote: bool,
}

#[derive(Debug, Default)]
pub struct Usage {
    access: Vec<Access>,
    /// For each proctype, a bound on how many of its processes a run creates.
    instances: Vec<u32>,
    /// The locations that something can tell a process to be at.
    seen: Vec<bool>,
    /// The channels whose length or content is tested.
    pub probed: Vec<Place>,
    pub has_timeout: bool,
    pub has_last: bool,
    pub claim_changes_state: bool,
    /// `_last`, `enabled`, `pc_value` or a property's `timeout`, which any step may change.
    pub observes_schedule: bool,
    /// No pid reaches this.
    pub max_processes: u32,
}

impl Usage {
    pub fn of(program: &Program, goal: Goal) -> Self {
        let instances = cycles::instances(program);
        let mut usage = Self {
            access: vec![Access::default(); program.variables.len()],
            seen: vec![false; program.locations.len()],
            max_processes: instances.iter().sum::<u32>().min(MAX_PROCESSES),
            instances,
            ..Self::default()
        };
        let user = |id: ProctypeId| match program.proctypes[id].role {
            Role::Never if goal.claim() != Some(id) => None,
            Role::Process => Some(usage.user(id)),
            _ => Some(Users::Many),
        };
        let users: Vec<Option<Users>> = program.proctype_ids().map(user).collect();
        let user = |id: ProctypeId| users[id.index()];
        for statement in &program.statements {
            if goal.claim() == Some(statement.proctype) {
                usage.claim_changes_state |= matches!(statement.action, Action::SetPriority(..));
                statement.action.visit(&mut |used| {
                    usage.claim_changes_state |= matches!(used, Use::Write { .. })
                });
            }
            statement
                .action
                .visit(&mut |used| usage.note(program, used, user(statement.proctype)));
        }
        for (id, proctype) in program.proctype_ids().zip(&program.proctypes) {
            // Initial values are read in the step of whoever creates the process.
            proctype.visit(&mut |used| usage.note(program, used, user(id).and(Some(Users::Many))));
        }
        for atom in program.formulas.iter().flat_map(|formula| &formula.atoms) {
            atom.visit(&mut |used| usage.note(program, used, None));
        }
        for atom in goal.atoms(program) {
            atom.visit(&mut |used| usage.note(program, used, Some(Users::Many)));
        }
        usage
    }

    pub fn user(&self, proctype: ProctypeId) -> Users {
        match self.instances[proctype.index()] {
            0 | 1 => Users::One(proctype),
            _ => Users::Many,
        }
    }

    pub fn access(&self, variable: VariableId) -> Access {
        self.access[variable.index()]
    }

    pub fn is_seen(&self, location: LocationId) -> bool {
        self.seen[location.index()]
    }

    /// `user` is `None` for a property that is not being checked.
    fn note(&mut self, program: &Program, used: Use, user: Option<Users>) {
        // As in Spin, `_last` is part of the state as soon as the text mentions it.
        self.has_last |= matches!(used, Use::Expr(Expr::Builtin(Builtin::LastMover)));
        let Some(user) = user else { return };
        match used {
            Use::Read(variable) => self.access[variable.index()].readers.add(user),
            Use::Write { variable, .. } => self.access[variable.index()].writers.add(user),
            Use::Expr(Expr::Probe(_, channel)) => self.probed.push(channel.clone()),
            Use::Expr(Expr::Poll(pattern)) => self.probed.push(pattern.channel.clone()),
            Use::Expr(Expr::RemoteVariable(_, place)) => {
                self.access[place.variable.index()].is_remote = true
            }
            Use::Expr(Expr::RemoteLabel(_, watch)) => {
                program.watches[*watch]
                    .iter()
                    .for_each(|location| self.seen[location.index()] = true);
            }
            Use::Expr(Expr::Builtin(label @ (Builtin::NoProgress | Builtin::Accepting))) => {
                for (seen, location) in self.seen.iter_mut().zip(&program.locations) {
                    let marks = location.marks;
                    *seen |= if *label == Builtin::Accepting {
                        marks.accept
                    } else {
                        marks.progress
                    };
                }
            }
            Use::Expr(Expr::Builtin(Builtin::Timeout)) => self.has_timeout = true,
            Use::Expr(
                Expr::Builtin(Builtin::LastMover | Builtin::Blocked)
                | Expr::OfProcess(Query::Enabled | Query::ProgramCounter, ..),
            ) => self.observes_schedule = true,
            Use::Expr(_) => {}
        }
    }
}
