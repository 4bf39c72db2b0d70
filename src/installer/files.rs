//! The installers that have files of their own, and how such a file is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::machine;
use super::sniff::{has_signs, is_worth_parsing, top_words};
use super::{Context, NodeSource, Plan, k0sctl, k3s, kubeadm, openshift4, talos};
use crate::kube::{Object, Unread};
use crate::source::{Disk, Failure, FileId, Phrase, Problem, Refusal, Sources, Span, Unknown, Value, mapping, yaml};

pub const FORMATS: [&dyn Format; 8] = [
    &openshift4::InstallConfig,
    &talos::Talhelper,
    &talos::MachineConfig,
    &kubeadm::Kind,
    &kubeadm::Kubeadm,
    &k3s::K3d,
    &k0sctl::K0sctl,
    &k3s::ConfigFile,
];

/// One installer's files.
pub trait Format: Sync {
    fn installer(&self) -> &'static str;

    /// Sets of keys, groups and kinds. A text with all of one set at its top level is meant for this installer.
    fn signs(&self) -> &'static [&'static [&'static str]];

    /// Keys that other files have too, and that make a text worth parsing.
    fn hints(&self) -> &'static [&'static str] {
        &[]
    }

    fn is_its(&self, path: &Path, document: &Value) -> bool;

    /// Whether a text that does not parse may describe one of a cluster's machines. `words` are its top level's.
    fn may_be_for_a_machine(&self, _words: &HashSet<&str>, _text: &str) -> bool {
        false
    }

    /// The other files that the installer reads with this one.
    fn companions(&self, _disk: &Disk, _file: &InstallerFile) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a file of this name may have companions anywhere in its repository.
    fn has_far_companions(&self, _name: &str) -> bool {
        false
    }

    fn extent(&self, _sources: &Sources, _file: &InstallerFile) -> Extent {
        Extent::Cluster
    }

    /// What tells its cluster from the others of a repository, if the file has such a thing.
    fn cluster_name(&self, _file: &InstallerFile) -> Option<String> {
        None
    }

    /// `files` are all of one cluster.
    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure>;

    /// As `NodeSource::reads`.
    fn reads(&self, _object: &Object) -> bool {
        false
    }
}

/// How much of a cluster a file describes, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Cluster,
    /// The machine that starts a cluster.
    FirstMachine,
    /// Any of the machines of a control plane.
    ControlPlane,
    /// A machine that joins a cluster.
    Joiner,
    /// No machine: it only adds to other files.
    Addition,
}

#[derive(Clone)]
pub struct InstallerFile {
    pub format: &'static dyn Format,
    pub path: PathBuf,
    /// Never empty.
    pub documents: Vec<Value>,
    pub companions: Vec<Companion>,
    pub extent: Extent,
    /// Set if it does not parse. It then has one empty document, and only shows that its cluster may have more nodes.
    unparsed: Option<Unparsed>,
}

#[derive(Clone)]
struct Unparsed {
    why: Arc<Unknown>,
    /// Whether a finding names the file, whatever cluster it is of.
    is_reported: bool,
}

/// What a file turns out to be.
pub enum Reading {
    NoInstallers,
    Parsed(InstallerFile),
    Broken {
        refusal: Refusal,
        /// Whether its keys are plainly an installer's.
        is_certain: bool,
        /// What stands for it among its cluster's files, if it may be one machine's.
        of_machine: Option<InstallerFile>,
    },
}

#[derive(Clone)]
pub struct Companion {
    pub path: PathBuf,
    /// None if it cannot be opened.
    pub file: Option<FileId>,
    pub documents: Result<Vec<Value>, Arc<Unknown>>,
}

impl std::fmt::Debug for InstallerFile {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.path.fmt(out)
    }
}

impl InstallerFile {
    fn new(format: &'static dyn Format, path: &Path, documents: Vec<Value>) -> Self {
        Self {
            format,
            path: path.to_owned(),
            documents,
            companions: Vec::new(),
            extent: Extent::Addition,
            unparsed: None,
        }
    }

    pub fn read(sources: &mut Sources, id: FileId, path: &Path) -> Result<Reading, Failure> {
        let words = top_words(&sources[id].text);
        if !is_worth_parsing(&words) {
            return Ok(Reading::NoInstallers);
        }
        let documents = match documents_of(sources, id) {
            Ok(documents) => documents,
            Err(problem) => return Self::broken(sources, id, path, problem),
        };
        let is_its = |format: &&dyn Format| documents.iter().any(|document| format.is_its(path, document));
        let Some(format) = FORMATS.into_iter().find(is_its) else { return Ok(Reading::NoInstallers) };

        let mut file = Self::new(format, path, documents);
        for path in format.companions(&sources.disk, &file) {
            file.companions.push(Companion::read(sources, path)?);
        }
        file.extent = format.extent(sources, &file);
        Ok(Reading::Parsed(file))
    }

    fn broken(sources: &Sources, id: FileId, path: &Path, problem: Problem) -> Result<Reading, Failure> {
        let text = &sources[id].text;
        let words = top_words(text);
        let is_certain = FORMATS.iter().any(|format| has_signs(*format, &words));
        let format = FORMATS.into_iter().find(|format| format.may_be_for_a_machine(&words, text));
        let of_machine = format.map(|format| Self::new(format, path, vec![mapping([])]));
        // A file that is read together with others is unknown as their companion.
        let of_machine = of_machine.filter(|file| file.format.companions(&sources.disk, file).is_empty());
        match problem {
            _ if !is_certain && of_machine.is_none() => Ok(Reading::NoInstallers),
            Problem::Refused(refusal) => Ok(Reading::Broken { refusal, is_certain, of_machine }),
            Problem::Failed(failure) if is_certain => Err(failure),
            Problem::Failed(_) => Ok(Reading::NoInstallers),
        }
    }

