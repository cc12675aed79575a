//! Several processes that search one model together.
//!
//! All run the same code in step. Each call here is collective: every process makes it, in the same
//! order, and every decision rests on what all of them have been told.

mod connect;
mod generate;
mod inbox;
mod post;
mod round;
mod saving;
mod search;
mod slice;
mod witness;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::connect::Seat;
use self::post::{Letter, Post};
pub(crate) use self::search::SharedSearch;
use crate::crew::stay_awake;
use crate::identity::Identity;
use crate::model::Word;
use crate::portable::{Misfit, from_bytes, to_bytes};

/// A rank is stored in a byte.
pub const MAX_PROCESSES: usize = 256;
const CLOSING_TIME: Duration = Duration::from_secs(3);
/// A thread that sleeps through an exchange is often woken on a core that another is using.
const AWAKE_TIME: Duration = Duration::from_millis(3);

/// What one process sends to another beside its note.
pub(crate) type Bulk = Vec<Vec<Word>>;

/// Why a cluster cannot go on. The numbers are ranks.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Trouble {
    #[error("process {0} did not come within {1:?}: {2}")]
    Absent(usize, Duration, String),
    #[error("process {0} differs in {1}")]
    Differs(usize, String),
    #[error("the processes differ in {0}")]
    Input(String),
    #[error("the connection to {} was lost", .0.map_or("a peer".to_owned(), process))]
    Lost(Option<usize>),
    #[error("process {0} has been silent for {1:?}")]
    Silent(usize, Duration),
    #[error("process {0} has left before the end")]
    Left(usize),
    #[error("process {0} cannot go on: {1}")]
    Failed(usize, String),
    #[error("the processes are out of step")]
    OutOfStep,
    #[error("cannot set up the cluster: {0}")]
    System(String),
}

fn process(rank: usize) -> String {
    format!("process {rank}")
}

impl Trouble {
    pub fn system(error: impl ToString) -> Self {
        Self::System(error.to_string())
    }
}

impl From<Misfit> for Trouble {
    fn from(misfit: Misfit) -> Self {
        match misfit {
            Misfit::Garbled => Self::OutOfStep,
            Misfit::Input(name) => Self::Input(name),
        }
    }
}

/// A state or a node, by the process that has it and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub home: u8,
    pub index: u32,
}

pub struct Cluster {
    pub rank: usize,
    pub size: usize,
    post: Thread,
    counter: Mutex<Counter>,
    sent_bytes: AtomicU64,
}

/// This side of the post's channels.
struct Counter {
    outgoing: Sender<Vec<Letter>>,
    incoming: Receiver<Result<Vec<Letter>, Trouble>>,
    /// Why there can be no more exchanges.
    closed: Option<Trouble>,
    /// The leader's, once it has left.
    last_word: Option<u8>,
}

impl Cluster {
    /// `on_loss` is called as soon as a peer is lost, even if no exchange is under way.
    pub fn join(
        seat: Seat,
        on_loss: impl FnOnce(Trouble) + Send + 'static,
    ) -> Result<Self, Trouble> {
        let streams = seat.connect()?;
        let (rank, size) = (seat.earlier.len(), seat.size);
        let ((outgoing, to_send), (received, incoming)) = (mpsc::channel(), mpsc::channel());
        let post = Post {
            rank,
            size,
            patience: seat.patience,
            outgoing: to_send,
            incoming: received,
        };
        let thread = thread::Builder::new()
            .name(post::THREAD_NAME.to_owned())
            .spawn(move || {
                if let Err(trouble) = post.run(streams) {
                    let _ = post.incoming.send(Err(trouble.clone()));
                    drop(post);
                    on_loss(trouble);
                }
            });
        Ok(Self {
            rank,
            size,
            post: thread.map_err(Trouble::system)?.thread().clone(),
            counter: Mutex::new(Counter {
                outgoing,
                incoming,
                closed: None,
                last_word: None,
            }),
            sent_bytes: AtomicU64::new(0),
        })
    }

    /// The leader speaks for the cluster.
    pub fn is_leader(&self) -> bool {
        self.rank == 0
    }

    /// What this process has sent to the others, without the transport's own overhead.
    pub fn sent_bytes(&self) -> u64 {
        self.sent_bytes.load(Ordering::Relaxed)
    }

    /// Confirms that all have the same model, configuration and version.
    pub fn agree_on(&self, identity: &Identity) -> Result<(), Trouble> {
        let all = self.share(identity)?;
        let differs = |(rank, other)| Some((rank, all[0].difference(other)?));
        let first = all.iter().enumerate().find_map(differs);
        first.map_or(Ok(()), |(rank, part)| {
            Err(Trouble::Differs(rank, part.to_owned()))
        })
    }

    /// Fails everywhere if it has failed anywhere.
    pub fn all_succeed<T>(&self, own: Result<T, impl ToString>) -> Result<T, Trouble> {
        let failures = self.share(&own.as_ref().err().map(ToString::to_string))?;
        let mut failures = failures.into_iter().enumerate();
        match failures.find_map(|(rank, failure)| Some(Trouble::Failed(rank, failure?))) {
            Some(trouble) => Err(trouble),
            None => own.map_err(|_| Trouble::OutOfStep),
        }
    }

