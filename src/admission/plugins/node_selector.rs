//! The selector that a namespace adds to its pods: OpenShift's project selector, and the plugin PodNodeSelector.

use std::sync::Arc;

use super::Plugins;
use crate::kube::Body;
use crate::model::{Admitted, Kind, Selector};
use crate::source::{Text, Unknown};

impl Plugins<'_> {
    pub(super) fn namespace_selector(&self, namespace: &Text) -> Admitted {
        let listed = self.find_namespace(namespace);
        let Some(&Body::Namespace { selector: Some(ref selector), is_openshift, .. }) = listed else {
            let projects = self.admission.projects;
            let of_installer = projects.get(&**namespace).or(projects.get("")).cloned();
            return of_installer.unwrap_or(Admitted { limits_daemons: true, ..Admitted::default() });
        };
        if !is_openshift && self.running_pods_ignore(namespace, selector) {
            let span = selector.labels().find_map(|label| label.span);
            let why =
                Unknown::new("its namespace has a node selector, but the pods that run there do not have it", span)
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
}
