//! `pota guide`: the method, as the skills teach it.

use pota_core::models::all as catalogues;
use pota_hosts::guide;

use crate::console;
use crate::failure::Failure;

pub(crate) fn run(page: Option<&str>) -> Result<(), Failure> {
    let Some(name) = page else {
        let lines =
            guide::pages().into_iter().map(|(name, path)| format!("  {name:16}pota://{path}\n"));
        return console::print(&format!(
            "`pota guide PAGE` prints one of these, by either name:\n{}",
            lines.collect::<String>()
        ));
    };
    let unknown = || {
        Failure::Usage(format!(
            "there is no page {}; `pota guide` lists them",
            pota_text::name(name, 100)
        ))
    };
    let text = guide::page(name).ok_or_else(unknown)?;
    console::print(&console::respelled(&text.replace("<models>", &models())))
}

pub(crate) fn template(name: &str) -> &'static str {
    let korean = (console::reader().locale == pota_core::Locale::KOREAN)
        .then(|| guide::page(&format!("templates/{}", name.replace(".md", ".ko.md"))));
    korean
        .flatten()
        .or_else(|| guide::page(&format!("templates/{name}")))
        .expect("the templates are built in, and tested")
}

fn models() -> String {
    let rows = catalogues().into_iter().map(|models| {
        format!(
            "\n| {} | {} | {} | {} | {} |",
            models.host, models.fast, models.balanced, models.stronger, models.design[0]
        )
    });
    format!(
        "| Host | fast | balanced | stronger | strongest |\n|---|---|---|---|---|{}",
        rows.collect::<String>()
    )
}
