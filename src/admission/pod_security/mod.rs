//! Pod Security admission, where a namespace enforces a level.

mod checks;

use std::sync::Arc;

use checks::{Pod, Violation};

use crate::kube::policies::{Level, Security};
use crate::kube::{Body, Document, Faults, Field, ObjectIndex, Template};
use crate::model::wording::joined;
use crate::model::{Cluster, Finding, Mount, Rule, Severity, Versions};
use crate::source::{Unknown, Value};

/// The minor version from which the plugin is on by default.
const FIRST_ENFORCING: u32 = 23;
/// The later ones in which a check has changed.
const CHANGES: [u32; 8] = [25, 27, 29, 31, 32, 34, 35, 37];

pub enum Judgement {
    Allowed,
    /// An error, or a warning if only some of the cluster's possible versions refuse it.
    Refused(Box<Finding>),
    Unverified(Arc<Unknown>),
}

pub struct PodSecurity {
    versions: Versions,
    /// Why a pod may be given the fields that it lacks before it is judged.
    may_be_completed: Option<&'static str>,
}

impl PodSecurity {
    pub fn new(objects: &ObjectIndex, cluster: &Cluster, versions: Versions) -> Self {
        let is_needed = objects
            .objects()
            .any(|object| matches!(&object.body, Body::Namespace { security, .. } if security.level.is_some()));
        Self { versions, may_be_completed: if is_needed { why_pods_may_be_completed(objects, cluster) } else { None } }
    }

    pub fn judge(&self, security: &Security, template: &Template) -> Judgement {
        let Some(level) = security.level.as_ref().filter(|level| level.value != Level::Privileged) else {
            return Judgement::Allowed;
        };
        let minors = self.minors(security);
        if minors.is_empty() {
            return Judgement::Allowed;
        }
        let Some(written) = &template.written else {
            let reason =
                format!("its namespace enforces the level `{}`, and its security context is not known", level.value);
            let why = Unknown::new(reason, level.span)
                .remedy("make sure that the operator supports that level, or lower the level");
            return Judgement::Unverified(Arc::new(why));
        };
        let faults = Faults::default();
        let by_version =
            Vec::from_iter(minors.iter().map(|&minor| pod(written, template, minor, &faults).violations(level.value)));
        if let Some(why) = faults.placeholder.take() {
            return Judgement::Unverified(why);
        }
        if let Some(error) = faults.errors.take().into_iter().next() {
            return Judgement::Refused(error.into());
        }
        let Some(violations) = by_version.iter().rfind(|violations| !violations.is_empty()) else {
            return Judgement::Allowed;
        };
        if let Some(reason) = self.may_be_completed
            && violations.iter().all(|violation| violation.is_a_lack)
        {
            let reason = format!("it lacks fields that the level `{}` demands, and {reason}", level.value);
            let cures = joined(violations.iter().map(|violation| &violation.cure), "; ");
            return Judgement::Unverified(Arc::new(Unknown::new(reason, level.span).remedy(cures)));
        }
        let mut finding =
            refusal(violations, level.value, security).help("or lower the namespace's Pod Security level");
        // A report shows only the first few places, and the namespace's level must be among them.
        let later = finding.places.split_off(finding.places.len().min(3));
        let finding = finding.at(level.span, format!("the namespace enforces `{}`", level.value)).places(later);
        if by_version.iter().any(Vec::is_empty) {
            let note = "only some versions of Kubernetes refuse this, and no node gives the cluster's version";
            return Judgement::Refused(finding.at_most(Severity::Warning).note(note).into());
        }
        Judgement::Refused(finding.into())
    }

    /// The versions of the checks that may apply: the namespace's, or the cluster's if that is older.
    fn minors(&self, security: &Security) -> Vec<u32> {
        let mut minors = Vec::new();
        for (position, &first) in [FIRST_ENFORCING].iter().chain(&CHANGES).enumerate() {
            let run = CHANGES.get(position).map_or(Versions::since(first), |next| Versions::between(first, next - 1));
            if self.versions.overlap(run) {
                minors.push(security.pinned_minor().map_or(first, |pinned| pinned.min(first)));
            }
        }
        minors.dedup();
        minors
    }
}

fn pod<'a>(written: &'a Value, template: &Template, minor: u32, faults: &'a Faults) -> Pod<'a> {
    let root = Field::root(written, faults);
    let spec = root.get("spec");
    // A StatefulSet's claim template takes the place of a volume of its name.
    let is_replaced = |volume: &Field| {
        let mut mounts = template.pod.mounts.iter();
        mounts.any(|mount| matches!(mount, Mount::Template(claim) if volume.get("name").is(&claim.name.name)))
    };
    Pod {
        annotations: root.get("metadata").get("annotations"),
        spec,
        containers: spec.get("initContainers").items().chain(spec.get("containers").items()).collect(),
        volumes: spec.get("volumes").items().filter(|volume| !is_replaced(volume)).collect(),
        minor,
    }
}

fn refusal(violations: &[Violation], level: Level, security: &Security) -> Finding {
    let version = security.version.as_deref().unwrap_or("latest");
    let words = joined(violations.iter().map(|it| format!("{} ({})", it.reason, it.detail)), ", ");
    let mut finding =
        Finding::error(Rule::PodSecurity, format!("it breaks its namespace's Pod Security level, `{level}`"))
            .refused_with(&format!("violates PodSecurity \"{level}:{version}\": {words}"));
    for violation in violations.iter().filter(|violation| !violation.is_a_lack) {
        for &span in &violation.spans {
            finding = finding.at(span, format!("`{level}` forbids this"));
        }
    }
    for &span in violations.iter().filter(|violation| violation.is_a_lack).flat_map(|violation| &violation.spans) {
        finding = finding.at(span, format!("this lacks settings that `{level}` demands"));
    }
    finding.helps(violations.iter().map(|violation| violation.cure.clone()))
}

/// OpenShift's security context constraints fill a pod's security context in, and so may a policy engine.
fn why_pods_may_be_completed(objects: &ObjectIndex, cluster: &Cluster) -> Option<&'static str> {
    let mut keys = cluster.nodes.iter().flat_map(|node| &node.labels).map(|label| &label.key);
    let documents = || objects.objects().filter_map(|object| object.document.as_deref());
    let mut namespace_keys = cluster.namespace_labels.values().flatten().map(|(key, _)| key);
    if keys.any(|key| key.contains("openshift.io/"))
        || namespace_keys.any(|key| key.contains("openshift.io/"))
        || documents().any(|document| document.group().ends_with("openshift.io"))
    {
        return Some("OpenShift may fill them in");
    }
    let has = |value: &Value, word| value.any(&mut |part| part.as_str().is_some_and(|text| text.contains(word)));
    let sets_security_contexts = |document: &Document| {
        let mutates = match document.group() {
            "kyverno.io" => has(&document.value, "mutate"),
            "policies.kyverno.io" => &*document.kind == "MutatingPolicy",
            group => group == "mutations.gatekeeper.sh",
        };
        mutates && has(&document.value, "securityContext")
    };
    if documents().any(sets_security_contexts) {
        return Some("a mutating policy may fill them in");
    }
    let has_no_known_node = cluster.nodes.iter().all(|node| node.more_labels.is_some());
    has_no_known_node.then_some("no node shows whether the cluster is OpenShift, which fills them in")
}
