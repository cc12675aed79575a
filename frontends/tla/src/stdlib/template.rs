//! Java's `String.format`, for arguments that are all strings.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::eval::{Eval, Evaluation};
use crate::value::Value;

/// The argument's number, the flags, the width, the precision and the conversion.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(\d+)\$)?([-<]*)([1-9]\d{0,3})?(?:\.(\d+))?([sSdn%])";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn fill<'a>(ev: &Evaluation<'a>, template: Value<'a>, fields: &[String]) -> Eval<String> {
    let filled = try_fill(&ev.text_of(template)?, fields);
    filled.ok_or_else(|| ev.expected("a template with `%s` or `%1$s` for each value", template))
}

fn try_fill(template: &str, fields: &[String]) -> Option<String> {
    let (mut line, mut rest) = (String::new(), template);
    let (mut unnumbered, mut last) = (fields.iter(), None);
    while let Some((before, after)) = rest.split_once('%') {
        let specifier = SPECIFIER.captures(after)?;
        let text = match &specifier[5] {
            "%" => "%",
            "n" => "\n",
            _ => {
                last = match number(&specifier, 1) {
                    _ if specifier[2].contains('<') => last,
                    Some(number) => fields.get(number.checked_sub(1)?),
                    None => unnumbered.next(),
                };
                last?
            }
        };
        line += before;
        line += &laid_out(text, &specifier);
        rest = &after[specifier[0].len()..];
    }
    Some(line + rest)
}

fn number(specifier: &Captures, group: usize) -> Option<usize> {
    Some(specifier.get(group)?.as_str().parse().unwrap_or(usize::MAX))
}

fn laid_out(text: &str, specifier: &Captures) -> String {
    let most = number(specifier, 4).unwrap_or(usize::MAX);
    let mut text: String = text.chars().take(most).collect();
    if &specifier[5] == "S" {
        text = text.to_uppercase();
    }
    let width = number(specifier, 3).unwrap_or(0);
    if specifier[2].contains('-') {
        format!("{text:<width$}")
    } else {
        format!("{text:>width$}")
    }
}
