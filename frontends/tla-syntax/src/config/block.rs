//! Finds the `---- CONFIG Name ----` blocks of a module's file.

use lasso_diagnostics::{FileId, Problem, Span};

use super::CONFIG;

struct Block<'a> {
    name: &'a str,
    /// The offsets of its first line.
    start: usize,
    end: usize,
}

fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut end = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        let start = end;
        end += line.len();
        let title = line.trim_start().strip_prefix("----")?;
        let rest = title.trim_start_matches('-').trim_start();
        let rest = rest.strip_prefix("CONFIG")?.strip_prefix([' ', '\t'])?;
        let name = rest
            .trim_start()
            .split([' ', '\t', '-', '\n', '\r'])
            .next()?;
        Some(Block { name, start, end })
    })
}

pub fn has_block(text: &str) -> bool {
    blocks(text).next().is_some()
}

/// Where the settings of the one block with this name start.
pub fn start_of(file: FileId, text: &str, name: &str) -> Result<usize, Problem> {
    let span = |block: &Block| Span::new(file, block.start, block.end - 1);
    let mut named = blocks(text).filter(|block| block.name.eq_ignore_ascii_case(name));
    match (named.next(), named.next()) {
        (Some(only), None) => Ok(only.end),
        (Some(first), Some(second)) => Err(Problem::new(
            CONFIG,
            format!("two blocks are `CONFIG {name}`"),
        )
        .at(span(&second), "the second")
        .at(span(&first), "the first")
        .help("keep one of them")),
        (None, _) => {
            let problem = Problem::new(CONFIG, format!("no block is `---- CONFIG {name} ----`"))
                .help("a block is named after its file");
            Err(blocks(text).fold(problem, |it, other| it.at(span(&other), "another name")))
        }
    }
}
