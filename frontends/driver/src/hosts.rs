//! Finds this process's endpoint in a cluster: from a hosts file, or by starting the others here.

use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use lasso_diagnostics::{Problem, Sources, Span, read_text};
use lasso_engine::cluster::{Endpoint, MAX_PROCESSES};
use lasso_report::console::print_note;

use crate::limits::parse_time;

/// These need every state in one process, or do not search.
const FOR_ONE_PROCESS: [&str; 4] = ["simulate", "replay", "suggest_fairness", "deny_warnings"];
const MIN_PEER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Cluster")]
pub struct HostFlags {
    /// Search with this many processes on this machine
    #[arg(long, value_name = "N", conflicts_with_all = FOR_ONE_PROCESS)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_PROCESSES as u64))]
    processes: Option<usize>,
    /// Search with one process for each `host:port` line; the network must be trusted
    #[arg(
        long,
        value_name = "FILE",
        requires = "rank",
        conflicts_with = "processes"
    )]
    #[arg(conflicts_with_all = FOR_ONE_PROCESS)]
    hosts: Option<PathBuf>,
    /// Which host this is, from 0; host 0 reports the results
    #[arg(long, value_name = "N", requires = "hosts")]
    rank: Option<usize>,
    /// How long another process may take to come, or stay silent
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = parse_time)]
    peer_timeout: Duration,
    /// Given to a process that `--processes` has started.
    #[arg(long, hide = true, value_delimiter = ',', requires = "processes")]
    internal_peers: Vec<String>,
}

fn failure(message: String) -> Problem {
    Problem::new("lasso::cluster", message)
}

impl HostFlags {
    /// How many processes share this machine's cores and memory, as far as is known.
    pub(crate) fn local_processes(&self) -> usize {
        self.processes.unwrap_or(1)
    }

    pub(crate) fn is_child(&self) -> bool {
        !self.internal_peers.is_empty()
    }

    /// `None` for a process that is alone.
    pub(crate) fn endpoint(
        &self,
        sources: &mut Sources,
        children: &mut Vec<Child>,
    ) -> Result<Option<Endpoint>, Problem> {
        match (&self.hosts, self.local_processes()) {
            (Some(path), _) => self.listed_endpoint(&read_hosts(path, sources)?),
            (None, 1) => Ok(None),
            (None, size) => self
                .local_endpoint(size, children)
                .map(Some)
                .map_err(|error| failure(format!("cannot start {size} processes: {error}"))),
        }
    }

    fn endpoint_at(&self, listener: TcpListener, earlier: Vec<String>, size: usize) -> Endpoint {
        let timeout = self.peer_timeout.max(MIN_PEER_TIMEOUT);
        Endpoint {
            listener,
            earlier,
            size,
            timeout,
        }
    }

    fn listed_endpoint(&self, hosts: &[(String, Span)]) -> Result<Option<Endpoint>, Problem> {
        let (rank, size) = (self.rank.unwrap_or(0), hosts.len());
        let Some((address, span)) = hosts.get(rank) else {
            let message = format!("there is no rank {rank} among {size} hosts");
            return Err(failure(message).help("the first host has rank 0"));
        };
        if size == 1 {
            return Ok(None);
        }
        let all = hosts.iter().map(|(address, _)| address.as_str());
        let own = listening_addresses(address, all, |it| Ok(it.to_socket_addrs()?.collect()));
        let listener = own
            .and_then(|own| TcpListener::bind(&own[..]))
            .map_err(|error| {
                failure(format!("cannot listen on `{address}`: {error}"))
                    .at(*span, format!("rank {rank}"))
                    .help("this must be an address of this machine, with a free port")
            })?;
        let earlier = hosts[..rank].iter().map(|(address, _)| address.clone());
        Ok(Some(self.endpoint_at(listener, earlier.collect(), size)))
    }

    /// Each process picks its own port, so that no other program can take it meanwhile.
    fn local_endpoint(&self, size: usize, children: &mut Vec<Child>) -> io::Result<Endpoint> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut addresses = vec![listener.local_addr()?.to_string()];
        if self.is_child() {
            eprintln!("{}", addresses[0]);
        }
        while !self.is_child() && addresses.len() < size {
            addresses.push(start_child(&addresses, children)?);
        }
        Ok(self.endpoint_at(listener, self.internal_peers.clone(), size))
    }
}