    /// Waits for the others, leaves the cluster, and gives the leader's last word.
    pub fn part(&self, last_word: u8) -> Result<u8, Trouble> {
        let letters = self.deliver(true, vec![last_word], vec![Bulk::new(); self.size]);
        // The post hangs up when all that it had to send is out.
        let counter = self.counter();
        let _ = counter.incoming.recv_timeout(CLOSING_TIME);
        counter
            .last_word
            .ok_or_else(|| letters.err().unwrap_or(Trouble::Left(self.rank)))
    }

    fn counter(&self) -> MutexGuard<'_, Counter> {
        self.counter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives every process the note and its own bulk. Returns theirs, by rank.
    pub(crate) fn exchange<T: Serialize + DeserializeOwned>(
        &self,
        note: &T,
        bulks: Vec<Bulk>,
    ) -> Result<(Vec<T>, Vec<Bulk>), Trouble> {
        let letters = self.deliver(false, to_bytes(note), bulks)?;
        let open = |letter: Letter| match letter.is_farewell {
            true => Err(Trouble::Left(letter.from)),
            false => Ok((from_bytes::<T>(&letter.note)?, letter.bulk)),
        };
        letters.into_iter().map(open).collect()
    }

    /// An exchange with one run of words for each process.
    pub(crate) fn swap<T: Serialize + DeserializeOwned>(
        &self,
        note: &T,
        runs: Vec<Vec<Word>>,
    ) -> Result<(Vec<T>, Vec<Vec<Word>>), Trouble> {
        let (notes, bulks) =
            self.exchange(note, runs.into_iter().map(|run| vec![run]).collect())?;
        Ok((notes, bulks.into_iter().flatten().collect()))
    }

    /// Every process's note, by rank.
    pub(crate) fn share<T: Serialize + DeserializeOwned>(
        &self,
        note: &T,
    ) -> Result<Vec<T>, Trouble> {
        Ok(self.exchange(note, vec![Bulk::new(); self.size])?.0)
    }

    /// What the process of this rank says. It alone is asked.
    pub(crate) fn hear<T: Serialize + DeserializeOwned>(
        &self,
        rank: usize,
        say: impl FnOnce() -> T,
    ) -> Result<T, Trouble> {
        let mut notes = self.share(&(rank == self.rank).then(say))?;
        notes.swap_remove(rank).ok_or(Trouble::OutOfStep)
    }

    /// Something about each item, from the process where its place is.
    pub(crate) fn collect<I, T: Serialize + DeserializeOwned>(
        &self,
        items: &[I],
        place: impl Fn(&I) -> Place,
        say: impl Fn(&I) -> T,
    ) -> Result<Vec<T>, Trouble> {
        let home = |item: &I| usize::from(place(item).home);
        let own = Vec::from_iter(items.iter().filter(|item| home(item) == self.rank).map(say));
        let mut all = Vec::from_iter(self.share(&own)?.into_iter().map(Vec::into_iter));
        items
            .iter()
            .map(|item| all[home(item)].next().ok_or(Trouble::OutOfStep))
            .collect()
    }

    pub(crate) fn anywhere(&self, is_so: bool) -> Result<bool, Trouble> {
        Ok(self.share(&is_so)?.contains(&true))
    }

    pub(crate) fn place(&self, index: u32) -> Place {
        let home = self.rank as u8;
        Place { home, index }
    }

    fn deliver(
        &self,
        is_farewell: bool,
        note: Vec<u8>,
        bulks: Vec<Bulk>,
    ) -> Result<Vec<Letter>, Trouble> {
        let mut counter = self.counter();
        if let Some(trouble) = &counter.closed {
            return Err(trouble.clone());
        }
        let mut letters = Vec::from_iter(bulks.into_iter().enumerate().map(|(to, bulk)| Letter {
            from: self.rank,
            to,
            is_farewell,
            note: note.clone(),
            bulk,
        }));
        let own = letters.remove(self.rank);
        let words = letters
            .iter()
            .flat_map(|letter| &letter.bulk)
            .map(Vec::len)
            .sum::<usize>();
        let bytes = words * size_of::<Word>() + note.len() * letters.len();
        self.sent_bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        // If the post has ended, it has left its reason.
        let _ = counter.outgoing.send(letters);
        self.post.unpark();
        let mut answer = None;
        stay_awake(Instant::now() + AWAKE_TIME, || {
            answer = counter.incoming.try_recv().ok();
            answer.is_some()
        });
        let answer = answer.or_else(|| counter.incoming.recv().ok());
        let answer = answer.unwrap_or(Err(Trouble::Lost(None)));
        let mut letters = answer.inspect_err(|trouble| counter.closed = Some(trouble.clone()))?;
        letters.push(own);
        letters.sort_by_key(|letter| letter.from);
        let leaver = letters.iter().find(|letter| letter.is_farewell);
        counter.closed = leaver.map(|letter| Trouble::Left(letter.from));
        let leaders = leaver.filter(|letter| letter.from == 0);
        counter.last_word = leaders.and_then(|letter| letter.note.first().copied());
        // No verdict may rest on an exchange that somebody missed.
        (letters.len() == self.size)
            .then_some(letters)
            .ok_or(Trouble::OutOfStep)
    }
}
