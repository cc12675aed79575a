//! The parser that pest generates, and the nodes of its tree that matter.

#[derive(pest_derive::Parser)]
#[grammar = "syntax/smv.pest"]
pub struct Grammar;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;

pub fn is_significant(node: &Node<'_>) -> bool {
    use Rule::*;
    let punctuation = [semicolon, colon, becomes, comma, dot, EOI];
    let brackets = [
        closing_paren,
        closing_bracket,
        closing_brace,
        case_word,
        esac_word,
        of_word,
    ];
    !punctuation.contains(&node.as_rule()) && !brackets.contains(&node.as_rule())
}

pub struct Children<'a>(std::iter::Peekable<std::vec::IntoIter<Node<'a>>>);

impl<'a> Children<'a> {
    pub fn of(node: Node<'a>) -> Self {
        let significant = Vec::from_iter(node.into_inner().filter(is_significant));
        Self(significant.into_iter().peekable())
    }

    pub fn required(&mut self) -> Node<'a> {
        self.0.next().expect("the grammar requires this child")
    }

    pub fn optional(&mut self, rule: Rule) -> Option<Node<'a>> {
        self.0.next_if(|it| it.as_rule() == rule)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        self.0.next()
    }
}
