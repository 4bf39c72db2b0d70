//! One Kubernetes object, cut down to what placement reads.

use std::sync::Arc;

use super::controller::{
    Controller, {self},
};
use super::field::{Faults, Field};
use super::node::{
    NodeStatus, {self},
};
use super::resources::Limit;
use super::{kinds, selectors, storage};
use crate::installer::starlingx::Row;
use crate::model::{
    Amount, Capacity, Claim, Finding, Label, Labels, Maker, Named, Node, Selector, StorageClass, Term, Toleration,
    Volume,
};
use crate::source::secrets::without_run_on;
use crate::source::{FileId, Text, Unknown, Value};

#[derive(Clone, Debug)]
pub struct Object {
    pub kind: Text,
    pub name: Named,
    /// Those that it had before a kustomization renamed it.
    pub former_names: Vec<Text>,
    /// Whether the server is to add a suffix to the name, so that no two are the same object.
    pub is_generated: bool,
    pub namespace: Option<Text>,
    pub file: Option<FileId>,
    /// The node that a pod has.
    pub node: Option<Text>,
    /// Whether it was read from a cluster.
    pub is_live: bool,
    /// The kind and name of its controller.
    pub owner: Option<(Text, Text)>,
    pub body: Body,
    pub errors: Vec<Finding>,
    /// Why it may not be applied as written.
    pub doubt: Option<Arc<Unknown>>,
    pub maker: Option<Arc<Maker>>,
    /// Kept for the kinds that a profile can read.
    pub written: Option<Box<Written>>,
}

#[derive(Clone, Debug)]
pub struct Written {
    pub api_version: Text,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// The pods of a dump that are alike share one.
    Controller(Arc<Controller>),
    /// A controller in a snapshot, of which only the owner is kept.
    Owner,
    Node {
        node: Box<Node>,
        status: Box<NodeStatus>,
    },
    Namespace {
        labels: Labels,
        selector: Option<Selector>,
        is_openshift: bool,
    },
    Claim(Box<Claim>),
    Volume(Box<Volume>),
    /// The newest default class wins.
    Class {
        class: StorageClass,
        default_since: Option<Text>,
    },
    Capacity(Capacity),
    CsiDriver {
        publishes_capacity: bool,
    },
    CsiNode(Vec<(Text, usize)>),
    RuntimeClass {
        selector: Selector,
        tolerations: Vec<Toleration>,
        overhead: Vec<Amount>,
    },
    LimitRange(Vec<Limit>),
    PriorityClass {
        value: i64,
        is_default: bool,
        never_preempts: bool,
    },
    /// Of one of StarlingX's tables, which together give nodes.
    Row(Box<Row>),
    /// Of a kind that an operator may turn into pods.
    Custom,
    /// A ConfigMap or a Secret, which an operator may read.
    Data,
}

const GROUPS: [&str; 9] = [
    "",
    "apps",
    "batch",
    "extensions",
    "storage.k8s.io",
    "node.k8s.io",
    "scheduling.k8s.io",
    "apps.openshift.io",
    "project.openshift.io",
];

impl Object {
    pub fn new(kind: &str, name: Named, body: Body) -> Self {
        let (former_names, is_generated, namespace, is_live, owner, errors, doubt, maker, written) = Default::default();
        Self {
            kind: without_run_on(kind).into(),
            file: name.span.map(|span| span.file),
            node: None,
            name,
            body,
            former_names,
            is_generated,
            namespace,
            is_live,
            owner,
            errors,
            doubt,
            maker,
            written,
        }
    }

    /// None for a kind that has no bearing on placement.
    pub fn read(value: &Value, api_version: &str, kind: &str) -> Option<Self> {
        let faults = Faults::default();
        let object = Field::root(value, &faults);
        let metadata = object.get("metadata");
        let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let name = metadata
            .get("name")
            .or(metadata.get("generateName"))
            .named()
            .unwrap_or(Named { name: "".into(), span: value.span });

        let body = match GROUPS.contains(&group) {
            true if matches!(kind, "ConfigMap" | "Secret") => Body::Data,
            true => body(kind, object, name.clone())?,
            false if group.contains('.') && !group.ends_with(".k8s.io") && group != "route.openshift.io" => {
                Body::Custom
            }
            false => return None,
        };
        if matches!(body, Body::Controller(_)) && !metadata.get("generateName").exists() {
            metadata.get("name").required();
        }
        let owners = || metadata.get("ownerReferences").items();
        let owner = owners().find(|owner| owner.get("controller").flag()).or_else(|| owners().next());
        let marks = [metadata.get("uid"), metadata.get("resourceVersion"), object.get("status").get("phase")];
        let mut read = Self {
            written: matches!(body, Body::Custom | Body::Data | Body::Claim(_))
                .then(|| Written { api_version: api_version.into(), value: value.clone() }.into()),
            is_generated: !metadata.get("name").exists(),
            namespace: metadata.get("namespace").word(),
            is_live: marks.iter().any(|mark| mark.exists()),
            owner: owner.and_then(|owner| owner.get("kind").word().zip(owner.get("name").word())),
            ..Self::new(kind, name, body)
        };
        read.node = read.controller().and_then(|pod| Some(pod.template.pod.node_name.as_ref()?.name.clone()));
        if !matches!(read.body, Body::Custom | Body::Data) {
            (read.errors, read.doubt) = (faults.errors.take(), faults.placeholder.take());
        }
        Some(read)
    }

