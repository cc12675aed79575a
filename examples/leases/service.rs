//! The service that `Leases.tla` specifies. It logs each step that it takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

const TERM: u64 = 3;
const CLIENTS: [&str; 3] = ["c1", "c2", "c3"];
const KEYS: [&str; 2] = ["a", "b"];

/// Mistakes that can be switched on, to see the log rejected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bug {
    /// A lease is given away in its last tick.
    EarlyGrant,
    /// A write is taken from an owner whose lease has run out.
    LateWrite,
    /// A renewal counts from the old expiry, and not from now.
    LongRenewal,
}

impl Bug {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "early-grant" => Some(Self::EarlyGrant),
            "late-write" => Some(Self::LateWrite),
            "long-renewal" => Some(Self::LongRenewal),
            _ => None,
        }
    }
}

struct Lease {
    owner: &'static str,
    token: u64,
    expires: u64,
}

/// Each request gives its line of the log, or `None` if it is refused.
struct Service {
    bug: Option<Bug>,
    now: u64,
    issued: u64,
    leases: BTreeMap<&'static str, Lease>,
    store: BTreeMap<&'static str, u32>,
}

impl Service {
    fn tick(&mut self) -> Option<Value> {
        self.now += 1;
        Some(json!({ "action": "Tick" }))
    }

    fn acquire(&mut self, client: &'static str, key: &'static str) -> Option<Value> {
        let is_over = |lease: &Lease| match self.bug {
            Some(Bug::EarlyGrant) => lease.expires <= self.now,
            _ => lease.expires < self.now,
        };
        if !self.leases.get(key).is_none_or(is_over) {
            return None;
        }
        self.issued += 1;
        let lease = Lease {
            owner: client,
            token: self.issued,
            expires: self.now + TERM,
        };
        let state = json!({ format!("lease[{key}].token"): lease.token });
        self.leases.insert(key, lease);
        Some(json!({ "action": "Acquire", "args": [client, key], "state": state }))
    }

    fn held(&mut self, client: &str, key: &str) -> Option<&mut Lease> {
        let lease = self.leases.get_mut(key)?;
        (lease.owner == client && self.now <= lease.expires).then_some(lease)
    }

    fn renew(&mut self, client: &str, key: &str) -> Option<Value> {
        let (bug, now) = (self.bug, self.now);
        let lease = self.held(client, key)?;
        lease.expires = match bug {
            Some(Bug::LongRenewal) => lease.expires + TERM,
            _ => now + TERM,
        };
        let state = json!({ "lease": { key: { "expires": lease.expires } } });
        Some(json!({ "action": "Renew", "args": [client, key], "state": state }))
    }

    /// The line does not say whose lease it was. The checker finds that out.
    fn release(&mut self, client: &str, key: &str) -> Option<Value> {
        self.held(client, key)?;
        self.leases.remove(key);
        Some(json!({ "action": "Release", "args": { "k": key } }))
    }

    fn write(&mut self, client: &str, key: &'static str, value: u32) -> Option<Value> {
        match self.bug {
            Some(Bug::LateWrite) => _ = self.leases.get(key).filter(|it| it.owner == client)?,
            _ => _ = self.held(client, key)?,
        }
        self.store.insert(key, value);
        let state = json!({ format!("store[{key}].value"): self.store[key] });
        Some(json!({ "action": "Write", "args": [client, key, value], "state": state }))
    }
}

/// Serves random requests until the log has this many lines.
pub fn serve(lines: usize, bug: Option<Bug>, log: &mut impl Write) -> io::Result<()> {
    let mut random = SmallRng::seed_from_u64(1);
    let mut service = Service {
        bug,
        now: 0,
        issued: 0,
        leases: BTreeMap::new(),
        store: BTreeMap::new(),
    };
    let requests = std::iter::repeat_with(|| {
        let (client, key) = (*CLIENTS.choose(&mut random)?, *KEYS.choose(&mut random)?);
        match random.random_range(0..10) {
            0..2 => service.tick(),
            2..5 => service.acquire(client, key),
            5 => service.renew(client, key),
            6 => service.release(client, key),
            _ => service.write(client, key, random.random_range(0..1_000_000)),
        }
    });
    let mut steps = requests.flatten().take(lines);
    steps.try_for_each(|line| writeln!(log, "{line}"))
}
