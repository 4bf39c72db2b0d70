//! What a target's files hold, but for its inventory: objects, and StarlingX's tables.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::installer::starlingx::{self, Row};
use crate::kube::{self, Body, Object, Objects, Omissions, table};
use crate::live::client::Snapshot;
use crate::live::{self, Coverage, Listed};
use crate::model::{Finding, Kind, Rule, Severity};
use crate::operator::Operators;
use crate::render::{Pin, kustomize, template};
use crate::source::{Failure, FileId, FileKind, LongJson, Opened, Problem, SourceFile, Sources, yaml};

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub objects: Objects,
    pub host_rows: Vec<Row>,
    pub pins: Vec<Pin>,
    pub coverage: Coverage,
    /// Whether it has a file that is not a snapshot.
    pub has_own_files: bool,
    /// Every file that has a say in it.
    pub files: Vec<PathBuf>,
    /// How to read it again.
    pub parts: Vec<Part>,
}

/// One of the inputs of a target.
#[derive(Clone, Debug)]
pub enum Part {
    NamedFile(PathBuf),
    /// A file that was met in a folder, and so may be a template or a patch.
    FoundFile(PathBuf),
    Kustomization(PathBuf),
    LiveCluster,
    /// Only what these say of the cluster.
    ClusterOf(Vec<Part>),
}

/// Whether the text is a table of nodes, or has an object at its top level.
pub fn is_kubernetes(text: &str) -> bool {
    kube::has_documents(text) || table::is_table(text) || starlingx::tables::is_table(text)
}

/// Reads the inputs of targets.
pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub operators: &'a Operators,
    pub cluster: Option<&'a Snapshot>,
}

impl Reader<'_> {
    pub fn parts(&mut self, parts: &[Part]) -> Result<Contents, Failure> {
        let mut contents = Contents::default();
        for part in parts {
            contents.append(match part {
                Part::NamedFile(path) | Part::FoundFile(path) => {
                    let opened = self.sources.disk.open(path)?;
                    if is_long_dump(&opened) {
                        self.dump(opened, part.clone())?
                    } else {
                        self.file(opened.whole()?, part.clone())?
                    }
                }
                Part::Kustomization(path) => self.kustomization(path, &mut kustomize::Outlines::default())?,
                Part::LiveCluster => self.live_cluster()?,
                Part::ClusterOf(parts) => self.parts(parts)?.cluster_part(),
            });
        }
        Ok(contents)
    }

    pub fn dump(&mut self, opened: Opened, part: Part) -> Result<Contents, Failure> {
        let input = opened.into_json();
        let files = vec![input.name.as_str().into()];
        let listed = live::read_dump(self.sources, input, false)?;
        Ok(Contents { files, ..self.finished(listed, part) })
    }

    fn live_cluster(&mut self) -> Result<Contents, Failure> {
        let Some(snapshot) = self.cluster else { return Ok(Contents::default()) };
        let input = LongJson::new("the cluster".to_owned(), Vec::new(), Box::new(&snapshot.text[..]));
        let listed = live::read_dump(self.sources, input, true)?;
        Ok(self.finished(listed, Part::LiveCluster))
    }

    pub fn kustomization(&mut self, path: &Path, outlines: &mut kustomize::Outlines) -> Result<Contents, Failure> {
        let rendered = kustomize::build(self.sources, path)?;
        let mut listed = Listed::default();
        listed.objects.omissions = rendered.omissions;
        for document in &rendered.documents {
            listed.add_document(document)?;
        }
        let mut files = Vec::from_iter(outlines.of(self.sources, path)?.used);
        files.push(path.to_owned());
        let contents = self.finished(listed, Part::Kustomization(path.to_owned()));
        Ok(Contents { files, pins: rendered.pins, has_own_files: true, ..contents })
    }

    pub fn file(&mut self, mut source: SourceFile, part: Part) -> Result<Contents, Failure> {
        let is_of_hosts = !kube::has_documents(&source.text) && starlingx::tables::is_table(&source.text);
        let is_table = is_of_hosts || table::is_table(&source.text);
        if is_table {
            source.kind = FileKind::Table;
        }
        let files = vec![source.name.as_str().into()];
        let file = self.sources.add(source);
        let text = &self.sources[file].text;
        let mut listed = Listed::default();
        let mut host_rows = Vec::new();
        let outcome = if is_of_hosts {
            starlingx::tables::read(text, file).map(|rows| host_rows = rows)
        } else if is_table {
            table::read(text, file).map(|nodes| listed.objects.list = nodes)
        } else {
            listed = self.documents(file, &part)?;
            Ok(())
        };
        if let Err(refusal) = outcome {
            listed.objects.omissions.refuse(&refusal);
        }
        Ok(Contents { files, host_rows, ..self.finished(listed, part) })
    }

    fn documents(&self, file: FileId, part: &Part) -> Result<Listed, Failure> {
        let mut listed = Listed::default();
        let mut failure = None;
        let outcome = yaml::each_object(self.sources, file, &mut |value| {
            if failure.is_none() {
                failure = listed.add(value, None).err();
            }
        });
        let problem = outcome.err().or(failure.map(Problem::Failed));
        if let Part::FoundFile(path) = part {
            if let Some(note) = template::passed_over(self.sources, file, path, problem.is_none()) {
                let mut nothing = Listed::default();
                nothing.objects.omissions.findings.push(note);
                return Ok(nothing);
            }
            pass_over_fragments(&mut listed.objects);
        }
        match problem {
            Some(Problem::Failed(failure)) => return Err(failure),
            Some(Problem::Refused(refusal)) => {
                listed.objects.omissions.refuse(&template::with_help(self.sources, refusal))
            }
            None => {}
        }
        Ok(listed)
    }

    fn finished(&self, Listed { mut objects, coverage }: Listed, part: Part) -> Contents {
        self.operators.recognise(&mut objects.list);
        Contents { objects, has_own_files: !coverage.has_snapshot, coverage, parts: vec![part], ..Contents::default() }
    }
}

