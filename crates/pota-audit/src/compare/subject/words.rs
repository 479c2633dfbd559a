//! The words by which a test and a source file can be seen to be about the same thing.

use crate::lexer::Source;

/// Keywords, and words that the names of tests have whatever they are about.
#[rustfmt::skip]
const COMMON_WORDS: [&str; 47] = [
    "test", "tests", "works", "values", "spec", "should", "when", "with", "without", "that", "this", "self", "from", "into",
    "return", "true", "false", "none", "null", "some", "else", "then", "func", "function", "const",
    "class", "import", "public", "private", "static", "final", "void", "string", "async", "await",
    "error", "value", "result", "does", "returns", "have", "work", "case", "type", "after", "before", "only",
];
/// These file names say nothing, so the folder's name stands for them.
const GENERIC_STEMS: [&str; 6] = ["", "index", "mod", "lib", "main", "init"];
const MIN_RARE_LENGTH: usize = 7;

/// Splits a name or a message into lowercase words, without short and common ones and without endings.
pub(in crate::compare) fn parts(text: &str) -> Vec<String> {
    let mut parts = split(text);
    parts.retain(|part| part.len() >= 4 && !COMMON_WORDS.contains(&part.as_str()));
    for part in &mut parts {
        let ending = ["ing", "ed", "es", "s", "e"].iter().find(|ending| part.ends_with(*ending));
        part.truncate(part.len() - ending.map_or(0, |ending| ending.len()));
    }
    parts.retain(|part| part.len() >= 3);
    parts
}

/// Whether this is a keyword, or another word that says nothing about a subject.
pub(super) fn is_common(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    COMMON_WORDS.contains(&word.as_str())
        || matches!(
            word.as_str(),
            "for"
                | "not"
                | "and"
                | "nil"
                | "new"
                | "let"
                | "int"
                | "str"
                | "err"
                | "raise"
                | "throw"
        )
}

fn split(text: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut follows_lowercase = false;
    for letter in text.chars() {
        let starts_part = !letter.is_alphanumeric() || letter.is_uppercase() && follows_lowercase;
        if starts_part && parts.last().is_some_and(|last| !last.is_empty()) {
            parts.push(String::new());
        }
        if let Some(last) = parts.last_mut().filter(|_| letter.is_alphanumeric()) {
            last.extend(letter.to_lowercase());
        }
        follows_lowercase = letter.is_lowercase();
    }
    parts
}

/// What a file's name says that it is about. It is the same for `cart.py` and `test_cart.py`.
pub(super) fn topic(path: &str) -> String {
    for name in path.rsplit('/') {
        let mut words = split(name.split('.').next().unwrap_or(name));
        words.retain(|word| !matches!(word.as_str(), "test" | "tests" | "spec"));
        let topic = words.concat();
        if !GENERIC_STEMS.contains(&topic.as_str()) {
            return topic;
        }
    }
    path.to_owned()
}

/// Whether this token is a message, or a name of several words, so that a test is unlikely to have
/// it by chance.
pub(super) fn is_rare(source: &Source, at: usize) -> bool {
    let text = source.tokens[at].text;
    if text.len() < MIN_RARE_LENGTH {
        return false;
    }
    let is_standard_error = text.ends_with("Error") || text.ends_with("Exception");
    let has_several_words = text.trim_matches('_').contains('_')
        || text
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_path = source.text(at + 1) == ":" && source.text(at + 2) == ":";
    let is_of_a_library = is_standard_error || is_path || matches!(source.text(at + 1), "!" | "<");
    source.is_literal(at) || has_several_words && !is_of_a_library
}
