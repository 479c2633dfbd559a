//! Quotes text for a shell.

use std::borrow::Cow;

use crate::sanitize::is_control;

/// Makes one shell word that stands for `text`, with control characters spelled out.
pub fn shell_quote(text: &str) -> Cow<'_, str> {
    if is_plain_word(text) {
        return text.into();
    }
    if !text.contains(is_control)
        && let Ok(quoted) = shlex::try_quote(text)
    {
        return quoted;
    }
    let escape = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\'' | '\\' => format!("\\{c}"),
        _ if is_control(c) => c.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
        _ => c.to_string(),
    };
    format!("$'{}'", text.chars().map(escape).collect::<String>()).into()
}

/// Makes a command line that a person can paste into a shell.
pub fn command_line<S: AsRef<str>>(argv: &[S]) -> String {
    argv.iter().map(|argument| shell_quote(argument.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Whether a shell reads `text` as one word without any quotes.
pub(crate) fn is_plain_word(text: &str) -> bool {
    let is_safe = |c: char| c.is_alphanumeric() || "-_./:=,+@%".contains(c);
    !text.is_empty() && text.chars().all(is_safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_a_word_back_unchanged() {
        for text in ["plain", "", "a b", "$(x) `y` !z", "it's", "line\nbreak\x1b'\\", "한글 *"] {
            let script = format!("printf %s {}", shell_quote(text));
            let output =
                std::process::Command::new("bash").args(["-c", &script]).env_clear().output();
            assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), text);
        }
    }
}
