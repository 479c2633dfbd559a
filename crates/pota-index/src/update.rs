//! The commands that change an index. Each works out the new text, parses it again to see that it
//! names every file that it should, and only then writes.

use std::collections::HashSet;

use crate::check::{check, has_control, is_stale};
use crate::document::{ACTIVE, COMPLETED, Document, KNOWLEDGE};
use crate::edit::End;
use crate::index_dir::{ARCHIVE, Contents, MAX_FILES, MAX_INDEX_BYTES, is_reserved};
use crate::item::{self, Links, new_line, stem};
use crate::report::{Changes, Code, IndexReport};
use crate::{Error, IndexDir, IndexKind, PlanStatus, archive, page};

/// What the templates of Pota Harness 1.0 have where entries will be.
const PLACEHOLDERS: [(IndexKind, &str); 6] = [
    (IndexKind::Memory, "- Link detailed notes under `docs/memory/`."),
    (IndexKind::Memory, "- 자세한 기록은 `docs/memory/` 아래에 연결합니다."),
    (IndexKind::Plan, "- Link detailed plans under `docs/plan/`."),
    (IndexKind::Plan, "- Move completed topics here with evidence links."),
    (IndexKind::Plan, "- 상세 계획은 `docs/plan/` 아래에 연결합니다."),
    (IndexKind::Plan, "- 완료된 주제는 증거 링크와 함께 이곳으로 옮깁니다."),
];

#[derive(Clone, Copy, Debug, Default)]
pub struct IndexOptions<'a> {
    /// What a missing index starts as.
    pub template: &'a str,
    pub archives: bool,
    pub is_dry_run: bool,
}

impl IndexDir {
    /// Lists the files that are not listed, and refreshes the summaries of notes.
    pub fn index(&self, options: IndexOptions) -> Result<IndexReport, Error> {
        let idle = || Changes { dry_run: options.is_dry_run, ..Changes::default() };
        self.root.exclusively(|| {
            let mut contents = match self.load() {
                Ok(contents) => contents,
                Err(error) => {
                    let mut report = self.refusal(error)?;
                    report.changes = Some(idle());
                    return Ok(report);
                }
            };
            let (summaries, mut changes) = (contents.summaries(self.kind)?, idle());
            let mut index = contents
                .index
                .text
                .clone()
                .or((!contents.files.is_empty()).then(|| options.template.to_owned()));
            let mut archived = contents.archive.text.clone();
            if let Some(text) = &mut index {
                changes.removed_placeholders = self.drop_placeholders(text);
                changes.updated = self.refresh(text, &contents, &summaries);
                self.list_new(text, &contents, &summaries, &mut changes)?;
                if options.archives {
                    archive::archive(text, &mut archived, &mut changes);
                }
            }
            let stored = self.store(&mut contents, index, archived, options.is_dry_run);
            let mut report = check(self.kind, &contents, &summaries);
            report.changes = Some(match stored {
                Err(ref error @ Error::Unclosed(ref path)) => {
                    report.add(Code::UnclosedFence, path, error.to_string());
                    idle()
                }
                stored => Changes { changed: stored?, ..changes },
            });
            Ok(report)
        })
    }

    /// Writes a new note or plan, and its line in the index. Returns its path.
    pub fn create(
        &self,
        topic: &str,
        page: &str,
        summary: &str,
        template: &str,
    ) -> Result<String, Error> {
        let name =
            stem(topic.trim()).to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        let file = format!("{name}.md");
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if !is_plain || !item::is_safe(&name) || is_reserved(self.kind, &file) {
            return Err(Error::Name(topic.to_owned()));
        }
        self.root.exclusively(|| {
            let mut contents = self.load()?;
            if contents.folder.as_ref().is_some_and(|folder| folder.contains(&file)) {
                return Err(Error::Exists(self.kind.path(&name)));
            }
            if contents.files.len() >= MAX_FILES {
                return Err(Error::TooMany(self.kind.directory()));
            }
            let mut text = contents.index.text.clone().unwrap_or_else(|| template.to_owned());
            self.drop_placeholders(&mut text);
            if !self.parse(&text).files().any(|listed| listed == file) {
                let section = if self.kind == IndexKind::Memory { KNOWLEDGE } else { ACTIVE };
                text = self.parse(&text).with_lines(
                    section,
                    End::Bottom,
                    &[new_line(self.kind, &file, summary)],
                );
            }
            contents.files = vec![file.clone()];
            let (index, archived) = (Some(text), contents.archive.text.clone());
            self.vet(&contents, &index, &archived)?;
            self.create_folder()?.replace_shared(&file, page.as_bytes())?;
            self.store(&mut contents, index, archived, false).map(|_| self.kind.path(&name))
        })
    }

    /// Moves a plan's entry to the top of the completed ones. Returns whether it was not there yet.
    pub fn complete(&self, plan: &str) -> Result<bool, Error> {
        let name = stem(plan.rsplit('/').next().unwrap_or(plan));
        self.root.exclusively(|| {
            let mut contents = self.load()?;
            let document = self.parse(contents.index.as_str());
            let find = |title| {
                let section = document.section(title)?;
                document
                    .entries()
                    .find(|(file, item)| stem(file) == name && item.section == Some(section))
            };
            let (file, item) = match (find(ACTIVE), find(COMPLETED)) {
                (Some(entry), _) => entry,
                (None, Some(_)) => return Ok(false),
                (None, None) => return Err(Error::NotActive(plan.to_owned())),
            };
            let rest = document.without([item.block.clone()]);
            let text = self.parse(&rest).with_lines(
                COMPLETED,
                End::Top,
                &document.lines_at(item.block.clone()),
            );
            contents.files = vec![file.to_owned()];
            let archived = contents.archive.text.clone();
            self.store(&mut contents, Some(text), archived, false)
        })
    }

