//! The bytes of a certificate: a header, the version, the system and the argument, in postcard's
//! encoding. Later releases read every earlier version.

use serde::{Deserialize, Serialize};

use crate::certificate::Argument;
use crate::implication::{Rejection, require};
use crate::system::System;
use crate::{recurrence, termination};

const HEADER: &[u8] = b"Lasso termination certificate\n";
const VERSION: u8 = 1;

/// One that the checker has accepted. There is no other way to get one.
pub struct Certificate {
    bytes: Vec<u8>,
    argument: Argument,
}

impl Certificate {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn argument(&self) -> &Argument {
        &self.argument
    }
}

#[derive(Deserialize)]
struct Contents(System, Argument);

pub fn write<P: Serialize>(system: &System, argument: &Argument<P>) -> Vec<u8> {
    let header = [HEADER, &[VERSION]].concat();
    postcard::to_extend(&(system, argument), header).expect("every list has a known length")
}

/// Accepts the bytes if they are about this system, and prove what they claim.
pub fn check(system: &System, bytes: Vec<u8>) -> Result<Certificate, Rejection> {
    let body = bytes.strip_prefix(HEADER).ok_or("it is no certificate")?;
    let body = body
        .strip_prefix(&[VERSION])
        .ok_or("its version is unknown")?;
    let (Contents(subject, argument), rest) =
        postcard::take_from_bytes(body).map_err(|_| "it cannot be decoded")?;
    require(rest.is_empty(), "it has bytes after its end")?;
    require(subject == *system, "it is about another system")?;
    match &argument {
        Argument::Terminates(argument) => termination::check(system, argument)?,
        Argument::Diverges(regions) => recurrence::check(system, regions)?,
    }
    Ok(Certificate { bytes, argument })
}
