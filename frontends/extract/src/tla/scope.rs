//! Locals, and what a name stands for. Arguments stay expressions, since they may be primed.

use std::rc::Rc;

use lasso_tla::{Code, Op, Parametric, Role};

use super::value::Value;

#[derive(Clone)]
pub enum Cell {
    Value(Value),
    Closure(&'static Code, Env),
}

/// The innermost local comes last.
#[derive(Clone, Default)]
pub struct Env(Rc<Vec<Cell>>);

impl Env {
    fn extended(&self, kept: usize, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self(Rc::new(
            self.0[..kept].iter().cloned().chain(cells).collect(),
        ))
    }

    pub fn with(&self, value: Value) -> Self {
        self.extended(self.0.len(), [Cell::Value(value)])
    }

    pub fn local(&self, index: u32) -> &Cell {
        &self.0[self.0.len() - 1 - index as usize]
    }

    /// What a call, a `LET` or a name stands for. `None` for anything else.
    pub fn unfold(&self, code: &'static Code, spec: &Parametric) -> Option<(&'static Code, Self)> {
        let arguments = code.args.iter().map(|it| Cell::Closure(it, self.clone()));
        let definition = |id| spec.program.definition(id);
        Some(match code.op {
            Op::Folded(_) | Op::Mapped(_) => (&code.args[0], self.clone()),
            Op::Let(id) => {
                let cell = Cell::Closure(&definition(id).body, self.clone());
                (&code.args[0], self.extended(self.0.len(), [cell]))
            }
            Op::Call { callee, outer } if definition(callee).role != Role::Constant => {
                let kept = outer.map_or(0, |dropped| self.0.len() - dropped as usize);
                (&definition(callee).body, self.extended(kept, arguments))
            }
            Op::Parameter(index) | Op::Named(index, _) => match self.local(index) {
                Cell::Closure(code, env) => (*code, env.clone()),
                Cell::Value(_) => return None,
            },
            Op::CallParameter(index) => match self.local(index) {
                Cell::Closure(lambda, outer) if matches!(lambda.op, Op::Lambda(_)) => {
                    (&lambda.args[0], outer.extended(outer.0.len(), arguments))
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
