//! Text follows the user's language. JSON and the prefixes that scripts look for do not.

use pota_testkit::Scratch;

use crate::{Project, assert_has, assert_transcript, project, with_goal};

const COMMANDS: [&str; 6] =
    ["status", "doctor", "toolcheck", "init --dry-run", "install --dry-run", "goal finish"];

/// For each locale, a sentence that each of [`COMMANDS`] prints. English comes first.
const SENTENCES: [(&str, [&str; 6]); 8] = [
    (
        "en_US",
        [
            "Next: pota goal verify task-1",
            "Run `pota install`.",
            "Detected stacks: go",
            "Pota found no way in which this project is checked, so it proposes no pota.toml.",
            "Without --dry-run, this would make these changes:",
            "these tasks are not completed: task-1, task-2",
        ],
    ),
    (
        "ko_KR",
        [
            "다음: pota goal verify task-1",
            "`pota install` 명령을 실행하세요.",
            "감지된 스택: go",
            "이 프로젝트의 검사 방법을 찾지 못해 pota.toml을 제안하지 않습니다.",
            "--dry-run 없이 실행하면 다음과 같이 바뀝니다:",
            "완료되지 않은 작업이 있습니다: task-1, task-2",
        ],
    ),
    (
        "ja_JP",
        [
            "次: pota goal verify task-1",
            "`pota install` を実行してください。",
            "検出したスタック: go",
            "このプロジェクトのチェック方法が見つからなかったため、pota.toml は提案しません。",
            "--dry-run を外すと、次の変更を行います:",
            "未完了のタスクがあります: task-1, task-2",
        ],
    ),
    (
        "zh_CN",
        [
            "下一步：pota goal verify task-1",
            "请运行 `pota install`。",
            "检测到的技术栈：go",
            "未发现此项目的检查方式，因此不提议 pota.toml。",
            "去掉 --dry-run 后将做出以下更改：",
            "这些任务尚未完成：task-1, task-2",
        ],
    ),
    (
        "es_ES",
        [
            "Siguiente: pota goal verify task-1",
            "Ejecuta `pota install`.",
            "Tecnologías detectadas: go",
            "Pota no encontró cómo se comprueba este proyecto, así que no propone un pota.toml.",
            "Sin --dry-run, se harían estos cambios:",
            "estas tareas no están completadas: task-1, task-2",
        ],
    ),
    (
        "fr_FR",
        [
            "Ensuite : pota goal verify task-1",
            "Lancez `pota install`.",
            "Technologies détectées : go",
            "Pota n'a pas trouvé comment ce projet est vérifié ; il ne propose donc pas de pota.toml.",
            "Sans --dry-run, ces modifications seraient faites :",
            "ces tâches ne sont pas terminées : task-1, task-2",
        ],
    ),
    (
        "de_DE",
        [
            "Als Nächstes: pota goal verify task-1",
            "`pota install` ausführen.",
            "Erkannte Stacks: go",
            "Pota hat nicht gefunden, wie dieses Projekt geprüft wird, und schlägt keine pota.toml vor.",
            "Ohne --dry-run würde Folgendes geändert:",
            "diese Aufgaben sind nicht erledigt: task-1, task-2",
        ],
    ),
    (
        "pt_BR",
        [
            "A seguir: pota goal verify task-1",
            "Execute `pota install`.",
            "Tecnologias detectadas: go",
            "O Pota não descobriu como este projeto é verificado, por isso não propõe um pota.toml.",
            "Sem --dry-run, estas alterações seriam feitas:",
            "estas tarefas não foram concluídas: task-1, task-2",
        ],
    ),
];

fn go_project_with_goal() -> Scratch {
    let scratch = with_goal(2);
    scratch.write("cart.go", "");
    scratch
}

fn printed(scratch: &Scratch, locale: &str, command: &str) -> String {
    scratch.run(&format!("LC_ALL= LANG={locale}.UTF-8 pota {command}")).to_string()
}

#[test]
fn each_command_prints_the_translation_in_place_of_the_english() {
    let scratch = go_project_with_goal();
    let (_, english) = SENTENCES[0];
    for (locale, sentences) in SENTENCES {
        for (index, command) in COMMANDS.iter().enumerate() {
            let text = printed(&scratch, locale, command);
            assert_has(&text, &[sentences[index]]);
            assert_eq!(text.contains(english[index]), locale == "en_US", "{locale}:\n{text}");
        }
    }
}

#[test]
fn a_language_with_no_translation_gets_english() {
    let scratch = go_project_with_goal();
    for command in COMMANDS {
        assert_eq!(printed(&scratch, "sw_KE", command), printed(&scratch, "en_US", command));
    }
}

#[test]
fn json_and_prefixes_are_not_translated() {
    let scratch = go_project_with_goal();
    for command in ["status --json", "doctor --json", "install --dry-run --json", "goal status"] {
        assert_eq!(printed(&scratch, "ko_KR", command), printed(&scratch, "en_US", command));
    }
    for (locale, _) in SENTENCES {
        assert_has(
            &printed(&scratch, locale, "goal finish"),
            &["Pota goal error: ", "Pota hint: "],
        );
    }
}

#[test]
fn korean() {
    let mut scratch = project();
    scratch.set("LC_ALL", "ko_KR.UTF-8");
    scratch.start(r#"[{"title":"장바구니","checks":{"a":["test","-d","src"],"b":["test","-d","web"],"c":["test","-d","lib"]}}]"#);
    assert_transcript!(
        &scratch,
        "pota goal verify\npota status\npota init && cat PLAN.md && pota plan check > /dev/null"
    );
    assert_has(
        scratch.hook("claude/stop.first").text(),
        &["끝나지 않았습니다", "`pota goal verify task-1 --complete`"],
    );
}
