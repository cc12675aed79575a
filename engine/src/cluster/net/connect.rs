//! Opens the connections that timely will use. Its own way of doing so would wait for ever.
//!
//! Each process calls those of lower rank, and says who it is.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::verdict::ClusterError;

const GREETING: &[u8; 6] = b"Lasso\x01";
const ACCEPT_PERIOD: Duration = Duration::from_millis(1);
const CALL_PERIOD: Duration = Duration::from_millis(100);
/// For one call, or one greeting.
const ATTEMPT_TIME: Duration = Duration::from_secs(3);

/// One process's view of the cluster that it is to join.
pub struct Endpoint {
    pub listener: TcpListener,
    /// The addresses of the lower ranks, so that their number is this one's rank.
    pub earlier: Vec<String>,
    pub size: usize,
    /// How long a peer may take to come, or stay silent.
    pub timeout: Duration,
}

impl Endpoint {
    /// A stream for each rank but this one.
    pub(super) fn connect(&self) -> Result<Vec<Option<TcpStream>>, ClusterError> {
        let started = Instant::now();
        let is_late = || started.elapsed() >= self.timeout;
        let absent = |rank, detail| ClusterError::Absent(rank, self.timeout, detail);
        let mut streams = Vec::from_iter((0..self.size).map(|_| None));
        for (rank, address) in self.earlier.iter().enumerate() {
            while streams[rank].is_none() {
                match self.call(address) {
                    Ok(stream) => streams[rank] = Some(stream),
                    Err(error) if is_late() => {
                        return Err(absent(rank, format!("`{address}`: {error}")));
                    }
                    Err(_) => sleep(CALL_PERIOD),
                }
            }
        }
        self.listener
            .set_nonblocking(true)
            .map_err(ClusterError::system)?;
        let later = self.earlier.len() + 1..self.size;
        while let Some(missing) = later.clone().find(|&rank| streams[rank].is_none()) {
            match self.answer() {
                Ok((rank, size, _)) if size != self.size => {
                    return Err(ClusterError::Differs(
                        rank,
                        "the number of hosts".to_owned(),
                    ));
                }
                Ok((rank, _, stream)) if later.contains(&rank) => streams[rank] = Some(stream),
                _ if is_late() => return Err(absent(missing, "it has not called".to_owned())),
                // Nobody has called, or a stranger.
                _ => sleep(ACCEPT_PERIOD),
            }
        }
        Ok(streams)
    }

    fn call(&self, address: &str) -> io::Result<TcpStream> {
        let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in address.to_socket_addrs()? {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, ATTEMPT_TIME));
        }
        let mut stream = outcome?;
        stream.set_nodelay(true)?;
        let place = [self.earlier.len() as u8, (self.size - 1) as u8];
        stream.write_all(&[&GREETING[..], &place].concat())?;
        Ok(stream)
    }

    /// The caller's rank, and the size that it takes the cluster to have.
    fn answer(&self) -> io::Result<(usize, usize, TcpStream)> {
        let (mut stream, _) = self.listener.accept()?;
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(ATTEMPT_TIME))?;
        let mut heard = [0; GREETING.len() + 2];
        stream.read_exact(&mut heard)?;
        stream.set_read_timeout(None)?;
        match heard {
            [.., rank, last] if heard.starts_with(GREETING) => {
                Ok((rank.into(), usize::from(last) + 1, stream))
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}
