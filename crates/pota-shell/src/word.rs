//! One word, as the program receives it.

use tree_sitter::Node;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// Whether a variable or a substitution is part of it.
    pub is_dynamic: bool,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_dynamic: false }
    }

    /// A word nests at most a string in a concatenation; what is inside an expansion is not entered.
    pub(crate) fn of(node: Node, source: &str) -> Self {
        let mut word = Self::default();
        word.push(node, source);
        word
    }

    fn push(&mut self, node: Node, source: &str) {
        let text = source.get(node.byte_range()).unwrap_or_default();
        let inside = |open: &str, close| {
            text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).unwrap_or(text)
        };
        match node.kind() {
            "concatenation" | "command_name" | "translated_string" => {
                node.children(&mut node.walk())
                    .filter(|part| part.kind() != "$")
                    .for_each(|part| self.push(part, source));
            }
            "raw_string" => self.text += inside("'", '\''),
            "ansi_c_string" => {
                self.text += &inside("$'", '\'')
                    .replace("\\n", "\n")
                    .replace("\\t", "\t")
                    .replace("\\'", "'")
            }
            "string" => {
                self.is_dynamic |= node
                    .named_children(&mut node.walk())
                    .any(|part| part.kind() != "string_content");
                self.unescape(inside("\"", '"'), |c| "\"\\$`".contains(c));
            }
            kind if kind.ends_with("expansion") || kind.ends_with("substitution") => {
                self.is_dynamic = true;
                self.text += text;
            }
            _ => self.unescape(text, |_| true),
        }
    }

    fn unescape(&mut self, text: &str, is_special: impl Fn(char) -> bool) {
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            match (c == '\\')
                .then(|| chars.next_if(|&next| next == '\n' || is_special(next)))
                .flatten()
            {
                Some('\n') => {}
                escaped => self.text.push(escaped.unwrap_or(c)),
            }
        }
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
