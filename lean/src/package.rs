//! The sources of the Lean package.

macro_rules! sources {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../", $name)))),*]
    };
}

/// The text of `lean-toolchain`.
pub const TOOLCHAIN: &str = include_str!("../lean-toolchain");

/// The module `Tla`, in whose terms a specification is exported.
pub const PRELUDE: &str = include_str!("../Tla.lean");

/// Each file's name and text.
pub const CHECKER_SOURCES: &[(&str, &str)] = sources![
    "lakefile.toml",
    "lake-manifest.json",
    "lean-toolchain",
    "Lasso.lean",
    "Main.lean",
    "Lasso/Certificate.lean",
    "Lasso/Check/Chain.lean",
    "Lasso/Check/Expand.lean",
    "Lasso/Check/Graph.lean",
    "Lasso/Check/Loops.lean",
    "Lasso/Check/Normal.lean",
    "Lasso/Check/Product.lean",
    "Lasso/Check/Spec.lean",
    "Lasso/Check/SpecSound.lean",
    "Lasso/Check/Streett.lean",
    "Lasso/Graph.lean",
    "Lasso/Its/Certificate.lean",
    "Lasso/Its/Cover.lean",
    "Lasso/Its/Implication.lean",
    "Lasso/Its/Poly.lean",
    "Lasso/Its/Recurrence.lean",
    "Lasso/Its/Runs.lean",
    "Lasso/Its/System.lean",
    "Lasso/Its/Termination.lean",
    "Lasso/Ltl.lean",
    "Lasso/Read/Bytes.lean",
    "Lasso/Read/Graph.lean",
    "Lasso/Read/Its.lean",
    "Lasso/Read/Refutation.lean",
    "Lasso/Read/Spec.lean",
    "Lasso/Tla/Eval.lean",
    "Lasso/Tla/Exact.lean",
    "Lasso/Tla/Expr.lean",
    "Lasso/Tla/Primitive.lean",
    "Lasso/Tla/Result.lean",
    "Lasso/Tla/Solve.lean",
    "Lasso/Tla/Spec.lean",
    "Lasso/Tla/Value.lean",
];

#[cfg(test)]
mod tests {
    use super::CHECKER_SOURCES;

    #[test]
    fn every_module_that_is_imported_is_listed() {
        let lines = CHECKER_SOURCES.iter().flat_map(|(_, text)| text.lines());
        let imports = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("import Lasso")));
        assert!(!imports.is_empty());
        for import in imports {
            let file = format!("Lasso{}.lean", import.replace('.', "/"));
            let is_listed = CHECKER_SOURCES.iter().any(|(name, _)| *name == file);
            assert!(is_listed, "{file}");
        }
    }
}