pub fn is_long_dump(opened: &Opened) -> bool {
    opened.is_long() && live::is_dump(opened.head())
}

fn pass_over_fragments(objects: &mut Objects) {
    for fragment in objects.list.extract_if(.., |object| object.is_fragment()) {
        let note =
            Finding::new(Rule::NotRead, Severity::Note, "a part of a workload, such as a patch, was passed over");
        objects.omissions.findings.push(note.at(fragment.name.span, "this has no name or no pod template"));
    }
}

impl Contents {
    pub fn append(&mut self, other: Self) {
        self.objects.append(other.objects);
        self.host_rows.extend(other.host_rows);
        self.pins.extend(other.pins);
        self.coverage.append(other.coverage);
        self.has_own_files |= other.has_own_files;
        self.files.extend(other.files);
        self.parts.extend(other.parts);
    }

    pub fn is_empty(&self) -> bool {
        self.objects.list.iter().all(|object| matches!(object.body, Body::Data))
            && self.objects.omissions.findings.is_empty()
            && self.host_rows.is_empty()
            && !self.coverage.has_snapshot
    }

    pub fn has_nodes(&self) -> bool {
        !self.host_rows.is_empty() || self.objects.list.iter().any(|object| object.kind == Kind::Node)
    }

    /// Whether it holds anything to place, and not just a cluster as it stands.
    pub fn has_workloads(&self) -> bool {
        self.objects.list.iter().any(Object::may_make_pods)
    }

    pub fn has_errors(&self) -> bool {
        self.objects.omissions.findings.iter().any(Finding::is_error)
            || self.objects.list.iter().any(|object| object.unverified.is_none() && !object.errors.is_empty())
    }

    /// Its nodes, and all else that describes a cluster, to share with other targets.
    pub fn cluster_part(&self) -> Self {
        let is_of_the_cluster = |object: &&Object| {
            (object.is_live || !object.is_namespaced() || matches!(object.body, Body::Data)) && object.errors.is_empty()
        };
        Self {
            objects: Objects {
                list: self.objects.list.iter().filter(is_of_the_cluster).cloned().collect(),
                omissions: Omissions { findings: Vec::new(), is_partial: self.objects.omissions.is_partial },
            },
            host_rows: self.host_rows.clone(),
            coverage: self.coverage.clone(),
            files: self.files.clone(),
            parts: vec![Part::ClusterOf(self.parts.clone())],
            ..Self::default()
        }
    }

    /// The files that hold objects which were read from a cluster.
    pub fn dumped_files(&self) -> HashSet<FileId> {
        self.objects.list.iter().filter(|object| object.is_live).filter_map(|object| object.file).collect()
    }
}
