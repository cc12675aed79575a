//! The conversions of `printf`.

/// No terminal line is wider.
const MAX_WIDTH: usize = 1_000;

/// A conversion that is unknown, or that has no value left, is copied as it stands.
pub fn format(template: &str, values: &[i32], mtype_names: &[String]) -> String {
    let mut output = String::new();
    let mut values = values.iter().copied();
    let mut rest = template;
    while let Some((text, specification)) = rest.split_once('%') {
        output.push_str(text);
        let after_flags =
            specification.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-');
        let flags = &specification[..specification.len() - after_flags.len()];
        let mut letters = after_flags.chars();
        let converted = match letters.next() {
            Some('%') => Some("%".to_owned()),
            Some(letter @ ('c' | 'd' | 'e' | 'i' | 'o' | 'u' | 'x')) => values
                .next()
                .map(|value| convert(letter, value, mtype_names)),
            _ => None,
        };
        let width = flags
            .trim_start_matches('-')
            .parse()
            .unwrap_or(0)
            .min(MAX_WIDTH);
        rest = if converted.is_some() {
            letters.as_str()
        } else {
            specification
        };
        output.push_str(&match converted {
            Some(text) if flags.starts_with('-') => format!("{text:<width$}"),
            Some(text) if flags.starts_with('0') => format!("{text:0>width$}"),
            Some(text) => format!("{text:>width$}"),
            None => "%".to_owned(),
        });
    }
    output + rest
}

fn convert(letter: char, value: i32, mtype_names: &[String]) -> String {
    match (letter, mtype_names.get((value as usize).wrapping_sub(1))) {
        ('e', Some(name)) => name.clone(),
        ('c', _) => char::from(value as u8).to_string(),
        ('o', _) => format!("{value:o}"),
        ('u', _) => value.cast_unsigned().to_string(),
        ('x', _) => format!("{value:x}"),
        _ => value.to_string(),
    }
}

#[test]
fn conversions_are_those_of_c_and_e_names_an_mtype() {
    let names = ["ack".to_owned()];
    let shown = format(
        "%d%% %3d|%-3d|%03x %c %e %e %s %d",
        &[-1, 7, 7, 255, 65, 1, 2],
        &names,
    );
    assert_eq!(shown, "-1%   7|7  |0ff A ack 2 %s %d");
}
