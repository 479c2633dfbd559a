//! Takes the lines that `-v` adds out of the output of `go test`, when it was pota that added it.

/// A line is held back only until it is clear that it starts with none of these.
const ADDED: [&str; 7] =
    ["=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "--- PASS: ", "--- SKIP: ", "PASS\n"];
const INDENT_LIMIT: usize = 200;

#[derive(Default)]
pub(crate) struct GoFilter {
    start: Vec<u8>,
    line: Line,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Line {
    #[default]
    Undecided,
    Shown,
    Hidden,
}

impl GoFilter {
    /// The part of the output that is to be shown now.
    pub(crate) fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        let mut shown = Vec::new();
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            match self.line {
                Line::Shown => shown.extend(piece),
                Line::Hidden => {}
                Line::Undecided => {
                    self.start.extend(piece);
                    self.line = decide(&self.start);
                    match self.line {
                        Line::Shown => shown.append(&mut self.start),
                        Line::Hidden => self.start.clear(),
                        Line::Undecided => {}
                    }
                }
            }
            if piece.ends_with(b"\n") {
                self.line = Line::Undecided;
            }
        }
        shown
    }

    /// What was still held back when the output ended.
    pub(crate) fn into_rest(self) -> Vec<u8> {
        self.start
    }
}

fn decide(start: &[u8]) -> Line {
    let indent = start.iter().take_while(|&&byte| byte == b' ').count();
    let text = &start[indent..];
    if ADDED.iter().any(|added| text.starts_with(added.as_bytes())) {
        Line::Hidden
    } else if indent < INDENT_LIMIT && ADDED.iter().any(|added| added.as_bytes().starts_with(text))
    {
        Line::Undecided
    } else {
        Line::Shown
    }
}
