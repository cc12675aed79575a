//! Java classes and jars near a specification.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::modules::assert_holds;
use crate::support::{Run, folder_with, run_in};

/// A class file that refers to `other`, with one public static native method. With a `module`, the
/// method has TLC's annotation for an operator of that module.
fn class(other: &str, method: &str, module: Option<&str>) -> Vec<u8> {
    let texts = [
        "Some",
        other,
        method,
        "()V",
        "RuntimeVisibleAnnotations",
        "Ltlc2/overrides/TLAPlusOperator;",
        "module",
        module.unwrap_or_default(),
    ];
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let mut bytes = words(&[0xcafe, 0xbabe, 0, 52, 11]);
    for text in texts {
        bytes.push(1);
        bytes.extend(words(&[text.len() as u16]));
        bytes.extend(text.bytes());
    }
    // The constants 9 and 10 are this class and its superclass.
    bytes.extend([7, 0, 1, 7, 0, 2]);
    bytes.extend(words(&[0x21, 9, 10, 0, 0, 1, 0x109, 3, 4]));
    if module.is_some() {
        bytes.extend(words(&[1, 5, 0, 11, 1, 6, 1, 7]));
        bytes.extend([b's', 0, 8]);
    } else {
        bytes.extend(words(&[0]));
    }
    bytes.extend(words(&[0]));
    bytes
}

fn plain(method: &str) -> Vec<u8> {
    class("java/lang/Object", method, None)
}

fn annotated(module: &str) -> Vec<u8> {
    class("java/lang/Object", "run", Some(module))
}

fn write(folder: &Path, name: &str, bytes: &[u8]) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn write_jar(folder: &Path, name: &str, entries: &[(&str, &[u8])]) {
    write(folder, name, &[]);
    let mut jar = ZipWriter::new(File::create(folder.join(name)).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

fn specification() -> TempDir {
    folder_with(
        "EXTENDS SequencesExt Allowed(n) == TRUE ASSUME Allowed(Last(<<1>>))",
        "",
    )
}

#[track_caller]
fn assert_refused(run: Run, file: &str) {
    assert_eq!(run.exit, 150, "{run:?}");
    assert!(run.complaint().replace(' ', "").contains(file), "{run:?}");
}

#[test]
fn a_class_named_after_a_module_is_refused_unless_ignored() {
    let folder = specification();
    let run = |flags: &[&str]| run_in(folder.path(), &[&["M.tla"], flags].concat());
    write(folder.path(), "M.class", &plain("main"));
    write(folder.path(), "Unused.class", &plain("Allowed"));
    write(folder.path(), "classes/M.class", &plain("Allowed"));
    assert_holds(run(&[]));
    assert_refused(run(&["-cp", "classes"]), "M.class");
    assert_refused(run(&["--library", "classes"]), "M.class");
    assert_holds(run(&["-cp", "classes", "--ignore-java-overrides"]));
    write(folder.path(), "M.class", b"damaged");
    assert_refused(run(&[]), "M.class");
}

#[test]
fn a_jar_that_overrides_a_module_in_use_is_refused() {
    for (entry, class) in [
        ("M.class", plain("Allowed")),
        ("org/shop/Operators.class", annotated("M")),
        ("org/shop/Operators.class", annotated("Sequences")),
    ] {
        let folder = specification();
        let run = |flags: &[&str]| run_in(folder.path(), &[&["M.tla"], flags].concat());
        write_jar(folder.path(), "lib/shop.jar", &[(entry, &class)]);
        assert_holds(run(&[]));
        assert_refused(run(&["-cp", "lib/shop.jar"]), "shop.jar");
        assert_refused(run(&["-cp", "lib/*"]), "shop.jar");
        write_jar(folder.path(), "beside.jar", &[(entry, &class)]);
        assert_refused(run(&[]), "beside.jar");
    }
}

#[test]
fn an_index_class_leads_to_the_overrides() {
    let folder = specification();
    let index = class("org/shop/Operators", "get", None);
    write(folder.path(), "org/shop/Operators.class", &annotated("M"));
    write(folder.path(), "org/shop/Index.class", &index);
    assert_holds(run_in(folder.path(), &["M.tla"]));
    let property = "-Dtlc2.overrides.TLCOverrides=org.shop.Index";
    assert_refused(
        run_in(folder.path(), &[property, "M.tla"]),
        "Operators.class",
    );
    write(folder.path(), "tlc2/overrides/TLCOverrides.class", &index);
    assert_refused(run_in(folder.path(), &["M.tla"]), "Operators.class");
}

#[test]
fn the_usual_jars_and_unrelated_ones_do_no_harm() {
    let folder = specification();
    let tools = [
        ("tlc2/TLC.class", &plain("main")[..]),
        ("tlc2/module/Sequences.class", &plain("Len")),
    ];
    let community = [
        ("SequencesExt.tla", &b"not read"[..]),
        (
            "tlc2/overrides/SequencesExt.class",
            &annotated("SequencesExt"),
        ),
    ];
    write_jar(folder.path(), "tla2tools.jar", &tools);
    write_jar(folder.path(), "CommunityModules-deps.jar", &community);
    write_jar(
        folder.path(),
        "other.jar",
        &[("Ops.class", &annotated("Unused"))],
    );
    write(folder.path(), "broken.jar", b"no archive");
    assert_holds(run_in(folder.path(), &["M.tla"]));
    let path = "tla2tools.jar:CommunityModules-deps.jar:other.jar:broken.jar";
    assert_holds(run_in(folder.path(), &["-cp", path, "M.tla"]));
}

#[test]
fn a_module_is_found_in_a_jar_on_the_class_path() {
    let folder = folder_with("EXTENDS Packed ASSUME Answer = 42", "");
    let module = b"---- MODULE Packed ----\r\nAnswer == 42\r\n====\r\n";
    write_jar(folder.path(), "lib/packed.jar", &[("Packed.tla", module)]);
    assert_holds(run_in(folder.path(), &["-cp", "lib/packed.jar", "M.tla"]));
}
