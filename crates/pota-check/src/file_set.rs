//! A set of a manifest's files, with one bit for each position.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileSet {
    words: Vec<u64>,
}

impl FileSet {
    pub(crate) fn empty(file_count: usize) -> Self {
        Self { words: vec![0; file_count.div_ceil(64)] }
    }

    pub(crate) fn full(file_count: usize) -> Self {
        let mut set = Self::empty(file_count);
        set.insert_range(0..file_count);
        set
    }

    pub(crate) fn insert(&mut self, position: usize) {
        self.words[position / 64] |= 1 << (position % 64);
    }

    pub(crate) fn insert_range(&mut self, range: Range<usize>) {
        let mut position = range.start;
        while position < range.end {
            if position.is_multiple_of(64) && position + 64 <= range.end {
                self.words[position / 64] = u64::MAX;
                position += 64;
            } else {
                self.insert(position);
                position += 1;
            }
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word |= other;
        }
    }

    pub(crate) fn subtract(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word &= !other;
        }
    }

    /// The positions in the set, in ascending order.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let mut remaining = word;
            std::iter::from_fn(move || {
                if remaining == 0 {
                    return None;
                }
                let bit = remaining.trailing_zeros() as usize;
                remaining &= remaining - 1;
                Some(index * 64 + bit)
            })
        })
    }
}
