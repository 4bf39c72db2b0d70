//! What an edit of YAML may change beyond its own bytes.

use std::collections::HashMap;

use super::edits::NewTexts;
use crate::model::Edit;
use crate::source::yaml::Outline;
use crate::source::{FileId, Sources, yaml};

/// By file, the values that an alias uses.
#[derive(Default)]
pub struct Aliases(HashMap<FileId, Outline>);

impl Aliases {
    pub fn objection(&mut self, sources: &Sources, edits: &[Edit]) -> Option<String> {
        for edit in edits {
            let (file, edited) = (edit.span.file, edit.span.range());
            let outline = self.0.entry(file).or_insert_with(|| yaml::outline(&sources[file].text));
            if outline.aliased.iter().any(|value| value.start <= edited.end && edited.start <= value.end) {
                return Some("the value has an anchor, and is used in another place too".to_owned());
            }
        }
        None
    }
}

/// Whether the new text of some file gives a mapping the same key twice, so that one value is lost.
pub fn repeats_a_key(sources: &Sources, texts: &NewTexts) -> bool {
    let replaced_keys = |text: &str| yaml::outline(text).replaced_keys;
    texts.values().any(|new| replaced_keys(&new.text) > replaced_keys(&sources[new.file].text))
}
