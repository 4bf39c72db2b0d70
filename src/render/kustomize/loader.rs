//! Reads the files that a kustomization names.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::gathered::Gathered;
use super::{BUILD_FIRST, Boundary, Kustomize, MissingFile, Options};
use crate::kube::Unread;
use crate::model::{Finding, Rule};
use crate::render::remote::RemoteBase;
use crate::render::{Pin, template};
use crate::source::parallel::Memo;
use crate::source::secrets::without_credentials;
use crate::source::{Data, Disk, Entry, FileId, Problem, Refusal, Sources, Unknown, Value, embedded_yaml, yaml};

/// The objects of each file.
pub type Manifests = Memo<PathBuf, Result<Arc<[Value]>, Refusal>>;

pub struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub cache: &'a mut Kustomize,
    pub options: &'a Options,
}

/// The folder of a kustomization.
pub struct Folder {
    /// As it is reached from here.
    pub shown: PathBuf,
    pub real: PathBuf,
}

/// A file that may be read.
pub struct Found {
    pub shown: PathBuf,
}

/// `overlay/../base` as `base`, for people to read, unless a link makes the two differ.
pub fn beside(disk: &Disk, folder: &Path, relative: &str) -> PathBuf {
    let (path, mut short) = (folder.join(relative), PathBuf::new());
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && short.file_name().is_some() { _ = short.pop() } else { short.push(part) }
    }
    let is_the_same = !relative.contains("..") || disk.id(&Path::new(".").join(&short)) == disk.id(&path);
    if is_the_same { short } else { path }
}

pub fn is_remote(name: &str) -> bool {
    ["://", "git@", "?ref="].iter().any(|mark| name.contains(mark))
        || name.split('/').next().is_some_and(|host| host.ends_with(".com") || host.ends_with(".org"))
}

/// `key=value`, which may be a generator's literal in the wrong list.
fn is_like_a_literal(entry: &str) -> bool {
    entry.split_once('=').is_some_and(|(key, _)| !key.contains(['/', ':', '?']))
}

pub fn add_remote(gathered: &mut Gathered, entry: &Value) {
    let address = entry.as_str().unwrap_or_default();
    gathered.pins.push(Pin { address: address.to_owned(), tag: None });
    let why = Unknown::new("it is not fetched", entry.span);
    let why = why.remedy(if RemoteBase::parse(address).is_some() { "run `nodefit pull`" } else { BUILD_FIRST });
    gathered.unread.push(Unread::RemoteBase.object(without_credentials(address), why));
}

pub fn leaves_the_repository(entry: &Value) -> Refusal {
    entry.refusal("this path leads out of the repository").help("copy what it names into the repository")
}

impl Loader<'_> {
    /// The file that `entry` names as `name`. None if it cannot be read here, and a stand-in says so.
    pub fn find(
        &self,
        folder: &Folder,
        entry: &Value,
        name: &str,
        gathered: &mut Gathered,
    ) -> Result<Option<Found>, Refusal> {
        let disk = &self.sources.disk;
        let shown = beside(disk, &folder.shown, name);
        if let Err(why) = entry.known() {
            gathered.unread.push(Unread::File.object(&folder.shown.display().to_string(), Unknown::clone(&why)));
            return Ok(None);
        }
        if !disk.is_file(&shown) {
            self.note_missing(&shown, entry, name, gathered)?;
            return Ok(None);
        }
        let real = disk.real_path(&shown).unwrap_or_default();
        if !real.starts_with(&folder.real) {
            let (Boundary::Repository(root) | Boundary::Guessed(root)) = &self.options.boundary;
            if !real.starts_with(self.cache.downloads.base_around(&folder.real).as_ref().unwrap_or(root)) {
                return Err(leaves_the_repository(entry));
            }
            if !self.options.loads_from_anywhere {
                let warning = Finding::warning(Rule::InvalidObject, "this file is outside the kustomization's folder")
                    .at(entry.span, "here")
                    .note(
                        "kustomize refuses that, unless Flux runs it or it has --load-restrictor LoadRestrictionsNone",
                    );
                gathered.warnings.push(warning.help("give the file's folder a kustomization, and name that folder"));
            }
        }
        Ok(Some(Found { shown }))
    }

    /// Refuses a file that is not there, or else adds a stand-in for it.
    fn note_missing(&self, path: &Path, entry: &Value, name: &str, gathered: &mut Gathered) -> Result<(), Refusal> {
        if is_remote(name) && !is_like_a_literal(name) {
            add_remote(gathered, entry);
            return Ok(());
        }
        let may_be_secret = is_like_a_literal(entry.as_str().unwrap_or_default());
        let is_named_like_a_file = path.file_name().is_some_and(|name| name.to_string_lossy().contains('.'));
        if self.options.missing_file == MissingFile::IsAnError || !is_named_like_a_file {
            if may_be_secret {
                let refusal = entry.refusal_at_start("there is no such file");
                return Err(refusal.help("mend the path, or if this is a key with its value, put it under `literals`"));
            }
            let name = Value::text(name, None).shown();
            return Err(entry.refusal(format!("there is no file `{name}`, and no such folder with a kustomization")));
        }
        let (title, at) = match entry.span {
            Some(span) if may_be_secret => (format!("named at {}", self.sources.address(span)), Some(span.start())),
            _ => (path.display().to_string(), entry.span),
        };
        let why = Unknown::new("it does not exist, and kustomize would stop at that", at);
        let why = why.remedy("if a script writes it, run that first; otherwise mend the kustomization");
        gathered.unread.push(Unread::File.object(&title, why));
        Ok(())
    }

    /// The objects of a file of resources.
    pub fn objects(&mut self, file: &Found) -> Result<Arc<[Value]>, Problem> {
        if let Some(known) = self.cache.manifests.get(&file.shown) {
            return Ok(known?);
        }
        let id = self.sources.read_once(&file.shown)?;
        let objects = match self.documents(id, yaml::Dialect::Kustomize) {
            Ok(documents) => objects_among(documents)
                .and_then(|it| without_repeated_keys(it.into_iter().map(with_annotations_joined).collect())),
            Err(Problem::Refused(refusal)) => Err(template::with_help(self.sources, refusal)),
            Err(failed) => return Err(failed),
        };
        Ok(self.cache.manifests.keep(file.shown.clone(), objects)?)
    }

    /// The first document of a file of kustomize's own settings.
    pub fn settings(&mut self, file: &Found) -> Result<Option<Value>, Problem> {
        let id = self.sources.read_once(&file.shown)?;
        Ok(self.documents(id, yaml::Dialect::Lenient)?.into_iter().next())
    }

    pub fn documents(&self, file: FileId, dialect: yaml::Dialect) -> Result<Vec<Value>, Problem> {
        let mut documents = Vec::new();
        yaml::each_object_as(dialect, self.sources, file, &mut |value| documents.push(value.clone()))?;
        Ok(documents)
    }

    /// The objects of an entry that holds them, where it could also name a file. None if it does that.
    pub fn inline_objects(&self, entry: &Value) -> Result<Option<Vec<Value>>, Problem> {
        let text = entry.as_str().unwrap_or_default();
        if !text.contains(['\n', '{']) && !text.contains(": ") {
            return Ok(None);
        }
        Ok(Some(objects_among(embedded_yaml::documents_as(yaml::Dialect::Kustomize, self.sources, entry)?)?))
    }
}

