//! Turns the bytes of a file into text.

use std::borrow::Cow;

/// Returns the text of a file, without its byte order mark. Bytes that are not text become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Like [`decode`], but returns `None` if some bytes are not text.
pub fn decode_strictly(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    if had_errors { None } else { Some(text) }
}

/// Drops the byte order mark of text that was not read through [`decode`].
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_selects_the_encoding_and_is_dropped() {
        assert_eq!(decode(b"\xef\xbb\xbfa"), "a");
        assert_eq!(decode(b"\xff\xfea\0"), "a");
        assert_eq!(without_bom("\u{feff}a"), "a");
    }

    #[test]
    fn invalid_bytes_are_replaced_or_refused() {
        assert_eq!(decode(b"a\xff"), "a\u{fffd}");
        assert_eq!(decode_strictly(b"a\xff"), None);
    }
}
