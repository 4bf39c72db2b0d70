//! A chart's files and those of its dependencies, held in memory. helm is given a copy, which has no links.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};

use super::{Helm, Stop, is_archive, values};
use crate::render::ignore_rules;
use crate::render::remote::RemoteChart;
use crate::source::{Disk, FileId, FileKind, SourceFile, Sources, Span, Unknown, Value, Walk, limits, own_files, yaml};

const DEEPEST_DEPENDENCY: usize = 10;

#[derive(Default)]
pub struct Chart {
    pub name: String,
    /// By their paths from the chart's top. A dependency is a folder in `charts/`.
    pub files: BTreeMap<PathBuf, File>,
    /// The folder of the chart and of each dependency, with the keys under which it takes its values.
    pub parts: Vec<(PathBuf, Vec<String>)>,
    pub digest: String,
}

pub struct File {
    pub content: Vec<u8>,
    /// Where it is, or where it would be if its archive were a folder.
    pub shown: PathBuf,
    pub is_packed: bool,
}

type Files = BTreeMap<PathBuf, File>;

struct Loader<'a> {
    disk: &'a Disk,
    helm: &'a Helm,
    at: Option<Span>,
    bytes_left: u64,
    chart: Chart,
}

impl File {
    /// Adds it as a file that no fix may change.
    pub fn add_to(&self, sources: &mut Sources) -> FileId {
        sources.add(SourceFile::new(self.shown.display().to_string(), &self.content, FileKind::Packed))
    }
}

impl Chart {
    pub fn read(disk: &Disk, path: &Path, helm: &Helm, at: Option<Span>) -> Result<Self, Stop> {
        let mut loader = Loader::new(disk, helm, at);
        let files = loader.files_of(path)?;
        Self::of(loader, files)
    }

    pub fn decode(disk: &Disk, archive: &Value, helm: &Helm, at: Option<Span>) -> Result<Self, Stop> {
        let mut loader = Loader::new(disk, helm, at);
        let bytes = BASE64_STANDARD.decode(archive.as_key().replace(char::is_whitespace, "")).unwrap_or_default();
        let files = loader.of_archive(&bytes, Path::new("chartContent"))?;
        Self::of(loader, files)
    }

    fn of(mut loader: Loader, files: Files) -> Result<Self, Stop> {
        loader.add(files, Path::new(""), &[Vec::new()])?;
        let mut chart = loader.chart;
        let mut digest = Sha256::new();
        for (path, file) in &chart.files {
            digest.update(format!("{} {}\0", path.display(), file.content.len()));
            digest.update(&file.content);
        }
        chart.digest = hex::encode(digest.finalize());
        Ok(chart)
    }

    pub fn drop_defaults(&mut self) {
        self.files.remove(Path::new("values.yaml"));
        self.digest += " without defaults";
    }

    /// The `values.yaml` of the chart or the dependency in `folder`.
    pub fn defaults(&self, sources: &mut Sources, folder: &Path) -> Value {
        let file = self.open(sources, &folder.join("values.yaml"));
        file.and_then(|file| values::of_source(sources, file).ok()).unwrap_or_else(values::none)
    }

    pub fn write_to(&self, folder: &Path) -> std::io::Result<()> {
        for (path, file) in &self.files {
            own_files::write(&folder.join(path), &file.content)?;
        }
        Ok(())
    }

    /// Adds one of its files to the sources, so that a finding can point at it.
    pub fn open(&self, sources: &mut Sources, path: &Path) -> Option<FileId> {
        let file = self.files.get(path)?;
        if file.is_packed { Some(file.add_to(sources)) } else { sources.read(&file.shown).ok() }
    }
}

fn parsed(files: &Files, name: &str) -> Option<Value> {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", &files.get(Path::new(name))?.content, FileKind::Plain));
    yaml::documents_as(yaml::Dialect::Lenient, &sources, file).ok()?.into_iter().next()
}

/// The names under which a parent installs a chart. If it has several versions of it, those of this one.
fn aliases<'a>(metadata: &'a Value, dependencies: &'a [Value]) -> Vec<&'a str> {
    let name = metadata.text_at(&["name"]);
    let mut own = Vec::from_iter(dependencies.iter().filter(|it| it.text_at(&["name"]) == name));
    if own.iter().any(|it| it.scalar("version") == metadata.scalar("version")) {
        own.retain(|it| it.scalar("version") == metadata.scalar("version"));
    }
    if own.is_empty() {
        return vec![name];
    }
    own.iter().map(|it| it.get("alias").and_then(Value::as_str).unwrap_or(name)).collect()
}

