//! The kinds that make pods: how many, and with which labels.

use super::field::Field;
use super::storage;
use super::template::{
    Template, {self},
};
use crate::model::{Labels, Mount, Place, Replicas, THIS_REVISION, Timing, Toleration};
use crate::source::{Failure, Span, Text, limits};

#[derive(Clone, Debug, Default)]
pub struct Controller {
    pub template: Template,
    pub replicas: Replicas,
    pub replicas_at: Option<Span>,
    pub has_template: bool,
    pub timing: Timing,
    pub is_ordered: bool,
    pub first_ordinal: usize,
    pub needs_surge: Option<Place>,
    pub is_finished: bool,
    pub is_terminating: bool,
    pub pending: Option<Pending>,
}

/// What the status of a Pending pod says.
#[derive(Clone, Debug)]
pub struct Pending {
    /// Where it says that the scheduler has found it no node.
    pub refused_at: Option<Span>,
    /// What a container waits with, such as ImagePullBackOff.
    pub reason: Option<Text>,
}

fn pending(status: Field) -> Pending {
    let mut reasons = status.get("conditions").items().map(|condition| condition.get("reason"));
    let mut containers = status.get("initContainerStatuses").items().chain(status.get("containerStatuses").items());
    Pending {
        refused_at: reasons.find(|reason| reason.is("Unschedulable")).and_then(Field::span),
        reason: containers.find_map(|container| container.get("state").get("waiting").get("reason").word()),
    }
}

pub fn read(kind: &str, name: &str, object: Field) -> Controller {
    let spec = if kind == "CronJob" { object.get("spec").get("jobTemplate").get("spec") } else { object.get("spec") };
    let pod = if kind == "Pod" { object } else { spec.get("template").required() };
    [pod, pod.get("metadata")].into_iter().chain((kind != "Pod").then_some(spec)).for_each(template::refuse_misplaced);
    let mut labels = pod.get("metadata").get("labels").labels();
    labels.extend(controller_labels(kind, name));
    let (status, phase) = (object.get("status"), object.get("status").get("phase"));
    let is_over = |condition: Field| {
        ["Complete", "Failed"].iter().any(|end| condition.get("type").is(end)) && condition.get("status").is("True")
    };
    let count = spec.get(if matches!(kind, "Job" | "CronJob") { "parallelism" } else { "replicas" });
    let wanted = count.count(0).unwrap_or(1);
    let mut controller = Controller {
        template: template::read(pod.get("spec"), labels),
        replicas: Replicas::Exactly(wanted),
        replicas_at: count.span(),
        has_template: if kind == "Pod" { spec.exists() } else { pod.exists() },
        timing: timing(kind, object),
        is_finished: phase.is("Succeeded")
            || phase.is("Failed")
            || (kind == "Job" && status.get("conditions").items().any(is_over)),
        is_terminating: object.get("metadata").get("deletionTimestamp").exists(),
        pending: phase.is("Pending").then(|| pending(status)),
        ..Controller::default()
    };
    let pod = &mut controller.template.pod;
    match kind {
        "DaemonSet" => {
            controller.replicas = Replicas::EveryNode;
            pod.tolerations.extend(Toleration::of_daemons(controller.template.host_network));
        }
        "Job" | "CronJob" => {
            let is_suspended = spec.get("suspend").flag() || object.get("spec").get("suspend").flag();
            controller.replicas = Replicas::Exactly(if is_suspended {
                0
            } else {
                wanted.min(spec.get("completions").count(0).unwrap_or(wanted))
            });
        }
        "StatefulSet" => {
            controller.is_ordered =
                spec.get("podManagementPolicy").one_of(&[("OrderedReady", true), ("Parallel", false)]).unwrap_or(true);
            controller.first_ordinal = spec.get("ordinals").get("start").count(0).unwrap_or(0);
            let mount = |claim: Field| {
                Some(Mount::Template(
                    storage::claim(claim, claim.get("metadata").get("name").required().named()?).into(),
                ))
            };
            pod.mounts.splice(0..0, spec.get("volumeClaimTemplates").items().filter_map(mount));
        }
        "Deployment" | "DeploymentConfig" => {
            controller.needs_surge =
                needs_surge(spec.get("strategy"), wanted, count.or(object.get("metadata").get("name")))
        }
        _ => {}
    }
    controller
}

pub fn limit_replicas(count: usize, at: Option<Span>) -> Result<(), Failure> {
    if count > limits::REPLICAS {
        return Err(Failure::at(at, format!("this is over the limit of {} replicas", limits::REPLICAS)));
    }
    Ok(())
}

fn timing(kind: &str, object: Field) -> Timing {
    let annotations = object.get("metadata").get("annotations");
    let hook = annotations.get("helm.sh/hook").or(annotations.get("argocd.argoproj.io/hook")).word();
    match (kind, hook) {
        ("Job" | "Pod", Some(hook)) if hook.contains("pre-install") || &*hook == "PreSync" => Timing::Beforehand,
        ("Job" | "Pod", Some(_)) | ("CronJob", _) => Timing::Briefly,
        _ => Timing::Always,
    }
}

fn controller_labels(kind: &str, name: &str) -> Labels {
    let labels: &[(&str, &str)] = match kind {
        "Deployment" => &[("pod-template-hash", THIS_REVISION)],
        "StatefulSet" | "DaemonSet" => &[("controller-revision-hash", THIS_REVISION)],
        "DeploymentConfig" => &[("deploymentconfig", name), ("deployment", THIS_REVISION)],
        "Job" => &[
            ("job-name", name),
            ("batch.kubernetes.io/job-name", name),
            ("batch.kubernetes.io/controller-uid", THIS_REVISION),
        ],
        _ => &[],
    };
    labels.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

/// The setting that forbids stopping an old pod first, if one does. `count` is pointed at where a default does.
fn needs_surge(strategy: Field, replicas: usize, count: Field) -> Option<Place> {
    if strategy.get("type").is("Recreate") || strategy.get("type").is("Custom") {
        return None;
    }
    let settings = strategy.get("rollingUpdate").or(strategy.get("rollingParams"));
    let unavailable = settings.get("maxUnavailable");
    let [may_stop, may_add] =
        [unavailable, settings.get("maxSurge")].map(|limit| limit.share_of(replicas).unwrap_or(replicas as f64 / 4.0));
    let message = if unavailable.exists() {
        "this lets no old pod stop first"
    } else {
        "with so few pods, the default `maxUnavailable` of 25% comes to 0"
    };
    (may_stop < 1.0 && may_add > 0.0).then(|| Some(Place::new(unavailable.or(count).span()?, message)))?
}
