//! Turns the command line of TLC or of the PlusCal translator, and the JVM's before it, into ours.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// TLC's spelling in lower case, and ours. Any values follow unchanged.
const RENAMED: &[(&str, &str)] = &[
    ("-config", "--config"),
    ("-workers", "--workers"),
    ("-deadlock", "--no-deadlock"),
    ("-depth", "--depth"),
    ("-seed", "--seed"),
    ("-continue", "--continue"),
    ("-difftrace", "--diff-trace"),
    ("-nowarning", "--no-warnings"),
    ("-tool", "--tool"),
    ("-inv", "--invariant"),
    ("-userfile", "--user-file"),
    ("-recover", "--resume"),
    ("-help", "--help"),
    ("pcal.trans", "--translate"),
];

/// What tunes the JVM or TLC's storage, or asks for less output, with how many values it takes.
const IGNORED: &[(&str, usize)] = &[
    ("tlc2.tlc", 0),
    ("-modelcheck", 0),
    ("-cleanup", 0),
    ("-gzip", 0),
    ("-debug", 0),
    ("-terse", 0),
    ("-note", 0),
    ("-notebin", 0),
    ("-nogeneratespecte", 0),
    ("-nogeneratespectebin", 0),
    ("-ea", 0),
    ("-enableassertions", 0),
    ("-fp", 1),
    ("-fpbits", 1),
    ("-fpmem", 1),
    ("-maxsetsize", 1),
    ("-tespecoutdir", 1),
];

const TLC_METADIR: &str = "states";

struct Translation {
    given: std::iter::Peekable<std::vec::IntoIter<OsString>>,
    ours: Vec<OsString>,
    metadir: Option<String>,
    checkpoint_minutes: Option<u32>,
}

pub fn translate(words: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let mut translation = Translation {
        given: words.into_iter().peekable(),
        ours: Vec::new(),
        metadir: None,
        checkpoint_minutes: None,
    };
    translation.ours.extend(translation.given.next());
    while let Some(word) = translation.given.next() {
        match word.to_str() {
            Some(text) => translation.word(text)?,
            None => translation.ours.push(word),
        }
    }
    translation.checkpoints();
    Ok(translation.ours)
}

impl Translation {
    fn value(&mut self, flag: &str) -> Result<String, String> {
        let value = self
            .given
            .next()
            .ok_or_else(|| format!("`{flag}` needs a value"))?;
        Ok(value.to_string_lossy().into_owned())
    }

    fn push(&mut self, word: impl Into<OsString>) {
        self.ours.push(word.into());
    }

    fn word(&mut self, word: &str) -> Result<(), String> {
        let flag = word.to_lowercase();
        if let Some(&(_, count)) = IGNORED.iter().find(|(name, _)| *name == flag) {
            return (0..count).try_for_each(|_| self.value(word).map(drop));
        }
        let renamed = RENAMED
            .iter()
            .find(|(name, _)| *name == flag)
            .map(|&(_, ours)| ours);
        match renamed.unwrap_or(&flag) {
            // An expression may well start with a dash.
            ours @ ("--invariant" | "--property" | "--postcondition" | "--const" | "--seed") => {
                let value = self.value(word)?;
                self.push(format!("{ours}={value}"));
            }
            ours if renamed.is_some() => self.push(ours),
            "-simulate" => self.simulation()?,
            "-generate" => self.simulation().map(|()| self.push("--generate"))?,
            "-postcondition" => self.postcondition()?,
            "-invlevel" => self.level_invariant()?,
            "-coverage" => self.value(word).map(|_| self.push("--coverage"))?,
            "-dump" => self.dump()?,
            "-metadir" => self.metadir = Some(self.value(word)?),
            "-checkpoint" => {
                let minutes = self.value(word)?.parse();
                self.checkpoint_minutes =
                    Some(minutes.map_err(|_| format!("`{word}` takes minutes"))?);
            }
            "-dumptrace" => match (self.value(word)?.as_str(), self.value(word)?) {
                ("json", file) => self.push(format!("--dump-trace={file}")),
                // The editor always asks for this, and copes with its absence.
                ("tlc", _) => {}
                (format, _) => return Err(format!("`{word}` writes `json`, not `{format}`")),
            },
            "-lncheck" => match self.value(word)?.as_str() {
                "default" | "final" | "seq" | "seqfinal" => {}
                _ => {
                    return Err(format!(
                        "`{word}` takes `default` or `final`: to skip a property, remove it"
                    ));
                }
            },
            "-cp" | "-classpath" | "-jar" => {
                self.value(word).map(|paths| self.libraries(&paths))?
            }
            _ => self.other(word)?,
        }
        Ok(())
    }