    pub(crate) fn parse<'a>(&self, text: &'a str) -> Document<'a> {
        Document::parse(text, self.kind, Links::FromRoot)
    }

    fn drop_placeholders(&self, text: &mut String) -> usize {
        let document = self.parse(text);
        let is_placeholder = |block: &str| PLACEHOLDERS.contains(&(self.kind, block.trim_end()));
        let blocks = document.listed().map(|item| item.block.clone());
        let cuts: Vec<_> = blocks.filter(|block| is_placeholder(&text[block.clone()])).collect();
        let count = cuts.len();
        *text = document.without(cuts);
        count
    }

    fn refresh(
        &self,
        text: &mut String,
        contents: &Contents,
        summaries: &[Option<String>],
    ) -> Vec<String> {
        let document = self.parse(text);
        let (names, splices): (Vec<_>, Vec<_>) = document
            .entries()
            .filter(|(_, item)| item.files.len() == 1)
            .filter_map(|(file, item)| {
                let summary = summaries[contents.position(file)?].as_ref()?;
                let line = item.block.start..item.block.start + item.line.len();
                (is_stale(&document, item, summary) || has_control(item.summary()))
                    .then(|| (stem(file).to_owned(), (line, item.with_summary(summary))))
            })
            .unzip();
        *text = document.spliced(splices);
        names
    }

    fn list_new(
        &self,
        text: &mut String,
        contents: &Contents,
        summaries: &[Option<String>],
        changes: &mut Changes,
    ) -> Result<(), Error> {
        let named = self.named(text, contents.archive.as_str());
        let (mut open, mut done) = (Vec::new(), Vec::new());
        for (file, declared) in
            contents.files.iter().zip(summaries).filter(|(file, _)| !named.contains(file.as_str()))
        {
            let (name, page) = (stem(file).to_owned(), contents.page(self.kind, file)?);
            let (summary, is_done) = match self.kind {
                IndexKind::Memory => {
                    (declared.clone().or_else(|| page::guessed_summary(&page)), false)
                }
                IndexKind::Plan => (page::title(&page), page::is_completed(&page)),
            };
            if is_done { &mut done } else { &mut open }.push(new_line(
                self.kind,
                file,
                summary.as_ref().unwrap_or(&name),
            ));
            if self.kind == IndexKind::Plan {
                changes.placed.insert(
                    name.clone(),
                    if is_done { PlanStatus::Completed } else { PlanStatus::Active },
                );
            }
            changes.added.push(name);
        }
        let section = if self.kind == IndexKind::Memory { KNOWLEDGE } else { ACTIVE };
        *text = self.parse(text).with_lines(section, End::Bottom, &open);
        *text = self.parse(text).with_lines(COMPLETED, End::Top, &done);
        Ok(())
    }

    fn named<'a>(&self, index: &'a str, archive: &'a str) -> HashSet<&'a str> {
        self.parse(index)
            .files()
            .chain(Document::parse(archive, self.kind, Links::FromFolder).files())
            .collect()
    }

    /// Refuses new texts that would not name every file of `contents`, and all that the old ones did.
    fn vet(
        &self,
        contents: &Contents,
        index: &Option<String>,
        archive: &Option<String>,
    ) -> Result<(), Error> {
        let archive_path = format!("{}/{ARCHIVE}", self.kind.directory());
        let named = self
            .named(index.as_deref().unwrap_or_default(), archive.as_deref().unwrap_or_default());
        let before = self.named(contents.index.as_str(), contents.archive.as_str());
        if !before.is_subset(&named) && *archive != contents.archive.text {
            return Err(Error::Unclosed(archive_path));
        }
        if !before.is_subset(&named)
            || !contents.files.iter().all(|file| named.contains(file.as_str()))
        {
            return Err(Error::Unclosed(self.kind.index().to_owned()));
        }
        for (old, new, path) in [
            (&contents.index, index, self.kind.index()),
            (&contents.archive, archive, &archive_path),
        ] {
            if old.text != *new {
                old.ensure_exact(path)?;
            }
            if new.as_ref().is_some_and(|text| text.len() as u64 > MAX_INDEX_BYTES) {
                let cause = pota_fs::Cause::TooLarge { limit: MAX_INDEX_BYTES };
                return Err(pota_fs::Error { action: "write", path: path.into(), cause }.into());
            }
        }
        Ok(())
    }

    /// The archive goes first, so that a crash between the two repeats an entry and loses none.
    fn store(
        &self,
        contents: &mut Contents,
        index: Option<String>,
        archive: Option<String>,
        is_dry_run: bool,
    ) -> Result<bool, Error> {
        self.vet(contents, &index, &archive)?;
        let is_changed = (&index, &archive) != (&contents.index.text, &contents.archive.text);
        if let Some(text) =
            archive.as_ref().filter(|_| !is_dry_run && archive != contents.archive.text)
        {
            self.create_folder()?.replace_shared(ARCHIVE, text.as_bytes())?;
        }
        if let Some(text) = index.as_ref().filter(|_| !is_dry_run && index != contents.index.text) {
            self.root.replace_shared(self.kind.index(), text.as_bytes())?;
        }
        (contents.index.text, contents.archive.text) = (index, archive);
        Ok(is_changed)
    }
}
