//! `--tasks` as people and agents really write it.

use crate::{Project, assert_transcript, project, with_goal};

#[test]
fn a_broken_plan_is_pointed_at_and_changes_nothing() {
    let scratch = with_goal(1);
    let before = scratch.state_text();
    assert_transcript!(
        &scratch,
        r#"
        pota goal replan --tasks '[{"title":"A",}]'
        pota goal replan --tasks '[{"title":"A"'
        printf '[\n  {"title": "A"},\n  {"title": 7}\n]' | pota goal replan --tasks -
        pota goal replan --tasks '[{"title":"A","checks":{"unit":"npm test"}}]'
        pota goal replan --tasks '[{"id":"a","title":"A","dependsOn":["b"]},{"id":"b","title":"B"}]'
        pota goal replan --tasks '["A",{"title":"B","dependsOn":["task-9"]}]'
        pota goal replan --tasks '[{"id":"a","title":"A"},{"id":"a","title":"B"}]'
        pota goal replan --tasks '[{"title":"A","writeScope":["../elsewhere"]}]'
        pota goal replan --tasks '[]'
        pota goal replan --tasks @missing.json
        pota goal verify task-9
        "#
    );
    assert_eq!(scratch.state_text(), before);

    let empty = project();
    assert_eq!(empty.run("pota goal start --goal G --tasks '[{'").code, Some(2));
    assert!(!empty.pota_home().exists());
}

#[test]
fn a_file_gives_the_same_tasks_however_it_was_saved() {
    let clean = "[\n{\"title\": \"장바구니\", \"dependsOn\": []},\n\"B\"\n]\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tasks = |bytes: Vec<u8>| {
        let scratch = project();
        scratch.write("../tasks.json", bytes);
        scratch.sh("pota goal start --goal G --tasks @../tasks.json");
        scratch.report()["tasks"].clone()
    };
    let expected = tasks(clean.into());
    assert_eq!(expected[0]["title"], "장바구니");
    let texts = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}\n\n{}", clean.trim_end()),
        clean.replace("title", "Title").replace("dependsOn", "depends_on"),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(tasks(saved), expected);
    }
}
