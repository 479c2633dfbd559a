//! A failure, less what differs from run to run. Counts stay, so fewer failing tests is another failure.

use serde::{Deserialize, Serialize};

const OUTPUT_READ: usize = 256 << 10;
/// They come and go with the edits in between, or say how often pota has seen the failure.
const CHATTER: [&str; 9] = [
    "Compiling ",
    "Checking ",
    "Blocking ",
    "Downloading ",
    "Pota hint:",
    "Full output:",
    "Changed since the last pass:",
    "Chunk ID:",
    "Original token count:",
];
/// In a line with one of these, a number is a time or an identity.
const CLOCKS: [&str; 11] = [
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureSignature {
    pub command: String,
    pub error: String,
}

impl FailureSignature {
    /// `temporary` is a folder whose paths vary, besides the usual ones.
    pub fn of(command: &str, output: &str, temporary: &str) -> Self {
        let digest = |text: String| blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
        let is_chatter = |line: &str| {
            CHATTER.iter().any(|start| line.trim_start_matches(['|', ' ']).starts_with(start))
        };
        let lines =
            output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_READ))..].lines();
        let mut lines: Vec<_> =
            lines.filter(|line| !is_chatter(line)).map(|line| steady(line, temporary)).collect();
        // Tests that run side by side end in any order.
        lines.sort_unstable();
        let words: Vec<_> =
            command.split_whitespace().map(|word| without_temporary(word, temporary)).collect();
        Self { command: digest(words.join(" ")), error: digest(lines.join("\n").trim().to_owned()) }
    }
}

/// The line that says most about a failure.
pub fn excerpt(output: &str) -> &str {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_telling = |line: &&str| {
        ["error", "Error", "FAIL", "failed", "panicked"].iter().any(|sign| line.contains(sign))
    };
    lines.clone().find(is_telling).or(lines.next_back()).unwrap_or_default()
}

fn without_temporary<'a>(word: &'a str, temporary: &str) -> &'a str {
    let folders =
        [temporary, "/tmp/", "/var/folders/"].into_iter().filter(|folder| folder.len() > 1);
    folders.filter_map(|folder| word.find(folder)).min().map_or(word, |at| &word[..at])
}

fn steady(line: &str, temporary: &str) -> String {
    let lower = line.to_lowercase();
    let is_timed = CLOCKS.iter().any(|clock| lower.contains(clock));
    let words: Vec<_> =
        line.split_whitespace().map(|word| without_temporary(word, temporary)).collect();
    let mut text = String::new();
    for (at, word) in words.iter().enumerate() {
        let next = words.get(at + 1).map_or("", |next| next.trim_end_matches([')', ',', '.', ']']));
        let is_measure = UNITS.contains(&next)
            || at > 0 && matches!(words[at - 1], "line" | "port")
            || next == "|"
            || next == "panicked";
        // A count of tests stays, even in a line that also has the time.
        let is_count = next.starts_with(|c: char| c.is_alphabetic()) && !is_measure
            || at > 0 && ["Failures:", "Errors:", "run:"].contains(&words[at - 1]);
        let mut after_colon = false;
        for piece in word.split_inclusive(|c: char| !c.is_alphanumeric() && c != '.') {
            let core = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let unit = core.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            let is_number = unit.len() < core.len();
            let is_address = core.starts_with("0x") && core.len() > 6
                || core.len() >= 8
                    && core.bytes().all(|byte| byte.is_ascii_hexdigit())
                    && !unit.is_empty();
            let is_part = after_colon || piece.ends_with(':') || word.matches('-').count() >= 2;
            let varies = is_address
                || is_number
                    && (UNITS.contains(&unit) || is_measure || is_part || is_timed && !is_count)
                || is_uuid(word);
            text += if varies { "#" } else { piece };
            after_colon = piece.ends_with(':');
        }
        text.push(' ');
    }
    text
}

fn is_uuid(word: &str) -> bool {
    (36..80).contains(&word.len())
        && word.matches('-').count() >= 4
        && word.bytes().filter(u8::is_ascii_hexdigit).count() >= 32
}
