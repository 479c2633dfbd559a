//! Identifies a failure by its command and its output, without what differs from run to run.
//!
//! Counts are kept, so a run with fewer failing tests is a different failure.

use pota_text::HINT_LABEL;
use serde::{Deserialize, Serialize};

/// Only this much of the end of the output is read.
const MAX_OUTPUT_BYTES: usize = 256 << 10;
/// These start the progress lines of build tools, and the lines that a host puts around an output.
const NOISE_PREFIXES: [&str; 6] =
    ["Compiling ", "Checking ", "Blocking ", "Downloading ", "Chunk ID:", "Original token count:"];
/// In a line that has one of these, a number is a measurement or an id.
const MEASUREMENT_WORDS: [&str; 11] = [
    "duration",
    "elapsed",
    "took",
    "time:",
    "time elapsed",
    "seconds",
    "start at",
    "finished",
    "seed",
    "memory:",
    " pid",
];
const UNITS: [&str; 11] = ["ns", "µs", "us", "ms", "s", "sec", "secs", "m", "min", "h", "seconds"];

/// Hashes of a command and of its output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureSignature {
    pub command: String,
    pub error: String,
}

impl FailureSignature {
    /// Paths inside the folder `temporary` are ignored, as are those in the usual temporary folders.
    pub fn of(command: &str, output: &str, temporary: &str) -> Self {
        let start = output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES));
        let mut lines: Vec<_> = without_advice(&output[start..])
            .into_iter()
            .filter(|line| {
                !NOISE_PREFIXES.iter().any(|prefix| without_margin(line).starts_with(prefix))
            })
            .map(|line| normalize(line, temporary))
            .collect();
        // Tests that run side by side end in any order.
        lines.sort_unstable();
        let words: Vec<_> =
            command.split_whitespace().map(|word| without_temporary(word, temporary)).collect();
        Self { command: hash(&words.join(" ")), error: hash(lines.join("\n").trim()) }
    }
}

/// Returns the line that says most about a failure: the first that mentions one, or else the last.
pub fn excerpt(output: &str) -> &str {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let mentions_failure = |line: &&str| {
        ["error", "Error", "FAIL", "failed", "panicked"].iter().any(|word| line.contains(word))
    };
    lines.clone().find(mentions_failure).or(lines.next_back()).unwrap_or_default()
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

/// Pota puts `| ` before each line that it quotes from a check.
fn without_margin(line: &str) -> &str {
    line.trim_start_matches(['|', ' '])
}

/// Drops the advice that ends an error of pota's own, which changes with each attempt.
///
/// The advice is recognised by its layout, whatever its words or its language: it is the hint, and
/// the lines of the form `Label: value` that stand directly above the hint.
fn without_advice(output: &str) -> Vec<&str> {
    let mut kept: Vec<&str> = Vec::new();
    for line in output.lines() {
        let text = without_margin(line);
        if !text.strip_prefix(HINT_LABEL).is_some_and(|rest| rest.starts_with(':')) {
            kept.push(line);
            continue;
        }
        // The error itself is quoted if a check ran pota, and then all its lines have that margin.
        let margin = &line[..line.len() - text.len()];
        while kept
            .last()
            .and_then(|above| above.strip_prefix(margin))
            .is_some_and(is_labelled_detail)
        {
            kept.pop();
        }
    }
    kept
}

fn is_labelled_detail(line: &str) -> bool {
    let Some((label, _)) = line.split_once(": ") else { return false };
    // The first line of an error has a label too, which starts with the name of the program.
    let is_error_line = label.split(' ').next() == HINT_LABEL.split(' ').next();
    !is_error_line
        && !label.starts_with(' ')
        && label.chars().all(|c| c.is_alphabetic() || c == ' ')
}

fn without_temporary<'a>(word: &'a str, temporary: &str) -> &'a str {
    let folders =
        [temporary, "/tmp/", "/var/folders/"].into_iter().filter(|folder| folder.len() > 1);
    folders.filter_map(|folder| word.find(folder)).min().map_or(word, |start| &word[..start])
}

/// Replaces times, line numbers, ports, addresses and ids with `#`.
fn normalize(line: &str, temporary: &str) -> String {
    let lowercase = line.to_lowercase();
    let has_measurement = MEASUREMENT_WORDS.iter().any(|word| lowercase.contains(word));
    let words: Vec<_> =
        line.split_whitespace().map(|word| without_temporary(word, temporary)).collect();
    let mut text = String::new();
    let mut previous = "";
    for (index, &word) in words.iter().enumerate() {
        let next =
            words.get(index + 1).map_or("", |next| next.trim_end_matches([')', ',', '.', ']']));
        // A line number comes before `|` in a listing, and a thread id before `panicked`.
        let is_measured = UNITS.contains(&next)
            || matches!(previous, "line" | "port")
            || matches!(next, "|" | "panicked");
        // A count of tests stays, even in a line that also has the time.
        let is_count = next.starts_with(char::is_alphabetic)
            || matches!(previous, "Failures:" | "Errors:" | "run:");
        let is_date = word.matches('-').count() >= 2;
        push_word(&mut text, word, is_measured || is_date || has_measurement && !is_count);
        text.push(' ');
        previous = word;
    }
    text
}

/// Appends `word` with a `#` for each part that varies. `numbers_vary` says that all its numbers do.
fn push_word(text: &mut String, word: &str, numbers_vary: bool) {
    let mut follows_colon = false;
    for piece in word.split_inclusive(|c: char| !c.is_alphanumeric() && c != '.') {
        let value = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_number = unit.len() < value.len();
        let is_address = value.starts_with("0x") && value.len() > 6;
        let is_hash = value.len() >= 8
            && value.bytes().all(|byte| byte.is_ascii_hexdigit())
            && !unit.is_empty();
        // A number beside a colon is a part of a time of day, a position in a file or a port.
        let is_beside_colon = follows_colon || piece.ends_with(':');
        let is_varying_number =
            is_number && (numbers_vary || is_beside_colon || UNITS.contains(&unit));
        let varies = is_address || is_hash || is_varying_number || is_uuid(word);
        text.push_str(if varies { "#" } else { piece });
        follows_colon = piece.ends_with(':');
    }
}

fn is_uuid(word: &str) -> bool {
    (36..80).contains(&word.len())
        && word.matches('-').count() >= 4
        && word.bytes().filter(u8::is_ascii_hexdigit).count() >= 32
}