    fn other(&mut self, word: &str) -> Result<(), String> {
        let is_ours =
            !word.starts_with('-') || word.starts_with("--") || ["-h", "-V"].contains(&word);
        if is_ours {
            self.push(word);
        } else if let Some(definition) = word.strip_prefix("-D") {
            self.definition(definition);
        } else if let Some(arity) = lasso_pluscal::Options::arity(&word[1..]) {
            let values = (0..arity).map(|_| self.value(word).map(|value| format!(" {value}")));
            let values = values.collect::<Result<String, _>>()?;
            self.push(format!("--pluscal-option={}{values}", &word[1..]));
        } else if !word.starts_with("-X") {
            return Err(format!("`{word}` is not a flag that Lasso supports"));
        }
        Ok(())
    }

    fn definition(&mut self, definition: &str) {
        match definition.split_once('=') {
            Some(("TLA-Library", paths)) => self.libraries(paths),
            Some(("tlc2.overrides.TLCOverrides", classes)) => {
                self.push(format!("--java-override-index={classes}"));
            }
            Some(("tlc2.tool.queue.IStateQueue", "StateDeque")) => {
                // It goes first, so that our own flag wins.
                self.ours.insert(1, "--search=depth".into());
            }
            // TLC's default, which stands for no limit.
            Some(("tlc2.TLC.stopAfter", "-1")) => {}
            Some(("tlc2.TLC.stopAfter", seconds)) => self.push(format!("--stop-after={seconds}")),
            _ => {}
        }
        self.push(format!("--define={definition}"));
    }

    /// `Module!Operator`, where the specification need not extend the module.
    fn postcondition(&mut self) -> Result<(), String> {
        let value = self.value("-postCondition")?;
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        let (module, operator) = (value.split_once(['!', '.']))
            .filter(|(module, operator)| is_name(module) && is_name(operator))
            .ok_or_else(|| format!("`-postCondition` takes `Module!Operator`, not `{value}`"))?;
        let instance = format!("LET CommandLine == INSTANCE {module} IN CommandLine");
        self.push(format!("--postcondition={instance}!{operator}"));
        Ok(())
    }

    fn level_invariant(&mut self) -> Result<(), String> {
        let level = self.value("-invlevel")?.parse::<u32>();
        let level = level.map_err(|_| "`-invlevel` takes a number of states")?;
        self.push(format!(
            "--invariant=LET CommandLineTLC == INSTANCE TLC \
             CommandLineNaturals == INSTANCE Naturals \
             IN CommandLineNaturals!<(CommandLineTLC!TLCGet(\"level\"), {level})"
        ));
        Ok(())
    }

    /// They go first, so that our own flags win.
    fn checkpoints(&mut self) {
        let has_folder = |word: &OsString| word.to_string_lossy().starts_with("--resume");
        let default = (!self.ours.iter().any(has_folder)).then(|| TLC_METADIR.to_owned());
        let (folder, period) = match (self.metadir.take(), self.checkpoint_minutes) {
            (_, Some(0)) => return,
            (folder, None) => (folder, None),
            (folder, minutes) => (folder.or(default), minutes),
        };
        let folder = folder.map(|folder| format!("--checkpoint-dir={folder}"));
        let period = period.map(|minutes| format!("--checkpoint-every={minutes}m"));
        self.ours
            .splice(1..1, folder.into_iter().chain(period).map(OsString::from));
    }

    fn libraries(&mut self, paths: &str) {
        let is_usable = |path: &PathBuf| path.exists() || path.ends_with("*");
        for path in std::env::split_paths(paths).filter(is_usable) {
            self.ours.extend(["--library".into(), path.into()]);
        }
    }

    fn simulation(&mut self) -> Result<(), String> {
        self.push("--simulate");
        let is_options = |word: &OsString| {
            word.to_str()
                .is_some_and(|word| word.contains('=') && !word.starts_with('-'))
        };
        let Some(options) = self.given.next_if(is_options) else {
            return Ok(());
        };
        for option in options.to_string_lossy().split(',') {
            match option.split_once('=') {
                Some(("num", count)) => self.push(format!("--behaviors={count}")),
                Some(("file", prefix)) => self.push(format!("--behavior-files={prefix}")),
                _ => {
                    let known = "`num=N` and `file=PREFIX`";
                    return Err(format!("`-simulate` takes {known}, but not `{option}`"));
                }
            }
        }
        Ok(())
    }

    fn dump(&mut self) -> Result<(), String> {
        let first = self.value("-dump")?;
        let is_dot = first.split(',').next() == Some("dot");
        let (flag, extension) = if is_dot {
            ("--dump-dot", "dot")
        } else {
            ("--dump", "dump")
        };
        let file = if is_dot { self.value("-dump")? } else { first };
        let has_extension = Path::new(&file)
            .extension()
            .is_some_and(|given| given == extension);
        self.push(if has_extension {
            format!("{flag}={file}")
        } else {
            format!("{flag}={file}.{extension}")
        });
        Ok(())
    }
}
