//! Claims, volumes, storage classes, and what CSI drivers publish.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{self, Form};
use super::{Validation, affinity, by_text, has_no_items, refuse_empty, refuse_repeats, require_text};
use crate::kube::Field;
use crate::model::{Quantity, pair_fault};

/// Of a pod's volumes and of persistent ones.
const SOURCES: [&str; 31] = [
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "gitRepo",
    "glusterfs",
    "hostPath",
    "image",
    "iscsi",
    "local",
    "nfs",
    "persistentVolumeClaim",
    "photonPersistentDisk",
    "portworxVolume",
    "projected",
    "quobyte",
    "rbd",
    "scaleIO",
    "secret",
    "storageos",
    "vsphereVolume",
];

fn sources(volume: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let written = volume
        .entries()
        .filter(|(key, field)| SOURCES.contains(&&**key) && field.value().is_some_and(|it| !it.is_null()));
    written.map(|(_, field)| field)
}

pub(super) fn refuse_second_source(volume: Field) {
    if let Some(second) = sources(volume).nth(1) {
        second.refuse("is a second source for one volume", "remove one of the two".to_owned());
    }
}

/// What a claim and a volume have in common.
fn check_terms(spec: Field, size: Field) {
    let modes = spec.get("accessModes");
    let is_single = |mode: &Field| mode.is("ReadWriteOncePod");
    if modes.exists() && has_no_items(modes) {
        modes.refuse("must have at least one mode", None);
    } else if modes.items().any(|mode| is_single(&mode)) && !modes.items().all(|mode| is_single(&mode)) {
        modes.refuse("may not have ReadWriteOncePod beside another mode", None);
    }
    for mode in modes.items().chain([spec.get("volumeMode")]) {
        refuse_empty(mode);
    }
    if size.quantity() == Some(Quantity::default()) {
        size.refuse("must be above 0", None);
    }
    Form::Subdomain.check(spec.get("storageClassName"));
    Form::Subdomain.check(spec.get("volumeAttributesClassName"));
}

pub(super) fn check_claim(spec: Field) {
    spec.check_spelling(&["selector", "volumeMode", "volumeAttributesClassName"]);
    check_terms(spec, spec.get("resources").get("requests").get("storage"));
    affinity::check_label_selector(spec.get("selector"));
}

pub(super) fn check_volume(spec: Field, found: &mut Validation) {
    spec.check_spelling(&["claimRef", "volumeMode", "volumeAttributesClassName"]);
    check_terms(spec, spec.get("capacity").get("storage"));
    for (_, other) in spec.get("capacity").entries().filter(|(resource, _)| &**resource != "storage") {
        other.refuse("is not a capacity of a volume", "give only `storage`".to_owned());
    }
    if sources(spec).next().is_none() {
        found.refuse_as_incomplete(spec.refusal("must have a source, such as `csi`, `local` or `nfs`", None));
    }
    refuse_second_source(spec);
    let attributes = spec.get("volumeAttributesClassName");
    if spec.get("csi").exists() {
        names::check_driver(spec.get("csi").get("driver"));
        if attributes.is("") {
            found.refuse_new_field(34, attributes.refusal("must not be empty", None));
        }
    } else if attributes.exists() {
        found.refuse_new_field(34, attributes.refusal("is allowed only on a `csi` volume", None));
    }
    if spec.get("nodeAffinity").exists() {
        affinity::check_required_nodes(spec.get("nodeAffinity").get("required").required(), found);
    }
}

pub(super) fn check_class(class: Field) {
    class.check_spelling(&["volumeBindingMode", "allowedTopologies"]);
    refuse_empty(class.get("volumeBindingMode"));
    let provisioner = class.get("provisioner");
    if provisioner
        .text()
        .is_some_and(|name| !names::has_placeholder(&name) && pair_fault(&name.to_lowercase(), "").is_some())
    {
        provisioner.refuse("is not a valid name", "write it as `domain/name`, or as a CSI driver's name".to_owned());
    }
    let mut terms = Vec::new();
    for term in class.get("allowedTopologies").items() {
        let expressions = term.only_keys(&["matchLabelExpressions"]).get("matchLabelExpressions");
        refuse_repeats(expressions.items().filter_map(|it| by_text(it.get("key"))), "is in this term already");
        if has_no_items(expressions) {
            expressions.refuse("must not be empty", None);
        }
        let mut wanted = BTreeMap::new();
        for expression in expressions.items() {
            let values = expression.get("values");
            wanted.insert(expression.get("key").text(), BTreeSet::from_iter(values.items().filter_map(Field::text)));
            if has_no_items(values) {
                values.refuse("must not be empty", None);
            }
            refuse_repeats(values.items().filter_map(by_text), "has this value already");
        }
        terms.push((wanted, term));
    }
    refuse_repeats(terms.into_iter(), "has this term already");
}

pub(super) fn check_capacity(capacity: Field) {
    require_text(capacity.get("storageClassName"));
    Form::Subdomain.check(capacity.get("storageClassName"));
    affinity::check_label_selector(capacity.get("nodeTopology"));
}

pub(super) fn check_csi_node(node: Field) {
    let drivers = || node.get("spec").get("drivers").items().map(|driver| driver.get("name"));
    for name in drivers() {
        names::check_driver(name);
    }
    refuse_repeats(drivers().filter_map(by_text), "is that of another driver");
}
