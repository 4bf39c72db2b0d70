//! Kubernetes objects, kustomizations and node tables into the model.

pub mod controller;
pub mod essentials;
pub mod field;
pub mod identity;
pub mod kinds;
pub mod node;
pub mod object;
pub mod resources;
pub mod selectors;
pub mod storage;
pub mod table;
pub mod template;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use controller::Controller;
pub use object::{Body, Object};

use crate::config::Pool;
use crate::installer::starlingx;
use crate::model::{Finding, Replicas, Rule, Severity};
use crate::operator::Pin;
use crate::source::{
    Failure, FileId, FileKind, LongJson, Problem, Refusal, SourceFile, Sources, Span, Text, Unknown, Value, limits,
    yaml,
};

/// The objects of some files.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub objects: Vec<Object>,
    pub findings: Vec<Finding>,
    /// Whether something that belongs in it was not read.
    pub has_gap: bool,
    /// Why the nodes given may not be all.
    pub node_gap: Option<Arc<Unknown>>,
    pub pins: Vec<Pin>,
    /// Every file that has a say in it.
    pub files: Vec<PathBuf>,
    pub pools: Vec<Pool>,
    pub has_snapshot: bool,
    /// Whether it has a file that is not a snapshot.
    pub has_own_files: bool,
    /// The resources that the snapshot lacks, for want of a permission.
    pub forbidden: Vec<Text>,
}

/// Whether the text is a table of nodes, or has an object at its top level.
pub fn is_kubernetes(text: &str) -> bool {
    has_objects(text) || table::is_table(text) || starlingx::tables::is_table(text)
}

fn has_objects(text: &str) -> bool {
    let is_json = text.trim_start().starts_with('{')
        && text.contains("apiVersion")
        && text.contains("kind")
        && !text.contains("\"_meta\"");
    let has_key = |key: &str| text.lines().any(|line| line.starts_with(key));
    is_json || (has_key("apiVersion:") && has_key("kind:")) || starlingx::is_armada(text)
}

