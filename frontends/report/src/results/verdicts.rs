//! The table of verdicts, which has a row for each property.

use super::Results;
use crate::console::{BAD, GOOD, HEADING, NEW, columns, paint, print_line};
use crate::findings::Finding;

impl Results {
    /// Gives a property its row.
    pub fn expect(&mut self, property: &str) {
        let row = self.findings.verdicts.entry(property.to_owned());
        row.or_insert(Finding::Undecided(None));
    }

    /// A verdict stands, whatever a later search that leaves something out may find.
    pub fn decide(&mut self, property: &str, finding: Finding) {
        match self.findings.verdicts.get_mut(property) {
            None | Some(Finding::Violated) => {}
            Some(Finding::Holds) if matches!(finding, Finding::Undecided(_)) => {}
            Some(known) => *known = finding,
        }
        if self.qualified_earlier.iter().any(|it| it == property) {
            self.qualify(property);
        }
    }

    /// What holds so far must still be shown of another model.
    pub fn withdraw_passes(&mut self) {
        for (property, finding) in &mut self.findings.verdicts {
            if *finding == Finding::HoldsVacuously {
                self.qualified_earlier.push(property.clone());
            }
            if matches!(finding, Finding::Holds | Finding::HoldsVacuously) {
                *finding = Finding::Undecided(None);
            }
        }
    }

    /// A warning is about this property, which matters only if it holds.
    pub fn qualify(&mut self, property: &str) {
        if let Some(finding @ Finding::Holds) = self.findings.verdicts.get_mut(property) {
            *finding = Finding::HoldsVacuously;
        }
    }

    /// Gives the reason to each property that has neither a verdict nor a reason.
    pub fn leave_undecided(&mut self, reason: &str) {
        for finding in self.findings.verdicts.values_mut() {
            if let Finding::Undecided(missing @ None) = finding {
                *missing = Some(reason.to_owned());
            }
        }
    }

    pub fn print_verdicts(&self) {
        if !self.prints_summaries {
            return;
        }
        let row = |(property, finding): (&String, &Finding)| {
            let style = match finding {
                Finding::Holds => GOOD,
                Finding::Violated => BAD,
                Finding::HoldsVacuously | Finding::Undecided(_) => NEW,
            };
            [property.clone(), paint(style, finding.text())]
        };
        let rows = Vec::from_iter(self.findings.verdicts.iter().map(row));
        if !rows.is_empty() {
            print_line(paint(HEADING, "Verdicts:"));
            columns(&rows).into_iter().for_each(print_line);
        }
        if let Some(chance) = self.budget.chance_of_collision() {
            print_line(format_args!(
                "States were compared by fingerprint: the chance of a missed one is {chance:.1e}."
            ));
        }
    }
}
