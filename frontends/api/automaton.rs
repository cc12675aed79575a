//! What can be said about a formula without a system.

use std::collections::BTreeSet;

use lasso_engine::automata::{self, satisfying_word, translate, translate_to_buchi};
use lasso_engine::model::atoms::AtomSet;
use lasso_ltl::{Names, formats};

use crate::{Error, Formula};

/// An infinite word: the stem, then the cycle for ever. A letter is the set of true atoms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word {
    /// The letters that are read once.
    pub stem: Vec<BTreeSet<String>>,
    /// The letters that repeat. There is at least one.
    pub cycle: Vec<BTreeSet<String>>,
}

/// A generalised Büchi automaton with labels and acceptance marks on its transitions.
#[derive(Clone, Debug)]
pub struct Automaton {
    automaton: automata::Automaton,
    names: Names,
}

impl Automaton {
    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.automaton.states.len()
    }

    /// The automaton in the Hanoi Omega-Automata format.
    pub fn to_hoa(&self) -> String {
        formats::hoa(&self.automaton, &self.names)
    }

    /// The automaton for Graphviz.
    pub fn to_dot(&self) -> String {
        formats::dot(&self.automaton, &self.names)
    }
}

impl Formula {
    /// A word on which the formula is true, if it is satisfiable.
    ///
    /// ```
    /// use lasso_mc::Formula;
    ///
    /// let word = "!a & X G a".parse::<Formula>()?.satisfying_word()?.unwrap();
    /// assert!(word.stem[0].is_empty() && word.cycle[0].contains("a"));
    /// assert_eq!("G F a & F G !a".parse::<Formula>()?.satisfying_word()?, None);
    /// # Ok::<(), lasso_mc::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooLarge`], as for the other methods that build an automaton.
    pub fn satisfying_word(&self) -> Result<Option<Word>, Error> {
        let mut names = Names::default();
        let word = satisfying_word(&self.renumbered(&mut names)).map_err(Error::too_large)?;
        let letter = |atoms: &AtomSet| atoms.iter().map(|a| names.get(a).to_owned()).collect();
        let spell = |letters: &[AtomSet]| letters.iter().map(letter).collect();
        Ok(word.map(|word| Word {
            stem: spell(&word.stem),
            cycle: spell(&word.cycle),
        }))
    }

    /// Whether the formula is true on every word.
    ///
    /// ```
    /// use lasso_mc::Formula;
    ///
    /// let strong_implies_weak = Formula::strongly_fair("a").implies(Formula::weakly_fair("a"));
    /// assert!(strong_implies_weak.is_valid()?);
    /// # Ok::<(), lasso_mc::Error>(())
    /// ```
    pub fn is_valid(&self) -> Result<bool, Error> {
        Ok((!self.clone()).satisfying_word()?.is_none())
    }

    /// An automaton that accepts exactly the words on which the formula is true.
    ///
    /// ```
    /// let automaton = "G(a -> F b)".parse::<lasso_mc::Formula>()?.translate()?;
    /// assert_eq!(automaton.state_count(), 2);
    /// assert!(automaton.to_hoa().contains(r#"AP: 2 "a" "b""#));
    /// # Ok::<(), lasso_mc::Error>(())
    /// ```
    pub fn translate(&self) -> Result<Automaton, Error> {
        let mut names = Names::default();
        let automaton = translate(&self.renumbered(&mut names)).map_err(Error::too_large)?;
        Ok(Automaton { automaton, names })
    }

    /// A Promela `never` claim that matches the words on which the formula is true. To verify a
    /// property, take the claim of its negation.
    pub fn to_never_claim(&self) -> Result<String, Error> {
        let mut names = Names::default();
        let buchi = translate_to_buchi(&self.renumbered(&mut names)).map_err(Error::too_large)?;
        Ok(formats::never_claim(&buchi, &names))
    }
}
