//! Keeps what the hook says short, because an agent pays for every byte of it.

use crate::message::{Locale, Message, Reader};

/// The budget of the reason for a block.
pub(super) const BLOCK_REASON: usize = 600;

/// What counts against a budget: bytes, or in Korean characters. The program counts as `pota`, so
/// that a text says the same wherever pota is installed.
pub(super) fn size(locale: Locale, message: &Message) -> usize {
    let text = message.render(&Reader { locale, program: None });
    if locale == Locale::KOREAN { text.chars().count() } else { text.len() }
}

/// Calls `write` with a smaller and smaller limit, in bytes for each piece of the user's text, until
/// the whole message fits `budget`. If it never does, its end is cut off.
pub(super) fn fit(locale: Locale, budget: usize, write: impl Fn(usize) -> Message) -> Message {
    for limit in [160, 100, 64, 40, 24, 12] {
        let message = write(limit);
        if size(locale, &message) <= budget {
            return message;
        }
    }
    write(8).clipped(budget)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_text_gets_the_largest_limit_that_fits() {
        let write = |limit| Message::from("x".repeat(2 * limit));
        assert_eq!(fit(Locale::ENGLISH, 320, write).to_string().len(), 320);
        assert_eq!(fit(Locale::ENGLISH, 199, write).to_string().len(), 128);
    }

    #[test]
    fn a_message_that_never_fits_is_cut() {
        assert_eq!(fit(Locale::ENGLISH, 8, |_| "x".repeat(50).into()).to_string(), "xxxxx…");
    }

    #[test]
    fn korean_is_measured_in_characters_and_english_in_bytes() {
        let message = Message::from("장바구니");
        assert_eq!(size(Locale::KOREAN, &message), 4);
        assert_eq!(size(Locale::ENGLISH, &message), 12);
    }
}
