//! Files that hold Go's or Jinja's templates. None is filled in.

use std::path::Path;

use crate::model::{Finding, Rule, Severity};
use crate::source::{FileId, Refusal, Sources, Span};

const RENDER_FIRST: &str = "pipe in what it renders to: helm template CHART | nodefit check - nodes.yaml";

fn first_tag(text: &str) -> Option<usize> {
    ["{{", "{%"].iter().filter_map(|mark| text.find(mark)).min()
}

/// Adds a word on templates to the refusal of a file that has a tag.
pub fn with_help(sources: &Sources, refusal: Refusal) -> Refusal {
    match first_tag(&sources[refusal.span.file].text) {
        Some(_) => refusal.help(format!("if this is a template, {RENDER_FIRST}")),
        None => refusal,
    }
}

/// A note to give in the place of its objects, if a file that was met in a folder is a template.
///
/// A plain manifest may have a tag inside a string, so a file that `parses` needs another sign.
pub fn passed_over(sources: &Sources, file: FileId, path: &Path, parses: bool) -> Option<Finding> {
    let tag = first_tag(&sources[file].text)?;
    let is_of_a_chart =
        |folder: &Path| folder.ends_with("templates") && sources.disk.exists(&folder.with_file_name("Chart.yaml"));
    if parses && !path.ancestors().any(is_of_a_chart) && path.extension().is_none_or(|ending| ending != "j2") {
        return None;
    }
    let note = Finding::new(Rule::NotRead, Severity::Note, "a template was passed over");
    Some(note.at(Span::point(file, tag), "not rendered").help(RENDER_FIRST))
}
