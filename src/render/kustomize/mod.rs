//! Kustomizations: their local resources, with names, namespaces and counts. What a patch may change is unknown.

pub mod generators;
pub mod patches;

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::installer::starlingx;
use crate::kube::{Batch, Body, Object};
use crate::model::{Finding, Mount, Replicas, Rule, Severity};
use crate::operator::Pin;
use crate::source::{Data, Disk, Failure, Problem, Refusal, Sources, Span, Text, Value, limits, yaml};

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const BUILD_FIRST: &str = "pipe in what it builds: kustomize build FOLDER | nodefit check - nodes.yaml";

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
}

#[derive(Default)]
pub struct Built {
    pub batch: Batch,
    /// The real paths of every file that it refers to, which are never read alone.
    pub used: HashSet<PathBuf>,
    /// A component means nothing until a kustomization includes it.
    pub is_component: bool,
    /// Then it is a target even though another includes it.
    pub has_loop: bool,
}

pub fn build(sources: &mut Sources, path: &Path) -> Result<Built, Failure> {
    let mut builder = Builder { sources, used: HashSet::new(), open: Vec::new(), read: 0, has_loop: false };
    let mut batch = Batch::default();
    let is_component = builder.add(path, &mut batch)?;
    batch.has_own_files = true;
    batch.files.extend(builder.used.iter().cloned().chain([path.to_owned()]));
    Ok(Built { batch, used: builder.used, is_component, has_loop: builder.has_loop })
}

struct Builder<'a> {
    sources: &'a mut Sources,
    used: HashSet<PathBuf>,
    /// The kustomizations being built, outermost first.
    open: Vec<PathBuf>,
    read: usize,
    has_loop: bool,
}

pub fn list<'a>(kustomization: &'a Value, key: &str) -> &'a [Value] {
    kustomization.get(key).and_then(Value::as_list).unwrap_or_default()
}

/// `overlay/../base` as `base`, for people to read, unless a link makes the two differ.
pub fn beside(disk: &Disk, folder: &Path, relative: &str) -> PathBuf {
    let (path, mut short) = (folder.join(relative), PathBuf::new());
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && short.file_name().is_some() { _ = short.pop() } else { short.push(part) }
    }
    if disk.real_path(&short) == disk.real_path(&path) { short } else { path }
}

impl Builder<'_> {
    /// Adds a kustomization's resources to the batch, then changes the whole of it. True if it is a component.
    fn add(&mut self, path: &Path, batch: &mut Batch) -> Result<bool, Failure> {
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
        let mut kustomization = Value::new(Data::Null, None);
        match yaml::each_object(self.sources, file, &mut |value| {
            if !value.is_null() {
                kustomization = value.clone()
            }
        }) {
            Err(Problem::Failed(failure)) => return Err(failure),
            Err(Problem::Refused(refusal)) => batch.refuse(&refusal),
            Ok(()) => {}
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        kustomization.any(&mut |part| {
            let name = part.as_str().and_then(|text| text.rsplit('=').next());
            self.used.extend(name.and_then(|name| self.sources.disk.real_path(&folder.join(name))));
            false
        });
        self.open.push(self.sources.disk.resolve(path));
        for key in ["bases", "resources", "components"] {
            for entry in list(&kustomization, key) {
                self.include(folder, entry, batch, key == "components")?;
            }
        }
        self.open.pop();
        for entry in ["helmCharts", "generators"].iter().flat_map(|key| list(&kustomization, key)) {
            pass_over(batch, entry.span, "what a kustomization generates was not read");
        }
        let pin = |image: &Value| Pin::new(image.get("name")?.as_str()?, image.get("newTag")?.as_str()?);
        batch.pins.extend(list(&kustomization, "images").iter().filter_map(pin));
        for generator in list(&kustomization, "secretGenerator") {
            let holds_values = batch.objects.iter().any(starlingx::is_helm_release);
            batch.objects.extend(generators::secret(self.sources, folder, generator, holds_values)?);
        }
        for generator in list(&kustomization, "configMapGenerator") {
            batch.objects.extend(generators::config_map(self.sources, folder, generator)?);
        }
        patches::mark(self.sources, folder, &kustomization, &mut batch.objects)?;
        transform(&kustomization, &mut batch.objects);
        Ok(kustomization.get("kind").and_then(Value::as_str) == Some("Component"))
    }

    fn include(&mut self, folder: &Path, entry: &Value, batch: &mut Batch, is_component: bool) -> Result<(), Failure> {
        let (Some(name), Some(span)) = (entry.as_str(), entry.span) else { return Ok(()) };
        let disk = &self.sources.disk;
        let path = beside(disk, folder, name);
        let inner = NAMES.iter().map(|name| path.join(name)).find(|inner| disk.is_file(inner));
        let real = inner.as_ref().and_then(|inner| disk.real_path(inner));
        let is_remote = ["://", "git@", "?ref="].iter().any(|mark| name.contains(mark))
            || name.split('/').next().is_some_and(|host| host.ends_with(".com") || host.ends_with(".org"));
        match (inner, real) {
            (_, Some(real)) if self.open.contains(&real) => {
                self.has_loop |= self.open[0] == real;
                batch.refuse(&Refusal::new(span, "this kustomization includes itself"))
            }
            (Some(inner), real) => {
                self.used.extend(real);
                let mut own = if is_component { std::mem::take(batch) } else { Batch::default() };
                self.add(&inner, &mut own)?;
                batch.append(own);
            }
            _ if disk.is_file(&path) => {
                let file = disk.read(&path)?;
                batch.append(Batch::read(self.sources, file, None)?)
            }
            _ if is_remote => {
                batch.pins.extend(name.split(['=', '&', '/']).rev().find_map(|step| Pin::new(name, step)));
                pass_over(batch, Some(span), "a remote resource was not fetched");
            }
            _ => batch.refuse(&Refusal::new(span, "there is no such file, or folder with a kustomization")),
        }
        Ok(())
    }
}

