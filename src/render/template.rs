//! Files that hold Go's or Jinja's templates. None is filled in.

use std::path::Path;

use crate::source::{FileId, Refusal, Sources, Span, Unknown};

const ENDINGS: [&str; 9] = ["j2", "jinja", "jinja2", "tpl", "tmpl", "gotmpl", "tftpl", "template", "erb"];
const RENDER_FIRST: &str = "pipe in what it renders to: ... | nodefit check - nodes.yaml";

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn first_tag(text: &str) -> Option<usize> {
    ["{{", "{%", "%{", "<%"].iter().filter_map(|mark| text.find(mark)).min()
}

/// Adds a word on templates to the refusal of a file that has a tag.
pub fn with_help(sources: &Sources, refusal: Refusal) -> Refusal {
    match first_tag(&sources[refusal.span.file].text) {
        Some(_) => refusal.help(format!("if this is a template, {RENDER_FIRST}")),
        None => refusal,
    }
}

/// Why a file that was met in a folder is not to be read as it stands, if it is a template. `refusal` is why it is not YAML.
///
/// A plain manifest may have a tag inside a string, so a file that parses needs a template's name.
pub fn unrendered(sources: &Sources, file: FileId, path: &Path, refusal: Option<&Refusal>) -> Option<Unknown> {
    let tag = first_tag(&sources[file].text).map(|offset| Span::point(file, offset));
    let why = match refusal {
        _ if is_named_like_one(path) => Unknown::new("it is not rendered", Some(tag.or(refusal.map(|it| it.span))?)),
        Some(refusal) if tag.is_some() => {
            Unknown::new("it is not YAML as it stands, and is not rendered", Some(refusal.span))
        }
        _ => return None,
    };
    Some(why.remedy(RENDER_FIRST))
}
