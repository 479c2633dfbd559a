//! Other languages than English.

use crate::{Project, assert_has, assert_transcript, project, with_goal};

const LANGUAGES: [&str; 7] = ["ko_KR", "ja_JP", "zh_CN", "es_ES", "fr_FR", "de_DE", "pt_BR"];

#[test]
fn text_changes_with_the_language_and_json_and_prefixes_do_not() {
    let scratch = with_goal(2);
    scratch.write("cart.go", "");
    let printed = |language: &str, command: &str| {
        scratch.run(&format!("LC_ALL= LANG={language}.UTF-8 pota {command}")).to_string()
    };
    for command in
        ["status", "doctor", "toolcheck", "init --dry-run", "install --dry-run", "goal finish"]
    {
        let english = printed("en_US", command);
        assert_eq!(printed("sw_KE", command), english);
        assert!(
            LANGUAGES.iter().all(|language| printed(language, command) != english),
            "{command}"
        );
    }
    for command in ["status --json", "doctor --json", "install --dry-run --json", "goal status"] {
        assert_eq!(printed("ko_KR", command), printed("en_US", command));
    }
    assert_has(&printed("ja_JP", "goal finish"), &["Pota goal error: ", "Pota hint: "]);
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
        &["끝나지 않았습니다", "`pota goal verify task-1`"],
    );
}
