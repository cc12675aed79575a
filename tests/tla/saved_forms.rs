//! Files as people save them.

use std::fs;

use crate::support::{Run, project, run_in, run_spec};

const FILES: [&str; 2] = ["LeaseElection.tla", "LeaseElectionWeak.cfg"];

fn run_saved(save: impl Fn(&str) -> Vec<u8>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for name in FILES {
        let text = fs::read_to_string(project("specs").join(name)).unwrap();
        fs::write(folder.path().join(name), save(&text)).unwrap();
    }
    run_in(folder.path(), &[FILES[0], "--config", FILES[1]])
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn gives_the_clean_result(save: impl Fn(&str) -> Vec<u8>) {
    let (clean, saved) = (run_spec(FILES[0], FILES[1], &[]), run_saved(save));
    assert_eq!(
        (saved.exit, saved.stdout),
        (13, clean.stdout),
        "{}",
        saved.stderr
    );
}

#[test]
fn crlf() {
    gives_the_clean_result(|text| text.replace('\n', "\r\n").into());
}

#[test]
fn byte_order_marks() {
    gives_the_clean_result(|text| format!("\u{feff}{text}").into());
    gives_the_clean_result(|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes));
    gives_the_clean_result(|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes));
}

#[test]
fn latin_1_comments() {
    let lines =
        |text: &str| Vec::from_iter(text.split(r"\* ").map(|part| part.as_bytes().to_vec()));
    gives_the_clean_result(|text| lines(text).join(&b"\\* caf\xe9 "[..]));
}

#[test]
fn tabs() {
    let run = run_saved(|text| text.replace("\n    ", "\n\t").into());
    assert_eq!((run.exit, run.distinct()), (13, Some(24)), "{}", run.stderr);
}

#[test]
fn utf16_without_a_mark_is_named() {
    let run = run_saved(|text| utf16(text, u16::to_le_bytes));
    assert_eq!(run.exit, 150);
    assert!(run.complaint().contains("UTF-16"), "{}", run.stderr);
}
