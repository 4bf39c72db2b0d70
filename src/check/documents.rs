//! Whether a file of YAML or JSON is Kubernetes', which is decided from what it parses to.

use std::path::Path;

use crate::ansible::sniff;
use crate::kube::{self, Unread};
use crate::live::Listed;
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
    /// The first document that has `metadata`, and only one of `apiVersion` and `kind`.
    half_an_object: Option<Span>,
}

/// The endings of the files that kubectl takes from a folder.
pub fn is_applied_by_kubectl(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

impl<'a> Documents<'a> {
    pub fn read(sources: &'a Sources, file: FileId) -> Self {
        let mut documents = Self {
            sources,
            file,
            listed: Listed::default(),
            problem: None,
            has_an_object: false,
            has_a_mapping: false,
            half_an_object: None,
        };
        let outcome = yaml::each_object(sources, file, &mut |value| documents.add(value));
        documents.problem = outcome.err().or(documents.problem);
        documents
    }

    fn add(&mut self, value: &Value) {
        self.has_a_mapping |= value.as_map().is_some();
        if kube::is_an_object(value) {
            self.has_an_object = true;
        } else if value.at(&["metadata", "name"]).is_some() && value.get("apiVersion").or(value.get("kind")).is_some() {
            self.half_an_object = self.half_an_object.or(value.span.map(Span::start));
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
        let is_meant_as_objects = self.half_an_object.is_some()
            || (source.text.contains("apiVersion") && !sniff::may_be_inventory(source.name.as_ref(), &source.text));
        if self.has_objects() || is_meant_as_objects { self.into_written().map(Some) } else { Ok(None) }
    }

    /// As kubectl would take it.
    fn into_written(mut self) -> Result<Listed, Failure> {
        match self.problem {
            Some(Problem::Failed(failure)) => return Err(failure),
            Some(Problem::Refused(refusal)) => {
                self.listed.objects.omissions.refuse(&template::with_help(self.sources, refusal));
            }
            None => {}
        }
        Ok(self.listed)
    }

    /// For a file that was met in a folder. It may be a template or a patch, so less of what is wrong with it is an error.
    pub fn into_found(self, path: &Path) -> Result<Option<Listed>, Failure> {
        let name = path.display().to_string();
        let only = |kind: Unread, why| {
            let mut listed = Listed::default();
            listed.objects.add_unread(kind.object(&name, why));
            Ok(Some(listed))
        };
        if !self.has_objects() {
            return match self.half_an_object {
                Some(span) if is_applied_by_kubectl(path) => {
                    let why =
                        Unknown::new("it lacks an `apiVersion` or a `kind`, so kubectl would refuse it", Some(span));
                    only(Unread::File, why.remedy("add what it lacks, if it is a manifest"))
                }
                _ => Ok(None),
            };
        }
        let refusal = match &self.problem {
            Some(Problem::Refused(refusal)) => Some(refusal),
            _ => None,
        };
        if let Some(why) = template::unrendered(self.sources, self.file, path, refusal) {
            return only(Unread::Template, why);
        }
        // A script or a page of notes may quote a manifest.
        if refusal.is_some() && !is_applied_by_kubectl(path) {
            return Ok(None);
        }
        let mut listed = self.into_written()?;
        let fragments: Vec<_> = listed.objects.list.extract_if(.., |object| object.is_fragment()).collect();
        if let Some(fragment) = fragments.first() {
            let why = Unknown::new("it has only a part of an object, as a patch does", fragment.name.span);
            let why = why.remedy("name it in the kustomization that it is for, or make it whole");
            listed.objects.add_unread(Unread::File.object(&name, why));
        }
        Ok(Some(listed))
    }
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
