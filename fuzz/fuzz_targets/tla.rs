#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    lasso_fuzz::read(text, |sources, file| {
        let module = lasso_tla_syntax::parse(file, sources.text(file)).err();
        let config = lasso_tla_syntax::config::parse(file, sources.text(file)).err();
        module.into_iter().chain(config).collect()
    });
});
