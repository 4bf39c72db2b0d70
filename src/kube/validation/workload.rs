//! What a controller adds to its pod's template: the selector, the strategy of updates, and a Job's counts.

use super::names::Form;
use super::{Validation, affinity, is_blank, pod, refuse_empty, resources, storage};
use crate::kube::controller::{spec_of, unshadowed_volumes};
use crate::kube::selectors::label_selector;
use crate::kube::{Controller, Field, job};
use crate::model::{Finding, Kind, Labels, Requirement};

pub(super) fn check(kind: &Kind, root: Field, controller: &Controller, found: &mut Validation) {
    let spec = spec_of(kind, root);
    let pod_spec = if *kind == Kind::Pod { spec } else { spec.get("template").get("spec") };
    if !pod_spec.exists() {
        found.refuse_as_incomplete(pod_spec.refusal("is required here", None));
        return;
    }
    pod::check(pod_spec, &controller.template.pod.labels, found);
    if *kind == Kind::Pod {
        pod::check_volumes(pod_spec.get("volumes").items());
        pod_spec.get("restartPolicy").one_of_words(["Always", "OnFailure", "Never"]);
        // Its resources are judged in admission, since a LimitRange gives it defaults first.
        return;
    }
    pod::check_volumes(unshadowed_volumes(spec));
    resources::check_demand(&controller.template.demand, found);
    spec.check_spelling(&["replicas", "selector", "parallelism", "completions", "volumeClaimTemplates"]);
    check_selector(kind, root, controller, found);
    match kind {
        Kind::Job | Kind::CronJob => return check_job(spec, found),
        Kind::DeploymentConfig => return,
        Kind::Deployment => check_strategy(spec.get("strategy")),
        Kind::DaemonSet => check_daemon_strategy(spec.get("updateStrategy"), found),
        Kind::StatefulSet => {
            for claim in spec.get("volumeClaimTemplates").items() {
                // Each becomes a volume of the pod.
                refuse_empty(claim.get("metadata").get("name"));
                Form::Label.check(claim.get("metadata").get("name"));
                storage::check_claim(claim.get("spec"));
            }
        }
        _ => {}
    }
    pod_spec.get("restartPolicy").one_of_words(["Always"]);
}

fn check_selector(kind: &Kind, root: Field, controller: &Controller, found: &mut Validation) {
    let spec = spec_of(kind, root);
    let selector = spec.get("selector");
    let labels_field = spec.get("template").get("metadata").get("labels");
    let labels = labels_field.labels();
    let requirements = match kind {
        Kind::DeploymentConfig => return,
        Kind::ReplicationController => {
            selector.located_labels().map(|(key, value, span)| Requirement::equal(key, value, span)).collect()
        }
        _ => {
            affinity::check_label_selector(selector);
            label_selector(selector).unwrap_or_default()
        }
    };
    // A selector that could not be read in full has been refused, or has a placeholder.
    if selector.has_faults() {
        return;
    }
    let is_of_an_old_api = ["extensions/v1beta1", "apps/v1beta1"].iter().any(|old| root.get("apiVersion").is(old));
    let is_generated = *kind == Kind::Job && !spec.get("manualSelector").flag();
    if is_generated && is_of_an_old_api {
        return;
    }
    if is_generated || *kind == Kind::CronJob {
        return check_generated_selector(kind, selector, &requirements, &controller.template.pod.labels);
    }
    let is_defaulted = match kind {
        Kind::ReplicationController => requirements.is_empty(),
        _ => !selector.exists() && is_of_an_old_api,
    };
    if is_defaulted {
        if labels.is_empty() {
            found.refuse_as_incomplete(selector.refusal("is required where the template has no labels", None));
        }
    } else if requirements.is_empty() && !(*kind == Kind::Job && selector.exists()) {
        let problem = if selector.exists() { "must not be empty" } else { "is required here" };
        let help = "give it `matchLabels` with the labels of the template".to_owned();
        found.refuse_as_incomplete(selector.refusal(problem, help));
    } else {
        found.errors.extend(mismatch(selector, &requirements, labels_field, &labels));
    }
}

fn mismatch(selector: Field, requirements: &[Requirement], labels_field: Field, labels: &Labels) -> Option<Finding> {
    let unmet = requirements.iter().find(|wanted| !Requirement::all_accept(std::slice::from_ref(wanted), labels))?;
    let finding = selector.refusal("does not match the labels of the template", "make the two agree".to_owned())?;
    Some(finding.at(unmet.span, "no pod would meet this").at(labels_field.span(), "the pods get these"))
}

