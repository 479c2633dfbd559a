//! Turns the catalogue in `locales/` into Rust: one struct for each message, with a field for each
//! of its arguments. A wrong id or a missing argument is then a compile error, and neither program
//! parses Fluent when it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fluent_syntax::ast::{
    Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey,
};

#[path = "src/message/encoding.rs"]
mod encoding;

use encoding::{ARGUMENT, END_PLURAL, LANGUAGES, NEXT_LANGUAGE, OTHERWISE, PLURAL, PROGRAM};

/// The text of one message in one language.
#[derive(Default)]
struct Template {
    encoded: String,
    arguments: Vec<String>,
}

fn main() {
    println!("cargo::rerun-if-changed=locales");
    let catalogues = LANGUAGES.map(read_catalogue);
    for (language, catalogue) in LANGUAGES.iter().zip(&catalogues) {
        for id in catalogue.keys() {
            assert!(catalogues[0].contains_key(id), "{language} has `{id}`, and English does not");
        }
    }
    let mut code = String::new();
    for (id, pattern) in &catalogues[0] {
        let english = encode(pattern, Vec::new());
        let mut translations = vec![english.encoded.clone()];
        for (language, catalogue) in LANGUAGES.iter().zip(&catalogues).skip(1) {
            let Some(pattern) = catalogue.get(id) else {
                translations.push(String::new());
                continue;
            };
            let translation = encode(pattern, english.arguments.clone());
            assert_eq!(translation.arguments, english.arguments, "arguments of {id} in {language}");
            let (ours, theirs) = (code_spans(&english.encoded), code_spans(&translation.encoded));
            assert_eq!(theirs, ours, "the commands of {id} in {language}");
            translations.push(translation.encoded);
        }
        let joined = translations.join(&NEXT_LANGUAGE.to_string());
        write_struct(&mut code, id, &english.arguments, joined.trim_end_matches(NEXT_LANGUAGE));
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("catalogue.rs"), code).expect("OUT_DIR is writable");
}

fn read_catalogue(language: &str) -> BTreeMap<String, Pattern<String>> {
    let mut messages = BTreeMap::new();
    for file in fs::read_dir(Path::new("locales").join(language)).expect("the folder exists") {
        let path = file.expect("the folder can be listed").path();
        let text = fs::read_to_string(&path).expect("the file is text");
        let resource = fluent_syntax::parser::parse(text)
            .unwrap_or_else(|(_, errors)| panic!("{}: {errors:?}", path.display()));
        for entry in resource.body {
            if let Entry::Message(message) = entry {
                let id = message.id.name;
                let pattern = message.value.unwrap_or_else(|| panic!("{id} has no text"));
                let earlier = messages.insert(id.clone(), pattern);
                assert!(earlier.is_none(), "{id} is defined twice in {language}");
            }
        }
    }
    messages
}

/// `arguments` are those that are known already. Any other that the pattern uses is added.
fn encode(pattern: &Pattern<String>, arguments: Vec<String>) -> Template {
    let mut template = Template { encoded: String::new(), arguments };
    template.push_pattern(pattern);
    template.encoded = template.encoded.replace("`pota ", &format!("`{PROGRAM} "));
    template
}

impl Template {
    fn push_pattern(&mut self, pattern: &Pattern<String>) {
        for element in &pattern.elements {
            match element {
                PatternElement::TextElement { value } => self.encoded.push_str(value),
                PatternElement::Placeable { expression } => self.push_expression(expression),
            }
        }
    }

    fn push_expression(&mut self, expression: &Expression<String>) {
        match expression {
            Expression::Inline(InlineExpression::StringLiteral { value }) => {
                self.encoded.push_str(&fluent_syntax::unicode::unescape_unicode_to_string(value));
            }
            Expression::Inline(InlineExpression::VariableReference { id }) => {
                self.push_argument(ARGUMENT, &id.name);
            }
            Expression::Select {
                selector: InlineExpression::VariableReference { id },
                variants,
            } => {
                let variant = |wanted: &str| {
                    let found = variants.iter().find(|variant| {
                        matches!(&variant.key, VariantKey::Identifier { name } if name == wanted)
                    });
                    let found = found.filter(|_| variants.len() == 2);
                    &found.expect("a selector has the variants `one` and `other`").value
                };
                self.push_argument(PLURAL, &id.name);
                self.push_pattern(variant("one"));
                self.encoded.push(OTHERWISE);
                self.push_pattern(variant("other"));
                self.encoded.push(END_PLURAL);
            }
            other => panic!("the catalogue does not support {other:?}"),
        }
    }

    fn push_argument(&mut self, marker: char, name: &str) {
        let known = self.arguments.iter().position(|known| known == name);
        let index = known.unwrap_or_else(|| {
            self.arguments.push(name.to_owned());
            self.arguments.len() - 1
        });
        self.encoded.push(marker);
        self.encoded.push(char::from_digit(index as u32, 36).expect("there are few arguments"));
    }
}

/// What stands in backticks is typed by the reader, so a translation has to keep it.
fn code_spans(text: &str) -> BTreeSet<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

fn write_struct(code: &mut String, id: &str, arguments: &[String], translations: &str) {
    let name = id.replace('-', "_");
    let fields: String = arguments.iter().map(|field| format!("pub {field}: Message, ")).collect();
    let names = arguments.join(", ");
    writeln!(
        code,
        "pub struct {name} {{ {fields}}}
         impl From<{name}> for Message {{
             fn from({name} {{ {names} }}: {name}) -> Self {{
                 Self::from_catalogue({translations:?}, &mut [{names}])
             }}
         }}"
    )
    .expect("it writes to a string");
}
