//! The committed JSON Schemas are those of the types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

/// A key with a default is optional in what pota reads, and always there in what it writes.
pub enum Form {
    Read,
    Written,
}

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
