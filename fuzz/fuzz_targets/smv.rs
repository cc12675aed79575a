#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    lasso_fuzz::read(text, |sources, file| {
        Vec::from_iter(lasso_smv::load_model(sources, file).err().map(|it| *it))
    });
});
