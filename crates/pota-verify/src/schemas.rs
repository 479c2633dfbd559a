//! The committed JSON Schemas are those of the types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn assert_current<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), name.into());
    pota_testkit::assert_generated(
        &format!("docs/schemas/{name}.json"),
        &format!("{:#}\n", schema.as_value()),
    );
}

#[test]
fn the_schemas_are_current() {
    let (read, written) =
        (SchemaSettings::draft2020_12, || SchemaSettings::draft2020_12().for_serialize());
    assert_current::<pota_goal::State>("state", written());
    assert_current::<pota_goal::HistoryRecord>("history", read());
    assert_current::<crate::checkpoint::List>("checkpoints", written());
    assert_current::<crate::reflection::Stored>("reflections", written());
    assert_current::<crate::Settings>("config", read());
    assert_current::<crate::Policy>("policy", read());
}
