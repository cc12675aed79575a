//! Runs a plan's checks on a graph that is spread over a cluster.
//!
//! Elimination narrows the graph to the states that may lie on a check's cycle. If there are any,
//! it narrows their product with the automaton, and what survives that is gathered by the leader.

mod gather;
mod product;

use serde::{Deserialize, Serialize};

use self::product::SharedProduct;
use super::Plan;
use super::letters::LetteredGraph;
use super::plan::{Check, Stretch};
use crate::check::Undecided;
use crate::cluster::{Cluster, Place, Trouble};
use crate::emptiness::{Elimination, MarkedGraph, Spread};
use crate::graph::Graph;
use crate::witness::shorten;

/// This process's states. The target of an edge is a number at the edge's home.
pub(crate) struct Share<'a> {
    pub cluster: &'a Cluster,
    pub graph: &'a Graph,
    pub homes: &'a [u8],
    pub level_starts: &'a [u32],
}

/// An edge, as one of those of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub source: Place,
    pub nth: u32,
}

pub(crate) struct SharedLasso {
    pub stem: Vec<Link>,
    pub cycle: Vec<Link>,
}

type Model<'a> = Spread<'a, LetteredGraph<'a>>;

impl Plan {
    /// Like [`Plan::find_violation`], for a graph whose states are all reachable.
    pub(crate) fn find_shared_violation(
        &self,
        share: Share<'_>,
    ) -> Result<Option<(usize, SharedLasso)>, Undecided> {
        let model = Spread {
            cluster: share.cluster,
            graph: &LetteredGraph::new(share.graph, &self.terms, &self.predicates),
            homes: share.homes,
            level_starts: share.level_starts,
        };
        let mut cores = Vec::from_iter(0..model.graph.node_count() as u32);
        if self.checks.len() > 1 {
            let fairness = self.condition(self.fairness);
            let mut elimination = Elimination::among(model, cores, &fairness)?;
            elimination.narrow()?;
            cores = elimination.alive;
        }
        for check in &self.checks {
            if let Some(cores) = self.shared_cores(model, check, cores.clone())?
                && let Some(lasso) = self.search_shared_product(model, check, &cores)?
            {
                return Ok(Some((check.property, lasso)));
            }
        }
        Ok(None)
    }

    /// Those of the `states` that may lie on the check's cycle, unless no process has any.
    fn shared_cores(
        &self,
        model: Model<'_>,
        check: &Check,
        mut states: Vec<u32>,
    ) -> Result<Option<Vec<u32>>, Trouble> {
        if !model.cluster.anywhere(!states.is_empty())? {
            return Ok(None);
        }
        if let Some(stretch) = check.stretch {
            let within = self.within_shared(model, stretch)?;
            states.retain(|&state| within[state as usize]);
        }
        let necessary = self.condition(check.necessary);
        let mut elimination = Elimination::among(model, states, &necessary)?;
        Ok(elimination.finish()?.then_some(elimination.alive))
    }

    fn within_shared(&self, model: Model<'_>, stretch: Stretch) -> Result<Vec<bool>, Trouble> {
        let [start, stop] = [stretch.start, stretch.stop].map(|p| self.predicates.mark(p));

        let sources = match stretch.is_initial {
            true => model.graph.starts(),
            false => (0..model.graph.node_count() as u32).collect(),
        };
        model.reachable(sources, start, stop)
    }

    fn search_shared_product(
        &self,
        model: Model<'_>,
        check: &Check,
        cores: &[u32],
    ) -> Result<Option<SharedLasso>, Undecided> {
        let mut conjunction = self.conjunction(check.condition);
        let product = SharedProduct::new(model, self.automaton(check), cores, &mut conjunction)?;
        let condition = conjunction.finish();
        let mut elimination =
            Elimination::among(product.spread(), product.nodes_with_edges(), &condition)?;
        if !elimination.finish()? {
            return Ok(None);
        }
        let Some(cycle) =
            gather::accepted_cycle_among(product.spread(), &elimination.alive, &condition)?
        else {
            return Ok(None);
        };
        let (mut stem, mut cycle) = (product.stem_to(cycle[0].source)?, product.project(&cycle)?);
        shorten(&mut stem, &mut cycle);
        Ok(Some(SharedLasso { stem, cycle }))
    }
}
