#![no_main]

use lasso_pluscal::{Options, Settings, check_stored, read, rewrite};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Files are read with `\n` as their only line end.
    if text.contains('\r') {
        return;
    }
    lasso_fuzz::read(text, |sources, file| {
        let mut problems = match read(sources, file, &Settings::default()) {
            Ok(module) => module.warnings,
            Err(problem) => vec![problem],
        };
        let (text, options) = (sources.text(file).clone(), Options::default());
        match rewrite(sources, file, text.as_bytes(), &options, true) {
            Ok(rewritten) => {
                let text = String::from_utf8(rewritten.bytes).expect("it stays UTF-8");
                let again = sources.add("output", text);
                problems.extend(check_stored(sources, again, &options).err());
            }
            Err(problem) => problems.push(problem),
        }
        problems
    });
});
