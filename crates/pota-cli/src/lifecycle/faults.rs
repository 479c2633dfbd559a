//! Lets a test end the process at a chosen write. No release has this.

use std::cell::Cell;
use std::io;

use camino::Utf8Path;
use pota_exec::Environment;
use pota_fs::user_files::Operation;
pub(super) fn inject(
    environment: &Environment,
) -> impl Fn(Operation, &[&Utf8Path]) -> io::Result<()> {
    let point = |name| environment.get(name).and_then(|number| number.parse::<usize>().ok());
    let (abort_at, fail_at) = (point("POTA_TEST_ABORT_AT"), point("POTA_TEST_FAIL_AT"));
    let passed = Cell::new(0);
    move |_, _: &[&Utf8Path]| match Some(passed.replace(passed.get() + 1)) {
        here if here == abort_at => std::process::abort(),
        here if here == fail_at => Err(io::Error::other("the test failed this write")),
        _ => Ok(()),
    }
}
