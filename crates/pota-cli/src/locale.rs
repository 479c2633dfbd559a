//! Messages in the user's language. JSON, codes and prefixes never come from here.

use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

macro_rules! catalogues {
    ($($language:literal),+) => { [$(($language, include_str!(concat!("../locales/", $language, ".ftl")))),+] };
}

const CATALOGUES: [(&str, &str); 8] = catalogues!["en", "ko", "ja", "zh", "es", "fr", "de", "pt"];

static LANGUAGE: OnceLock<String> = OnceLock::new();
static BUNDLE: OnceLock<FluentBundle<FluentResource>> = OnceLock::new();

/// The message with this id, and these arguments.
macro_rules! say {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::locale::message($id, &[$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use say;

/// Until this is called, and for a language that pota lacks, messages are in English.
pub(crate) fn speak(language: String) {
    let _ = LANGUAGE.set(language);
}

pub(crate) fn is_korean() -> bool {
    LANGUAGE.get().is_some_and(|language| language == "ko")
}

pub(crate) fn message(id: &str, arguments: &[(&str, fluent_bundle::FluentValue)]) -> String {
    let bundle = BUNDLE.get_or_init(|| {
        let own = CATALOGUES
            .into_iter()
            .find(|(name, _)| LANGUAGE.get().is_some_and(|language| language == name));
        let (language, text) = own.unwrap_or(CATALOGUES[0]);
        let mut bundle = FluentBundle::new_concurrent(language.parse().into_iter().collect());
        // Its invisible marks would end up in commands that people copy.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(
            FluentResource::try_new(text.to_owned()).expect("the catalogues are tested"),
        );
        bundle
    });
    let pattern =
        bundle.get_message(id).and_then(|message| message.value()).expect("every id is tested");
    bundle
        .format_pattern(pattern, Some(&FluentArgs::from_iter(arguments.to_vec())), &mut Vec::new())
        .into_owned()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    /// By id, a message's arguments and code spans.
    fn shape(text: &str) -> BTreeMap<String, BTreeSet<String>> {
        assert!(FluentResource::try_new(text.to_owned()).is_ok(), "{}", &text[..200]);
        let joined = text.replace("\n ", " ");
        let messages = joined.lines().filter_map(|line| line.split_once(" = "));
        let parts = |body: &str| {
            let arguments = body.split('$').skip(1).filter_map(|rest| rest.split(' ').next());
            arguments.chain(body.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
        };
        messages.map(|(id, body)| (id.to_owned(), parts(body))).collect()
    }

    #[test]
    fn every_catalogue_has_the_english_keys_arguments_and_commands() {
        CATALOGUES.iter().for_each(|(language, text)| {
            assert_eq!(shape(text), shape(CATALOGUES[0].1), "{language}")
        });
    }

    #[test]
    fn the_source_uses_just_those_keys_and_gives_each_argument() {
        let (mut paths, mut source) =
            (vec![pota_testkit::workspace().join("crates/pota-cli/src")], String::new());
        while let Some(path) = paths.pop() {
            paths.extend(
                path.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path()),
            );
            source.extend(std::fs::read_to_string(&path).unwrap_or_default().split_whitespace());
        }
        let (english, mut used) = (shape(CATALOGUES[0].1), BTreeSet::new());
        for (id, rest) in
            source.split(concat!("say", "!(\"")).skip(1).filter_map(|call| call.split_once('"'))
        {
            let arguments = english[id].iter().filter(|part| {
                rest.starts_with(',') && CATALOGUES[0].1.contains(&format!("${part} "))
            });
            arguments.for_each(|name| {
                assert!(
                    rest[..rest.floor_char_boundary(300)].contains(&format!(",{name}=")),
                    "{id}: {name}"
                )
            });
            used.insert(id);
        }
        assert_eq!(used, english.keys().map(String::as_str).collect());
    }
}
