//! A kustomization into documents: its local resources, with their names, namespaces and counts.

mod generators;
mod outline;
mod patches;
mod transformers;

use std::path::{Component, Path, PathBuf};

pub use outline::{Outline, Outlines};

use super::{Pin, Rendered, chart, template};
use crate::kube;
use crate::kube::Unread;
use crate::source::{Data, Disk, Failure, FileId, Problem, Refusal, Sources, Span, Unknown, Value, limits, yaml};

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The keys that list files and other kustomizations.
const INCLUDING_KEYS: [&str; 3] = ["bases", "resources", "components"];
const BUILD_FIRST: &str = "pipe in what it builds: kustomize build FOLDER | nodefit check - nodes.yaml";

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
}

/// What to make of a file that a kustomization names, and that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingFile {
    IsAnError,
    /// A script or a plugin may write it before the build.
    MayBeGenerated,
}

pub fn build(sources: &mut Sources, path: &Path, missing_file: MissingFile) -> Result<Rendered, Failure> {
    let mut rendered = Rendered::default();
    Builder { sources, open: Vec::new(), read: 0, missing_file }.add(path, &mut rendered)?;
    Ok(rendered)
}

fn kustomization_in(disk: &Disk, folder: &Path) -> Option<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).find(|path| disk.is_file(path))
}

/// The last document of the file that is not empty, as far as the file is YAML.
fn parse(sources: &Sources, file: FileId) -> Result<(Value, Option<Refusal>), Failure> {
    let mut kustomization = Value::new(Data::Null, None);
    let outcome = yaml::each_object_as(yaml::Dialect::Kustomize, sources, file, &mut |value| {
        if !value.is_null() {
            kustomization = value.clone();
        }
    });
    match outcome {
        Ok(()) => Ok((kustomization, None)),
        Err(Problem::Refused(refusal)) => Ok((kustomization, Some(refusal))),
        Err(Problem::Failed(failure)) => Err(failure),
    }
}

fn list<'a>(kustomization: &'a Value, key: &str) -> &'a [Value] {
    kustomization.get(key).and_then(Value::as_list).unwrap_or_default()
}

/// `overlay/../base` as `base`, for people to read, unless a link makes the two differ.
fn beside(disk: &Disk, folder: &Path, relative: &str) -> PathBuf {
    let (path, mut short) = (folder.join(relative), PathBuf::new());
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && short.file_name().is_some() { _ = short.pop() } else { short.push(part) }
    }
    if disk.real_path(&short) == disk.real_path(&path) { short } else { path }
}

struct Builder<'a> {
    sources: &'a mut Sources,
    /// The kustomizations being built, outermost first.
    open: Vec<PathBuf>,
    read: usize,
    missing_file: MissingFile,
}

