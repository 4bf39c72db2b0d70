//! A Kustomization of Flux into the objects that it applies.

use std::path::Path;

use super::artifacts::{Subtree, subtree};
use super::variables::Variables;
use super::{Destination, FollowedKind, Follower, Installed, Key, Stop, incomplete, key, need_known, substitution};
use crate::kube::Document;
use crate::render::Rendered;
use crate::render::kustomize::{Strictness, in_shape, kustomization_in};
use crate::source::{Failure, Problem, Span, Unknown, Value, list, mapping, merged};

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// What an object reads that has not been met yet. The object that lacks least is followed first, by the order of these fields.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lacks {
    /// A release's source and values may come from any other object, so it goes last.
    is_a_release: bool,
    /// How many entries of `substituteFrom`.
    variables: usize,
    /// The variables may then come from a Kustomization in its `dependsOn`.
    variables_and_has_dependencies: bool,
    source: bool,
}

/// Another cluster goes by the object that has its kubeconfig.
pub fn destination(kustomization: &Document) -> Destination {
    let config = kustomization.value.at(&["spec", "kubeConfig"])?;
    let name = config.get("secretRef").or(config.get("configMapRef"))?.text_at(&["name"]);
    Some(format!("{}/{name}", kustomization.namespace()).into())
}

fn substitute_from(spec: &Value) -> &[Value] {
    spec.get("postBuild").map_or(&[], |post_build| post_build.list("substituteFrom"))
}

/// The keys of all the objects that may change what `document` lacks.
pub fn awaited(document: &Document, home: &Destination) -> Vec<Key> {
    let Some(spec) = document.value.get("spec") else { return Vec::new() };
    let mut keys = Vec::new();
    for reference in substitute_from(spec).iter().chain(spec.get("sourceRef")) {
        for namespace in [namespace_in(reference, document), ""] {
            keys.push(key(home, reference.text_at(&["kind"]), namespace, reference.text_at(&["name"])));
        }
    }
    keys
}

fn namespace_in<'a>(reference: &'a Value, document: &'a Document) -> &'a str {
    reference.get("namespace").and_then(Value::as_str).unwrap_or(document.namespace())
}

