//! Adds to a step the safe steps that must follow it, so that the states between are not stored.

use super::stepper::{Flow, Stepper, Stop};
use crate::machine::{CLAIM, Machine, Pid};
use crate::program::Continuation;

impl<Emit: FnMut(&mut Machine, Pid) -> Flow> Stepper<'_, Emit> {
    /// Goes on while some process has exactly one move, and that move is safe. Each process goes
    /// round a loop at most twice, so this ends.
    pub fn merge_safe_steps(&mut self) -> Flow {
        let (mover, holder) = (self.scratch.mover, self.machine.pid);
        self.machine.timeout = false;
        self.advance(holder, &mut false)?;
        if mover != holder {
            self.advance(mover, &mut false)?;
        }
        if self.code.ownership.is_none() || !self.machine.has_woken_others {
            return Ok(());
        }
        // A send may make its receiver's step safe, and so on round the system.
        let count = self.machine.processes.len();
        let mut has_lapped = [false; CLAIM];
        let (mut pid, mut settled) = (0, 0);
        while settled < count {
            let has_moved = self.advance(pid, &mut has_lapped[pid])?;
            settled = if has_moved { 1 } else { settled + 1 };
            pid = if pid + 1 == count { 0 } else { pid + 1 };
        }
        Ok(())
    }

    /// Merges the steps of one process, and says if there were any.
    #[inline(always)]
    fn advance(&mut self, pid: Pid, has_lapped: &mut bool) -> Result<bool, Stop> {
        let code = self.code;
        let mut has_moved = false;
        while let Some(node) = self.machine.visit_if_safe(code, pid) {
            let first = self.machine.moves.len();
            self.machine.find_moves(code, node);
            self.machine.check()?;
            let moves = &mut self.machine.moves;
            let only = (moves.len() == first + 1).then(|| moves[first].mover);
            moves.truncate(first);
            let Some(only) = only else { break };
            let transition = &code.transitions[only.transition()];
            if transition.then != Continuation::Free || (transition.is_lap && *has_lapped) {
                break;
            }
            *has_lapped |= transition.is_lap;
            self.apply(only)?;
            has_moved = true;
        }
        Ok(has_moved)
    }
}
