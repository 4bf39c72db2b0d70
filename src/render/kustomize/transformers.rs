//! The fields of a kustomization that change what is gathered.

use super::fields::{FieldSpec, Table};
use super::gathered::Gathered;
use super::loader::{Folder, Loader};
use super::patches::Listed;
use super::resource::{Id, Resource};
use super::{images, patches, replacements, scalars};
use crate::source::{Data, Problem, Refusal, Sources, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Prefix,
    Suffix,
}

/// The subjects of a role's binding that get the namespace too.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Subjects {
    #[default]
    NamedDefault,
    AllServiceAccounts,
    None,
}

#[derive(Clone, Copy, Default)]
pub struct NamespaceOptions {
    pub is_only_for_unset: bool,
    pub subjects: Subjects,
}

/// In kustomize's order, whatever the order in the file.
pub fn of_kustomization(
    loader: &mut Loader,
    folder: &Folder,
    kustomization: &Value,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    for key in ["patchesStrategicMerge", "patches", "patchesJson6902", "labels", "replicas", "images", "imageTags"] {
        gathered.count_passes(kustomization.list(key))?;
    }
    for entry in kustomization.list("patchesStrategicMerge") {
        patches::apply_merges(loader, folder, entry, gathered)?;
    }
    for entry in kustomization.list("patches") {
        patches::apply(loader, folder, entry, Listed::InPatches, gathered)?;
    }
    if let Some(namespace) = kustomization.given("namespace") {
        set_namespace(namespace, NamespaceOptions::default(), &gathered.tables.get(Table::Namespace), gathered)?;
    }
    for (key, end, table) in
        [("namePrefix", End::Prefix, Table::NamePrefix), ("nameSuffix", End::Suffix, Table::NameSuffix)]
    {
        if let Some(affix) = kustomization.given(key) {
            extend_names(affix, end, &gathered.tables.get(table), gathered);
        }
    }
    for entry in kustomization.list("labels") {
        add_pairs(entry.get("pairs"), &fields_of_labels(entry, gathered), gathered);
    }
    for (key, table) in [("commonLabels", Table::CommonLabels), ("commonAnnotations", Table::CommonAnnotations)] {
        add_pairs(kustomization.given(key), &gathered.tables.get(table), gathered);
    }
    for entry in kustomization.list("patchesJson6902") {
        patches::apply(loader, folder, entry, Listed::InJson6902, gathered)?;
    }
    for entry in kustomization.list("replicas") {
        set_replicas(loader.sources, entry, &gathered.tables.get(Table::Replicas), gathered)?;
    }
    for entry in kustomization.list("images").iter().chain(kustomization.list("imageTags")) {
        images::set(entry, &gathered.tables.get(Table::Images), gathered);
    }
    for entry in kustomization.list("replacements") {
        replacements::apply(loader, folder, entry, gathered)?;
    }
    Ok(())
}

fn fields_of_labels(entry: &Value, gathered: &Gathered) -> Vec<FieldSpec> {
    let mut fields = FieldSpec::read_all(entry.list("fields"));
    FieldSpec::merge(&mut fields, &gathered.tables.get(Table::Labels));
    if entry.is_on("includeSelectors") {
        FieldSpec::merge(&mut fields, &gathered.tables.get(Table::CommonLabels));
    } else if entry.is_on("includeTemplates") {
        FieldSpec::merge(&mut fields, &gathered.tables.get(Table::TemplateLabels));
    } else {
        FieldSpec::merge(&mut fields, &[FieldSpec::new("metadata/labels", true)]);
    }
    fields
}

/// Labels or annotations.
pub fn add_pairs(pairs: Option<&Value>, fields: &[FieldSpec], gathered: &mut Gathered) {
    let Some(pairs) = pairs.filter(|pairs| pairs.is_truthy()) else { return };
    if pairs.known().is_err() {
        return gathered.mark_unverified(pairs, "a label that is not known", |_| true);
    }
    for resource in &mut gathered.resources {
        resource.add_pairs(pairs, fields);
    }
}

