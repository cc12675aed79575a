//! The input of a grammar over tokens: each token's terminal, and one space after it.

use std::ops::Range;

use pest::iterators::Pairs;
use pest::{Parser, RuleType};

use crate::tokens::Token;

pub struct Terminals {
    text: String,
    /// For each byte, and for the end, the index of its token.
    token_at: Vec<u32>,
}

/// Where a grammar stopped, and the terminals that it would have taken there.
pub struct Stop {
    pub token: usize,
    pub expected: Vec<String>,
}

impl Terminals {
    pub fn of(tokens: &[Token]) -> Self {
        let (mut text, mut token_at) = (String::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            text.push_str(token.terminal);
            text.push(' ');
            token_at.resize(text.len(), index as u32);
        }
        token_at.push(tokens.len() as u32);
        Self { text, token_at }
    }

    pub fn parse<P: Parser<R>, R: RuleType>(&self, rule: R) -> Result<Pairs<'_, R>, Stop> {
        P::parse(rule, &self.text).map_err(|_| {
            // Tracking the terminals that were tried is slower, so it is left to a second attempt.
            pest::set_error_detail(true);
            let error = P::parse(rule, &self.text).err();
            let attempts = error.and_then(|it| it.parse_attempts());
            let expected = attempts.iter().flat_map(|it| it.expected_tokens());
            Stop {
                expected: Vec::from_iter(expected.map(|it| it.to_string().trim_end().to_owned())),
                token: self.token_at[attempts.map_or(0, |it| it.max_position)] as usize,
            }
        })
    }

    /// The indices of the tokens that a rule has matched.
    pub fn tokens_in(&self, matched: pest::Span<'_>) -> Range<usize> {
        self.token_at[matched.start()] as usize..self.token_at[matched.end()] as usize
    }
}
