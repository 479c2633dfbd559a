//! What an agent should know is there. It comes from the index and the listing, never from a note.

use std::collections::HashSet;

use serde::Serialize;

use crate::document::{ACTIVE, COMPLETED};
use crate::item::stem;
use crate::{Error, IndexDir};

#[derive(Debug)]
pub struct IndexSummary {
    /// In the order of the index, then those that it lacks.
    pub files: Vec<ListedFile>,
    /// Whether the index lacks a file, or lists one that is gone.
    pub has_drifted: bool,
    pub has_archive: bool,
}

#[derive(Debug)]
pub struct ListedFile {
    pub name: String,
    pub summary: String,
    pub standing: Option<PlanStatus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanStatus {
    Active,
    Completed,
}

impl IndexDir {
    pub fn recall(&self) -> Result<IndexSummary, Error> {
        let contents = self.load()?;
        let document = self.parse(contents.index.as_str());
        let standings = [
            (document.section(ACTIVE), PlanStatus::Active),
            (document.section(COMPLETED), PlanStatus::Completed),
        ];
        let mut unseen: HashSet<_> = contents.files.iter().map(String::as_str).collect();
        let mut files = Vec::new();
        for item in document.listed().chain(&document.items) {
            for (position, file) in
                item.files.iter().enumerate().filter(|(_, file)| unseen.remove(*file))
            {
                let standing = standings
                    .iter()
                    .find(|(section, _)| section.is_some() && *section == item.section);
                let summary = if position == 0 { item.summary() } else { "" }.to_owned();
                files.push(ListedFile {
                    name: stem(file).to_owned(),
                    summary,
                    standing: standing.map(|found| found.1),
                });
            }
        }
        let rest = contents.files.iter().filter(|file| unseen.contains(file.as_str()));
        files.extend(rest.map(|file| ListedFile {
            name: stem(file).to_owned(),
            summary: String::new(),
            standing: None,
        }));
        let has_archive = contents.archive.text.is_some();
        let is_dead = |file: &str| {
            contents.position(file).is_none() && !crate::index_dir::is_reserved(self.kind, file)
        };
        let has_drifted =
            !unseen.is_empty() && !has_archive || document.entries().any(|(file, _)| is_dead(file));
        Ok(IndexSummary { files, has_drifted, has_archive })
    }
}
