//! Checks that the JSON Schemas in `docs/schemas/` match the types that they describe.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

/// Whether a schema describes what pota reads or what it writes. The two differ, because a key with
/// a default is optional on reading and always present on writing.
pub enum Form {
    Read,
    Written,
}

/// Asserts that `docs/schemas/<name>.json` is the schema of `T`.
#[track_caller]
pub fn assert_schema<T: JsonSchema>(name: &str, form: Form) {
    let settings = match form {
        Form::Read => SchemaSettings::draft2020_12(),
        Form::Written => SchemaSettings::draft2020_12().for_serialize(),
    };
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), name.into());
    let text = format!("{:#}\n", schema.as_value());
    crate::assert_generated(&format!("docs/schemas/{name}.json"), &text);
}
