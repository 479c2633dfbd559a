//! Any bytes, as what a host sends to a hook.
#![no_main]

use pota_hosts::{EventName, Host};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Codex's reader would open whichever file the input names as its transcript.
    let names_a_file = bytes.windows(11).any(|part| part == b"transcript_");
    for host in Host::GATED.into_iter().filter(|host| *host != Host::Codex || !names_a_file) {
        for event in [EventName::PostToolUse, EventName::UserPromptSubmit] {
            let _ = host.read(event, bytes);
        }
    }
});
