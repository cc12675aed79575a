//! A counterexample as a plan: claim that the puzzle cannot be solved, and read the refutation.

use lasso_mc::{Error, Formula, System, Verdict};

const CARGO: [&str; 3] = ["wolf", "goat", "cabbage"];

/// Who is on the far bank.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Across {
    farmer: bool,
    cargo: [bool; 3],
}

impl Across {
    fn is_done(&self) -> bool {
        self.cargo == [true; 3]
    }

    fn is_safe(&self) -> bool {
        let [wolf, goat, cabbage] = self.cargo;
        goat == self.farmer || (goat != wolf && goat != cabbage)
    }
}

fn main() -> Result<(), Error> {
    let river = System::new([Across::default()], |across, steps| {
        if across.is_done() {
            return;
        }
        let alone = Across {
            farmer: !across.farmer,
            ..*across
        };
        steps.push(alone);
        for item in (0..CARGO.len()).filter(|&item| across.cargo[item] == across.farmer) {
            let mut loaded = alone;
            loaded.cargo[item] = alone.farmer;
            steps.push_action(CARGO[item], loaded);
        }
    })
    .actions(CARGO)
    .proposition("safe", Across::is_safe)
    .proposition("done", Across::is_done);

    let solved: Formula = "safe U done".parse()?;
    let Verdict::Violated(plan) = river.check(&!solved)? else {
        println!("There is no way across.");
        return Ok(());
    };
    for step in plan.stem() {
        match step.actions() {
            [cargo] => println!("Cross with the {cargo}."),
            _ => println!("Cross alone."),
        }
    }
    Ok(())
}
