//! Whether a file of YAML or JSON is Kubernetes', which is decided from what it parses to.

use std::path::Path;

use crate::ansible::sniff;
use crate::kube::{self, Unread};
use crate::live::Listed;
use crate::render::jinja::Filled;
use crate::render::template;
use crate::source::{Failure, FileId, Problem, Sources, Span, Unknown, Value, yaml};

/// A file, parsed as far as it goes.
pub struct Documents<'a> {
    sources: &'a Sources,
    file: FileId,
    listed: Listed,
    problem: Option<Problem>,
    has_an_object: bool,
    has_a_mapping: bool,
    /// The first document that is no object, and seems to be meant as one.
    half_an_object: Option<Span>,
    /// The first document that is neither empty nor an object.
    stray: Option<Span>,
}

/// The endings of the files that kubectl takes from a folder.
pub fn is_applied_by_kubectl(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

impl<'a> Documents<'a> {
    pub fn read(sources: &'a Sources, file: FileId) -> Self {
        Self::read_as(sources, file, Value::clone)
    }

    /// `meaning` gives what each document stands for.
    pub fn read_as(sources: &'a Sources, file: FileId, meaning: impl Fn(&Value) -> Value) -> Self {
        let mut documents = Self {
            sources,
            file,
            listed: Listed::default(),
            problem: None,
            has_an_object: false,
            has_a_mapping: false,
            half_an_object: None,
            stray: None,
        };
        let outcome = yaml::each_object(sources, file, &mut |value| documents.add(&meaning(value)));
        documents.problem = outcome.err().or(documents.problem);
        documents
    }

    fn add(&mut self, value: &Value) {
        self.has_a_mapping |= value.as_map().is_some();
        if kube::is_an_object(value) {
            self.has_an_object = true;
        } else if !value.is_null() && value.get("schema").is_none() {
            let start = value.span.map(Span::start);
            self.stray = self.stray.or(start);
            if is_half_an_object(value) {
                self.half_an_object = self.half_an_object.or(start);
            }
        }
        if self.problem.is_none() {
            self.problem = self.listed.add(value, None).err().map(Problem::Failed);
        }
    }

    /// Whether a table in its text may be only the value of some key.
    pub fn may_quote_a_table(&self) -> bool {
        let is_yaml = is_applied_by_kubectl(self.sources[self.file].name.as_ref());
        self.has_objects() || (is_yaml && self.has_a_mapping && self.problem.is_none())
    }

    fn has_objects(&self) -> bool {
        self.has_an_object || (self.problem.is_some() && looks_like_objects(&self.sources[self.file].text))
    }

    /// For a file that the user named. None if it shows no sign of objects.
    pub fn into_named(self) -> Result<Option<Listed>, Failure> {
        let source = &self.sources[self.file];
        let is_meant_as_objects = self.has_objects()
            || self.half_an_object.is_some()
            || (source.text.contains("apiVersion") && !sniff::may_be_inventory(source.name.as_ref(), &source.text));
        if is_meant_as_objects { self.into_written().map(Some) } else { Ok(None) }
    }

    /// For a template that has been filled in. A part that is unknown may be all that its text lacks.
    pub fn into_filled(self, filled: &Filled) -> Result<Listed, Failure> {
        let is_whole = self.problem.is_none() && self.stray.is_none();
        match filled.first_unknown() {
            Some(why) if !is_whole => {
                let mut listed = Listed::default();
                listed.objects.add_unread(Unread::Template.object(&self.sources[self.file].name, why));
                Ok(listed)
            }
            _ => self.into_written(),
        }
    }

    /// As kubectl would take it.
    pub fn into_written(mut self) -> Result<Listed, Failure> {
        let source = &self.sources[self.file];
        let objects = &mut self.listed.objects;
        match self.problem {
            Some(Problem::Failed(failure)) => return Err(failure),
            Some(Problem::Refused(refusal)) => objects.omissions.refuse(&template::with_help(self.sources, refusal)),
            None => {
                // Other tools mix their own documents with objects, so a stray one is no certain error.
                let is_unreported = objects.omissions.findings.iter().all(|finding| !finding.is_error());
                let is_for_kubectl = !objects.list.is_empty() || self.half_an_object.is_some();
                match self.stray {
                    Some(span) if is_unreported && is_for_kubectl => {
                        objects.add_unread(Unread::File.object(&source.name, not_an_object(span)));
                    }
                    Some(_) if !is_unreported => {}
                    _ => return Ok(self.listed),
                }
            }
        }
        objects.omissions.lacks_a_node |= mentions_a_node(&source.text);
        Ok(self.listed)
    }

    /// For a file that was met in a folder. It may be a template or a patch, so less of what is wrong with it is an error.
    pub fn into_found(self, path: &Path) -> Result<Option<Listed>, Failure> {
        let name = path.display().to_string();
        let text = &self.sources[self.file].text;
        if !self.has_objects() {
            let why = match (&self.problem, self.half_an_object) {
                _ if !is_applied_by_kubectl(path) => return Ok(None),
                (Some(Problem::Refused(refusal)), _) if has_keys_of_an_object(text) => {
                    Unknown::new("it is not YAML as it stands, and may hold objects", Some(refusal.span))
                        .remedy("mend it, if it is a manifest")
                }
                (_, Some(span)) => not_an_object(span),
                _ => return Ok(None),
            };
            let mut listed = Listed::default();
            listed.objects.add_unread(Unread::File.object(&name, why));
            listed.objects.omissions.lacks_a_node = mentions_a_node(text);
            return Ok(Some(listed));
        }
        let refusal = match &self.problem {
            Some(Problem::Refused(refusal)) => Some(refusal),
            _ => None,
        };
        if let Some(why) = template::unrendered(self.sources, self.file, path, refusal) {
            let mut listed = Listed::default();
            listed.objects.add_unread(Unread::Template.object(&name, why));
            return Ok(Some(listed));
        }
        // A script or a page of notes may quote a manifest.
        if refusal.is_some() && !is_applied_by_kubectl(path) {
            return Ok(None);
        }
        let mut listed = self.into_written()?;
        let fragments: Vec<_> = listed.objects.list.extract_if(.., |object| object.is_fragment()).collect();
        if let Some(fragment) = fragments.first() {
            let why = Unknown::new("it has only a part of an object, as a patch does", fragment.name.span);
            let why = why.remedy("name it in the kustomization that it is for, or add the fields that it lacks");
            listed.objects.add_unread(Unread::File.object(&name, why));
        }
        Ok(Some(listed))
    }
}

fn not_an_object(span: Span) -> Unknown {
    Unknown::new("a document in it lacks an `apiVersion` or a `kind`, so kubectl would refuse it", Some(span))
        .remedy("add what it lacks, if it is a manifest; a key may be misspelt or wrongly indented")
}

fn is_half_an_object(value: &Value) -> bool {
    if let Some([first, ..]) = value.as_list() {
        return kube::is_an_object(first);
    }
    let has = |key| value.get(key).is_some();
    let is_named = ["name", "generateName"].iter().any(|key| value.at(&["metadata", key]).is_some());
    // A first line that is indented too far ends the document.
    let is_one_key = value.as_map().is_some_and(|map| map.entries().count() == 1);
    (is_named && (has("apiVersion") || has("kind") || has("spec"))) || (is_one_key && has("apiVersion"))
}

/// Whether the text has the kind Node, a list of nodes or a snapshot. It need not parse.
pub fn mentions_a_node(text: &str) -> bool {
    text.match_indices("Node").any(|(at, _)| {
        let word = text[at..].split(|letter: char| !letter.is_alphanumeric()).next();
        let is_a_kind = text[..at].trim_end_matches([' ', ':', '"', '\'']).ends_with("kind");
        is_a_kind && matches!(word, Some("Node" | "NodeList" | "NodefitSnapshot"))
    })
}

/// For a text that does not parse: whether two of an object's keys start lines, however those are indented.
fn has_keys_of_an_object(text: &str) -> bool {
    let has = |key: &&str| text.lines().any(|line| line.trim_start().starts_with(key));
    ["apiVersion:", "kind:", "metadata:"].into_iter().filter(has).count() > 1
}

/// For a text that does not parse: whether `apiVersion` and `kind` seem to be keys at its top level.
fn looks_like_objects(text: &str) -> bool {
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']) && !line.starts_with("---");
    let Some(first) = text.lines().find(is_content) else { return false };
    let is_flow_style = first.trim_start().starts_with('{')
        && !["{{", "{%", "{#"].iter().any(|tag| first.trim_start().starts_with(tag));
    if is_flow_style {
        return text.contains("apiVersion") && text.contains("kind") && !text.contains("\"_meta\"");
    }
    let indentation = &first[..first.len() - first.trim_start().len()];
    let starts = |line: &str, key: &str| {
        let line = line.strip_prefix(indentation).unwrap_or(line).trim_start_matches(['"', '\'']);
        line.strip_prefix(key).is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
    };
    let has = |key| text.lines().any(|line| starts(line, key));
    (has("kind") && (has("apiVersion") || has("metadata"))) || (has("schema") && text.contains("armada/"))
}
