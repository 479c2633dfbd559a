//! Takes the test and lint settings of `pyproject.toml` and `Cargo.toml` apart from the rest.

use toml_edit::{DocumentMut, Item, Table, TableLike};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Pyproject,
    Cargo,
}

impl Kind {
    /// The keys of the test side, each after the name of its table.
    fn test_keys(self) -> &'static [(Option<&'static str>, &'static str)] {
        match self {
            Self::Pyproject => &[
                (Some("tool"), "pytest"),
                (Some("tool"), "coverage"),
                (Some("tool"), "tox"),
                (Some("tool"), "mypy"),
                (Some("tool"), "pyright"),
                (Some("tool"), "basedpyright"),
                (Some("tool"), "ty"),
                (Some("tool"), "ruff"),
                (Some("tool"), "pylint"),
                (Some("tool"), "flake8"),
            ],
            Self::Cargo => &[
                (None, "test"),
                (None, "lints"),
                (Some("workspace"), "lints"),
                (Some("package"), "autotests"),
                (Some("lib"), "test"),
                (Some("lib"), "doctest"),
                (Some("lib"), "harness"),
                (Some("profile"), "test"),
            ],
        }
    }
}

pub(super) fn sides(kind: Kind, text: &str) -> Option<(String, String)> {
    let (source, removed) = split(kind, text)?;
    let mut tests = DocumentMut::new();
    insert(kind, &mut tests, removed);
    let compact = |document: DocumentMut| document.to_string().split_whitespace().collect();
    Some((compact(source), compact(tests)))
}

pub(super) fn combine(kind: Kind, source: &str, tests: &str) -> Option<String> {
    let (mut combined, _) = split(kind, source)?;
    insert(kind, &mut combined, split(kind, tests)?.1);
    Some(combined.to_string())
}

/// Returns the source side, and the value of each of the kind's test keys.
fn split(kind: Kind, text: &str) -> Option<(DocumentMut, Vec<Option<Item>>)> {
    let parsed = text.parse::<DocumentMut>();
    let mut document =
        parsed.inspect_err(|error| log::debug!("a manifest counts as source: {error}")).ok()?;
    let mut removed = Vec::new();
    for &(table, key) in kind.test_keys() {
        let Some(name) = table else {
            removed.push(document.remove(key));
            continue;
        };
        let table = document.get_mut(name).and_then(Item::as_table_like_mut);
        removed.push(table.and_then(|table| table.remove(key)));
        // An empty `[workspace]` has a meaning, which the other tables do not.
        let is_empty =
            document.get(name).and_then(Item::as_table_like).is_some_and(TableLike::is_empty);
        if is_empty && name != "workspace" {
            document.remove(name);
        }
    }
    Some((document, removed))
}

fn insert(kind: Kind, document: &mut DocumentMut, items: Vec<Option<Item>>) {
    for (&(table, key), item) in kind.test_keys().iter().zip(items) {
        let Some(mut item) = item else { continue };
        move_to_end(&mut item);
        let parent = match table {
            None => document.as_item_mut(),
            Some(name) => document.entry(name).or_insert_with(|| {
                let mut table = Table::new();
                table.set_implicit(true);
                Item::Table(table)
            }),
        };
        if let Some(parent) = parent.as_table_like_mut() {
            parent.insert(key, item);
        }
    }
}

/// A table remembers its place in the file that it came from. In another file that place could be
/// between an entry of an array of tables and that entry's own tables.
fn move_to_end(item: &mut Item) {
    let tables: Vec<&mut Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(array) => array.iter_mut().collect(),
        Item::None | Item::Value(_) => return,
    };
    for table in tables {
        table.set_position(Some(isize::MAX));
        table.iter_mut().for_each(|(_, inner)| move_to_end(inner));
    }
}
