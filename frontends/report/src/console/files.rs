//! Writes the files that flags ask for, and never over an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use lasso_diagnostics::{Problem, inputs};

use super::output::{is_muted, show_problem};
use crate::exit::Exit;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Refuses an output that is a file which has been read so far, or that is another of the outputs.
/// Links of both kinds are seen through. A device, such as `/dev/null`, may be named freely.
pub fn check_outputs(outputs: &[&Path]) -> Result<(), Exit> {
    let inputs = inputs();
    for (index, &output) in outputs.iter().enumerate() {
        let name = output.display();
        let message = if let Some(input) = inputs.iter().find(|it| is_same_file(it, output)) {
            format!("the output `{name}` is the input `{}`", input.display())
        } else if let Some(other) = outputs[..index].iter().find(|it| is_same_file(it, output)) {
            format!(
                "the outputs `{}` and `{name}` are one file",
                other.display()
            )
        } else {
            continue;
        };
        let help = "it was not written; give the output a name of its own";
        let problem = Problem::new("lasso::overwrite", message).help(help);
        show_problem(problem);
        return Err(Exit::Other);
    }
    Ok(())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    match (fs::metadata(one), fs::metadata(other)) {
        // Comparing opens them, and opening a pipe would block.
        (Ok(first), Ok(second)) if first.is_file() && second.is_file() => {
            same_file::is_same_file(one, other).unwrap_or(false)
        }
        (Err(_), Err(_)) => future_path(one).is_some_and(|it| Some(it) == future_path(other)),
        _ => false,
    }
}

/// Where a file that does not exist would be made.
fn future_path(path: &Path) -> Option<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
    let last = chain.take(MAX_LINKS).last()?;
    Some(last.parent()?.canonicalize().ok()?.join(last.file_name()?))
}

/// Checks the path once more, since a model may read a file at any time. In a cluster, only the
/// process that reports writes.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Exit> {
    if is_muted() {
        return Ok(());
    }
    check_outputs(&[path])?;
    write_and_sync(path, write).map_err(|error| unwritable(path, error))
}

/// For an input that the user asks to have rewritten. Whenever the process dies, the file has
/// either all of its old bytes or all of the new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Exit> {
    let replace = || {
        let path = path.canonicalize()?;
        let permissions = fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        draft.write_all(bytes)?;
        draft.as_file().set_permissions(permissions)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(&path).map(drop)?)
    };
    replace().map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Path, error: io::Error) -> Exit {
    let message = format!("cannot write `{}`: {error}", path.display());
    show_problem(Problem::new("lasso::io", message));
    Exit::System
}

fn write_and_sync(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let file = File::create(path)?;
    let mut output = BufWriter::new(&file);
    write(&mut output)?;
    output.flush()?;
    // A network file system may report a full disk only now. A pipe or a device cannot be synced.
    match file.sync_data() {
        Err(error) if error.kind() != io::ErrorKind::InvalidInput && file.metadata()?.is_file() => {
            Err(error)
        }
        _ => Ok(()),
    }
}