/// Without the empty documents, and with a list's items in its place.
pub fn objects_among(documents: Vec<Value>) -> Result<Vec<Value>, Refusal> {
    let mut objects = Vec::new();
    for document in documents.into_iter().filter(Value::is_truthy) {
        let is_a_list = document.text_at(&["kind"]).ends_with("List");
        if is_a_list && document.get("items").is_some() {
            objects.extend(objects_among(document.list("items").to_vec())?);
            continue;
        }
        if !document.get("kind").is_some_and(Value::is_truthy) {
            return Err(
                document.refusal_at_start("this is not a Kubernetes object: it needs an `apiVersion` and a `kind`")
            );
        }
        if !is_a_list
            && document.at(&["metadata", "name"]).is_none_or(|name| name.is_null() || name.as_str() == Some(""))
        {
            return Err(document
                .refusal_at_start("this object needs a `metadata.name`")
                .help("kustomize does not take `generateName`"));
        }
        objects.push(document);
    }
    Ok(objects)
}

/// kustomize writes the annotations anew, so a key may repeat among those, and so may `annotations` itself.
fn with_annotations_joined(mut object: Value) -> Value {
    let Some(metadata) = object.get("metadata").and_then(Value::as_map) else { return object };
    let is_of_annotations = |entry: &&Entry| entry.key.as_str() == Some("annotations");
    let all: Vec<_> =
        metadata.shadowed.iter().chain(metadata.entries()).filter(is_of_annotations).map(|it| &it.value).collect();
    let Some(last) = all.last().filter(|last| last.as_map().is_some()) else { return object };
    let pairs = all.iter().flat_map(|it| it.entries()).map(|pair| (pair.key.clone(), pair.value.clone()));
    let joined = last.with(Data::Map(Arc::new(pairs.collect())));
    if let Some(map) = object.as_map_mut() {
        map.edit("metadata", |metadata| {
            metadata.set(&["annotations"], joined);
            metadata.as_map_mut().map(|map| map.shadowed.retain(|entry| !is_of_annotations(&entry)))
        });
    }
    object
}

/// kubectl takes the last of two keys, but kustomize cannot write such an object out.
fn without_repeated_keys(objects: Vec<Value>) -> Result<Arc<[Value]>, Refusal> {
    let mut repeated = None;
    for object in &objects {
        object.any(&mut |part| {
            repeated = repeated.take().or_else(|| Some(part.as_map()?.shadowed.first()?.key.clone()));
            repeated.is_some()
        });
    }
    match repeated {
        Some(key) if key.as_str() == Some("apiVersion") => {
            Err(key.refusal("two objects are in one document").help("put `---` between them"))
        }
        Some(key) => {
            Err(key.refusal(format!("the key `{}` is given again below", key.shown())).help("remove one of the two"))
        }
        None => Ok(objects.into()),
    }
}
