//! Keeps the JSON Schemas under `schemas/` in step with the types that they describe.

use std::path::Path;
use std::{env, fs};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

pub fn hold<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.schema.json"));
    let current = format!("{:#}\n", settings.into_generator().into_root_schema_for::<T>().to_value());
    if env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == current, "{name} is stale: run INSTA_UPDATE=always cargo test");
}
