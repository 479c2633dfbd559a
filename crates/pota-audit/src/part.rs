//! Tells the product's source from its tests, so that either can be taken from another state.
//!
//! Taking source for a test can block honest work, while the opposite mistake only misses a
//! shortcut. So whatever is in doubt is [`Part::Source`].

mod json;
mod paths;
mod rust;
mod scripts;
mod sections;
mod toml;

use pota_text::without_bom;

use crate::change::Change;
use crate::language::file_name;
pub(crate) use paths::{Place, is_code, is_settings, names_a_check, place_of};
pub(crate) use rust::inline_tests;
pub use scripts::scripts_behind;

/// Which side of a project a change is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Source,
    /// A file that declares tests.
    Tests,
    /// The tests' helpers, set-up files, data, snapshots and mocks.
    Support,
    /// The settings of a test runner, a coverage tool, a linter or a type checker.
    Settings,
    /// Both sides of one file changed. [`combine`] takes them apart.
    Mixed,
}

/// Judges the change and not the file: a manifest in which only a dependency changed is source.
pub fn part_of(change: &Change) -> Part {
    let texts = [&change.before, &change.after].map(|text| text.as_deref().map(without_bom));
    match place_of(&change.path, &texts) {
        Place::Tests => Part::Tests,
        Place::Support => Part::Support,
        Place::Settings => Part::Settings,
        Place::Foreign => Part::Source,
        Place::Product => match Format::of(&change.path) {
            Some(format) => changed_sides(format, texts).unwrap_or(Part::Source),
            None => Part::Source,
        },
    }
}

/// Returns the file with the source side of `source_from` and the test side of `tests_from`.
///
/// `None` stands for no file. Without its source side there is no file, and a file that cannot be
/// taken apart is all source.
pub fn combine(path: &str, source_from: Option<&str>, tests_from: Option<&str>) -> Option<String> {
    let source = source_from?;
    let combined = Format::of(path)
        .and_then(|format| format.combine(without_bom(source), tests_from.map(without_bom)));
    Some(combined.unwrap_or_else(|| source.to_owned()))
}

/// Whether this file may hold both sides, so that [`part_of`] needs its text to tell them apart.
pub fn can_split(path: &str) -> bool {
    Format::of(path).is_some()
}

fn changed_sides(format: Format, [before, after]: [Option<&str>; 2]) -> Option<Part> {
    let sides = |text: Option<&str>| text.map_or(Some(Sides::default()), |text| format.sides(text));
    let (old, new) = (sides(before)?, sides(after)?);
    let has_source_changed = old.source != new.source || before.is_none() || after.is_none();
    Some(match (has_source_changed, old.tests != new.tests) {
        (_, false) => Part::Source,
        (true, true) => Part::Mixed,
        (false, true) if format == Format::Rust => Part::Tests,
        (false, true) => Part::Settings,
    })
}

/// The two sides of a file, in a form that is only fit for comparing.
#[derive(Default)]
struct Sides {
    source: String,
    tests: String,
}

/// The formats that hold both sides and can be taken apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Rust,
    Json(json::Kind),
    Toml(toml::Kind),
    Sections(sections::Kind),
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        Some(match file_name(path) {
            "package.json" | "composer.json" => Self::Json(json::Kind::Package),
            "pyproject.toml" => Self::Toml(toml::Kind::Pyproject),
            "Cargo.toml" => Self::Toml(toml::Kind::Cargo),
            "setup.cfg" => Self::Sections(sections::Kind::SetupCfg),
            "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => {
                Self::Sections(sections::Kind::Makefile)
            }
            name if name.starts_with("tsconfig.") && name.ends_with(".json") => {
                Self::Json(json::Kind::Tsconfig)
            }
            name if name.ends_with(".rs") => Self::Rust,
            _ => return None,
        })
    }

    /// Returns `None` if the text does not parse.
    fn sides(self, text: &str) -> Option<Sides> {
        let (source, tests) = match self {
            Self::Rust => rust::sides(text),
            Self::Json(kind) => json::sides(kind, text)?,
            Self::Toml(kind) => toml::sides(kind, text)?,
            Self::Sections(kind) => sections::sides(kind, text),
        };
        Some(Sides { source, tests })
    }

    fn combine(self, source: &str, tests: Option<&str>) -> Option<String> {
        match self {
            Self::Rust => Some(rust::combine(source, tests.unwrap_or_default())),
            Self::Json(kind) => json::combine(kind, source, tests.unwrap_or("{}")),
            Self::Toml(kind) => toml::combine(kind, source, tests.unwrap_or_default()),
            Self::Sections(kind) => {
                Some(sections::combine(kind, source, tests.unwrap_or_default()))
            }
        }
    }
}
