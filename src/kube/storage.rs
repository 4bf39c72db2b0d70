//! Claims, volumes and storage classes.

use super::field::Field;
use super::object::Body;
use super::selectors::{label_selector, node_terms};
use crate::model::{
    At, Capacity, Claim, ClaimRef, Kind, Named, NodeTerm, Operator, Phase, Requirement, StorageClass, Terms, Volume,
};
use crate::source::Text;

pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const ACCESS_MODES: [&str; 4] = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];

fn terms(object: Field, size: Field) -> Terms {
    let spec = object.get("spec");
    let modes = spec.get("accessModes").required();
    let volume_mode = spec.get("volumeMode");
    let access_modes: Vec<_> = modes.items().filter_map(|mode| mode.one_of_words(ACCESS_MODES)).collect();
    let first_mode_at = modes.items().next().and_then(Field::span);
    let modes_at = if access_modes.len() == 1 { first_mode_at.or(modes.span()) } else { modes.span() };
    let annotation = object.get("metadata").get("annotations").get("volume.beta.kubernetes.io/storage-class");
    Terms {
        size: At { value: size.required().quantity().unwrap_or_default(), span: size.span() },
        access_modes: At { value: access_modes, span: modes_at },
        is_block: At {
            value: volume_mode.one_of(&[("Filesystem", false), ("Block", true)]).unwrap_or(false),
            span: volume_mode.span(),
        },
        class: annotation.or(spec.get("storageClassName")).named(),
        attributes_class: spec.get("volumeAttributesClassName").named().filter(|class| !class.name.is_empty()),
    }
}

/// A claim or a template of one. Admission gives it its namespace, and its place in the order of creation.
pub fn claim(object: Field, name: Named) -> Claim {
    let spec = object.get("spec").check_spelling(&["storageClassName", "accessModes", "volumeName"]);
    let metadata = object.get("metadata");
    let selected_node = metadata.get("annotations").get(SELECTED_NODE);
    Claim {
        uid: metadata.get("uid").word(),
        terms: terms(object, spec.get("resources").get("requests").get("storage")),
        selector: label_selector(spec.get("selector")).unwrap_or_default(),
        has_selector: At { value: spec.get("selector").exists(), span: spec.get("selector").span() },
        selected_node: selected_node.named(),
        known_by_volume: None,
        is_ephemeral: metadata.get("ownerReferences").items().any(|owner| owner.get("kind").is("Pod")),
        volume_name: spec.get("volumeName").named().filter(|volume| !volume.name.is_empty()),
        is_bound: object.get("status").get("phase").is("Bound"),
        namespace: "".into(),
        arrives_before: 0,
        is_unverified: false,
        name,
    }
}

pub(super) fn read_claim(_: &Kind, object: Field, name: Named) -> Body {
    Body::Claim(claim(object, name).into())
}

pub(super) fn volume(_: &Kind, object: Field, name: Named) -> Body {
    let (metadata, phase) = (object.get("metadata"), object.get("status").get("phase"));
    let spec = object.get("spec").check_spelling(&["storageClassName", "accessModes", "nodeAffinity"]);
    let reference = spec.get("claimRef");
    let node_affinity = volume_affinity(spec.get("nodeAffinity"));
    if spec.get("local").exists() {
        spec.get("nodeAffinity").required();
    }
    let phase = if phase.is("Bound") {
        Phase::Bound
    } else if phase.is("Released") || phase.is("Failed") || metadata.get("deletionTimestamp").exists() {
        Phase::Spent
    } else {
        Phase::Available
    };
    Body::Volume(Box::new(Volume {
        labels: metadata.get("labels").labels(),
        terms: terms(object, spec.get("capacity").get("storage")),
        claim_ref: claim_ref(reference),
        csi_driver: spec.get("csi").get("driver").word(),
        phase,
        node_affinity,
        name,
    }))
}

/// The scheduler matches a volume against a node's labels alone, so a term of only `matchFields` allows any node.
fn volume_affinity(affinity: Field) -> Vec<NodeTerm> {
    let mut terms = node_terms(affinity.only_keys(&["required"]).get("required"));
    if terms.iter().any(|term| term.labels.is_empty() && !term.fields.is_empty()) {
        return Vec::new();
    }
    for term in &mut terms {
        term.fields.clear();
    }
    terms
}

fn claim_ref(reference: Field) -> Option<ClaimRef> {
    Some(ClaimRef {
        name: reference.get("name").named()?,
        namespace: reference.get("namespace").text().unwrap_or_default(),
        uid: reference.get("uid").word(),
    })
}

pub(super) fn class(_: &Kind, object: Field, name: Named) -> Body {
    let default_since = default_since(object.get("metadata"));
    let class = StorageClass {
        provisioner: object.get("provisioner").required().named().unwrap_or(Named { name: "".into(), span: None }),
        waits_for_a_pod: object
            .get("volumeBindingMode")
            .one_of(&[("Immediate", false), ("WaitForFirstConsumer", true)])
            .unwrap_or(false),
        allowed_topologies: object.get("allowedTopologies").items().map(topology_term).collect(),
        publishes_capacity: false,
        has_csi_driver: false,
        name,
    };
    Body::Class { class, default_since }
}

fn topology_term(term: Field) -> NodeTerm {
    let mut labels = Vec::new();
    for expression in term.get("matchLabelExpressions").items() {
        let list = expression.get("values");
        if let Some(key) = expression.get("key").label_key() {
            let values = list.items().filter_map(Field::text).collect();
            labels.push(Requirement { key, operator: Operator::In, values, span: list.span() });
        }
    }
    NodeTerm { labels, fields: Vec::new(), span: term.span() }
}

fn default_since(metadata: Field) -> Option<Text> {
    let annotations = metadata.get("annotations");
    let mark = annotations
        .get("storageclass.kubernetes.io/is-default-class")
        .or(annotations.get("storageclass.beta.kubernetes.io/is-default-class"));
    if mark.text().as_deref() != Some("true") {
        return None;
    }
    // A class that is not created yet will be the newest, and this sorts after any date.
    Some(metadata.get("creationTimestamp").word().unwrap_or_else(|| "now".into()))
}

pub(super) fn capacity(_: &Kind, object: Field, _: Named) -> Body {
    Body::Capacity(Capacity {
        class: object.get("storageClassName").text().unwrap_or_default(),
        nodes: label_selector(object.get("nodeTopology")),
        largest_volume: object.get("maximumVolumeSize").or(object.get("capacity")).quantity().unwrap_or_default(),
    })
}

pub(super) fn csi_driver(_: &Kind, object: Field, _: Named) -> Body {
    Body::CsiDriver { publishes_capacity: object.get("spec").get("storageCapacity").flag() }
}

pub(super) fn csi_node(_: &Kind, object: Field, _: Named) -> Body {
    let limit = |driver: Field| driver.get("name").word().zip(driver.get("allocatable").get("count").count(0));
    Body::CsiNode(object.get("spec").get("drivers").items().filter_map(limit).collect())
}
