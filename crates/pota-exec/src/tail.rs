use std::collections::VecDeque;

/// The last bytes of a stream of any length.
#[derive(Debug)]
pub struct Tail {
    bytes: VecDeque<u8>,
    limit: usize,
}

impl Tail {
    pub fn new(limit: usize) -> Self {
        Self { bytes: VecDeque::new(), limit }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        let chunk = &chunk[chunk.len().saturating_sub(self.limit)..];
        self.bytes.drain(..(self.bytes.len() + chunk.len()).saturating_sub(self.limit));
        self.bytes.extend(chunk);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes.into()
    }
}