/// Whether a file met in a folder is worth a look.
pub fn has_its_ending(path: &Path) -> bool {
    path.extension().is_none_or(|ending| {
        ["yaml", "yml", "json", "txt", "j2"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    })
}

impl Batch {
    /// A template that was `found`, and not named, is only noted.
    pub fn read(sources: &mut Sources, mut source: SourceFile, found: Option<&Path>) -> Result<Self, Failure> {
        let of_hosts = !has_objects(&source.text) && starlingx::tables::is_table(&source.text);
        let is_table = of_hosts || table::is_table(&source.text);
        if is_table {
            source.kind = FileKind::Table;
        }
        let template_at = ["{{", "{%"].iter().filter_map(|mark| source.text.find(mark)).min().filter(|_| !is_table);
        let mut batch = Self { files: vec![source.name.as_str().into()], ..Self::default() };
        let file = sources.add(source);
        let outcome = if is_table {
            let read = if of_hosts { starlingx::tables::read } else { table::read };
            read(&sources[file].text, file).map(|nodes| batch.objects = nodes).map_err(Problem::from)
        } else {
            batch.read_objects(sources, file)
        };
        let is_in_chart = |path: &Path| {
            path.ancestors().any(|folder| {
                folder.ends_with("templates") && sources.disk.exists(&folder.with_file_name("Chart.yaml"))
            })
        };
        let is_template = |path: &Path| {
            outcome.is_err() || is_in_chart(path) || path.extension().is_some_and(|ending| ending == "j2")
        };
        if let Some(at) = template_at.filter(|_| found.is_some_and(is_template)) {
            let note = Finding::new(Rule::NotRead, Severity::Note, "a template was passed over")
                .at(Span::point(file, at), "not rendered");
            return Ok(Self { findings: vec![note.help(RENDER_FIRST)], has_own_files: true, ..Self::default() });
        }
        batch.has_own_files = !batch.has_snapshot;
        for fragment in batch.objects.extract_if(.., |object| found.is_some() && object.is_fragment()) {
            let note =
                Finding::new(Rule::NotRead, Severity::Note, "a part of a workload, such as a patch, was passed over");
            batch.findings.push(note.at(fragment.name.span, "this has no name or no pod template"));
        }
        match outcome {
            Err(Problem::Failed(failure)) => return Err(failure),
            Err(Problem::Refused(refusal)) => batch.refuse(&if template_at.is_some() {
                refusal.help(format!("if this is a template, {RENDER_FIRST}"))
            } else {
                refusal
            }),
            Ok(()) => {}
        }
        Ok(batch)
    }

    pub fn refuse(&mut self, refusal: &Refusal) {
        self.findings.push(Finding::refusal(Rule::InvalidObject, Severity::Error, refusal));
        self.has_gap = true;
    }

    pub fn read_dump(sources: &mut Sources, input: LongJson) -> Result<Self, Failure> {
        let files = vec![input.name.as_str().into()];
        crate::live::dump::read(sources, input, false).map(|batch| Self {
            files,
            has_own_files: !batch.has_snapshot,
            ..batch
        })
    }

    pub fn read_cluster(sources: &mut Sources, snapshot: &[u8]) -> Result<Self, Failure> {
        crate::live::dump::read(sources, LongJson::new("the cluster".to_owned(), Vec::new(), Box::new(snapshot)), true)
    }

    pub fn read_objects(&mut self, sources: &Sources, file: FileId) -> Result<(), Problem> {
        let mut failure = None;
        yaml::each_object(sources, file, &mut |value| {
            failure = failure.take().or_else(|| self.read_object(value, None).err())
        })?;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// The items of a `PodList` and its like take their type from the list.
    pub fn read_object(&mut self, value: &Value, inherited: Option<(&str, &str)>) -> Result<(), Failure> {
        let text = |key: &str| value.get(key).and_then(Value::as_str);
        let mut repeated = value.as_map().into_iter().flat_map(|map| &map.shadowed);
        if let Some(kind) = repeated.find(|entry| entry.key.as_str() == Some("kind")) {
            let finding = Finding::warning(Rule::NotRead, "two objects are in one document, and the first is lost");
            self.findings.push(finding.at(kind.span(), "a later `kind` replaces this").help("put `---` between them"));
        }
        match (text("apiVersion").zip(text("kind")).or(inherited), value.get("items").and_then(Value::as_list)) {
            (Some((_, crate::live::snapshot::KIND)), items) => {
                items.unwrap_or_default().iter().try_for_each(|item| self.read_object(item, None))?;
                self.close_snapshot(value)?;
            }
            (Some((version, kind)), Some(items)) if kind.ends_with("List") => {
                let inherited = kind.strip_suffix("List").map(|kind| (version, kind));
                items.iter().try_for_each(|item| self.read_object(item, inherited))?;
            }
            (Some((version, kind)), _) => match kinds::misnamed(value, version, kind) {
                Some(finding) => {
                    self.findings.push(finding);
                    self.has_gap = true;
                }
                None => Object::read(value, version, kind).into_iter().try_for_each(|object| self.add(object))?,
            },
            (None, _) if value.get("schema").is_some() => self.objects.extend(starlingx::read_armada(value)),
            (None, _) => {
                let refusal = |span: Span| {
                    Refusal::new(span.start(), "this is not an object: it needs an `apiVersion` and a `kind`")
                };
                let is_meant_as_one = value.get("metadata").and_then(|metadata| metadata.get("name")).is_some()
                    || value.as_list().is_some();
                value.span.filter(|_| is_meant_as_one).into_iter().for_each(|span| self.refuse(&refusal(span)));
            }
        }
        Ok(())
    }

    pub fn add(&mut self, object: Object) -> Result<(), Failure> {
        if let Some(&Controller { replicas: Replicas::Exactly(count), replicas_at, .. }) = object.controller() {
            controller::limit_replicas(count, replicas_at)?;
        }
        self.objects.push(object);
        Ok(())
    }

    pub fn append(&mut self, other: Self) {
        // A dump is not worth copying.
        if self.objects.is_empty() {
            self.objects = other.objects
        } else {
            self.objects.extend(other.objects)
        }
        self.has_snapshot |= other.has_snapshot;
        self.has_own_files |= other.has_own_files;
        self.forbidden.extend(other.forbidden);
        self.findings.extend(other.findings);
        self.has_gap |= other.has_gap;
        self.pins.extend(other.pins);
        self.files.extend(other.files);
    }

    pub fn is_empty(&self) -> bool {
        self.objects.iter().all(|object| matches!(object.body, Body::Data))
            && self.findings.is_empty()
            && !self.has_snapshot
            && self.pools.is_empty()
    }

    pub fn has_nodes(&self) -> bool {
        self.objects.iter().any(|object| matches!(object.body, Body::Node { .. } | Body::Row(_)))
    }

    /// Whether it holds anything to place, and not just a cluster as it stands.
    pub fn has_workloads(&self) -> bool {
        self.objects
            .iter()
            .any(|object| matches!(object.body, Body::Custom) || (object.controller().is_some() && !object.is_live))
    }

    /// Its nodes, and all else that describes a cluster, to share with other targets.
    pub fn cluster_part(&self) -> Self {
        let is_cluster = |object: &&Object| {
            (object.is_live || !object.is_namespaced() || matches!(object.body, Body::Data)) && object.errors.is_empty()
        };
        Self {
            objects: self.objects.iter().filter(is_cluster).cloned().collect(),
            has_gap: self.has_gap,
            files: self.files.clone(),
            has_snapshot: self.has_snapshot,
            forbidden: self.forbidden.clone(),
            ..Self::default()
        }
    }

    pub fn limit_pods(&self) -> Result<(), Failure> {
        let mut total = 0;
        for controller in self.objects.iter().filter(|object| !object.is_live).filter_map(Object::controller) {
            total += if let Replicas::Exactly(count) = controller.replicas { count } else { 0 };
            if total > limits::PODS {
                return Err(Failure::at(
                    controller.replicas_at,
                    format!("this is over the limit of {} pods a target", limits::PODS),
                ));
            }
        }
        Ok(())
    }

    /// Those that hold objects read from a cluster.
    pub fn dumped_files(&self) -> foldhash::HashSet<FileId> {
        self.objects.iter().filter(|object| object.is_live).filter_map(|object| object.file).collect()
    }

    /// What is wrong with the files, whatever the cluster.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = [self.findings.clone(), self.repeats()].concat();
        findings.extend(self.note_forbidden());
        findings.extend(
            self.objects
                .iter()
                .filter(|object| object.doubt.is_none())
                .flat_map(|object| object.errors.iter().cloned()),
        );
        findings
    }
}

const RENDER_FIRST: &str = "pipe in what it renders to: helm template CHART | nodefit check - nodes.yaml";
