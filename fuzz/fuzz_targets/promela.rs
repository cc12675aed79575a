#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // An input should not make the fuzzer read other files.
    if text.contains("include") {
        return;
    }
    lasso_fuzz::read(text, |sources, file| {
        match lasso_promela::load(sources, file, &Default::default()) {
            Ok((_, warnings)) => warnings,
            Err(problem) => vec![problem],
        }
    });
});
