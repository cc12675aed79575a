#![no_main]

const MODEL: &str = "MODULE main VAR a : boolean; x : 0..5; s : {on, off}; v : array 0..1 of 0..2;";

libfuzzer_sys::fuzz_target!(|text: &str| {
    lasso_fuzz::read(text, |sources, file| {
        let model = sources.add("model", MODEL);
        let problem = lasso_smv::load_hyper(sources, &[model], file).err();
        Vec::from_iter(problem.map(|it| *it))
    });
});
