//! The other processes of a run, if it has any, from joining them to leaving them.
//!
//! All run the same program. The leader alone reports, and all end with its exit code.

use std::process::{Child, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use lasso_diagnostics::Sources;
use lasso_engine::base::identity::Identity;
use lasso_engine::check::Resources;
use lasso_engine::cluster::Cluster;
use lasso_engine::verdict::{ClusterError, Undecided};
use lasso_report::Exit;
use lasso_report::console::{mute, print_note, show_report, show_undecided, unmute};

use crate::flags::SearchFlags;

/// How long a process that has lost a peer gets to notice that by itself.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct ProcessGroup {
    cluster: Option<Arc<Cluster>>,
    /// Started by the leader, whose reports are all that the user needs.
    is_child: bool,
    children: Vec<Child>,
}

impl ProcessGroup {
    pub fn join(&mut self, flags: &SearchFlags) -> Result<(), Exit> {
        let mut sources = Sources::default();
        let endpoint = flags
            .hosts
            .endpoint(&mut sources, &mut self.children)
            .map_err(|problem| {
                show_report(problem.report(&sources));
                Exit::System
            })?;
        let Some(endpoint) = endpoint else {
            return Ok(());
        };
        let is_child = flags.hosts.is_child();
        let on_loss = move |error| {
            std::thread::sleep(SHUTDOWN_GRACE);
            std::process::exit(report_failure(error, is_child) as i32);
        };
        let cluster =
            Cluster::join(endpoint, on_loss).map_err(|error| report_failure(error, is_child))?;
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
    pub fn resources(
        &self,
        flags: &SearchFlags,
        mut identity: Identity,
        settings: &str,
        is_one_of_two: bool,
    ) -> Result<Resources, Exit> {
        let (rank, size) = self
            .cluster
            .as_ref()
            .map_or((0, 1), |it| (it.rank, it.size));
        identity.add("the number of processes", size.to_string());
        let open = || {
            flags
                .checkpoints
                .open(identity.clone(), rank, is_one_of_two)
        };
        let checkpoints = match &self.cluster {
            None => open().map_err(Undecided::from),
            Some(cluster) => {
                let agreed = cluster.agree_on(&configuration(flags, &identity, settings));
                agreed
                    .and_then(|()| cluster.all_succeed(open()))
                    .map_err(Undecided::from)
            }
        };
        Ok(Resources {
            cluster: self.cluster.clone(),
            checkpoints: checkpoints.map_err(|it| show_undecided(&it))?.map(Arc::new),
            ..Resources::default()
        })
    }

    /// Every process ends with the leader's exit code, if it learns that.
    pub fn leave(self, exit: Exit) -> ExitCode {
        let Some(cluster) = &self.cluster else {
            return self.kill_children(exit as u8);
        };
        let (sent, size) = (cluster.sent_bytes(), cluster.size);
        if sent >= ByteSize::mib(1).0 {
            print_note(format_args!(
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
            Err(error) => report_failure(error, self.is_child) as u8,
        };
        self.kill_children(code)
    }

    /// They have nothing left to do, or cannot do it.
    fn kill_children(self, code: u8) -> ExitCode {
        for mut child in self.children {
            let _ = child.kill().and_then(|()| child.wait());
        }
        ExitCode::from(code)
    }
}

/// All that must be the same in every process.
fn configuration(flags: &SearchFlags, model: &Identity, settings: &str) -> Identity {
    let mut configuration = Identity::default();
    configuration.add("its version of Lasso", env!("CARGO_PKG_VERSION"));
    configuration.add("its byte order", 1_u16.to_ne_bytes());
    configuration.append(model);
    configuration.add(
        "what it is asked to check",
        format!("{settings} {}", flags.plan.route.name()),
    );
    configuration.add(
        "`--store` or `--max-states`",
        flags.limits.shared_settings(),
    );
    configuration.add(
        "whether it saves or resumes",
        flags.checkpoints.shared_settings(),
    );
    configuration
}

fn report_failure(error: ClusterError, is_child: bool) -> Exit {
    if is_child {
        return Exit::System;
    }
    unmute();
    show_undecided(&error.into())
}
