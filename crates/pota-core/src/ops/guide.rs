//! `pota guide`: the method, as the skills teach it.

use pota_hosts::guide;

use crate::error::Error;
use crate::message::Reader;
use crate::{models, msg};

pub use pota_hosts::guide::pages;

/// The page with this name or path, with commands that this reader can run.
pub fn page(name: &str, reader: &Reader) -> Result<String, Error> {
    let Some(text) = guide::page(name) else {
        return Err(Error::usage(msg!(error_no_page, name = pota_text::name(name, 100))));
    };
    Ok(reader.adapt_page(&text.replace("<models>", &models_table())))
}

fn models_table() -> String {
    let mut table =
        "| Host | fast | balanced | stronger | strongest |\n|---|---|---|---|---|".to_owned();
    for models in models::all() {
        table += &format!(
            "\n| {} | {} | {} | {} | {} |",
            models.host, models.fast, models.balanced, models.stronger, models.design[0]
        );
    }
    table
}
