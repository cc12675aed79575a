//! The folders and jars in which modules and Java classes are looked for.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

/// No module or class is this large, and an entry of a jar may inflate without end.
const MAX_ENTRY_BYTES: u64 = 64 << 20;

pub struct Location {
    path: PathBuf,
    jar: Option<ZipArchive<BufReader<File>>>,
}

impl Location {
    /// `None` for what is neither a folder nor a jar, which Java passes over too.
    fn open(path: &Path) -> Option<Self> {
        let jar = if path.is_file() {
            Some(ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?)
        } else {
            None
        };
        let path = path.to_owned();
        Some(Self { path, jar })
    }

    /// As on a class path, `lib/*` means the jars in `lib`.
    pub fn all(paths: &[PathBuf]) -> Vec<Self> {
        let expand = |path: &PathBuf| match path.parent().filter(|_| path.ends_with("*")) {
            Some(folder) => Self::open(folder).map_or(Vec::new(), |folder| folder.jars()),
            None => Vec::from_iter(Self::open(path)),
        };
        paths.iter().flat_map(expand).collect()
    }

    /// The jars that lie in this folder.
    pub fn jars(&self) -> Vec<Self> {
        let names = if self.is_jar() {
            Vec::new()
        } else {
            self.list("")
        };
        let names = names
            .iter()
            .filter(|name| name.to_lowercase().ends_with(".jar"));
        let locations = names.filter_map(|name| Self::open(&self.path.join(name)));
        locations.filter(Self::is_jar).collect()
    }

    pub fn is_jar(&self) -> bool {
        self.jar.is_some()
    }

    /// Whether this is TLC's own jar or that of the CommunityModules, which Lasso stands in for.
    pub fn is_distribution(&self) -> bool {
        let has_community_class =
            self.has("tlc2/overrides/SequencesExt.class") || self.has("SequencesExt.class");
        let is_community = has_community_class && self.has("SequencesExt.tla");
        self.is_jar() && (is_community || self.has("tlc2/TLC.class"))
    }

    pub fn has(&self, name: &str) -> bool {
        match &self.jar {
            Some(jar) => jar.index_for_name(name).is_some(),
            None => self.path.join(name).is_file(),
        }
    }

    /// The names of the files directly under `folder`, which is empty or ends in a slash.
    pub fn list(&self, folder: &str) -> Vec<String> {
        if self.is_jar() {
            let is_inside = |name: &String| {
                name.strip_prefix(folder)
                    .is_some_and(|rest| !rest.contains('/'))
            };
            return self.jar_entries().into_iter().filter(is_inside).collect();
        }
        let entries = fs::read_dir(self.path.join(folder).join(".")).into_iter();
        let name = |entry: fs::DirEntry| Some(format!("{folder}{}", entry.file_name().to_str()?));
        let mut names: Vec<_> = entries.flatten().flatten().filter_map(name).collect();
        names.sort();
        names
    }

    pub fn jar_entries(&self) -> Vec<String> {
        let names = self.jar.iter().flat_map(|jar| jar.file_names());
        names.flatten().map(String::from).collect()
    }

    /// Where a file is, or in a jar how it is shown to the user.
    pub fn path_of(&self, name: &str) -> PathBuf {
        match self.jar {
            Some(_) => format!("{}!/{name}", self.path.display()).into(),
            None => self.path.join(name),
        }
    }

    pub fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let source: Box<dyn Read> = match &mut self.jar {
            Some(jar) => Box::new(jar.by_name(name)?),
            None => Box::new(File::open(self.path.join(name))?),
        };
        let mut bytes = Vec::new();
        source.take(MAX_ENTRY_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_ENTRY_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }
}
