#![no_main]

// The first word of a file decides its format.
libfuzzer_sys::fuzz_target!(|text: &str| {
    lasso_fuzz::read(&format!("(theory Ints)\n{text}"), |sources, file| {
        Vec::from_iter(lasso_its::read(sources, file, None).err())
    });
});
