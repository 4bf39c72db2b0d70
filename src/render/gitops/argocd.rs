//! An Application of Argo CD into the objects that it applies.

use indexmap::IndexMap;

use super::repository::CHECK_IT_THERE;
use super::{Destination, Follower, Installed, Stop, incomplete, need_known, unread};
use crate::kube::Document;
use crate::render::kustomize::{Strictness, in_shape, kustomization_in};
use crate::render::{Rendered, split_image};
use crate::source::{Data, Problem, Value, list, mapping};

pub const GROUP: &str = "argoproj.io";

const RENDER_FIRST: &str = "pipe in what it renders to: argocd app manifests APP | nodefit check - nodes.yaml";

pub fn destination(application: &Document) -> Destination {
    let of = |key| application.value.text_at(&["spec", "destination", key]);
    // A server's address may have credentials before its host, or in its query.
    let server = of("server").rsplit('@').next().and_then(|rest| rest.split('?').next()).unwrap_or_default();
    let server = server.trim_start_matches("https://").trim_end_matches('/');
    let cluster = if server.is_empty() { of("name") } else { server };
    let is_its_own = matches!(cluster, "" | "in-cluster") || cluster.starts_with("kubernetes.default");
    (!is_its_own).then(|| cluster.into())
}

impl Follower<'_> {
    pub(super) fn application(&mut self, application: &Document) -> Result<Installed, Stop> {
        let spec = application.value.get("spec").unwrap_or(&application.value);
        need_known(spec, &["destination"])?;
        let sources = match (spec.list("sources"), spec.get("source")) {
            ([], Some(only)) => std::slice::from_ref(only),
            ([], None) => {
                return Err(incomplete("it has no source", spec).into());
            }
            (several, _) => several,
        };
        let mut installed = Installed::default();
        for source in sources {
            installed.add(self.source(application, source))?;
            self.need_room(installed.rendered.documents.len(), source)?;
        }
        if let Some(namespace) = spec.get("destination").and_then(|it| it.given("namespace")) {
            installed.rendered.set_default_namespace(namespace);
        }
        let given = installed.rendered.documents.len();
        installed.rendered.documents = last_of_each(installed.rendered.documents);
        // Those that a later source replaces have taken as much work.
        self.count(given - installed.rendered.documents.len(), spec)?;
        Ok(installed)
    }

    fn source(&mut self, application: &Document, source: &Value) -> Result<Installed, Stop> {
        need_known(source, &["repoURL", "path", "directory"])?;
        if source.given("chart").is_some() {
            return self.chart_source(application, source, None);
        }
        let Some(path) = source.given("path") else {
            // One that has only a `ref` lends its files to a chart.
            return match source.given("ref") {
                Some(_) => Ok(Installed::default()),
                None => Err(unread("one of its sources has no `path` and no `chart`", source, "give it one").into()),
            };
        };
        if let Some(url) = source.given("repoURL").filter(|url| url.as_key().starts_with("oci://")) {
            return Err(unread("its source is an OCI artifact", url, CHECK_IT_THERE).into());
        }
        let folder = self.folder(source.given("repoURL"), path)?;
        let disk = &self.sources.disk;
        if disk.names_in(&folder).iter().any(|name| name.to_string_lossy().starts_with(".argocd-source")) {
            return Err(unread("an `.argocd-source` file in its folder may change it", path, RENDER_FIRST).into());
        }
        // Argo CD drops the block of a tool if it sets nothing.
        let names = |tool| source.given(tool).is_some_and(|block| block.entries().any(|entry| entry.value.is_truthy()));
        if names("helm") || (!names("kustomize") && !names("directory") && disk.is_file(&folder.join("Chart.yaml"))) {
            return self.chart_source(application, source, Some(folder));
        }
        if source.get("plugin").is_some_and(|plugin| !plugin.is_null()) {
            return Err(unread("Argo CD's plugins are not run", path, RENDER_FIRST).into());
        }
        self.followed.folders.insert(disk.resolve(&folder));
        let Some(file) = kustomization_in(disk, &folder).filter(|_| !names("directory")) else {
            return self.directory(&folder, source.given("directory"));
        };
        self.followed.files.insert(disk.resolve(&file));
        let own = self.kustomize.read(self.sources, &file, Strictness::Strict);
        let built = own.and_then(|own| self.build(&folder, &edited(own, source.given("kustomize"))?, false));
        Ok(Rendered::or_refused(built)?.into())
    }
}

/// The last source to give an object wins.
fn last_of_each(documents: Vec<Document>) -> Vec<Document> {
    let mut by_id = IndexMap::new();
    for (number, document) in documents.into_iter().enumerate() {
        let id = [document.group(), &document.kind, document.namespace(), document.name()].map(String::from);
        let generated = (document.name_key() != "name").then_some(number);
        by_id.insert((id, generated), document);
    }
    by_id.into_values().collect()
}

/// The folder's kustomization, with a source's `kustomize` options written into it.
fn edited(mut kustomization: Value, options: Option<&Value>) -> Result<Value, Problem> {
    let Some(options) = options else { return Ok(kustomization) };
    let given = |key| options.given(key).cloned();
    let mut added = mapping(
        ["namespace", "namePrefix", "nameSuffix", "patches", "components", "commonAnnotations"]
            .map(|key| (key, given(key))),
    );
    added.set(&["replicas"], list(options.list("replicas").iter().map(with_a_number)));
    added.set(&["images"], list(options.list("images").iter().filter_map(image)));
    if let Some(pairs) = given("commonLabels") {
        let selects = Value::new(Data::Bool(given("labelWithoutSelector").is_none()), None);
        let labels = [
            ("pairs", Some(pairs)),
            ("includeSelectors", Some(selects)),
            ("includeTemplates", given("labelIncludeTemplates")),
        ];
        added.set(&["labels"], list([mapping(labels)]));
    }
    for entry in in_shape(&added, Strictness::Lenient)?.entries().filter(|entry| entry.value.is_truthy()) {
        let key = entry.key.as_key();
        match &entry.value.data {
            Data::List(items) => {
                let is_replaced = |old: &&Value| {
                    old.get("name").is_some()
                        && items.iter().any(|new| new.text_at(&["name"]) == old.text_at(&["name"]))
                };
                let kept = kustomization.list(&key).iter().filter(|old| !is_replaced(old));
                kustomization.set(&[&key], list(kept.chain(items.iter()).cloned()));
            }
            Data::Map(pairs) => {
                for pair in pairs.entries() {
                    kustomization.set(&[&key, &pair.key.as_key()], pair.value.clone());
                }
            }
            _ => kustomization.set(&[&key], entry.value.clone()),
        }
    }
    Ok(kustomization)
}

/// Argo CD also takes a `count` in quotes.
fn with_a_number(replicas: &Value) -> Value {
    let mut replicas = replicas.clone();
    if let Some(count) = replicas.get("count")
        && let Some(Ok(number)) = count.as_str().map(str::parse)
    {
        replicas.set(&["count"], count.with(Data::Int(number)));
    }
    replicas
}

/// `old=new:tag`, `name:tag` or `name@digest`, as an entry of `images`.
fn image(written: &Value) -> Option<Value> {
    let (old, new) = written.as_str()?.split_once('=').unwrap_or(("", written.as_str()?));
    let (name, tag, digest) = split_image(new);
    let parts =
        [("name", if old.is_empty() { name } else { old }), ("newName", name), ("newTag", tag), ("digest", digest)];
    Some(mapping(parts.map(|(key, text)| (key, (!text.is_empty()).then(|| Value::text(text, written.span))))))
}