fn pass_over(batch: &mut Batch, span: Option<Span>, message: &str) {
    batch.findings.push(
        Finding::new(Rule::NotRead, Severity::Note, message).at(span, "its objects are left out").help(BUILD_FIRST),
    );
    batch.has_gap = true;
}

fn transform(kustomization: &Value, objects: &mut [Object]) {
    let text = |key: &str| kustomization.get(key).and_then(Value::as_str).unwrap_or("");
    for entry in list(kustomization, "replicas") {
        let count = entry.get("count").and_then(|count| Some((count.python_str().parse::<usize>().ok()?, count.span)));
        let named = objects.iter_mut().filter(|object| {
            entry.get("name").and_then(Value::as_str).is_some_and(|name| object.was_named(|own| own == name))
        });
        for object in named.filter(|object| !matches!(&*object.kind, "Pod" | "DaemonSet" | "Job" | "CronJob")) {
            if let (Body::Controller(controller), Some((count, span))) = (&mut object.body, count) {
                let controller = Arc::make_mut(controller);
                (controller.replicas, controller.replicas_at) = (Replicas::Exactly(count.min(limits::REPLICAS)), span);
            }
        }
    }
    if !text("namespace").is_empty() {
        for object in objects.iter_mut() {
            object.namespace = Some(text("namespace").into());
            if matches!(object.body, Body::Namespace { .. }) {
                object.name.name = text("namespace").into();
            }
        }
    }
    if !text("namePrefix").is_empty() || !text("nameSuffix").is_empty() {
        rename(objects, |name| format!("{}{name}{}", text("namePrefix"), text("nameSuffix")).into());
    }
}

/// Renames workloads and claims, whose names tie them to what is running. Other kinds only have to agree among themselves.
fn rename(objects: &mut [Object], renamed: impl Fn(&str) -> Text) {
    let claims: HashSet<_> = objects
        .iter()
        .filter(|object| matches!(object.body, Body::Claim(_)))
        .map(|object| object.name.name.clone())
        .collect();
    for object in
        objects.iter_mut().filter(|object| matches!(object.body, Body::Controller(_) | Body::Claim(_) | Body::Custom))
    {
        let name = renamed(&object.name.name);
        object.former_names.push(std::mem::replace(&mut object.name.name, name));
        let Body::Controller(controller) = &mut object.body else { continue };
        for mount in &mut Arc::make_mut(controller).template.pod.mounts {
            if let Mount::Claim(claim) = mount
                && claims.contains(&claim.name)
            {
                claim.name = renamed(&claim.name);
            }
        }
    }
}

impl Object {
    pub fn was_named(&self, test: impl Fn(&str) -> bool) -> bool {
        self.former_names.iter().chain([&self.name.name]).any(|name| test(name))
    }
}
