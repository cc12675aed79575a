//! Nameless files that are mapped into memory. They go when the process does, however it ends.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use memmap2::MmapMut;

const GROWTH_BYTES: usize = 32 << 20;

#[derive(Debug, Default)]
pub struct Scratch {
    folder: PathBuf,
    /// The address and length of each mapping.
    mappings: Mutex<Vec<(usize, usize)>>,
    failure: OnceLock<String>,
}

impl Scratch {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            ..Self::default()
        }
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    pub fn note_failure(&self, error: &io::Error) {
        let _ = self
            .failure
            .set(format!("`{}`: {error}", self.folder.display()));
    }

    fn mappings(&self) -> MutexGuard<'_, Vec<(usize, usize)>> {
        self.mappings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the files' pages out of this process. They come back when they are next touched.
    pub fn release_pages(&self) {
        #[cfg(unix)]
        for &(address, length) in self.mappings().iter() {
            let start = std::ptr::with_exposed_provenance_mut(address);
            // SAFETY: a mapping is listed only while it exists, and since it is shared with a file,
            // the advice keeps its contents.
            unsafe { libc::madvise(start, length, libc::MADV_DONTNEED) };
        }
    }
}

#[derive(Debug)]
pub struct MappedFile {
    file: File,
    pub bytes: MmapMut,
    pub scratch: Arc<Scratch>,
}

impl MappedFile {
    pub fn holding(contents: &[u8], scratch: Arc<Scratch>) -> io::Result<Self> {
        let mut file = tempfile::tempfile_in(&scratch.folder)?;
        file.write_all(contents)?;
        let bytes = extended(&file, GROWTH_BYTES, &scratch)?;
        Ok(Self {
            file,
            bytes,
            scratch,
        })
    }

    pub fn grow_to(&mut self, length: usize) -> io::Result<()> {
        let more = length - self.bytes.len() + GROWTH_BYTES;
        let bytes = extended(&self.file, more, &self.scratch)?;
        self.unlist();
        self.bytes = bytes;
        Ok(())
    }

    fn unlist(&self) {
        let own = self.bytes.as_ptr().addr();
        self.scratch
            .mappings()
            .retain(|&(address, _)| address != own);
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        self.unlist();
    }
}

/// Really writes the zeros, so that a full disk is an error here and not a signal later.
fn extended(file: &File, more: usize, scratch: &Scratch) -> io::Result<MmapMut> {
    let mut writer = io::BufWriter::with_capacity(1 << 18, file);
    io::copy(&mut io::repeat(0).take(more as u64), &mut writer)?;
    writer.flush()?;
    // SAFETY: the file has no name, so nothing else can change or shorten it.
    let bytes = unsafe { MmapMut::map_mut(file)? };
    scratch
        .mappings()
        .push((bytes.as_ptr().expose_provenance(), bytes.len()));
    Ok(bytes)
}
