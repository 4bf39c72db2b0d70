//! What an edit of YAML may change beyond its own bytes.

use std::collections::{HashMap, HashSet};

use super::Proposal;
use crate::model::Edit;
use crate::source::yaml::{self, Outline};
use crate::source::{FileId, Overlay, Sources};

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
pub fn repeats_a_key(sources: &Sources, proposals: &[Proposal], overlay: &Overlay) -> bool {
    let files: HashSet<_> = proposals.iter().flat_map(Proposal::edits).map(|edit| edit.span.file).collect();
    files.into_iter().map(|file| &sources[file]).any(|file| {
        let new = file.disk_id().and_then(|id| overlay.get(&id));
        new.is_some_and(|new| yaml::outline(new).replaced_keys > yaml::outline(&file.text).replaced_keys)
    })
}