    /// One that is not reported counts only beside the files of other machines, as a patch does.
    pub fn unparsed_for(self, why: Arc<Unknown>, is_reported: bool) -> Self {
        let extent = if is_reported { Extent::Joiner } else { Extent::Addition };
        Self { extent, unparsed: Some(Unparsed { why, is_reported }), ..self }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether the two files are for the same installer.
    pub fn is_of(&self, other: &Self) -> bool {
        self.format.installer() == other.format.installer()
    }

    /// The first document that makes it its installer's.
    pub fn main(&self) -> &Value {
        self.documents.iter().find(|document| self.format.is_its(&self.path, document)).unwrap_or(&self.documents[0])
    }

    /// Whether one of its documents is for the installer or its programs, and is no manifest that stands beside them.
    pub fn has_as_its_own(&self, document: &Value) -> bool {
        let version = text_at(document, &["apiVersion"]).unwrap_or_default();
        self.format.is_its(&self.path, document) || version == "v1alpha1" || is_in_group(document, "k0s.k0sproject.io")
    }

    /// Where it starts, which is the line to show for the machine that it is for.
    pub fn start(&self) -> Option<Span> {
        self.main().as_map()?.entries().next()?.key.span
    }

    /// What to call the machine that it is for, if it gives no name.
    pub fn stand_in(&self) -> String {
        self.path.display().to_string()
    }
}

impl Companion {
    fn read(sources: &mut Sources, path: PathBuf) -> Result<Self, Failure> {
        let Ok(file) = sources.read(&path) else {
            let why = Unknown::new(format!("{} cannot be opened", path.display()), None);
            return Ok(Self { documents: Err(why.remedy("mend its path, or add the file").into()), path, file: None });
        };
        let documents = match documents_of(sources, file) {
            Ok(documents) => Ok(documents),
            Err(Problem::Failed(failure)) => return Err(failure),
            Err(Problem::Refused(refusal)) => {
                let why = Unknown::new(format!("{} is not YAML as it stands", path.display()), Some(refusal.span));
                Err(why.remedy("mend it or, if it is a template, check what it renders to").into())
            }
        };
        Ok(Self { path, file: Some(file), documents })
    }
}

fn documents_of(sources: &Sources, file: FileId) -> Result<Vec<Value>, Problem> {
    let mut documents = Vec::new();
    yaml::each_object_as(yaml::Dialect::Lenient, sources, file, &mut |document| {
        if !document.is_null() {
            documents.push(with_placeholders_unknown(sources, document));
        }
    })?;
    Ok(documents)
}

/// A string that starts with a placeholder may come to a value of any type. One further on is read as a `Phrase`.
pub fn with_placeholders_unknown(sources: &Sources, document: &Value) -> Value {
    document.with_unknown_parts(&|part| {
        // A patch, or a string of flags, is read piece by piece.
        let text = part.as_str().filter(|text| !text.contains('\n') && !text.contains(" --"))?;
        if !Phrase::may_have_a_placeholder(text) {
            return None;
        }
        let phrase = Phrase::of(sources, part);
        if phrase.known_start().is_empty() { phrase.known().err() } else { None }
    })
}

/// Whether a document has an `apiVersion` of this group.
pub fn is_in_group(document: &Value, group: &str) -> bool {
    text_at(document, &["apiVersion"]).and_then(|version| version.split_once('/')).is_some_and(|(own, _)| own == group)
}

pub fn text_at<'a>(value: &'a Value, path: &[&str]) -> Option<&'a str> {
    value.at(path)?.as_str()
}

/// Records that the cluster may have more machines than it has files, where each file is for one machine.
/// `may_serve_many` is whether one of the files names no node, and so may be used for any number.
pub fn allow_for_other_machines(plan: &mut Plan, files: &[&InstallerFile], context: &Context, may_serve_many: bool) {
    if context.has_listed_nodes() || context.is_complete {
        return;
    }
    let machines: Vec<_> = files.iter().filter(|file| file.extent != Extent::Addition).collect();
    let reason = match &machines[..] {
        [only] => Some(format!("{} is one machine's file, and others may join it", only.path.display())),
        _ if machines.iter().all(|file| file.extent == Extent::Joiner) => {
            Some("these are the files of machines that join a cluster, whose first one is not given".to_owned())
        }
        _ => None,
    };
    if let Some(reason) = reason {
        let remedy = "name the files of the other machines too; or, if there are none, pass --complete";
        plan.may_grow = Some(Unknown::new(reason, None).remedy(remedy).into());
    }
    if may_serve_many {
        let why = Unknown::new("a file that names no node may serve any number of machines", None);
        plan.may_have_twins = Some(why.remedy("give each machine a file with its node's name").into());
    }
}

/// The files of one cluster, as a source of nodes. There is at least one.
pub struct Files<'a>(pub Vec<&'a InstallerFile>);

impl NodeSource for Files<'_> {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let parsed: Vec<_> = self.0.iter().copied().filter(|file| file.unparsed.is_none()).collect();
        machine::limit_nodes(parsed.len(), parsed.last().and_then(|file| file.start()))?;
        let mut plan = match parsed.first() {
            Some(first) => first.format.plan(&parsed, context)?,
            None => Plan::default(),
        };
        for file in &self.0 {
            let Some(Unparsed { why, is_reported }) = &file.unparsed else { continue };
            plan.more_nodes.get_or_insert(why.clone());
            if !is_reported {
                plan.add_unread(Unread::File, &file.stand_in(), Unknown::clone(why));
            }
        }
        Ok(plan)
    }

    fn reads(&self, object: &Object) -> bool {
        self.0[0].format.reads(object)
    }
}
