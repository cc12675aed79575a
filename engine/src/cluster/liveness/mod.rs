//! Runs a plan's checks on a graph that is partitioned over a cluster.
//!
//! OWCTY narrows the graph to the states that may lie on a check's cycle. If there are any,
//! it narrows their product with the automaton, and what survives that is gathered by the leader.

mod gather;
mod node_set;
mod owcty;
mod partitioned;
mod product;
mod quotient;

use serde::{Deserialize, Serialize};

use self::owcty::Owcty;
use self::partitioned::PartitionedGraph;
use self::product::DistributedProduct;
pub(crate) use self::quotient::find_on_quotient;
use super::net::{Cluster, GlobalId};
use crate::graph::Graph;
use crate::graph::marks::MarkedGraph;
use crate::graph::shorten::shorten;
use crate::liveness::Plan;
use crate::liveness::letters::LetteredGraph;
use crate::liveness::plan::{Check, Stretch};
use crate::verdict::{ClusterError, Undecided};

/// This process's states. The target of an edge is a number at the edge's owner.
pub(crate) struct Partition<'a> {
    pub cluster: &'a Cluster,
    pub graph: &'a Graph,
    pub owners: &'a [u8],
    pub level_starts: &'a [u32],
}

/// An edge, as one of those of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub source: GlobalId,
    pub nth: u32,
}

pub(crate) struct DistributedLasso {
    pub stem: Vec<Link>,
    pub cycle: Vec<Link>,
}

type Model<'a> = PartitionedGraph<'a, LetteredGraph<'a>>;

impl Plan {
    /// Like [`Plan::find_violation`], for a graph whose states are all reachable.
    pub(crate) fn find_distributed_violation(
        &self,
        partition: Partition<'_>,
    ) -> Result<Option<(usize, DistributedLasso)>, Undecided> {
        let model = PartitionedGraph {
            cluster: partition.cluster,
            graph: &LetteredGraph::new(partition.graph, &self.terms, &self.predicates),
            owners: partition.owners,
            level_starts: partition.level_starts,
        };
        let mut cores = Vec::from_iter(0..model.graph.node_count() as u32);
        if self.checks.len() > 1 {
            let fairness = self.condition(self.fairness);
            let mut owcty = Owcty::among(model, cores, &fairness)?;
            owcty.narrow()?;
            cores = owcty.alive;
        }
        for check in &self.checks {
            if let Some(cores) = self.distributed_cores(model, check, cores.clone())?
                && let Some(lasso) = self.search_distributed_product(model, check, &cores)?
            {
                return Ok(Some((check.property, lasso)));
            }
        }
        Ok(None)
    }

    /// Those of the `states` that may lie on the check's cycle, unless no process has any.
    fn distributed_cores(
        &self,
        model: Model<'_>,
        check: &Check,
        mut states: Vec<u32>,
    ) -> Result<Option<Vec<u32>>, ClusterError> {
        if !model.cluster.any(!states.is_empty())? {
            return Ok(None);
        }
        if let Some(stretch) = check.stretch {
            let within = self.distributed_within(model, stretch)?;
            states.retain(|&state| within[state as usize]);
        }
        let necessary = self.condition(check.necessary);
        let mut owcty = Owcty::among(model, states, &necessary)?;
        Ok(owcty.finish()?.then_some(owcty.alive))
    }

    fn distributed_within(
        &self,
        model: Model<'_>,
        stretch: Stretch,
    ) -> Result<Vec<bool>, ClusterError> {
        let [start, stop] = [stretch.start, stretch.stop].map(|p| self.predicates.mark(p));

        let sources = match stretch.is_initial {
            true => model.graph.starts(),
            false => (0..model.graph.node_count() as u32).collect(),
        };
        model.reachable(sources, start, stop)
    }

    fn search_distributed_product(
        &self,
        model: Model<'_>,
        check: &Check,
        cores: &[u32],
    ) -> Result<Option<DistributedLasso>, Undecided> {
        let mut conjunction = self.conjunction(check.condition);
        let product =
            DistributedProduct::new(model, self.automaton(check), cores, &mut conjunction)?;
        let condition = conjunction.finish();
        let mut owcty = Owcty::among(
            product.partitioned(),
            product.nodes_with_edges(),
            &condition,
        )?;
        if !owcty.finish()? {
            return Ok(None);
        }
        let Some(cycle) =
            gather::accepted_cycle_among(product.partitioned(), &owcty.alive, &condition)?
        else {
            return Ok(None);
        };
        let (mut stem, mut cycle) = (product.stem_to(cycle[0].source)?, product.project(&cycle)?);
        shorten(&mut stem, &mut cycle);
        Ok(Some(DistributedLasso { stem, cycle }))
    }
}