/// Debian and others map a machine's own name to a loopback address, which its peers cannot reach.
/// What they know it by cannot be seen from here, so such a process listens on every interface.
fn listening_addresses<'a>(
    own: &str,
    mut all: impl Iterator<Item = &'a str>,
    resolve: impl Fn(&str) -> io::Result<Vec<SocketAddr>>,
) -> io::Result<Vec<SocketAddr>> {
    let addresses = resolve(own)?;
    let is_loopback = |address: &SocketAddr| address.ip().is_loopback();
    let is_local = |host| resolve(host).is_ok_and(|found| found.iter().all(is_loopback));
    let is_meant = own.parse::<SocketAddr>().is_ok() || own.starts_with("localhost:");
    if is_meant || all.all(is_local) {
        return Ok(addresses);
    }
    let (loopback, reachable): (Vec<_>, Vec<_>) = addresses.into_iter().partition(is_loopback);
    let Some(first) = loopback.iter().min().filter(|_| reachable.is_empty()) else {
        return Ok(reachable);
    };
    let everywhere: IpAddr = match first {
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    print_note(format_args!(
        "`{own}` is {first} here, so this process listens on every interface."
    ));
    Ok(vec![SocketAddr::new(everywhere, first.port())])
}

/// Gives the address that it listens on, which is its first line of standard error.
fn start_child(earlier: &[String], children: &mut Vec<Child>) -> io::Result<String> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg(format!("--internal-peers={}", earlier.join(",")))
        .args(std::env::args_os().skip(1))
        .stdin(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut errors = BufReader::new(child.stderr.take().expect("it was piped"));
    children.push(child);
    let mut line = String::new();
    errors.read_line(&mut line)?;
    std::thread::spawn(move || io::copy(&mut errors, &mut io::stderr()));
    let address = line.trim().parse::<SocketAddr>();
    address
        .map(|it| it.to_string())
        .map_err(|_| io::Error::other("one of them has failed"))
}

/// Blank lines, and what follows a `#`, do not count.
fn read_hosts(path: &Path, sources: &mut Sources) -> Result<Vec<(String, Span)>, Problem> {
    let name = path.display().to_string();
    let text =
        read_text(path).map_err(|error| failure(format!("cannot read `{name}`: {error}")))?;
    let file = sources.add(name, text.as_str());
    let (mut hosts, mut offset) = (Vec::<(String, Span)>::new(), 0);
    for line in text.split_inclusive('\n') {
        let span = Span::new(file, offset, offset + line.trim_end().len());
        offset += line.len();
        let address = line.split('#').next().unwrap_or_default().trim();
        let error = match address {
            "" => continue,
            _ if !is_host_and_port(address) => "expected `host:port`, such as `node1:7070`",
            _ if hosts.iter().any(|(known, _)| known == address) => "this address is given twice",
            _ if hosts.len() == MAX_PROCESSES => &format!("the limit is {MAX_PROCESSES} hosts"),
            _ => {
                hosts.push((address.to_owned(), span));
                continue;
            }
        };
        return Err(failure("the hosts file cannot be used".to_owned()).at(span, error));
    }
    Ok(hosts)
}

fn is_host_and_port(address: &str) -> bool {
    address.rsplit_once(':').is_some_and(|(host, port)| {
        !host.is_empty()
            && !host.contains(char::is_whitespace)
            && port.parse::<NonZeroU16>().is_ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the first host listens. No name is looked up, and no socket is opened.
    fn listens_on(hosts: &[&str]) -> Vec<String> {
        let resolve = |host: &str| {
            let (name, port) = host.split_once(':').unwrap();
            let known: &[&str] = match name {
                "debian" => &["127.0.1.1"],
                "both" => &["127.0.1.1", "192.0.2.1"],
                "localhost" => &["127.0.0.1"],
                "peer" => &["192.0.2.2"],
                literal => &[literal],
            };
            let address = |ip| format!("{ip}:{port}").parse().map_err(io::Error::other);
            known.iter().map(address).collect()
        };
        let found = listening_addresses(hosts[0], hosts.iter().copied(), resolve);
        found.unwrap().iter().map(SocketAddr::to_string).collect()
    }

    #[test]
    fn a_name_that_is_loopback_only_here_can_be_reached_by_peers() {
        assert_eq!(listens_on(&["debian:70", "peer:70"]), ["0.0.0.0:70"]);
        assert_eq!(listens_on(&["debian:70", "unknown:70"]), ["0.0.0.0:70"]);
        assert_eq!(listens_on(&["both:70", "peer:70"]), ["192.0.2.1:70"]);
    }

    #[test]
    fn loopback_is_kept_if_it_is_meant_or_enough() {
        assert_eq!(listens_on(&["debian:70", "debian:71"]), ["127.0.1.1:70"]);
        assert_eq!(listens_on(&["localhost:70", "peer:70"]), ["127.0.0.1:70"]);
        assert_eq!(listens_on(&["127.0.0.2:70", "peer:70"]), ["127.0.0.2:70"]);
    }
}
