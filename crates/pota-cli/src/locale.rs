//! TRANSITIONAL: `say!` renders a message at once. Use `msg!` and `console::render`.

macro_rules! say {
    ($($tokens:tt)*) => { $crate::console::render(&pota_core::msg!($($tokens)*)) };
}
pub(crate) use say;
