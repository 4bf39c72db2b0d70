//! Files that hold Go's or Jinja's templates, and are not filled in.

use std::path::Path;

use crate::kube::{Object, Unread};
use crate::source::{FileId, Refusal, Sources, Span, Unknown};

const JINJA_ENDINGS: [&str; 3] = ["j2", "jinja", "jinja2"];
const OTHER_ENDINGS: [&str; 6] = ["tpl", "tmpl", "gotmpl", "tftpl", "template", "erb"];
const RENDER_FIRST: &str = "pipe in what it renders to: ... | nodefit check - nodes.yaml";

fn has_one_of(endings: &[&str], path: &Path) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub fn is_jinja(path: &Path) -> bool {
    has_one_of(&JINJA_ENDINGS, path)
}

pub fn is_named_like_one(path: &Path) -> bool {
    is_jinja(path) || has_one_of(&OTHER_ENDINGS, path)
}

fn how_to_name(path: &str) -> String {
    format!(
        "to have it filled in, name it beside its inventory: nodefit check -i INVENTORY {path}, or by its name or `*.j2` in a target's `paths`"
    )
}

/// What stands for a Jinja template that is named, unless an inventory fills it in.
pub fn without_an_inventory(sources: &Sources, file: FileId) -> Object {
    let source = &sources[file];
    let tag = Span::point(file, first_tag(&source.text).unwrap_or(0));
    let why = Unknown::new("there is no single inventory to fill it in from", Some(tag));
    Unread::Template.object(&source.name, why.remedy(how_to_name(&source.name)))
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
    Some(if is_jinja(path) { why.remedy(how_to_name(&sources[file].name)) } else { why.remedy(RENDER_FIRST) })
}
