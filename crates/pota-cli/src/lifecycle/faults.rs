//! Lets a test abort the process at a chosen write, or fail that write. No release has this code.

use std::cell::Cell;
use std::io;

use camino::Utf8Path;
use pota_exec::Environment;
use pota_fs::user_files::Operation;

/// Returns the function that runs before each write. It counts the writes from 0.
pub(super) fn inject(
    environment: &Environment,
) -> impl Fn(Operation, &[&Utf8Path]) -> io::Result<()> {
    let write_number = |name| -> Option<usize> {
        Some(environment.get(name)?.parse().expect("a test gives the number of a write"))
    };
    let abort_at = write_number("POTA_TEST_ABORT_AT");
    let fail_at = write_number("POTA_TEST_FAIL_AT");
    let writes = Cell::new(0);
    move |_, _: &[&Utf8Path]| {
        let current = Some(writes.replace(writes.get() + 1));
        if current == abort_at {
            std::process::abort();
        }
        if current == fail_at {
            return Err(io::Error::other("the test failed this write"));
        }
        Ok(())
    }
}
