//! The syntax tree, which keeps only what decides which programs run.

use crate::word::Word;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Command(Command),
    Pipeline(Vec<Node>),
    /// Each item comes with the operator that joins it to the one before.
    List(Vec<(Operator, Node)>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    /// The parts of a branch, loop, function, negation or test.
    Compound(Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `;` or a line break. The first item of a list has this operator too.
    Then,
    /// `&&`
    And,
    /// `||`
    Or,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    pub assignments: Vec<(String, Word)>,
    /// The text of a here-document or here-string.
    pub input: Option<String>,
    /// The files that its output is sent to.
    pub outputs: Vec<Word>,
    /// The commands that run first, to fill in its words.
    pub substitutions: Vec<Node>,
}
