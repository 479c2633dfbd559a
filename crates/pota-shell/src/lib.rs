//! Parses a shell command into the commands that it runs, and how they are joined. Pure.
//!
//! Nothing is expanded: a variable stays as `$NAME`, and marks its word as dynamic.

mod parse;
mod word;
mod wrapper;

pub use parse::{MAX_BYTES, MAX_DEPTH, parse};
pub use word::Word;
pub use wrapper::{Script, program, script_of, unwrapped};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Command(Command),
    Pipeline(Vec<Node>),
    /// Each with what joins it to the one before.
    List(Vec<(Operator, Node)>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    /// A branch, loop, function, negation or test, by its parts.
    Compound(Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Then,
    And,
    Or,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    pub assignments: Vec<(String, Word)>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// The files that its output is sent to.
    pub outputs: Vec<Word>,
    /// What runs first, to fill in its words.
    pub substitutions: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub root: Node,
    /// The grammar rejects some valid commands, so a part of the text may be missing from the tree.
    pub is_doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the command is too long or too deeply nested to be read")]
pub struct TooComplex;
