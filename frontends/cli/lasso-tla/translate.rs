//! `--translate`: writes an algorithm's translation into its file, or checks the one that is there.

use std::path::Path;

use lasso_diagnostics::{Problem, Sources, decode_text, read_bytes};
use lasso_pluscal::{Rewrite, check_stored, rewrite};
use lasso_report::console::{print_line, replace_file, show_problem, show_report, write_file};
use lasso_report::{Exit, Results};

use crate::flags::Flags;

pub fn translate(flags: &Flags, results: &Results) -> Result<Exit, Exit> {
    let (path, options) = (flags.specification(), flags.pluscal.settings()?.options);
    let name = path.display().to_string();
    let read = read_bytes(&path).and_then(|bytes| Ok((decode_text(&bytes)?, bytes)));
    let (text, bytes) = read.map_err(|error| {
        show_problem(Problem::new(
            "lasso::io",
            format!("cannot read `{name}`: {error}"),
        ));
        Exit::BadModel
    })?;
    let mut sources = Sources::default();
    let file = sources.add(&name, text);
    let refuse = |problem: Problem, sources: &Sources| {
        show_report(problem.report(sources));
        Exit::BadModel
    };
    let warn = |warnings: Vec<Problem>, sources: &Sources| {
        let shown = warnings.into_iter().filter(|_| !flags.results.no_warnings);
        shown.for_each(|it| show_report(it.report(sources).into_warning()));
        results.deny_warnings(Exit::Success)
    };
    if flags.pluscal.check {
        let checked = check_stored(&mut sources, file, &options);
        let exit = warn(checked.map_err(|it| refuse(it, &sources))?, &sources);
        print_line(format_args!("The translation in `{name}` is up to date."));
        return Ok(exit);
    }
    let rewritten = rewrite(&mut sources, file, &bytes, &options, flags.pluscal.force);
    let mut rewritten = rewritten.map_err(|it| refuse(it, &sources))?;
    for label in &rewritten.added_labels {
        let place = sources.position(label.span);
        print_line(format_args!("Added the label {} at {place}.", label.text));
    }
    let exit = warn(std::mem::take(&mut rewritten.warnings), &sources);
    write(&path, &bytes, &rewritten)?;
    Ok(exit)
}

fn write(path: &Path, old: &[u8], rewritten: &Rewrite) -> Result<(), Exit> {
    let name = path.display();
    if rewritten.bytes == old {
        print_line(format_args!("The translation in `{name}` is up to date."));
        return Ok(());
    }
    if rewritten.may_lose_edits {
        let copy = path.with_extension("old");
        write_file(&copy, |output| output.write_all(old))?;
        print_line(format_args!(
            "No checksum tells whether the translation was edited, so `{}` keeps the old text.",
            copy.display()
        ));
    }
    replace_file(path, &rewritten.bytes)?;
    print_line(format_args!("Wrote the translation into `{name}`."));
    Ok(())
}
