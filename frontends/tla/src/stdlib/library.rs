//! What is known of one built-in module.

use crate::code::BUILT_IN_SUFFIX;
use crate::eval::Native;

pub struct Library {
    pub name: &'static str,
    /// One of the modules of Specifying Systems, whose names a user's own cannot displace.
    pub is_standard: bool,
    /// Defined before `units`, which may use them.
    pub natives: &'static [Native],
    /// The module's text, without its first and last lines.
    units: &'static str,
    /// The names of the operators that TLC implements in Java.
    overridden: &'static str,
}

impl Library {
    pub(super) const fn new(
        name: &'static str,
        natives: &'static [Native],
        units: &'static str,
    ) -> Self {
        Self {
            name,
            is_standard: false,
            natives,
            units,
            overridden: "",
        }
    }

    pub(super) const fn standard(self) -> Self {
        Self {
            is_standard: true,
            ..self
        }
    }

    pub(super) const fn overriding(self, overridden: &'static str) -> Self {
        Self { overridden, ..self }
    }

    pub fn has_overrides(&self) -> bool {
        !self.overridden.is_empty()
    }

    pub fn overrides(&self, name: &str) -> bool {
        self.overridden.split_whitespace().any(|it| it == name)
    }

    pub fn file_name(&self) -> String {
        format!("{}{BUILT_IN_SUFFIX}", self.name)
    }

    /// Proofs are ignored, so of a theorem only the name matters.
    pub fn text(&self) -> String {
        let names = self
            .section(include_str!("theorems.txt"))
            .flat_map(str::split_whitespace);
        let theorems: String = names
            .map(|name| format!("THEOREM {name} == TRUE\n"))
            .collect();
        format!(
            "---- MODULE {} ----\n{}\n{theorems}====\n",
            self.name, self.units
        )
    }

    /// The imports and the words of the module that TLC reads, line by line.
    pub fn original_words(&self) -> impl Iterator<Item = &'static str> {
        self.section(include_str!("words.txt"))
    }

    /// The lines under the heading `[Name]`.
    fn section(&self, table: &'static str) -> impl Iterator<Item = &'static str> {
        let heading = format!("[{}]", self.name);
        let lines = table.lines().skip_while(move |line| *line != heading);
        lines.skip(1).take_while(|line| !line.is_empty())
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        let is_its_definition = |line: &str| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('(') || rest.starts_with(" =="))
        };
        self.natives.iter().any(|native| native.name == name)
            || self.units.lines().any(is_its_definition)
    }
}
