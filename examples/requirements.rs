//! Examines requirements before there is a system: can they all be met, and is one redundant?

use lasso_mc::{Error, Formula};

const REQUIREMENTS: [&str; 4] = [
    "G(request -> X F grant)",
    "G(grant -> X(!grant W request))",
    "G F request",
    "G F grant",
];

fn main() -> Result<(), Error> {
    let requirements: Vec<Formula> = REQUIREMENTS
        .iter()
        .map(|text| text.parse())
        .collect::<Result<_, _>>()?;
    let all = Formula::all(requirements.clone());
    match all.satisfying_word()? {
        Some(word) => println!(
            "All are met by {:?}, then {:?} for ever.",
            word.stem, word.cycle
        ),
        None => println!("The requirements contradict each other."),
    }
    for requirement in &requirements {
        let others = requirements
            .iter()
            .filter(|&other| other != requirement)
            .cloned();
        if Formula::all(others)
            .implies(requirement.clone())
            .is_valid()?
        {
            println!("{requirement} follows from the others.");
        }
    }
    print!("{}", all.translate()?.to_hoa());
    Ok(())
}