impl Builder<'_> {
    /// Adds a kustomization's resources to what is rendered, and then changes the whole of that.
    fn add(&mut self, path: &Path, rendered: &mut Rendered) -> Result<(), Failure> {
        let file = self.sources.read(path)?;
        self.read += 1;
        if self.read > limits::KUSTOMIZATIONS || self.open.len() >= limits::NESTING {
            let message = format!(
                "this is over the limit of {} kustomizations, {} deep",
                limits::KUSTOMIZATIONS,
                limits::NESTING
            );
            return Err(Failure::at(Span::point(file, 0), message));
        }
        let (kustomization, refusal) = parse(self.sources, file)?;
        if let Some(refusal) = refusal {
            rendered.omissions.refuse(&refusal);
        }
        let folder = path.parent().unwrap_or(Path::new(""));

        self.open.push(self.sources.disk.resolve(path));
        for key in INCLUDING_KEYS {
            for entry in list(&kustomization, key) {
                self.include(folder, entry, rendered, key == "components")?;
            }
        }
        self.open.pop();

        for entry in list(&kustomization, "helmCharts") {
            let name = entry.get("name").unwrap_or(entry);
            rendered.unread.push(chart::unrendered(&name.shown(), name.span));
        }
        for (number, entry) in list(&kustomization, "generators").iter().enumerate() {
            // An entry may be a whole plugin's settings, so it is named by its place.
            let why = Unknown::new("kustomize's plugins are not run", entry.span).remedy(BUILD_FIRST);
            rendered.unread.push(Unread::Generator.object(&format!("{}#{}", path.display(), number + 1), why));
        }
        for image in list(&kustomization, "images") {
            let text = |key| image.get(key).and_then(Value::as_str).map(str::to_owned);
            if let (Some(address), Some(tag)) = (text("name"), text("newTag")) {
                rendered.pins.push(Pin { address, tag: Some(tag) });
            }
        }
        generators::add(self.sources, folder, &kustomization, &mut rendered.documents)?;
        for (name, span) in patches::file_names(&kustomization) {
            if !self.sources.disk.is_file(&folder.join(name)) {
                self.report_missing(&folder.join(name), span, rendered);
            }
        }
        patches::mark(self.sources, folder, &kustomization, &mut rendered.documents)?;
        transformers::apply(&kustomization, &mut rendered.documents);
        Ok(())
    }

    fn include(
        &mut self,
        folder: &Path,
        entry: &Value,
        rendered: &mut Rendered,
        is_component: bool,
    ) -> Result<(), Failure> {
        let (Some(name), Some(span)) = (entry.as_str(), entry.span) else { return Ok(()) };
        let disk = &self.sources.disk;
        let path = beside(disk, folder, name);
        if let Some(inner) = kustomization_in(disk, &path) {
            if self.open.contains(&disk.resolve(&inner)) {
                rendered.omissions.refuse(&Refusal::new(span, "this kustomization includes itself"));
            } else if is_component {
                // A component changes what was included before it, too.
                self.add(&inner, rendered)?;
            } else {
                let mut own = Rendered::default();
                self.add(&inner, &mut own)?;
                rendered.append(own);
            }
        } else if disk.is_file(&path) {
            self.add_file(&path, rendered)?;
        } else if is_remote(name) {
            rendered.pins.push(Pin { address: name.to_owned(), tag: None });
            let why = Unknown::new("it is not fetched", Some(span)).remedy(BUILD_FIRST);
            rendered.unread.push(Unread::RemoteBase.object(without_credentials(name), why));
            if is_component {
                patches::mark_each(&mut rendered.documents, entry, "a remote component", |_| true);
            }
        } else {
            self.report_missing(&path, span, rendered);
        }
        Ok(())
    }

    fn report_missing(&self, path: &Path, span: Span, rendered: &mut Rendered) {
        if self.missing_file == MissingFile::MayBeGenerated && path.extension().is_some() {
            let why = Unknown::new("it does not exist, and kustomize would stop at that", Some(span));
            let why = why.remedy("if a script writes it, run that first; otherwise mend the kustomization");
            rendered.unread.push(Unread::File.object(&path.display().to_string(), why));
        } else {
            rendered.omissions.refuse(&Refusal::new(span, "there is no such file, or folder with a kustomization"));
        }
    }

    fn add_file(&mut self, path: &Path, Rendered { documents, omissions, .. }: &mut Rendered) -> Result<(), Failure> {
        let file = self.sources.read(path)?;
        let outcome = yaml::each_object_as(yaml::Dialect::Kustomize, self.sources, file, &mut |value| {
            kube::each_document(value, None, omissions, &mut |document| documents.push(document));
        });
        match outcome {
            Ok(()) => {}
            Err(Problem::Refused(refusal)) => omissions.refuse(&template::with_help(self.sources, refusal)),
            Err(Problem::Failed(failure)) => return Err(failure),
        }
        Ok(())
    }
}

fn is_remote(name: &str) -> bool {
    ["://", "git@", "?ref="].iter().any(|mark| name.contains(mark))
        || name.split('/').next().is_some_and(|host| host.ends_with(".com") || host.ends_with(".org"))
}

/// The host and the path of an address, since a token may stand before or after those.
fn without_credentials(address: &str) -> &str {
    let address = address.split(['?', '#']).next().unwrap_or(address);
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    address.rsplit('@').next().unwrap_or(address)
}
