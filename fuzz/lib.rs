//! What the fuzz targets share.

use lasso_diagnostics::{FileId, Problem, Sources};

const STACK_BYTES: usize = 1 << 30;

/// Reads the text on a stack as deep as the binaries have, and draws the problems that it has.
pub fn read(text: &str, parse: fn(&mut Sources, FileId) -> Vec<Problem>) {
    let work = || {
        let mut sources = Sources::default();
        let file = sources.add("input", text);
        for problem in parse(&mut sources, file) {
            let drawing = format!("{:?}", miette::Report::new(problem.report(&sources)));
            assert!(!drawing.is_empty());
        }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).expect("a thread starts");
    });
}
