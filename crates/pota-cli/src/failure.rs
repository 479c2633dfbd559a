//! How a command ends when it does not succeed.

use pota_core::Error;

#[derive(Debug)]
pub(crate) enum Failure {
    Error(Error),
    /// The command exits with 1, and stdout has already said why.
    Silent,
    /// `upgrade --auto` exits with 3, and stdout has already said which manual step is left.
    Manual,
}

macro_rules! from_error {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Error(error.into())
            }
        }
    )*};
}
from_error!(Error, pota_goal::StoreError, pota_fs::Error, pota_runner::Error);
