//! What the API server's admission plugins do to a pod before the scheduler sees it.

use std::sync::Arc;

use foldhash::HashMap;

use super::Admission;
use crate::kube::resources::Limit;
use crate::kube::{Body, Template};
use crate::model::{Admitted, Change, Finding, Kind, Named, Pod, Rule, Selector, Toleration, Workload};
use crate::source::{Text, Unknown, spelling};

const BUILT_IN_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub struct Plugins<'a> {
    admission: &'a Admission<'a>,
    /// By namespace.
    limits: HashMap<&'a Text, Vec<&'a Limit>>,
    default_priority: Option<&'a Body>,
}

impl<'a> Plugins<'a> {
    pub fn new(admission: &'a Admission<'a>) -> Self {
        let mut plugins = Self { admission, limits: HashMap::default(), default_priority: None };
        for (id, object) in admission.objects.iter() {
            match &object.body {
                Body::LimitRange(limits) => plugins.limits.entry(&id.namespace).or_default().extend(limits),
                body @ Body::PriorityClass { is_default: true, .. } => plugins.default_priority = Some(body),
                _ => {}
            }
        }
        plugins
    }

    fn find(&self, kind: Kind, name: &Text) -> Option<&'a Body> {
        self.admission.objects.global(kind, name).map(|object| &object.body)
    }

    /// A pod that has been admitted already.
    pub fn running(&self, template: &Template) -> Pod {
        let mut pod = Pod { requests: template.demand.requests(), ..template.pod.clone() };
        self.set_priority(template, &mut pod);
        pod
    }

    /// Gives the workload its pod and what is added to its selector, or the reason why it would get no pod.
    pub fn admit(&self, template: &Template, workload: &mut Workload) {
        let namespace = workload.namespace_or_default();
        let mut pod = template.pod.clone();
        let mut demand = template.demand.clone();
        pod.tolerations.extend(Toleration::of_every_pod());
        workload.admitted = self.namespace_selector(&namespace);

        for limit in self.limits.get(&namespace).into_iter().flatten() {
            if let Some(refusal) = demand.apply(limit) {
                workload.admitted.refusal.get_or_insert(refusal.into());
            }
        }
        if let Some(class) = &template.runtime_class {
            if let Some(Body::RuntimeClass { selector, tolerations, overhead }) =
                self.find(Kind::RuntimeClass, &class.name)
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
        let has_priority = self.set_priority(template, &mut pod);
        if let Some(class) = &template.priority_class
            && !has_priority
            && self.refuse_or_mark_unverified(Kind::PriorityClass, class, workload).is_some()
        {
            pod.priority = Pod::UNKNOWN_PRIORITY;
        }
        workload.pod = Arc::new(Pod { requests: demand.requests(), ..pod });
    }

    fn namespace_selector(&self, namespace: &Text) -> Admitted {
        let listed = self.find(Kind::Namespace, namespace).or_else(|| self.find(Kind::Project, namespace));
        let Some(&Body::Namespace { selector: Some(ref selector), is_openshift, .. }) = listed else {
            let projects = self.admission.projects;
            let of_installer = projects.get(&**namespace).or(projects.get("")).cloned();
            return of_installer.unwrap_or(Admitted { limits_daemons: true, ..Admitted::default() });
        };
        if !is_openshift && self.running_pods_ignore(namespace, selector) {
            let span = selector.labels().find_map(|label| label.span);
            let why = Unknown::new("its namespace has a selector, which the pods there show no sign of", span)
                .remedy("see whether the API server runs the plugin PodNodeSelector");
            return Admitted { selector: Selector::unknown(Arc::new(why)), ..Admitted::default() };
        }
        Admitted { selector: selector.clone(), limits_daemons: is_openshift, ..Admitted::default() }
    }

    /// Whether a snapshot has pods in the namespace, and none has its selector. Kubernetes' annotation acts only
    /// through a plugin that is off by default.
    fn running_pods_ignore(&self, namespace: &Text, selector: &Selector) -> bool {
        if !self.admission.coverage.has_snapshot {
            return false;
        }
        let mut has_pods = false;
        for (id, object) in self.admission.objects.iter() {
            if let Some(pod) = object.controller()
                && object.is_live
                && id.kind == Kind::Pod
                && id.namespace == *namespace
            {
                if selector.labels().all(|label| pod.template.selector.labels().any(|own| own.is_same_as(label))) {
                    return false;
                }
                has_pods = true;
            }
        }
        has_pods
    }

    /// False if nothing gives the pod a priority, which leaves it at 0.
    fn set_priority(&self, template: &Template, pod: &mut Pod) -> bool {
        let mut priority = template.priority;
        let mut class = self.default_priority;
        if let Some(Named { name, .. }) = &template.priority_class {
            let built_in = BUILT_IN_PRIORITIES.iter().find(|(known, _)| **known == **name);
            priority = priority.or(built_in.map(|&(_, value)| value));
            class = self.find(Kind::PriorityClass, name);
        }
        if let Some(&Body::PriorityClass { value, never_preempts, .. }) = class {
            priority = priority.or(Some(value));
            pod.never_preempts |= never_preempts;
        }
        pod.priority = priority.unwrap_or(0);
        priority.is_some()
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
        workload.admitted.refusal = Some(refusal.at(class.span, "named here").suggest(slip).help(help).into());
        None
    }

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