    pub fn controller(&self) -> Option<&Controller> {
        if let Body::Controller(controller) = &self.body { Some(controller) } else { None }
    }

    /// Why what depends on it is unverified: it may be changed, or it is in error.
    pub fn uncertainty(&self) -> Option<Arc<Unknown>> {
        self.doubt.clone().or_else(|| (!self.errors.is_empty()).then(Unknown::reported))
    }

    pub fn is_fragment(&self) -> bool {
        self.controller().is_some_and(|controller| !controller.has_template || self.name.name.is_empty())
    }

    pub fn is_namespaced(&self) -> bool {
        matches!(
            self.body,
            Body::Controller(_)
                | Body::Owner
                | Body::Claim(_)
                | Body::LimitRange(_)
                | Body::Capacity(_)
                | Body::Custom
                | Body::Data
        )
    }
}

fn body(kind: &str, object: Field, name: Named) -> Option<Body> {
    let spec = object.get("spec");
    Some(match kind {
        _ if kinds::makes_pods(kind) && !spec.exists() && object.get("metadata").get("uid").exists() => Body::Owner,
        _ if kinds::makes_pods(kind) => Body::Controller(controller::read(kind, &name.name, object).into()),
        "Node" => node::read(object, name),
        "Namespace" | "Project" => namespace(object.get("metadata")),
        "PersistentVolumeClaim" => Body::Claim(storage::claim(object, name).into()),
        "PersistentVolume" => Body::Volume(storage::volume(object, name).into()),
        "StorageClass" => {
            let annotations = object.get("metadata").get("annotations");
            let mark = annotations
                .get("storageclass.kubernetes.io/is-default-class")
                .or(annotations.get("storageclass.beta.kubernetes.io/is-default-class"));
            // One that is not created yet will be the newest.
            let since = || object.get("metadata").get("creationTimestamp").word().unwrap_or_else(|| "now".into());
            Body::Class {
                default_since: (mark.text().as_deref() == Some("true")).then(since),
                class: storage::class(object, name),
            }
        }
        "CSIStorageCapacity" => Body::Capacity(storage::capacity(object)),
        "CSIDriver" => Body::CsiDriver { publishes_capacity: spec.get("storageCapacity").flag() },
        "CSINode" => {
            let limit = |driver: Field| driver.get("name").word().zip(driver.get("allocatable").get("count").count(0));
            Body::CsiNode(spec.get("drivers").items().filter_map(limit).collect())
        }
        "RuntimeClass" => Body::RuntimeClass {
            selector: selectors::node_selector(object.get("scheduling").get("nodeSelector")),
            tolerations: selectors::tolerations(object.get("scheduling").get("tolerations")),
            overhead: object.get("overhead").get("podFixed").amounts(),
        },
        "LimitRange" => Body::LimitRange(spec.get("limits").items().filter_map(Limit::read).collect()),
        "PriorityClass" => Body::PriorityClass {
            value: object.get("value").integer(i32::MIN.into()..=i32::MAX.into()).unwrap_or(0),
            is_default: object.get("globalDefault").flag(),
            never_preempts: object.get("preemptionPolicy").is("Never"),
        },
        _ => return None,
    })
}

fn namespace(metadata: Field) -> Body {
    let annotations = metadata.get("annotations");
    let (of_openshift, of_kubernetes) =
        (annotations.get("openshift.io/node-selector"), annotations.get("scheduler.alpha.kubernetes.io/node-selector"));
    let terms = |annotation: Field| {
        let text = annotation.prose().unwrap_or_default();
        let term = |pair: &str| match pair.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some((key, value)) if crate::model::pair_fault(key, value).is_none() => {
                Some(Term::from(Label { span: annotation.span(), ..Label::known(key, value) }))
            }
            _ => {
                annotation.refuse(
                    "must be key=value, with commas between terms",
                    "as it is, no pod is admitted to the namespace".to_owned(),
                );
                None
            }
        };
        text.split(',').filter(|pair| !pair.trim().is_empty()).filter_map(term).collect::<Vec<_>>()
    };
    let selector = of_openshift
        .or(of_kubernetes)
        .exists()
        .then(|| Selector { terms: [terms(of_openshift), terms(of_kubernetes)].concat(), ..Selector::default() });
    Body::Namespace { labels: metadata.get("labels").labels(), selector, is_openshift: of_openshift.exists() }
}