pub fn set_namespace(
    namespace: &Value,
    options: NamespaceOptions,
    fields: &[FieldSpec],
    gathered: &mut Gathered,
) -> Result<(), Refusal> {
    if namespace.known().is_err() {
        gathered.mark_unverified(namespace, "a namespace that is not known", |_| true);
        return Ok(());
    }
    // A Namespace's name keeps its place, since that is where a reader looks for the object.
    let mut set = |place: &mut Value| {
        if !options.is_only_for_unset || !place.is_truthy() {
            *place = Value { span: place.span.or(namespace.span), ..namespace.clone() };
        }
    };
    let (own, of_subject) = (FieldSpec::new("metadata/namespace", true), FieldSpec::new("namespace", true));
    let subjects = FieldSpec::new("subjects", false);
    for resource in gathered.resources.iter_mut().filter(|resource| !resource.keeps_its_namespace) {
        resource.remember_id();
        let id = resource.id();
        let is_a_binding = matches!(&*id.kind, "RoleBinding" | "ClusterRoleBinding");
        if id.namespace.is_some() {
            own.set(&mut resource.value, &mut set);
        }
        if is_a_binding {
            subjects.change(&mut resource.value, &mut |subjects| {
                for subject in subjects.items_mut().iter_mut().filter(|subject| options.subjects.has(subject)) {
                    of_subject.set(subject, &mut set);
                }
            });
        }
        let is_left_alone = |field: &FieldSpec| {
            field.is_at(["metadata", "namespace"])
                || (field.is_at(["metadata", "name"]) && &*id.api_version != "v1")
                || (field.is_at(["subjects", "namespace"]) && is_a_binding && field.of.names_a_kind())
        };
        for field in fields.iter().filter(|field| field.of.has(&id) && !is_left_alone(field)) {
            field.set(&mut resource.value, &mut set);
        }
    }
    gathered.refuse_duplicates(namespace)
}

impl Subjects {
    fn has(self, subject: &Value) -> bool {
        match self {
            Self::NamedDefault => subject.text_at(&["name"]) == "default",
            Self::AllServiceAccounts => subject.text_at(&["kind"]) == "ServiceAccount",
            Self::None => false,
        }
    }
}

pub fn extend_names(affix: &Value, end: End, fields: &[FieldSpec], gathered: &mut Gathered) {
    let Some(text) = affix.as_str() else {
        return gathered.mark_unverified(affix, "a name that is not known", |_| true);
    };
    for resource in &mut gathered.resources {
        let id = resource.first_id();
        if keeps_its_name(&id) {
            continue;
        }
        for field in fields.iter().filter(|field| field.of.has(&id)) {
            if field.is_at(["metadata", "name"]) {
                resource.remember_id();
                match end {
                    End::Prefix => resource.prefixes.push(text.into()),
                    End::Suffix => resource.suffixes.push(text.into()),
                }
            }
            field.set(&mut resource.value, &mut |place| {
                let old = if place.is_null() { "".into() } else { place.as_key() };
                let new = if end == End::Prefix { format!("{text}{old}") } else { format!("{old}{text}") };
                place.data = Data::Text(new.into());
            });
        }
    }
}

fn keeps_its_name(id: &Id) -> bool {
    matches!(&*id.kind, "Namespace" | "CustomResourceDefinition")
        || (&*id.kind == "APIService" && id.group_and_version().0 == "apiregistration.k8s.io")
}

pub fn set_replicas(
    sources: &Sources,
    entry: &Value,
    fields: &[FieldSpec],
    gathered: &mut Gathered,
) -> Result<(), Refusal> {
    let name = entry.text_at(&["name"]);
    let count = entry.get("count").cloned().unwrap_or_else(|| entry.with(Data::Int(0)));
    let mut is_found = false;
    for field in fields {
        let is_named = |resource: &&mut Resource| resource.has_had(|id| *id.name == *name && field.of.has(id));
        for resource in gathered.resources.iter_mut().filter(is_named) {
            is_found = true;
            field.set(&mut resource.value, &mut |place| *place = scalars::in_the_place_of(sources, place, &count));
        }
    }
    if is_found {
        return Ok(());
    }
    let refusal = entry.get("name").unwrap_or(entry).refusal("`replicas` names no workload that the build has");
    gathered.refuse_if_all_is_read(
        refusal.help("name a Deployment, StatefulSet, ReplicaSet or ReplicationController; patch any other kind"),
    )
}
