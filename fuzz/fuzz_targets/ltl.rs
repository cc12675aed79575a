#![no_main]

use lasso_diagnostics::Span;
use lasso_ltl::{Names, parse_formula, parse_system};

libfuzzer_sys::fuzz_target!(|text: &str| {
    lasso_fuzz::read(text, |sources, file| {
        let whole = Span::new(file, 0, sources.text(file).len());
        let formula = parse_formula(sources, whole, &mut Names::default()).err();
        let system = parse_system(sources, file).err();
        formula.into_iter().chain(system).collect()
    });
});
