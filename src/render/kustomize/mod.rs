//! A kustomization into documents: its local resources, with their names, namespaces and counts.

mod generators;
mod outline;
mod patches;
mod transformers;

use std::path::{Component, Path, PathBuf};

pub use outline::Outlines;

use super::{Pin, Rendered, template};
use crate::kube;
use crate::model::{Finding, Rule, Severity};
use crate::source::{Data, Disk, Failure, FileId, Problem, Refusal, Sources, Span, Value, limits, yaml};

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The keys that list files and other kustomizations.
const INCLUDING_KEYS: [&str; 3] = ["bases", "resources", "components"];
const BUILD_FIRST: &str = "pipe in what it builds: kustomize build FOLDER | nodefit check - nodes.yaml";

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
}

pub fn build(sources: &mut Sources, path: &Path) -> Result<Rendered, Failure> {
    let mut rendered = Rendered::default();
    Builder { sources, open: Vec::new(), read: 0 }.add(path, &mut rendered)?;
    Ok(rendered)
}

fn kustomization_in(disk: &Disk, folder: &Path) -> Option<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).find(|path| disk.is_file(path))
}

/// The last document of the file that is not empty, as far as the file is YAML.
fn parse(sources: &Sources, file: FileId) -> Result<(Value, Option<Refusal>), Failure> {
    let mut kustomization = Value::new(Data::Null, None);
    let outcome = yaml::each_object(sources, file, &mut |value| {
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
}

impl Builder<'_> {
    /// Adds a kustomization's resources to what is rendered, and then changes the whole of that.
    fn add(&mut self, path: &Path, rendered: &mut Rendered) -> Result<(), Failure> {
        let file = self.sources.read(path)?;
        self.read += 1;
        if self.read > limits::KUSTOMIZATIONS || self.open.len() > limits::NESTING {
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

        for entry in ["helmCharts", "generators"].iter().flat_map(|key| list(&kustomization, key)) {
            pass_over(rendered, entry.span, "what a kustomization generates was not read");
        }
        for image in list(&kustomization, "images") {
            let text = |key| image.get(key).and_then(Value::as_str).map(str::to_owned);
            if let (Some(address), Some(tag)) = (text("name"), text("newTag")) {
                rendered.pins.push(Pin { address, tag: Some(tag) });
            }
        }
        generators::add(self.sources, folder, &kustomization, &mut rendered.documents)?;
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
            pass_over(rendered, Some(span), "a remote resource was not fetched");
        } else {
            rendered.omissions.refuse(&Refusal::new(span, "there is no such file, or folder with a kustomization"));
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, Rendered { documents, omissions, .. }: &mut Rendered) -> Result<(), Failure> {
        let file = self.sources.read(path)?;
        let outcome = yaml::each_object(self.sources, file, &mut |value| {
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

fn pass_over(rendered: &mut Rendered, span: Option<Span>, message: &str) {
    let note = Finding::new(Rule::NotRead, Severity::Note, message);
    rendered.omissions.add_unread(note.at(span, "its objects are left out").help(BUILD_FIRST));
}
