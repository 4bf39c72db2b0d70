//! Claims, volumes and storage classes.

use super::field::Field;
use super::selectors::{label_selector, node_terms};
use crate::model::{
    At, Capacity, Claim, ClaimRef, Named, NodeTerm, Operator, Phase, Requirement, StorageClass, Terms, Volume,
};

const ACCESS_MODES: [&str; 4] = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];

fn terms(object: Field, size: Field) -> Terms {
    let spec = object.get("spec");
    let (modes, volume_mode) = (spec.get("accessModes").required(), spec.get("volumeMode"));
    let access_modes: Vec<_> =
        modes.items().filter_map(|mode| mode.one_of(&ACCESS_MODES.map(|name| (name, name)))).collect();
    let first_mode = modes.items().next().filter(|_| access_modes.len() == 1).and_then(Field::span);
    let annotation = object.get("metadata").get("annotations").get("volume.beta.kubernetes.io/storage-class");
    Terms {
        size: At { value: size.required().quantity().unwrap_or_default(), span: size.span() },
        access_modes: At { value: access_modes, span: first_mode.or(modes.span()) },
        is_block: At {
            value: volume_mode.one_of(&[("Filesystem", false), ("Block", true)]).unwrap_or(false),
            span: volume_mode.span(),
        },
        class: annotation.or(spec.get("storageClassName")).named(),
    }
}

/// A claim or a template of one. Its namespace and its turn are settled later.
pub fn claim(object: Field, name: Named) -> Claim {
    let spec = object.get("spec").known_keys(&["storageClassName", "accessModes", "volumeName"], false);
    Claim {
        uid: object.get("metadata").get("uid").word(),
        terms: terms(object, spec.get("resources").get("requests").get("storage")),
        selector: label_selector(spec.get("selector")).unwrap_or_default(),
        volume_name: spec.get("volumeName").named().filter(|volume| !volume.name.is_empty()),
        is_bound: object.get("status").get("phase").is("Bound"),
        namespace: "".into(),
        arrives_before: 0,
        is_doubted: false,
        name,
    }
}

pub fn volume(object: Field, name: Named) -> Volume {
    let (metadata, phase) = (object.get("metadata"), object.get("status").get("phase"));
    let spec = object.get("spec").known_keys(&["storageClassName", "accessModes", "nodeAffinity"], false);
    let reference = spec.get("claimRef");
    let claim_ref = |name| ClaimRef {
        name,
        namespace: reference.get("namespace").text().unwrap_or_default(),
        uid: reference.get("uid").word(),
    };
    let mut node_affinity = node_terms(spec.get("nodeAffinity").known_keys(&["required"], true).get("required"));
    // The scheduler matches a volume against a node's labels alone.
    if node_affinity.iter().any(|term| term.labels.is_empty() && !term.fields.is_empty()) {
        node_affinity.clear();
    }
    node_affinity.iter_mut().for_each(|term| term.fields.clear());
    if spec.get("local").exists() {
        spec.get("nodeAffinity").required();
    }
    let is_spent = phase.is("Released")
        || phase.is("Failed")
        || (metadata.get("deletionTimestamp").exists() && !phase.is("Bound"));
    Volume {
        labels: metadata.get("labels").labels(),
        terms: terms(object, spec.get("capacity").get("storage")),
        claim_ref: reference.get("name").named().map(claim_ref),
        phase: [(is_spent, Phase::Spent), (phase.is("Bound"), Phase::Bound)]
            .iter()
            .find(|(holds, _)| *holds)
            .map_or(Phase::Available, |&(_, phase)| phase),
        csi_driver: spec.get("csi").get("driver").word(),
        node_affinity,
        name,
    }
}

pub fn class(object: Field, name: Named) -> StorageClass {
    let requirement = |expression: Field| {
        let values = expression.get("values");
        Some(Requirement {
            key: expression.get("key").label_key()?,
            operator: Operator::In,
            values: values.items().filter_map(Field::text).collect(),
            span: values.span(),
        })
    };
    let term = |term: Field| NodeTerm {
        labels: term.get("matchLabelExpressions").items().filter_map(requirement).collect(),
        fields: Vec::new(),
        span: term.span(),
    };
    StorageClass {
        provisioner: object.get("provisioner").required().named().unwrap_or(Named { name: "".into(), span: None }),
        waits_for_a_pod: object
            .get("volumeBindingMode")
            .one_of(&[("Immediate", false), ("WaitForFirstConsumer", true)])
            .unwrap_or(false),
        allowed_topologies: object.get("allowedTopologies").items().map(term).collect(),
        publishes_capacity: false,
        name,
    }
}

pub fn capacity(object: Field) -> Capacity {
    Capacity {
        class: object.get("storageClassName").text().unwrap_or_default(),
        nodes: label_selector(object.get("nodeTopology")),
        largest_volume: object.get("maximumVolumeSize").or(object.get("capacity")).quantity().unwrap_or_default(),
    }
}
