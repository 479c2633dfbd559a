//! Advice that never blocks. Each piece is given once for its cause.

use camino::{Utf8Path, Utf8PathBuf};
use pota_goal::{State, TaskStatus, TreePath};
use pota_guard::{Activity, ParsedCommand};
use pota_hosts::Reply;
use pota_text::{name, names};

use crate::Fault;
use crate::tongue::say;
use crate::tools::Call;

const LARGE_FILE: u64 = 256 << 10;
const CAUSES_KEPT: usize = 500;
const FOREIGN: [&str; 8] =
    ["node_modules", ".venv", "venv", "site-packages", "vendor", "target", ".next", "Pods"];
const CODE: [&str; 24] = [
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "py", "php", "java", "kt", "swift",
    "go", "rs", "rb", "c", "cc", "cpp", "h", "cs", "scala", "dart", "ex",
];
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "pdf"];

pub(crate) struct Reminder {
    cause: String,
    text: String,
}

impl Call<'_> {
    pub(crate) fn remind(&self, reminder: Option<Reminder>) -> Result<Reply, Fault> {
        let Some(Reminder { cause, text }) = reminder.filter(|_| self.guard.settings.reminders)
        else {
            return Ok(Reply::default());
        };
        let cause = pota_text::clip(&cause, 400);
        let is_new = self.session(|session| {
            session.reminded.len() < CAUSES_KEPT && session.reminded.insert(cause.clone())
        })?;
        Ok(if is_new == Some(true) { Reply::context(text) } else { Reply::default() })
    }

    pub(crate) fn about_habit(
        &self,
        habit: &Activity,
        reading: &ParsedCommand,
        state: Option<&State>,
    ) -> Option<Reminder> {
        match habit {
            Activity::PrintsWhole(path) => self.about_reading(path),
            Activity::Searches(path) => {
                let inner = FOREIGN[..2]
                    .iter()
                    .map(|folder| path.join(folder))
                    .find(|folder| folder.is_dir());
                self.about_searching(inner.as_ref().unwrap_or(path))
            }
            Activity::Commits => self.about_commit(reading, state?),
            _ => None,
        }
    }

    pub(crate) fn about_reading(&self, path: &Utf8Path) -> Option<Reminder> {
        let size = self.guard.cwd.join(path).metadata().ok()?.len();
        let is_text = !PICTURES.contains(&&*path.extension().unwrap_or_default().to_lowercase());
        let text = say!(
            self.process.tongue(),
            "Pota: {} has {} kB. Search it, or read only the lines that you need.",
            "Pota: {} 파일은 {} kB입니다. 검색하거나 필요한 줄만 읽으세요.",
            name(path.file_name()?, 80),
            size / 1000
        );
        (size > LARGE_FILE && is_text).then(|| Reminder { cause: format!("large {path}"), text })
    }

    pub(crate) fn about_searching(&self, path: &Utf8Path) -> Option<Reminder> {
        // A search of one package in there is meant.
        let folder = path.file_name().filter(|folder| FOREIGN.contains(folder))?;
        let text = say!(
            self.process.tongue(),
            "Pota: this searches all of {folder}, which is large and not the project's own code. Leave it out, or name one package in it.",
            "Pota: {folder} 전체를 검색하고 있습니다. 크고, 프로젝트의 코드도 아닙니다. 제외하거나 패키지 하나만 지정하세요."
        );
        Some(Reminder { cause: format!("search {folder}"), text })
    }

    pub(crate) fn about_scope(&self, paths: &[Utf8PathBuf], state: &State) -> Option<Reminder> {
        let active = || state.tasks_with(TaskStatus::Active);
        let own = active().find(|task| {
            self.process.task() == Some(task.id.as_str())
                || self.event.agent.is_some() && task.assigned_agent_id == self.event.agent
        });
        let tasks: Vec<_> = own.map_or_else(|| active().collect(), |task| vec![task]);
        let scopes =
            tasks.iter().map(|task| task.write_scope.as_ref()).collect::<Option<Vec<_>>>()?;
        let is_note = |path: &TreePath| {
            pota_core::NOTE_AND_PLAN_PATHS
                .iter()
                .any(|kept| Utf8Path::new(path.as_str()).starts_with(kept))
        };
        let is_outside = |path: &TreePath| {
            !is_note(path) && !scopes.iter().copied().flatten().any(|scope| scope.contains(path))
        };
        let (path, task) = (
            paths.iter().filter_map(|path| self.in_tree(path)).find(is_outside)?,
            &tasks.first()?.id,
        );
        let text = say!(
            self.process.tongue(),
            "Pota: {} is outside the write scope of {}. Undo that edit, or widen the scope with a replan.",
            "Pota: {} 파일은 {} 작업의 수정 범위 밖입니다. 되돌리거나 replan으로 범위를 넓히세요.",
            name(path.as_str(), 64),
            name(task.as_str(), 32)
        );
        Some(Reminder { cause: format!("scope {task} {path}"), text })
    }

    fn about_commit(&self, reading: &ParsedCommand, state: &State) -> Option<Reminder> {
        let scoped: Vec<_> = state
            .tasks()
            .iter()
            .filter_map(|task| Some((&task.id, task.write_scope.as_ref()?)))
            .collect();
        let workspace = (scoped.len() > 1).then(|| self.process.workspace(self.store).ok())??;
        let added: Vec<_> = reading
            .activities()
            .filter_map(|habit| if let Activity::Stages(path) = habit { Some(path) } else { None })
            .collect();
        let mut files = if added.is_empty() { Vec::new() } else { workspace.uncommitted() };
        files
            .retain(|file| added.iter().any(|path| self.store.root().join(file).starts_with(path)));
        let files: Vec<TreePath> = files
            .into_iter()
            .chain(workspace.staged())
            .filter_map(|file| file.parse().ok())
            .take(1000)
            .collect();
        let holds = |scope: &[TreePath], file| scope.iter().any(|path| path.contains(file));
        let owned: Vec<_> = files
            .iter()
            .filter(|file| scoped.iter().any(|(_, scope)| holds(scope, file)))
            .collect();
        // Scopes may overlap, and then one task may well account for all of it.
        let is_of_one = scoped.iter().any(|(_, scope)| owned.iter().all(|file| holds(scope, file)));
        let tasks: Vec<_> = scoped
            .iter()
            .filter(|(_, scope)| owned.iter().any(|file| holds(scope, file)))
            .map(|(id, _)| *id)
            .collect();
        let tasks = names(&tasks, 3, 24);
        let text = say!(
            self.process.tongue(),
            "Pota: this commit spans the tasks {tasks}. A commit for each is easier to review and undo.",
            "Pota: 이 커밋은 여러 작업({tasks})에 걸쳐 있습니다. 작업마다 커밋하면 검토하고 되돌리기 쉽습니다."
        );
        (!is_of_one).then(|| Reminder { cause: format!("commit {tasks}"), text })
    }

    /// For an edit that no goal holds the session to.
    pub(crate) fn note_edit(&self, paths: &[Utf8PathBuf]) -> Result<(), Fault> {
        let is_code = |path: &&Utf8PathBuf| {
            self.guard.settings.reminders && CODE.contains(&path.extension().unwrap_or_default())
        };
        let Some(path) = paths.iter().filter(is_code).find_map(|path| self.in_tree(path)) else {
            return Ok(());
        };
        self.session(|session| {
            session.unchecked = session.unchecked.take().or(Some(path.as_str().to_owned()))
        })
        .map(drop)
    }

    /// For the person, as the turn ends.
    pub(crate) fn about_turn(&self) -> Result<Option<String>, Fault> {
        let path = self.session(|session| session.unchecked.take())?.flatten();
        Ok(path.map(|path| say!(self.process.tongue(), "Pota: code was edited in this turn ({}), and nothing was run afterwards to check it.", "Pota: 이번 턴에 코드를 수정했지만({}) 그 뒤로 아무 검사도 실행하지 않았습니다.", name(&path, 80))))
    }

    fn in_tree(&self, path: &Utf8Path) -> Option<TreePath> {
        let path = self.guard.place().locate(&self.guard.cwd, path.as_str());
        path.strip_prefix(self.store.root()).ok()?.as_str().parse().ok()
    }
}
