//! Passes on the output of checks that run side by side, one check at a time.

use std::collections::VecDeque;

use pota_config::CheckSpec;
use pota_exec::Tail;

use crate::observer::Observer;
use crate::report::CheckReport;

/// This much of the end of a check's output is held back while another check is being shown.
const HELD_BYTES: usize = 8 << 20;

/// The check that started first is passed on as it comes. The others follow when it has ended.
pub struct OrderedOutput<'a> {
    sink: &'a mut dyn FnMut(&[u8]),
    queue: VecDeque<HeldOutput>,
}

struct HeldOutput {
    index: usize,
    tail: Tail,
    byte_count: usize,
    has_ended: bool,
}

impl<'a> OrderedOutput<'a> {
    pub fn new(sink: &'a mut dyn FnMut(&[u8])) -> Self {
        Self { sink, queue: VecDeque::new() }
    }
}

impl Observer for OrderedOutput<'_> {
    fn started(&mut self, index: usize, _check: &CheckSpec) {
        let tail = Tail::new(HELD_BYTES);
        self.queue.push_back(HeldOutput { index, tail, byte_count: 0, has_ended: false });
    }

    fn wrote(&mut self, index: usize, chunk: &[u8]) {
        match self.queue.iter().position(|held| held.index == index) {
            Some(0) | None => (self.sink)(chunk),
            Some(position) => {
                self.queue[position].tail.push(chunk);
                self.queue[position].byte_count += chunk.len();
            }
        }
    }

    fn ended(&mut self, report: &CheckReport) {
        if let Some(held) = self.queue.iter_mut().find(|held| held.index == report.index) {
            held.has_ended = true;
        }
        while self.queue.pop_front_if(|held| held.has_ended).is_some() {
            let Some(next) = self.queue.front_mut() else { return };
            let bytes = std::mem::replace(&mut next.tail, Tail::new(0)).into_bytes();
            if next.byte_count > bytes.len() {
                let gap = format!("[pota left out {} bytes here]\n", next.byte_count - bytes.len());
                (self.sink)(gap.as_bytes());
            }
            if !bytes.is_empty() {
                (self.sink)(&bytes);
            }
        }
    }
}
