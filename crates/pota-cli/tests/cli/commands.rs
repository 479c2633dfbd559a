//! Whole conversations with the command line.

use crate::{Project, assert_transcript, project, with_goal};

#[test]
fn a_goal_from_start_to_finish() {
    assert_transcript!(
        &project(),
        r#"
        pota status --check
        pota goal status
        pota goal verify
        pota goal start --goal 'Fix the cart' --tasks '[{"title":"Count","checks":{"unit":["grep","two","src/cart.txt","missing"]}},"Document"]' -- test -s README
        pota goal start --goal Another Task
        pota goal verify
        pota goal verify
        pota status
        echo two > src/cart.txt; touch missing
        pota goal verify
        pota goal task complete --quiet
        pota goal finish
        echo Cart > README; pota goal verify --quiet -- grep -q Cart README
        pota status
        pota goal complete
        pota goal finish
        pota status --check
        pota status --json
        rm README; pota status --check
        "#
    );
}

#[test]
fn tasks_side_by_side() {
    let scratch = project();
    let task = |id: &str, scope: &str| {
        format!(
            r#"{{"id":"{id}","title":"Part {id}","dependsOn":[],"writeScope":["{scope}"],"checks":{{"unit":["test","-d","src"]}}}}"#
        )
    };
    let parts = [
        ("a", "src"),
        ("b", "docs"),
        ("c", "src/cart.txt"),
        ("d", "web"),
        ("e", "api"),
        ("f", "db"),
    ];
    scratch.start(&format!("[{}]", parts.map(|(id, scope)| task(id, scope)).join(",")));
    assert_transcript!(
        &scratch,
        "
        pota goal task start c
        for id in b d e f; do pota goal task start $id --quiet; done
        pota goal verify
        pota goal verify a --quiet
        mkdir docs; touch docs/index.md; pota goal task complete a --quiet
        pota goal task block b --reason 'no outline yet' --quiet
        pota goal ready
        pota status
        "
    );
}

#[test]
fn heavy_work_has_gates() {
    let scratch = project();
    scratch.start(r#"[{"title":"Rewrite","route":"heavy","checks":{"unit":["test","-d","src"]}}]"#);
    assert_transcript!(
        &scratch,
        "
        pota goal assign task-1 --agent worker --quiet
        pota goal verify --quiet
        pota goal task complete --quiet
        pota goal assign task-1 --agent worker --effort high --quiet
        pota goal task complete --quiet
        pota goal task complete --allow-no-design-model 'none on this plan' --quiet
        pota goal finish --quiet
        pota status
        "
    );
}

#[test]
fn setting_a_goal_down() {
    assert_transcript!(
        &with_goal(1),
        "
        pota goal pause --reason '- which currency?' --quiet
        pota goal verify
        pota goal resume --quiet
        pota goal block
        pota goal block --reason 'no key for the bank' --quiet
        pota status
        pota goal cancel --reason 'not needed' --quiet
        pota status --check
        pota goal frobnicate
        "
    );
}

#[test]
fn a_finish_reminds_of_memory_until_the_plan_answers() {
    for (plan, is_reminded) in [("# Plan\n", true), ("# Plan\n\nMemory promotion: none\n", false)] {
        let scratch = project();
        scratch.write("docs/plan/cart.md", plan);
        scratch.sh("pota goal start --goal G --plan docs/plan/cart.md Task && pota goal verify -- test -d src");
        let ran = scratch.sh("pota goal finish -- test -d src");
        assert_eq!(ran.stderr.contains("Pota memory:"), is_reminded, "{ran}");
    }
}

#[test]
fn colour_is_for_those_who_want_it() {
    let scratch = with_goal(1);
    let is_coloured =
        |variables: &str| scratch.sh(&format!("{variables} pota status")).stdout.contains('\x1b');
    assert!(is_coloured("CLICOLOR_FORCE=1"));
    assert!(!is_coloured("") && !is_coloured("CLICOLOR_FORCE=1 NO_COLOR=1"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = with_goal(1);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(scratch.shell("pota goal status").stdout(writer).status().unwrap().success());
}