/// The server writes a Job's selector. One that is given may only ask for labels that the server adds.
fn check_generated_selector(kind: &Kind, selector: Field, requirements: &[Requirement], labels: &Labels) {
    let mut generated = labels.clone();
    generated.retain(|(key, _)| key.ends_with("job-name") || key.ends_with("controller-uid"));
    if selector.exists() && (*kind == Kind::CronJob || !Requirement::all_accept(requirements, &generated)) {
        selector.refuse("is made by the API server", "remove it".to_owned());
    }
}

fn is_zero(share: Field) -> bool {
    share.share_of(100) == Some(0.0)
}

fn refuse_above_all(share: Field) {
    if share.value().is_some_and(|value| value.as_str().is_some()) && share.share_of(100).is_some_and(|it| it > 100.0) {
        share.refuse("must not be above 100%", None);
    }
}

fn check_strategy(strategy: Field) {
    let settings = strategy.get("rollingUpdate");
    if strategy.get("type").one_of_words(["RollingUpdate", "Recreate"]) == Some("Recreate") && settings.exists() {
        return settings.refuse("may not stand beside the type Recreate", "remove it".to_owned());
    }
    let unavailable = settings.get("maxUnavailable");
    refuse_above_all(unavailable);
    if is_zero(unavailable) && is_zero(settings.get("maxSurge")) {
        unavailable.refuse("may not be 0 when `maxSurge` is 0", None);
    }
}

fn check_daemon_strategy(strategy: Field, found: &mut Validation) {
    if strategy.get("type").one_of_words(["RollingUpdate", "OnDelete"]) == Some("OnDelete") {
        return;
    }
    let settings = strategy.get("rollingUpdate");
    let (unavailable, surge) = (settings.get("maxUnavailable"), settings.get("maxSurge"));
    refuse_above_all(unavailable);
    refuse_above_all(surge);
    let surges = surge.share_of(100).is_some_and(|share| share > 0.0);
    if strategy.has_faults() {
        return;
    }
    if surges && !is_zero(unavailable) {
        let help = "set `maxUnavailable: 0`; it is 1 by default".to_owned();
        found.refuse_new_field(22, surge.refusal("must be 0 unless `maxUnavailable` is", help));
    } else if !surges && is_zero(unavailable) {
        unavailable.refuse("may not be 0 when `maxSurge` is 0", None);
    }
}

fn check_job(spec: Field, found: &mut Validation) {
    let restart = spec.get("template").get("spec").get("restartPolicy");
    if is_blank(restart) {
        found.refuse_as_incomplete(restart.refusal("is required in a Job", "write Never or OnFailure".to_owned()));
    }
    let restarts = restart.one_of_words(["Never", "OnFailure"]) == Some("OnFailure");
    spec.get("completionMode").one_of_words(["NonIndexed", "Indexed"]);
    let replacement = spec.get("podReplacementPolicy");
    let policy = replacement.one_of_words(["TerminatingOrFailed", "Failed"]);
    let (per_index, most_failed) = (spec.get("backoffLimitPerIndex"), spec.get("maxFailedIndexes"));
    let completions = spec.get("completions");
    for limit in [spec.get("backoffLimit"), per_index, most_failed] {
        limit.count(0);
    }
    refuse_empty(spec.get("completionMode"));
    refuse_empty(replacement);
    if spec.has_faults() {
        return;
    }
    if job::is_indexed(spec) && spec.get("parallelism").exists() && !completions.exists() {
        completions.refuse("is required in an Indexed Job that has a `parallelism`", None);
    }
    if spec.get("podFailurePolicy").exists() {
        if restarts {
            restart.refuse("must be Never beside a `podFailurePolicy`", None);
        }
        if policy == Some("TerminatingOrFailed") {
            replacement.refuse("must be Failed beside a `podFailurePolicy`", None);
        }
    }
    if per_index.exists() && !job::is_indexed(spec) {
        per_index.refuse("needs `completionMode: Indexed`", None);
    }
    if most_failed.exists() && !per_index.exists() {
        most_failed.refuse("needs a `backoffLimitPerIndex`", None);
    } else if most_failed.count(0) > Some(completions.count(0).unwrap_or(1)) {
        most_failed.refuse("must not be above `completions`", None);
    }
}
