//! Any text, as a command and as a failure's output.
#![no_main]

use camino::{Utf8Path, Utf8PathBuf};
use pota_guard::{Disk, GuardContext, ParsedCommand, FailureSignature};

struct Empty;

impl Disk for Empty {
    fn real(&self, _: &Utf8Path) -> Option<Utf8PathBuf> {
        None
    }

    fn branch(&self, _: &Utf8Path) -> Option<String> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, root, temporary) = (String::from_utf8_lossy(bytes), "/home/dev/shop".into(), ["/tmp".into()]);
    let (home, pota_home) = ("/home/dev".into(), "/home/dev/.pota".into());
    let place = GuardContext { cwd: root, root, home, pota_home, temporary: &temporary, disk: &Empty };
    let reading = ParsedCommand::of(&text, &place);
    reading.concern(&[], &[]);
    reading.activities().for_each(drop);
    FailureSignature::of(&text, &text, "/tmp");
    pota_audit::hollow(&["sh", "-c", &text]);
});
