//! The folder of a proof: a Lake package, and what Lean has made of its modules so far.
//!
//! Only `Manual/` is the user's. Nothing in it is ever overwritten or removed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use lasso_lean::{Failure, Lean, Output, PRELUDE, TOOLCHAIN, run};
use xxhash_rust::xxh3::xxh3_128;

use crate::export::{Export, GENERATED};

const LAKEFILE: &str = "\
# Written by `lasso-tla --prove`, which overwrites it.
name = \"proof\"
defaultTargets = [\"Main\"]
lean_lib = [
  { name = \"Tla\" }, { name = \"Spec\" }, { name = \"Goals\" },
  { name = \"Manual\" }, { name = \"Auto\" }, { name = \"Main\" },
]
";

const CACHE: &str = ".cache";

/// What one run of Lean may take, in megabytes.
const MEMORY: &str = "--memory=3072";

pub struct Project<'a> {
    lean: &'a Lean,
    pub folder: PathBuf,
    /// Compiled modules and failures. Its name has the hash of all that the goals rest on.
    cache: PathBuf,
    _lock: File,
}

pub fn hash(texts: &[&str]) -> String {
    format!("{:032x}", xxh3_128(format!("{texts:?}").as_bytes()))
}

fn in_file<T>(path: &Path, result: io::Result<T>) -> Result<T, Failure> {
    result.map_err(|error| Failure::Io(format!("write `{}`", path.display()), error))
}

impl<'a> Project<'a> {
    /// Writes the modules that state the goals. That needs no Lean.
    pub fn write(folder: &Path, export: &Export) -> Result<(), Failure> {
        let lakefile = folder.join("lakefile.toml");
        let is_ours = fs::read_to_string(&lakefile)
            .is_ok_and(|it| it.lines().next() == LAKEFILE.lines().next());
        let generated = [
            "lakefile.toml",
            "lean-toolchain",
            "Tla.lean",
            "Spec.lean",
            "Goals.lean",
            "Main.lean",
            "Auto",
            CACHE,
        ];
        if let Some(taken) = generated
            .iter()
            .find(|it| !is_ours && folder.join(it).exists())
        {
            let taken = folder.join(taken);
            return Err(Failure::Broken(format!(
                "`{}` is not part of a proof, and would be overwritten",
                taken.display()
            )));
        }
        in_file(folder, fs::create_dir_all(folder))?;
        for (name, text) in [
            ("lakefile.toml", LAKEFILE),
            ("lean-toolchain", TOOLCHAIN),
            ("Tla.lean", &format!("{GENERATED}{PRELUDE}")),
            ("Spec.lean", &export.spec_module),
            ("Goals.lean", &export.goals_module),
        ] {
            in_file(&folder.join(name), fs::write(folder.join(name), text))?;
        }
        // What an earlier run has proved may not be true of these goals.
        let _ = fs::remove_file(folder.join("Main.lean"));
        let _ = fs::remove_dir_all(folder.join("Auto"));
        Ok(())
    }

    /// Forgets what was found for other goals, but keeps the compiled prelude.
    pub fn open(lean: &'a Lean, folder: &Path, export: &Export) -> Result<Self, Failure> {
        let folder = in_file(folder, std::path::absolute(folder))?;
        let root = folder.join(CACHE);
        let prelude = root.join(hash(&[&lean.identity, PRELUDE]));
        let cache = prelude.join(hash(&[&export.spec_module, &export.goals_module]));
        in_file(&cache, fs::create_dir_all(&cache))?;
        let lock = in_file(&root, File::create(root.join(".gitignore")))?;
        in_file(&root, lock.lock().and_then(|()| (&lock).write_all(b"*\n")))?;
        for (parent, kept) in [(&root, &prelude), (&prelude, &cache)] {
            let entries = in_file(parent, fs::read_dir(parent))?.flatten();
            for stale in entries
                .map(|it| it.path())
                .filter(|it| it != kept && it.is_dir())
            {
                in_file(&stale, fs::remove_dir_all(&stale))?;
            }
        }
        Ok(Self {
            lean,
            folder,
            cache,
            _lock: lock,
        })
    }

    /// `module` is a path without the extension, such as `Auto/Init_TypeOK`.
    pub fn source(&self, module: &str) -> PathBuf {
        self.folder.join(format!("{module}.lean"))
    }

    pub fn write_module(&self, module: &str, text: &str) -> Result<(), Failure> {
        write_with_folder(&self.source(module), text)
    }

    /// Leaves a module that exists as it is.
    pub fn start_module(&self, module: &str, text: &str) -> Result<(), Failure> {
        let path = self.source(module);
        in_file(&path, fs::create_dir_all(path.parent().unwrap_or(&path)))?;
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => in_file(
                &path,
                created.and_then(|mut it| it.write_all(text.as_bytes())),
            ),
        }
    }

    fn compiled(&self, module: &str) -> PathBuf {
        match module {
            "Tla" => self.cache.with_file_name("Tla.olean"),
            _ => self.cache.join(format!("{module}.olean")),
        }
    }

    /// What was noted of a module, if that was for this key.
    pub fn recall(&self, module: &str, key: &str) -> Option<String> {
        let note = fs::read_to_string(self.compiled(module).with_extension("txt")).ok()?;
        Some(note.strip_prefix(key)?.strip_prefix('\n')?.to_owned())
    }

    pub fn remember(&self, module: &str, key: &str, note: &str) -> Result<(), Failure> {
        let path = self.compiled(module).with_extension("txt");
        write_with_folder(&path, &format!("{key}\n{note}"))
    }

    /// Runs Lean on a module, so that others can import it. What was known of it is forgotten.
    pub fn compile(&self, module: &str, must_stop: &dyn Fn() -> bool) -> Result<Output, Failure> {
        let compiled = self.compiled(module);
        in_file(
            &compiled,
            fs::create_dir_all(compiled.parent().unwrap_or(&compiled)),
        )?;
        let _ = fs::remove_file(compiled.with_extension("txt"));
        let _ = fs::remove_file(&compiled);
        let mut lean = self.in_project(self.lean.lean())?;
        lean.args([MEMORY, "--threads=1", &format!("{module}.lean"), "-o"]);
        run(lean.arg(compiled), must_stop)
    }

    /// Runs a compiled module through the kernel, which its own text could have turned off.
    pub fn replay(&self, module: &str, must_stop: &dyn Fn() -> bool) -> Result<Output, Failure> {
        let mut checker = self.in_project(self.lean.leanchecker())?;
        run(checker.arg(module.replace('/', ".")), must_stop)
    }

    fn in_project(&self, mut command: Command) -> Result<Command, Failure> {
        let libraries = [&*self.cache, self.cache.parent().unwrap_or(&self.cache)];
        let libraries = std::env::join_paths(libraries).map_err(io::Error::other);
        command.current_dir(&self.folder);
        command.env("LEAN_PATH", in_file(&self.cache, libraries)?);
        Ok(command)
    }
}

fn write_with_folder(path: &Path, text: &str) -> Result<(), Failure> {
    in_file(path, fs::create_dir_all(path.parent().unwrap_or(path)))?;
    in_file(path, fs::write(path, text))
}
