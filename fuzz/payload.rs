//! Any bytes, as what a host sends to a hook.
#![no_main]

use pota_hosts::{EventName, HostId};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Codex's reader would open whichever file the input names as its transcript.
    let names_a_file = bytes.windows(11).any(|part| part == b"transcript_");
    for host in HostId::GATED.into_iter().filter(|host| *host != HostId::Codex || !names_a_file) {
        for event in [EventName::PostToolUse, EventName::UserPromptSubmit] {
            let _ = host.read(event, bytes);
        }
    }
});
