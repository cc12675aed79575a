//! A checkpoint's file: a signature, the format's version, and then frames.
//!
//! A frame is a length, a checksum and that many bytes of postcard. The numbers are 64 bits, least
//! significant byte first. The checksum is XXH3, seeded with the frame's index.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::budget::Stop;
use crate::base::encoding::{DecodeError, from_bytes, to_bytes};

const SIGNATURE: &[u8; 16] = b"Lasso checkpoint";
const VERSION: u64 = 1;

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is not a checkpoint")]
    Foreign,
    #[error("its format is version {0}, and this Lasso reads up to version {VERSION}")]
    Version(u64),
    #[error("it is damaged: it ends too early")]
    Short,
    #[error("it is damaged: a checksum is wrong")]
    Checksum,
    #[error(transparent)]
    DecodeError(#[from] DecodeError),
    #[error("it was made with `--store fingerprint`, and so may lack a state")]
    Inexact,
    #[error("it cannot be held: {0}")]
    Size(Stop),
    #[error(transparent)]
    Unreadable(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Short,
            _ => Self::Unreadable(error),
        }
    }
}

pub struct Writer {
    output: BufWriter<File>,
    frames: u64,
}

impl Writer {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut output = BufWriter::new(File::create(path)?);
        output.write_all(SIGNATURE)?;
        output.write_all(&VERSION.to_le_bytes())?;
        Ok(Self { output, frames: 0 })
    }

    pub fn put(&mut self, item: &impl Serialize) -> io::Result<()> {
        let bytes = to_bytes(item);
        for number in [bytes.len() as u64, xxh3_64_with_seed(&bytes, self.frames)] {
            self.output.write_all(&number.to_le_bytes())?;
        }
        self.frames += 1;
        self.output.write_all(&bytes)
    }

    /// Returns once everything is on the disk.
    pub fn finish(self) -> io::Result<()> {
        self.output.into_inner()?.sync_all()
    }
}

pub struct Reader {
    input: BufReader<File>,
    frames: u64,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let input = BufReader::new(File::open(path)?);
        let mut reader = Self { input, frames: 0 };
        if reader.bytes()? != *SIGNATURE {
            return Err(FileError::Foreign);
        }
        match u64::from_le_bytes(reader.bytes()?) {
            VERSION => Ok(reader),
            other => Err(FileError::Version(other)),
        }
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn get<T: DeserializeOwned>(&mut self) -> Result<T, FileError> {
        let length = u64::from_le_bytes(self.bytes()?);
        let checksum = u64::from_le_bytes(self.bytes()?);
        // A damaged length must not decide how much is allocated.
        if length > self.input.get_ref().metadata()?.len() {
            return Err(FileError::Short);
        }
        let mut bytes = vec![0; length as usize];
        self.input.read_exact(&mut bytes)?;
        if xxh3_64_with_seed(&bytes, self.frames) != checksum {
            return Err(FileError::Checksum);
        }
        self.frames += 1;
        Ok(from_bytes(&bytes)?)
    }
}
