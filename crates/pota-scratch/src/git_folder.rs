//! Plans a `.git` of the scratch tree's own. It has copies of the checkout's references and index,
//! and borrows the objects, so that nothing is registered or written in the user's repository.

use std::path::Path;

use pota_fs::{Checkout, FileKind};

use crate::layout::Layout;
use crate::paths::{as_bytes, entries, join, name, read_text, split};
use crate::plan::{CopiedFile, Handling, Item, Plan};

const SHARED_ENTRIES: [&str; 5] = ["refs", "packed-refs", "reftable", "shallow", "info/attributes"];

/// `excluded` has the patterns of files that pota has added, and that git should ignore.
pub(crate) fn add(
    plan: &mut Plan,
    layout: &Layout,
    checkout: &Checkout,
    excluded: &[String],
) -> Result<(), pota_fs::Error> {
    let (Some(own), Some(common)) = (layout.top.git_dir(), layout.top.common_dir()) else {
        return Ok(());
    };
    let git = format!("{}/.git", layout.planned_top());
    let mut sources: Vec<_> = SHARED_ENTRIES.map(|entry| (common.join(entry).into(), entry)).into();
    let own_entries = entries(own.as_std_path());
    for path in &own_entries {
        let name = name(as_bytes(path));
        if matches!(name, "HEAD" | "index") || name.starts_with("sharedindex.") {
            sources.push((path.clone(), name));
        }
    }
    for (from, name) in sources {
        add_copy(plan, checkout, &from, &join(git.as_bytes(), name.as_bytes()))?;
    }
    plan.add(format!("{git}/refs").as_bytes(), Item::Folder);
    plan.add_text(&format!("{git}/objects/info/alternates"), format!("{common}/objects\n"));
    let config = common.join("config");
    let settings = read_text(config.as_std_path()).unwrap_or_default();
    plan.add_text(&format!("{git}/config"), config_text(config.as_str(), &settings));
    let mut rules = read_text(common.join("info/exclude").as_std_path()).unwrap_or_default();
    rules += &format!("\n{}\n", excluded.join("\n"));
    plan.add_text(&format!("{git}/info/exclude"), rules);
    Ok(())
}

fn add_copy(
    plan: &mut Plan,
    checkout: &Checkout,
    from: &Path,
    to: &[u8],
) -> Result<(), pota_fs::Error> {
    let stat = checkout.stat(as_bytes(from));
    let Some(stat) = stat.map_err(|error| checkout.error("read", as_bytes(from), error))? else {
        return Ok(());
    };
    match stat.kind {
        FileKind::Directory => {
            for inner in entries(from) {
                add_copy(plan, checkout, &inner, &join(to, split(as_bytes(&inner)).1))?;
            }
        }
        FileKind::File | FileKind::Executable if !to.ends_with(b".lock") => {
            let file =
                CopiedFile { from: from.into(), stamp: stat.stamp, handling: Handling::Exact };
            plan.add(to, Item::Copied(Box::new(file)));
        }
        _ => {}
    }
    Ok(())
}

/// Includes the user's settings. Git reads a repository's format and the place of its work tree only
/// from the file itself, so the format is repeated here and the work tree is the scratch tree.
fn config_text(path: &str, settings: &str) -> String {
    let mut extensions = String::new();
    for line in settings.lines() {
        let key = line.split('=').next().unwrap_or(line).trim().to_lowercase();
        if matches!(key.as_str(), "objectformat" | "refstorage" | "partialclone") {
            extensions += &format!("{line}\n");
        }
    }
    let path = path.replace('\\', "\\\\").replace('"', "\\\"");
    format!(
        "[include]\n\tpath = \"{path}\"\n\
         [core]\n\trepositoryformatversion = {}\n\tbare = false\n\tfsmonitor = false\n\
         [gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[extensions]\n{extensions}",
        u8::from(!extensions.is_empty())
    )
}
