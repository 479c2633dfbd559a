//! Reads the tests of Ruby, C#, C, C++ and shell files, each with its skip markers.

mod c;
mod csharp;
mod ruby;
mod shell;

use super::unit::Unit;
use crate::language::Language;
use crate::lexer::Source;

pub(super) fn units<'a>(source: &Source<'a>, path: &'a str) -> Vec<Unit<'a>> {
    match source.language {
        Language::Ruby => ruby::units(source),
        Language::CSharp => csharp::units(source),
        Language::C => c::units(source, path),
        Language::Shell => shell::units(source, path),
        _ => Vec::new(),
    }
}
