//! What the API server does to a pod before the scheduler sees it.

use std::sync::Arc;

use foldhash::HashMap;

use super::owners::{
    Objects, {self},
};
use crate::kube::resources::Limit;
use crate::kube::template::Template;
use crate::kube::{Batch, Body};
use crate::model::{Change, Cluster, Finding, Named, Pod, Rule, Selector, Toleration, Workload};
use crate::source::{Text, Unknown, spelling};

const BUILT_IN_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub struct Admission<'a> {
    batch: &'a Batch,
    is_complete: bool,
    objects: &'a Objects<'a>,
    limits: HashMap<&'a Text, Vec<&'a Limit>>,
    default_priority: Option<&'a Body>,
}

impl<'a> Admission<'a> {
    pub fn new(batch: &'a Batch, objects: &'a Objects<'a>, is_complete: bool) -> Self {
        let mut admission = Self { batch, is_complete, objects, limits: HashMap::default(), default_priority: None };
        for ((_, namespace, _), object) in objects {
            match &object.body {
                Body::LimitRange(limits) => admission.limits.entry(namespace).or_default().extend(limits),
                body @ Body::PriorityClass { is_default: true, .. } => admission.default_priority = Some(body),
                _ => {}
            }
        }
        admission
    }

    fn find(&self, kind: &str, name: &Text) -> Option<&'a Body> {
        owners::global(self.objects, kind, name).map(|object| &object.body)
    }

    /// Sets the pod's priority; false if its class is not listed.
    fn prioritise(&self, template: &Template, pod: &mut Pod) -> bool {
        let name = template.priority_class.as_ref().map(|class| &class.name);
        let built_in = BUILT_IN_PRIORITIES
            .iter()
            .find(|(known, _)| name.is_some_and(|name| **name == **known))
            .map(|&(_, value)| value);
        let class = match name.map_or(self.default_priority, |name| self.find("PriorityClass", name)) {
            Some(Body::PriorityClass { value, never_preempts, .. }) => {
                pod.never_preempts |= never_preempts;
                Some(*value)
            }
            _ => None,
        };
        let priority = template.priority.or(built_in).or(class);
        pod.priority = priority.unwrap_or(0);
        priority.is_some() || name.is_none()
    }

    /// A pod that has been admitted already.
    pub fn running(&self, template: &Template) -> Pod {
        let mut pod = Pod { requests: template.demand.requests(), ..template.pod.clone() };
        self.prioritise(template, &mut pod);
        pod
    }

    /// Gives the workload its pod and what is added to its selector, or the reason why it would get no pod.
    pub fn admit(&self, cluster: &Cluster, template: &Template, workload: &mut Workload) {
        let (namespace, mut pod, mut demand) =
            (workload.namespace_or_default(), template.pod.clone(), template.demand.clone());
        pod.tolerations.extend(Toleration::of_every_pod());
        let of_installer = cluster.projects.get(&*namespace).or(cluster.projects.get(""));
        (workload.project, workload.project_limits_daemons) = match self
            .find("Namespace", &namespace)
            .or_else(|| self.find("Project", &namespace))
        {
            Some(Body::Namespace { selector: Some(selector), is_openshift: false, .. })
                if self.is_unheeded(&namespace, selector) =>
            {
                let why = Unknown::new(
                    "its namespace has a selector, which the pods there show no sign of",
                    selector.labels().find_map(|label| label.span),
                );
                (
                    Selector::unknown(Arc::new(
                        why.remedy("see whether the API server runs the plugin PodNodeSelector"),
                    )),
                    false,
                )
            }
            Some(Body::Namespace { selector: Some(selector), is_openshift, .. }) => (selector.clone(), *is_openshift),
            _ => (of_installer.cloned().unwrap_or_default(), true),
        };
        for limit in self.limits.get(&namespace).into_iter().flatten() {
            workload.refusal = workload.refusal.take().or(demand.apply(limit));
        }
        if let Some(class) = &template.runtime_class {
            if let Some(Body::RuntimeClass { selector, tolerations, overhead }) = self.find("RuntimeClass", &class.name)
            {
                workload.project_limits_daemons &= selector.terms.is_empty();
                workload.project.terms.extend(selector.terms.iter().cloned());
                workload.admitted_tolerations = tolerations.len();
                pod.tolerations.extend(tolerations.iter().cloned());
                demand.overhead = overhead.clone();
            } else {
                pod.open_tolerations = self.miss(cluster, "RuntimeClass", class, workload);
            }
        }
        let is_listed = self.prioritise(template, &mut pod);
        if let Some(class) = template.priority_class.as_ref().filter(|_| !is_listed) {
            pod.priority = self.miss(cluster, "PriorityClass", class, workload).map_or(0, |_| Pod::UNKNOWN_PRIORITY);
        }
        workload.pod = Arc::new(Pod { requests: demand.requests(), ..pod });
    }

    /// Kubernetes' annotation acts only through a plugin that is off by default.
    fn is_unheeded(&self, namespace: &Text, selector: &Selector) -> bool {
        let pods = self
            .objects
            .iter()
            .filter(|((kind, own, _), _)| self.batch.has_snapshot && &**kind == "Pod" && own == namespace);
        let mut selectors = pods
            .filter(|(_, pod)| pod.is_live)
            .filter_map(|(_, pod)| Some(&pod.controller()?.template.selector))
            .peekable();
        let has_it = |own: &Selector| selector.labels().all(|label| own.labels().any(|own| own.is_same_as(label)));
        selectors.peek().is_some() && !selectors.any(has_it)
    }

    /// A class that is not listed: a refusal in a complete view, and otherwise the doubt that is returned.
    fn miss(&self, cluster: &Cluster, kind: &str, class: &Named, workload: &mut Workload) -> Option<Arc<Unknown>> {
        if let Some(why) = self.batch.forbids(&format!("{}es", kind.to_lowercase())) {
            return Some(workload.caveat.insert(why).clone());
        }
        if cluster.planned_classes.iter().any(|start| class.name.starts_with(start)) {
            let why = Unknown::new(format!("the installer may make the {kind} `{}`", class.name), class.span);
            return Some(workload.caveat.insert(Arc::new(why.remedy("check again once the cluster exists"))).clone());
        }
        if !self.is_complete {
            let why = Unknown::new(format!("the {kind} `{}` is not listed", class.name), class.span)
                .remedy(format!("add the output of `kubectl get {} -o yaml`", kind.to_lowercase()));
            return Some(workload.caveat.insert(Arc::new(why)).clone());
        }
        let known = self.objects.keys().filter(|(own, ..)| **own == *kind).map(|(.., name)| &**name);
        let slip = spelling::only(&class.name, known.clone())
            .and_then(|meant| Change::value(&class.name, meant).at(class.span));
        let help = spelling::closest(&class.name, known)
            .map_or_else(|| "create it, or remove the field".to_owned(), |name| format!("did you mean `{name}`?"));
        workload.refusal = Some(
            Finding::error(Rule::PodRefused, format!("there is no {kind} `{}`", class.name))
                .at(class.span, "named here")
                .suggest(slip)
                .help(help),
        );
        None
    }
}
