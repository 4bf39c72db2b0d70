//! The kinds that add to what a pod asks for: namespaces, RuntimeClasses, PriorityClasses and Services.

use super::field::Field;
use super::object::Body;
use super::selectors;
use super::template::PREEMPTION_POLICIES;
use crate::model::{At, HostPort, Kind, Label, Named, Selector, Term, pair_fault};
use crate::source::{Text, Value};

pub const BUILT_IN_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(super) fn runtime_class(_: &Kind, object: Field, _: Named) -> Body {
    Body::RuntimeClass {
        selector: selectors::node_selector(object.get("scheduling").get("nodeSelector")),
        tolerations: selectors::tolerations(object.get("scheduling").get("tolerations")),
        overhead: object.get("overhead").get("podFixed").amounts(),
    }
}

pub(super) fn priority_class(_: &Kind, object: Field, _: Named) -> Body {
    Body::PriorityClass {
        value: object.get("value").integer(i32::MIN.into()..=i32::MAX.into()).unwrap_or(0),
        is_default: object.get("globalDefault").flag(),
        never_preempts: object.get("preemptionPolicy").one_of(&PREEMPTION_POLICIES).unwrap_or(false),
    }
}

pub(super) fn service(_: &Kind, object: Field, _: Named) -> Body {
    let spec = object.get("spec");
    let selector = spec.get("selector");
    let mut load_balancer = None;
    if spec.get("type").is("LoadBalancer") && !spec.get("loadBalancerClass").exists() {
        let ports = spec.get("ports").items().filter_map(service_port).collect();
        load_balancer = object.get("metadata").value().map(|it| LoadBalancer { ports, metadata: it.clone() }.into());
    }
    Body::Service { selector: At { value: selector.labels(), span: selector.span() }, load_balancer }
}

/// A Service of the type LoadBalancer. Some load balancers make pods of it.
#[derive(Clone, Debug)]
pub struct LoadBalancer {
    pub ports: Vec<HostPort>,
    /// Its labels and annotations have each load balancer's own settings.
    pub metadata: Value,
}

fn service_port(port: Field) -> Option<HostPort> {
    let number = port.get("port").integer(1..=u16::MAX.into())? as u16;
    let protocol = port.get("protocol").one_of_words(["TCP", "UDP", "SCTP"]).unwrap_or("TCP");
    Some(HostPort { number, protocol, address: None, span: port.get("port").span() })
}

/// What a namespace's labels ask of Pod Security.
#[derive(Clone, Debug, Default)]
pub struct Security {
    pub level: Option<At<Level>>,
    /// `latest`, or as `v1.30`.
    pub version: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Privileged,
    Baseline,
    Restricted,
}

impl Security {
    fn read(labels: Field) -> Self {
        const LEVELS: [(&str, Level); 3] =
            [("privileged", Level::Privileged), ("baseline", Level::Baseline), ("restricted", Level::Restricted)];
        let (level, version) = (
            labels.get("pod-security.kubernetes.io/enforce"),
            labels.get("pod-security.kubernetes.io/enforce-version"),
        );
        let security = Self {
            level: level.one_of(&LEVELS).map(|value| At { value, span: level.span() }),
            version: version.word(),
        };
        if security.version.is_some() && !version.is("latest") && security.pinned_minor().is_none() {
            version.refuse("must be `latest`, or a version such as `v1.30`", None);
        }
        security
    }

    pub fn pinned_minor(&self) -> Option<u32> {
        self.version.as_ref()?.strip_prefix("v1.")?.parse().ok()
    }
}

pub(super) fn namespace(_: &Kind, object: Field, _: Named) -> Body {
    let metadata = object.get("metadata");
    let of_openshift = metadata.get("annotations").get("openshift.io/node-selector");
    let of_kubernetes = metadata.get("annotations").get("scheduler.alpha.kubernetes.io/node-selector");
    let mut selector = None;
    if of_openshift.exists() || of_kubernetes.exists() {
        let terms = [annotated_terms(of_openshift), annotated_terms(of_kubernetes)].concat();
        selector = Some(Selector { terms, ..Selector::default() });
    }
    let labels = metadata.get("labels").labels();
    // A label that could not be read has been refused once.
    let security = if metadata.has_faults() { Security::default() } else { Security::read(metadata.get("labels")) };
    Body::Namespace { labels, selector, is_openshift: of_openshift.exists(), security: security.into() }
}

/// `key=value,key=value`.
fn annotated_terms(annotation: Field) -> Vec<Term> {
    let mut terms = Vec::new();
    for pair in annotation.prose().unwrap_or_default().split(',').filter(|pair| !pair.trim().is_empty()) {
        match pair.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some((key, value)) if pair_fault(key, value).is_none() => {
                terms.push(Label { span: annotation.span(), ..Label::known(key, value) }.into());
            }
            _ => annotation.refuse(
                "must be key=value, with commas between terms",
                "as it is, no pod is admitted to the namespace".to_owned(),
            ),
        }
    }
    terms
}
