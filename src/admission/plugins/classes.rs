//! The plugins Priority and RuntimeClass, which give a pod what the classes that it names have.

use std::sync::Arc;

use super::Plugins;
use crate::kube::policies::BUILT_IN_PRIORITIES;
use crate::kube::resources::Demand;
use crate::kube::{Body, Template};
use crate::model::{Amount, Change, Finding, Kind, Named, Pod, Rule, Workload};
use crate::source::{Unknown, spelling};

/// What a PriorityClass gives a pod.
#[derive(Clone, Copy, Default)]
pub struct Priority {
    pub value: i64,
    pub never_preempts: bool,
}

impl Plugins<'_> {
    pub(super) fn apply_runtime_class(
        &self,
        template: &Template,
        pod: &mut Pod,
        demand: &mut Demand,
        workload: &mut Workload,
    ) {
        let Some(class) = &template.runtime_class else { return };
        if let Some(Body::RuntimeClass { selector, tolerations, overhead }) = self.find(Kind::RuntimeClass, &class.name)
        {
            workload.admitted.limits_daemons &= selector.terms.is_empty();
            workload.admitted.selector.terms.extend(selector.terms.iter().cloned());
            workload.admitted.toleration_count = tolerations.len();
            pod.tolerations.extend(tolerations.iter().cloned());
            demand.overhead = overhead.clone();
        } else {
            pod.more_tolerations = self.refuse_or_mark_unverified(Kind::RuntimeClass, class, workload);
        }
    }

    pub(super) fn apply_priority_class(
        &self,
        template: &Template,
        is_validated: bool,
        pod: &mut Pod,
        workload: &mut Workload,
    ) {
        self.set_priority(template, pod);
        if let Some(class) = &template.priority_class
            && self.priority_class(template).is_none()
            && (is_validated || template.priority.is_none())
            && self.refuse_or_mark_unverified(Kind::PriorityClass, class, workload).is_some()
        {
            pod.priority = template.priority.unwrap_or(Pod::UNKNOWN_PRIORITY);
        }
    }

    /// The Priority plugin refuses a pod whose own `priority` or `preemptionPolicy` is not its class's.
    pub(super) fn check_priority(&self, template: &Template, workload: &mut Workload) {
        let Some(class) = self.priority_class(template) else { return };
        let (field, span) = if template.priority.is_some_and(|own| own != class.value) {
            ("priority", template.priority_at)
        } else if let Some(own) = template.never_preempts.as_ref().filter(|own| own.value != class.never_preempts) {
            ("preemptionPolicy", own.span)
        } else {
            return;
        };
        let refusal = Finding::error(Rule::PodRefused, format!("its `{field}` is not that of its PriorityClass"))
            .at(span, "only admission may choose this")
            .help("remove it, and name a class that has it in `priorityClassName`");
        let may_have_a_default = template.priority_class.is_none() && self.default_priority.is_none();
        self.refuse_unless_unlisted(may_have_a_default.then_some(Kind::PriorityClass), refusal, workload);
    }

    /// The RuntimeClass plugin refuses a pod whose own `overhead` is not its class's.
    pub(super) fn check_overhead(&self, template: &Template, workload: &mut Workload) {
        let Some(first) = template.demand.overhead.first() else { return };
        if let Some(class) = &template.runtime_class {
            let Some(Body::RuntimeClass { overhead, .. }) = self.find(Kind::RuntimeClass, &class.name) else { return };
            if Amount::are_equal(overhead, &template.demand.overhead) {
                return;
            }
        }
        let refusal = Finding::error(Rule::PodRefused, "its `overhead` is not that of a RuntimeClass that it names")
            .at(first.span, "only admission may choose this")
            .help("remove `overhead`: a RuntimeClass adds its own");
        self.refuse_unless_unlisted(None, refusal, workload);
    }

    /// None if the pod names a class that is not listed.
    fn priority_class(&self, template: &Template) -> Option<Priority> {
        let Some(Named { name, .. }) = &template.priority_class else {
            return Some(self.default_priority.unwrap_or_default());
        };
        if let Some(&Body::PriorityClass { value, never_preempts, .. }) = self.find(Kind::PriorityClass, name) {
            return Some(Priority { value, never_preempts });
        }
        let &(_, value) = BUILT_IN_PRIORITIES.iter().find(|(known, _)| **known == **name)?;
        Some(Priority { value, never_preempts: false })
    }

    pub(super) fn set_priority(&self, template: &Template, pod: &mut Pod) {
        let class = self.priority_class(template).unwrap_or_default();
        pod.priority = template.priority.unwrap_or(class.value);
        pod.never_preempts = template.never_preempts.as_ref().map_or(class.never_preempts, |own| own.value);
    }

    /// Refuses the workload for a class that is not listed. If the class may exist all the same, gives the reason.
    fn refuse_or_mark_unverified(&self, kind: Kind, class: &Named, workload: &mut Workload) -> Option<Arc<Unknown>> {
        if let Some(why) = self.may_exist(&kind, class) {
            workload.unverified_if_fits = Some(why.clone());
            return Some(why);
        }
        let known = || self.admission.objects.iter().filter(|(id, _)| id.kind == kind).map(|(id, _)| &*id.name);
        let slip =
            spelling::only(&class.name, known()).and_then(|meant| Change::value(&class.name, meant).at(class.span));
        let help = match spelling::closest(&class.name, known()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => "create it, or remove the field".to_owned(),
        };
        let refusal = Finding::error(Rule::PodRefused, format!("there is no {kind} `{}`", class.name));
        workload.admitted.refusals.push(refusal.at(class.span, "named here").suggest(slip).help(help));
        None
    }

    /// Why a class that is not listed may exist. None if it does not.
    fn may_exist(&self, kind: &Kind, class: &Named) -> Option<Arc<Unknown>> {
        if let Some(why) = self.admission.coverage.forbids(std::slice::from_ref(kind)) {
            return Some(why);
        }
        let why = if self.admission.class_prefixes.iter().any(|prefix| class.name.starts_with(prefix)) {
            Unknown::new(format!("the installer may make the {kind} `{}`", class.name), class.span)
                .remedy("check again once the cluster exists")
        } else if !self.admission.is_complete {
            Unknown::new(format!("the {kind} `{}` is not listed", class.name), class.span)
                .remedy(format!("add the output of `kubectl get {} -o yaml`", kind.as_ref().to_lowercase()))
        } else {
            return None;
        };
        Some(Arc::new(why))
    }
}
