//! Nodes, and the kinds that add to what a pod asks for: RuntimeClasses, PriorityClasses and LimitRanges.

use super::{Validation, by_text, names, pod, refuse_empty, refuse_repeats, require_text, resources};
use crate::kube::policies::BUILT_IN_PRIORITIES;
use crate::kube::{Body, Field, ObjectIndex};
use crate::model::{Amount, Finding, Rule, Subject, Versions, pair_fault};

const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;

/// The cluster's version by its newest kubelet, which is never ahead of the API server.
pub fn versions_of(objects: &ObjectIndex) -> Option<Versions> {
    let mut newest = None;
    for object in objects.objects() {
        if let Body::Node { status, .. } = &object.body {
            newest = newest.max(status.version);
        }
    }
    newest.map(Versions::exactly)
}

pub(super) fn check_node(node: Field, found: &mut Validation) {
    let taints = node.get("spec").check_spelling(&["taints", "unschedulable"]).get("taints");
    let mut pairs = Vec::new();
    for taint in taints.items() {
        found.errors.extend(names::value_fault(taint.get("value")));
        require_text(taint.get("effect"));
        pairs.push(((taint.get("key").text(), taint.get("effect").text()), taint.get("key")));
    }
    refuse_repeats(pairs.into_iter(), "is that of another taint with the same effect");
    for (resource, field) in
        ["capacity", "allocatable"].into_iter().flat_map(|key| node.get("status").get(key).entries())
    {
        if (&*resource == "pods" || resources::is_extended(&resource))
            && field.quantity().is_some_and(|it| !it.is_whole())
        {
            field.refuse("must be a whole number", None);
        }
    }
}

pub(super) fn check_runtime_class(class: Field, found: &mut Validation) {
    class.check_spelling(&["scheduling", "overhead"]);
    class.get("scheduling").only_keys(&["nodeSelector", "tolerations"]);
    let tolerations = class.get("scheduling").get("tolerations");
    pod::check_tolerations(tolerations, found);
    let keyed =
        tolerations.items().map(|item| (["key", "operator", "value", "effect"].map(|key| item.get(key).word()), item));
    refuse_repeats(keyed, "has this toleration already");
    resources::check_amounts(class.get("overhead").only_keys(&["podFixed"]).get("podFixed"), found);
}

pub(super) fn check_priority_class(class: Field) {
    class.check_spelling(&["value", "globalDefault", "preemptionPolicy"]);
    refuse_empty(class.get("preemptionPolicy"));
    let (name, value) = (class.get("metadata").get("name"), class.get("value"));
    let number = value.integer(i64::MIN..=i64::MAX).unwrap_or(0);
    if name.text().is_some_and(|name| name.starts_with("system-")) {
        if !BUILT_IN_PRIORITIES.iter().any(|&(own, own_number)| name.is(own) && number == own_number) {
            name.refuse("may not start with `system-`, which is for Kubernetes' own classes", None);
        }
    } else if number > HIGHEST_USER_PRIORITY {
        value.refuse(&format!("must be at most {HIGHEST_USER_PRIORITY}"), None);
    }
}

/// The Priority plugin lets only one class be the default.
pub fn second_default_priority(objects: &ObjectIndex) -> Option<Finding> {
    let mut defaults: Vec<_> = objects
        .objects()
        .filter(|object| {
            matches!(object.body, Body::PriorityClass { is_default: true, .. }) && object.unverified.is_none()
        })
        .collect();
    defaults.sort_by_key(|object| !object.is_live);
    let first = defaults.first()?;
    let second = defaults[1..].iter().find(|object| object.is_validated())?;
    let finding = Finding::error(Rule::InvalidObject, "only one PriorityClass may have `globalDefault`")
        .concerning(Subject::Field("globalDefault".into()))
        .at(second.name.span, "the API server would refuse this")
        .at(first.name.span, "this is the default already");
    Some(finding)
}

pub(super) fn check_limit_range(range: Field) {
    let limits = range.get("spec").get("limits");
    refuse_repeats(limits.items().filter_map(|limit| by_text(limit.get("type"))), "is that of another entry");
    for limit in limits.items() {
        limit.only_keys(&["type", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio"]);
        let kind = limit.get("type");
        require_text(kind);
        // OpenShift has types of its own, under a domain.
        if kind.text().is_some_and(|kind| !kind.contains('/') || pair_fault(&kind, "").is_some()) {
            kind.one_of_words(["Container", "Pod", "PersistentVolumeClaim"]);
        }
        for key in ["default", "defaultRequest"] {
            if kind.is("Pod") && limit.get(key).entries().next().is_some() {
                limit.get(key).refuse("is not allowed for the type Pod", None);
            }
        }
        if kind.is("Container") || kind.is("Pod") {
            for (resource, field) in BOUNDS.into_iter().flat_map(|key| limit.get(key).entries()) {
                resources::check_name(&resource, field);
            }
        }
        if kind.is("PersistentVolumeClaim")
            && !limit.get("min").get("storage").or(limit.get("max").get("storage")).exists()
        {
            kind.refuse("needs a `min` or a `max` of storage", None);
        }
        check_order_of_bounds(limit);
    }
}

/// None may be above a later one.
const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];

fn check_order_of_bounds(limit: Field) {
    for (position, lower) in BOUNDS.into_iter().enumerate() {
        for (resource, field) in limit.get(lower).entries() {
            let Some(own) = field.quantity() else { continue };
            for upper in &BOUNDS[position + 1..] {
                let Some(bound) = Amount::of(&limit.get(upper).amounts(), &resource).map(|it| it.quantity) else {
                    continue;
                };
                let must_be_equal =
                    (lower, *upper) == ("defaultRequest", "default") && !resources::may_be_overcommitted(&resource);
                if own > bound {
                    field.refuse(&format!("in `{lower}` must not be above that in `{upper}`"), None);
                    break;
                } else if must_be_equal && own != bound {
                    field.refuse("in `defaultRequest` must equal that in `default`", None);
                }
            }
        }
    }
}