impl<'a> Loader<'a> {
    fn new(disk: &'a Disk, helm: &'a Helm, at: Option<Span>) -> Self {
        Self { disk, helm, at, bytes_left: limits::CHART_BYTES, chart: Chart::default() }
    }

    fn unread(&self, reason: String, remedy: &str) -> Stop {
        Unknown::new(reason, self.at).remedy(remedy).into()
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Stop> {
        // An empty file costs something too.
        let left = self.bytes_left.checked_sub(bytes + 512);
        let reason = || format!("its chart is over the limit of {} MiB", limits::CHART_BYTES >> 20);
        self.bytes_left = left.ok_or_else(|| self.unread(reason(), "put what it does not need in .helmignore"))?;
        Ok(())
    }

    fn files_of(&mut self, path: &Path) -> Result<Files, Stop> {
        if !self.disk.is_file(path) {
            return self.of_folder(path);
        }
        self.spend(self.disk.size(path).unwrap_or(0))?;
        self.of_archive(&self.disk.read_bytes(path)?, path)
    }

    fn of_folder(&mut self, folder: &Path) -> Result<Files, Stop> {
        let (disk, top) = (self.disk, Path::new(".").join(folder));
        let real = disk.resolve(folder);
        let helmignore = disk.read(&folder.join(".helmignore")).map(|file| file.text).unwrap_or_default();
        let ignored = ignore_rules(Path::new(""), helmignore.lines());
        // In CI the cache may be inside a chart that is the whole repository.
        let cache = self.helm.cache.folder.as_ref().map(|cache| disk.resolve(cache));
        let cache = cache.as_ref().and_then(|cache| cache.strip_prefix(&real).ok());
        let mut files = Files::new();
        for path in
            disk.walk(&top, Walk { follows_links: true, ..Walk::default() }, |name, _| name != ".git").skip(1).flatten()
        {
            let name = path.strip_prefix(&top).unwrap_or(&path);
            let size = disk.size(&path);
            if cache.is_some_and(|cache| name.starts_with(cache))
                || ignored.matched_path_or_any_parents(name, size.is_none()).is_ignore()
            {
                continue;
            }
            if disk.is_link(&path) && !disk.resolve(&path).starts_with(&real) {
                let reason = format!("{} is a link that leads out of the chart", folder.join(name).display());
                return Err(self.unread(reason, "put a copy in its place"));
            }
            if let Some(size) = size {
                self.spend(size)?;
                files.insert(
                    name.to_owned(),
                    File { content: disk.read_bytes(&path)?, shown: folder.join(name), is_packed: false },
                );
            }
        }
        Ok(files)
    }

    fn of_archive(&mut self, bytes: &[u8], shown: &Path) -> Result<Files, Stop> {
        let at = self.at;
        let broken = || {
            Stop::from(
                Unknown::new(format!("{} is not a valid chart archive", shown.display()), at).remedy("get it again"),
            )
        };
        let mut files = Files::new();
        let mut archive = tar::Archive::new(GzDecoder::new(bytes).take(2 * limits::CHART_BYTES));
        for entry in archive.entries().map_err(|_| broken())? {
            let mut entry = entry.map_err(|_| broken())?;
            let path = entry.path().map_err(|_| broken())?.into_owned();
            if !path.components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir)) {
                return Err(broken());
            }
            self.spend(entry.size())?;
            // Every file is in one folder at the top.
            let name: PathBuf = path.components().filter(|step| *step != Component::CurDir).skip(1).collect();
            if entry.header().entry_type().is_file() && name.file_name().is_some() {
                let mut content = Vec::new();
                entry.read_to_end(&mut content).map_err(|_| broken())?;
                files.insert(name.clone(), File { content, shown: shown.join(name), is_packed: true });
            }
        }
        Ok(files)
    }

    /// Takes in a chart at `place`, and then its dependencies. It has one list of `keys` to its values for each alias.
    fn add(&mut self, mut files: Files, place: &Path, keys: &[Vec<String>]) -> Result<(), Stop> {
        let is_too_deep = keys[0].len() > DEEPEST_DEPENDENCY;
        let Some(metadata) = parsed(&files, "Chart.yaml").filter(|_| !is_too_deep) else {
            let fault = if is_too_deep { "depends on itself" } else { "has no Chart.yaml that can be read" };
            return Err(self.unread(format!("its chart {fault}"), "mend the chart"));
        };
        if keys[0].is_empty() {
            self.chart.name = metadata.text_at(&["name"]).to_owned();
        }
        let older = parsed(&files, "requirements.yaml");
        let dependencies = older.as_ref().unwrap_or(&metadata).list("dependencies");
        let inner = self.subcharts(&mut files, dependencies)?;
        self.chart.parts.extend(keys.iter().map(|keys| (place.to_owned(), keys.clone())));
        self.chart.files.extend(files.into_iter().map(|(path, file)| (place.join(path), file)));
        for (number, files) in inner.into_iter().enumerate() {
            let Some(metadata) = parsed(&files, "Chart.yaml") else { continue };
            let mut inner_keys = Vec::new();
            for alias in aliases(&metadata, dependencies) {
                // Aliases multiply with each level, so they are counted before they are made.
                let bytes_above: usize = keys.iter().flatten().map(String::len).sum();
                self.spend((bytes_above + keys.len() * (512 + alias.len())) as u64)?;
                inner_keys.extend(keys.iter().map(|keys| [&keys[..], &[alias.to_owned()]].concat()));
            }
            // A chart's name is its author's text, and so no name for a folder.
            self.add(files, &place.join(format!("charts/{number}")), &inner_keys)?;
        }
        Ok(())
    }

    /// Takes the charts in `charts/` out of the files, and adds the dependencies that it lacks.
    fn subcharts(&mut self, files: &mut Files, dependencies: &[Value]) -> Result<Vec<Files>, Stop> {
        let mut by_place = BTreeMap::<_, Files>::new();
        for (path, file) in files.extract_if(.., |path, _| path.starts_with("charts")) {
            let place: PathBuf = path.components().take(2).collect();
            if place.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.'])) {
                continue;
            }
            if place == path && is_archive(&path) {
                by_place.insert(place, self.of_archive(&file.content, &file.shown)?);
            } else {
                by_place.entry(place).or_default().insert(path.components().skip(2).collect(), file);
            }
        }
        let mut inner = Vec::from_iter(by_place.into_values());
        let present = Vec::from_iter(inner.iter().filter_map(|files| parsed(files, "Chart.yaml")));
        let lock = parsed(files, "Chart.lock").unwrap_or_else(values::none);
        let (mut sought, mut first_lack) = (BTreeSet::new(), None);
        for (position, dependency) in dependencies.iter().enumerate() {
            let is_it = |other: &Value| other.text_at(&["name"]) == dependency.text_at(&["name"]);
            let locked = lock.list("dependencies").get(position).filter(|it| is_it(it)).unwrap_or(dependency);
            let remote = RemoteChart {
                repository: dependency.text_at(&["repository"]).to_owned(),
                name: dependency.text_at(&["name"]).to_owned(),
                version: locked.scalar("version").unwrap_or_default(),
            };
            if present.iter().any(is_it) || sought.contains(&remote) {
                continue;
            }
            // All are looked for, so that `nodefit pull` learns of each.
            match self.dependency(&remote, &files[Path::new("Chart.yaml")]) {
                Ok(found) => inner.push(found),
                Err(stop) => _ = first_lack.get_or_insert(stop),
            }
            sought.insert(remote);
        }
        first_lack.map_or(Ok(inner), Err)
    }

    /// A dependency that `charts/` lacks.
    fn dependency(&mut self, remote: &RemoteChart, owner: &File) -> Result<Files, Stop> {
        let RemoteChart { name, repository, .. } = remote;
        if let Some(relative) = repository.strip_prefix("file://") {
            let (folder, disk) = (owner.shown.with_file_name(relative), self.disk);
            let (own, here) = (disk.resolve(&owner.shown), disk.current_folder());
            let is_near = disk.resolve(&folder).starts_with(disk.repository_of(&own).unwrap_or(&here));
            if is_near && disk.is_file(&folder.join("Chart.yaml")) {
                return self.of_folder(&folder);
            }
        }
        let path = self.helm.locate(remote, self.at).map_err(|why| Unknown {
            reason: format!("its chart's dependency `{name}` has not been downloaded"),
            remedy: Some("run `nodefit pull`, or `helm dependency build` on the chart".to_owned()),
            ..why
        })?;
        self.files_of(&path)
    }
}
