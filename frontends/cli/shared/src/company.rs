//! The other processes of a run, if it has any, from joining them to leaving them.
//!
//! All run the same program. The leader alone reports, and all end with its exit code.

use std::fmt::Debug;
use std::process::{Child, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use lasso_diagnostics::Sources;
use lasso_engine::base::identity::Identity;
use lasso_engine::check::Resources;
use lasso_engine::cluster::Cluster;
use lasso_engine::verdict::{ClusterError, Undecided};

use crate::output::{mute, tell, unmute};
use crate::{Exit, SearchFlags, show_report, show_undecided};

/// How long a process that has lost a peer gets to notice that by itself.
const WINDING_UP: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Company {
    cluster: Option<Arc<Cluster>>,
    /// Started by the leader, whose reports are all that the user needs.
    is_child: bool,
    children: Vec<Child>,
}

impl Company {
    pub fn join(&mut self, flags: &SearchFlags) -> Result<(), Exit> {
        let mut sources = Sources::default();
        let seat = flags
            .hosts
            .seat(&mut sources, &mut self.children)
            .map_err(|problem| {
                show_report(problem.report(&sources));
                Exit::System
            })?;
        let Some(seat) = seat else {
            return Ok(());
        };
        let is_child = flags.hosts.is_child();
        let on_loss = move |trouble| {
            std::thread::sleep(WINDING_UP);
            std::process::exit(complain(trouble, is_child) as i32);
        };
        let cluster =
            Cluster::join(seat, on_loss).map_err(|trouble| complain(trouble, is_child))?;
        if !cluster.is_leader() {
            mute();
        }
        (self.cluster, self.is_child) = (Some(Arc::new(cluster)), is_child);
        Ok(())
    }

    pub fn is_leader(&self) -> bool {
        self.cluster
            .as_ref()
            .is_none_or(|cluster| cluster.is_leader())
    }

    /// Confirms that all have this model and these settings, and opens the checkpoints.
    pub fn venue(
        &self,
        flags: &SearchFlags,
        mut identity: Identity,
        settings: impl Debug,
    ) -> Result<Resources, Exit> {
        let (rank, size) = self
            .cluster
            .as_ref()
            .map_or((0, 1), |it| (it.rank, it.size));
        identity.add("the number of processes", size.to_string());
        let open = || flags.checkpoints.open(identity.clone(), rank);
        let checkpoints = match &self.cluster {
            None => open().map_err(Undecided::from),
            Some(cluster) => {
                let agreed = cluster.agree_on(&terms(flags, &identity, settings));
                agreed
                    .and_then(|()| cluster.all_succeed(open()))
                    .map_err(Undecided::from)
            }
        };
        Ok(Resources {
            cluster: self.cluster.clone(),
            checkpoints: checkpoints.map_err(|it| show_undecided(&it))?.map(Arc::new),
        })
    }

    pub fn part(self, exit: Exit) -> ExitCode {
        let Some(cluster) = &self.cluster else {
            return self.dismiss_children(exit as u8);
        };
        let (sent, size) = (cluster.sent_bytes(), cluster.size);
        if sent >= ByteSize::mib(1).0 {
            tell(format_args!(
                "This process sent {} to the other {}.",
                ByteSize(sent),
                size - 1
            ));
        }
        let code = match cluster.leave(exit as u8) {
            _ if cluster.is_leader() => exit as u8,
            Ok(leaders) => {
                if leaders == Exit::System as u8 && !self.is_child {
                    unmute();
                }
                leaders
            }
            Err(_) if exit != Exit::Success && !self.is_child => {
                unmute();
                exit as u8
            }
            Err(trouble) => complain(trouble, self.is_child) as u8,
        };
        self.dismiss_children(code)
    }

    /// They have nothing left to do, or cannot do it.
    fn dismiss_children(self, code: u8) -> ExitCode {
        for mut child in self.children {
            let _ = child.kill().and_then(|()| child.wait());
        }
        ExitCode::from(code)
    }
}

/// All that must be the same in every process.
fn terms(flags: &SearchFlags, model: &Identity, settings: impl Debug) -> Identity {
    let mut terms = Identity::default();
    terms.add("its version of Lasso", env!("CARGO_PKG_VERSION"));
    terms.add("its byte order", 1_u16.to_ne_bytes());
    terms.append(model);
    terms.add(
        "what it is asked to check",
        format!("{settings:?} {}", flags.plan.route.name()),
    );
    terms.add("`--store` or `--max-states`", flags.limits.shared_terms());
    terms.add(
        "whether it saves or resumes",
        flags.checkpoints.shared_terms(),
    );
    terms
}

fn complain(trouble: ClusterError, is_child: bool) -> Exit {
    if is_child {
        return Exit::System;
    }
    unmute();
    show_undecided(&trouble.into())
}
