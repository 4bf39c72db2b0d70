//! `each`, which writes an entry of a list once for several variables.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json};

/// Reads a list, in which an entry with `each` stands for one entry for each item of that.
pub fn repeated<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let mut entries = Vec::new();
    for mut entry in Vec::<Map<String, Json>>::deserialize(input)? {
        let items = entry.remove("each");
        let entry = Json::Object(entry);
        let Some(Json::Array(items)) = items else {
            entries.push(entry);
            continue;
        };
        for item in items {
            let replacements = match item {
                Json::Object(by_name) => by_name,
                single => Map::from_iter([("each".to_owned(), single)]),
            };
            let mut copy = entry.clone();
            replace(&mut copy, &replacements);
            entries.push(copy);
        }
    }
    entries.into_iter().map(|entry| T::deserialize(entry).map_err(D::Error::custom)).collect()
}

/// A string that is just `$name` becomes that value. In a longer one, `$name` becomes its text.
fn replace(value: &mut Json, replacements: &Map<String, Json>) {
    match value {
        Json::String(text) if text.contains('$') => {
            if let Some(whole) = text.strip_prefix('$').and_then(|name| replacements.get(name)) {
                *value = whole.clone();
                return;
            }
            for (name, replacement) in replacements {
                if let Some(replacement) = replacement.as_str() {
                    *text = text.replace(&format!("${name}"), replacement);
                }
            }
        }
        Json::Array(items) => items.iter_mut().for_each(|item| replace(item, replacements)),
        Json::Object(fields) => fields.values_mut().for_each(|field| replace(field, replacements)),
        _ => {}
    }
}
