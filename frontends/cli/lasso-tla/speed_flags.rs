//! The flags that bear on the speed of a search, and never on its result.

use lasso_tla::Tier;

#[derive(Debug, clap::Args)]
pub struct SpeedFlags {
    /// Print where the time of evaluating went, by action or formula and by definition
    #[arg(long)]
    pub profile: bool,
    /// Which of the two evaluators to use, for comparison
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    evaluator: EvaluatorFlag,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum EvaluatorFlag {
    /// The plain one at first, and compiled code for what is evaluated often
    Auto,
    /// Only the one that walks the specification's tree
    Plain,
    /// Compiled code from the start
    Compiled,
}

impl SpeedFlags {
    pub fn tier(&self) -> Tier {
        match self.evaluator {
            EvaluatorFlag::Auto => Tier::Adaptive,
            EvaluatorFlag::Plain => Tier::Plain,
            EvaluatorFlag::Compiled => Tier::Compiled,
        }
    }
}
