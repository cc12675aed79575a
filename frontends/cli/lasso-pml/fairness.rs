//! The values of `--fair`: what they assume, and how to write those that a property needs.

use std::str::FromStr;

use lasso_engine::explain::{Actor, Strength};
use lasso_engine::ltl::Formula;

const KINDS: [(&str, Strength); 2] = [("weak", Strength::Weak), ("strong", Strength::Strong)];

/// As in `weak` or `strong:0,2`.
#[derive(Clone, Debug)]
pub struct Fair {
    pub strength: Strength,
    /// `None` for every process.
    pub pids: Option<Vec<u8>>,
}

impl FromStr for Fair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, pids) = text
            .split_once(':')
            .map_or((text, None), |(it, pids)| (it, Some(pids)));
        let kind = KINDS.iter().find(|(name, _)| *name == kind);
        let &(_, strength) = kind.ok_or("expected `weak` or `strong`")?;
        let pids = pids.map(|pids| pids.split(',').map(str::parse::<u8>).collect());
        let pids = pids
            .transpose()
            .map_err(|_| "expected pids after the colon, as in `weak:0,2`")?;
        Ok(Self { strength, pids })
    }
}

/// Each process gets the strongest fairness that it is given.
pub fn assumption(given: &[Fair], actors: &[Actor]) -> Formula {
    let condition = |(pid, actor): (usize, &Actor)| {
        let is_listed = |pids: &Vec<u8>| pids.iter().any(|&own| usize::from(own) == pid);
        let applying = given
            .iter()
            .filter(|fair| fair.pids.as_ref().is_none_or(is_listed));
        Some(actor.fairness(applying.map(|fair| fair.strength).max()?))
    };
    Formula::and(actors.iter().enumerate().filter_map(condition))
}

/// The flags that give each pid its strength.
pub fn as_flags(strengths: &[Option<Strength>]) -> String {
    let flag = |&(kind, strength): &(&str, Strength)| {
        let pids = (0..strengths.len()).filter(|&pid| strengths[pid] == Some(strength));
        let pids = Vec::from_iter(pids.map(|pid| pid.to_string()));
        (!pids.is_empty()).then(|| format!("--fair {kind}:{}", pids.join(",")))
    };
    Vec::from_iter(KINDS.iter().filter_map(flag)).join(" ")
}