impl Follower<'_> {
    pub(super) fn lacks(&self, document: &Document, home: &Destination) -> Lacks {
        if matches!(FollowedKind::of(document), Some(FollowedKind::HelmRelease | FollowedKind::HelmChart)) {
            return Lacks { is_a_release: true, ..Lacks::default() };
        }
        let spec =
            document.value.get("spec").filter(|_| FollowedKind::of(document) == Some(FollowedKind::Kustomization));
        let Some(spec) = spec else { return Lacks::default() };
        let variables = substitute_from(spec).iter().filter(|it| self.referred(document, home, it).is_none()).count();
        let source = spec.get("sourceRef").is_some_and(|source| self.referred(document, home, source).is_none());
        Lacks {
            is_a_release: false,
            variables,
            variables_and_has_dependencies: variables > 0 && !spec.list("dependsOn").is_empty(),
            source,
        }
    }

    /// The object that a reference in `document` names, if it has been met.
    pub(super) fn referred(&self, document: &Document, home: &Destination, reference: &Value) -> Option<&Document> {
        let namespace = namespace_in(reference, document);
        self.find(home, reference.text_at(&["kind"]), namespace, reference.text_at(&["name"]))
    }

    pub(super) fn kustomization(&mut self, document: &Document, home: &Destination) -> Result<Installed, Stop> {
        let spec = document.value.get("spec").unwrap_or(&document.value);
        need_known(spec, &["sourceRef", "path", "components"])?;
        let (reference, path) = self.source_of(document, home, spec)?;
        let source = self.referred(document, home, &reference).and_then(|source| source.value.get("spec")).cloned();
        let of_source = |key| source.as_ref()?.given(key);
        let folder = self.folder(of_source("url"), &path)?;
        self.followed.folders.insert(self.sources.disk.resolve(&folder));

        let kustomization = self.edited_kustomization(&folder, spec, of_source("ignore"));
        let built = kustomization.and_then(|kustomization| self.build(&folder, &kustomization, true));
        if let Err(Problem::Refused(refusal)) = &built
            && of_source("include").or(of_source("recurseSubmodules")).is_some()
        {
            let reason = "it cannot be built without the other repositories that its source takes in";
            return Err(Unknown::new(reason, Some(refusal.span)).remedy("check it where those are checked out").into());
        }
        let mut rendered = Rendered::or_refused(built)?;
        self.fill_in(document, home, spec, &mut rendered)?;
        Ok(rendered.into())
    }

    /// The reference to its GitRepository, and its path there. An artifact may be a part of one.
    fn source_of(&self, document: &Document, home: &Destination, spec: &Value) -> Result<(Value, Value), Unknown> {
        let Some(mut reference) = spec.get("sourceRef").cloned() else {
            return Err(incomplete("it has no `sourceRef`", spec));
        };
        let mut path = spec.get("path").cloned().unwrap_or_else(|| Value::text("", spec.span.map(Span::start)));
        let of_artifact = |generator: &Document| {
            let mut all = generator.value.get("spec")?.list("artifacts").iter();
            subtree(&generator.value, all.find(|it| it.text_at(&["name"]) == reference.text_at(&["name"]))?)
        };
        if let Some(Subtree { source, root }) = self.referred(document, home, &reference).and_then(of_artifact) {
            path = Value::text(&root.join(path.as_key().trim_start_matches('/')).to_string_lossy(), path.span);
            reference = source;
        }
        match reference.get("kind") {
            Some(kind) if kind.as_str() == Some("GitRepository") => Ok((reference, path)),
            kind => {
                let reason =
                    format!("a source of the kind {} is not followed", kind.map(Value::shown).unwrap_or_default());
                let remedy = "check the folders that the artifact is made of, or pipe in what `flux build` prints";
                Err(Unknown::new(reason, kind.and_then(|kind| kind.span)).remedy(remedy))
            }
        }
    }

    /// The folder's own kustomization, or one of all its manifests, with what the Kustomization adds.
    fn edited_kustomization(&mut self, folder: &Path, spec: &Value, ignore: Option<&Value>) -> Result<Value, Problem> {
        let disk = &self.sources.disk;
        let mut kustomization = match kustomization_in(disk, folder) {
            Some(path) => {
                self.followed.files.insert(disk.resolve(&path));
                self.kustomize.read(self.sources, &path, Strictness::Lenient)?
            }
            None => {
                let at = spec.get("path").and_then(|path| path.span).or(spec.span.map(Span::start));
                let names = self.manifests_in(folder, ignore).into_iter();
                mapping([("resources", Some(list(names.map(|name| Value::text(&name.to_string_lossy(), at)))))])
            }
        };
        let of_spec = |key, own| (key, spec.given(own).cloned());
        let added = mapping([
            of_spec("namespace", "targetNamespace"),
            of_spec("namePrefix", "namePrefix"),
            of_spec("nameSuffix", "nameSuffix"),
            of_spec("patches", "patches"),
            of_spec("components", "components"),
            of_spec("images", "images"),
        ]);
        let skips_missing = spec.is_on("ignoreMissingComponents");
        for entry in in_shape(&added, Strictness::Lenient)?.entries() {
            let key = entry.key.as_key();
            let mut value = entry.value.clone();
            if let Some(items) = entry.value.as_list() {
                let exists = |name: &str| self.sources.disk.exists(&folder.join(name));
                let is_kept = |item: &&Value| !skips_missing || item.as_str().is_none_or(exists);
                value = extended(kustomization.list(&key), items.iter().filter(is_kept));
            }
            kustomization.set(&[&key], value);
        }
        Ok(kustomization)
    }

    /// `postBuild`, and then `commonMetadata`.
    fn fill_in(
        &mut self,
        document: &Document,
        home: &Destination,
        spec: &Value,
        rendered: &mut Rendered,
    ) -> Result<(), Failure> {
        if let Some(post_build) = spec.get("postBuild") {
            let mut variables = Variables::new(self.budget);
            for reference in substitute_from(spec) {
                // Once it has been applied, a Kustomization may read what it has made.
                let is_it = |it: &&Document| {
                    (&*it.kind, it.name()) == (reference.text_at(&["kind"]), reference.text_at(&["name"]))
                };
                variables.add_holder(
                    reference,
                    self.referred(document, home, reference).or(rendered.documents.iter().find(is_it)),
                );
            }
            variables.add_own(post_build.get("substitute"));
            if !variables.is_empty() || post_build.text_at(&["substituteStrategy"]) == "Always" {
                for built in &mut rendered.documents {
                    substitution::fill_in(self.sources, built, &variables)?;
                }
            }
            self.budget = variables.budget();
        }
        for section in ["labels", "annotations"] {
            for pair in spec.at(&["commonMetadata", section]).into_iter().flat_map(Value::entries) {
                for built in &mut rendered.documents {
                    built.value.set(&["metadata", section, &pair.key.as_key()], pair.value.clone());
                }
            }
        }
        Ok(())
    }
}

/// An image's entry goes into the one of its name, if the folder has one.
fn extended<'a>(own: &[Value], added: impl Iterator<Item = &'a Value>) -> Value {
    let mut all = own.to_vec();
    for new in added {
        let has_its_name =
            |old: &&mut Value| new.get("name").is_some() && old.text_at(&["name"]) == new.text_at(&["name"]);
        match all.iter_mut().find(has_its_name) {
            Some(old) => {
                if new.get("newTag").or(new.get("digest")).is_some() {
                    old.unset(&["newTag"]);
                    old.unset(&["digest"]);
                }
                *old = merged(old, new);
            }
            None => all.push(new.clone()),
        }
    }
    list(all)
}
