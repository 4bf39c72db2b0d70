//! The resources that OpenShift 4 starts with, of which its operators make the router, monitoring and the registry.

use super::{Install, Platform, scheduler_setting};
use crate::installer::own_pods::{self, OwnPods, manifests};
use crate::installer::{Context, Plan};
use crate::kube::{Body, Object};
use crate::model::{Admitted, Label, Selector, Truth};
use crate::source::{Data, Phrase, Value};

/// The platforms that have a load balancer and storage for the registry: the installer's name, and the API's.
const CLOUDS: [(&str, &str); 6] = [
    ("aws", "AWS"),
    ("azure", "Azure"),
    ("gcp", "GCP"),
    ("ibmcloud", "IBMCloud"),
    ("powervs", "PowerVS"),
    ("alibabacloud", "AlibabaCloud"),
];

pub fn add(plan: &mut Plan, install: &Install, context: &Context) {
    let own = OwnPods::new(manifests!("openshift4"), "OpenShift");
    let Platform { name: platform, name_at: platform_at, .. } = &install.platform;
    let cloud = CLOUDS.iter().find(|(name, _)| name == platform);
    let is_given = |own: &Object| context.objects.iter().any(|it| it.kind == own.kind && it.name.name == own.name.name);

    let mut infrastructure = own.manifest("infrastructure");
    let topology = if install.is_single_replica() { "SingleReplica" } else { "HighlyAvailable" };
    let of_masters = if install.masters == 1 { "SingleReplica" } else { "HighlyAvailable" };
    let platform = match cloud {
        Some((_, name)) => name,
        None if install.is_on(&["none"]) => "None",
        None => &**platform,
    };
    infrastructure.set(&["status", "infrastructureTopology"], Value::text(topology, None));
    infrastructure.set(&["status", "controlPlaneTopology"], Value::text(of_masters, None));
    infrastructure.set(&["status", "platformStatus", "type"], Value::text(platform, *platform_at));
    plan.own_objects.push(own_pods::read(infrastructure));

    // A finding on the operators' pods points at the line that gives them nodes.
    let pool = install.settings.get("compute").items().next().unwrap_or(install.settings.get("controlPlane"));
    let span = pool.get("replicas").span().or(*platform_at);
    let mut manifests = vec![own.manifest("ingress"), own.manifest("monitoring")];
    if cloud.is_some() && has_a_registry(install) {
        let mut registry = own.manifest("registry");
        let replicas = if install.is_single_replica() { 1 } else { 2 };
        registry.set(&["spec", "replicas"], Value::new(Data::Int(replicas), None));
        manifests.push(registry);
    }
    for manifest in manifests {
        let mut object = Object { body: Body::Custom, ..own_pods::read(manifest) };
        object.name.span = span;
        if !is_given(&object) {
            plan.add_own(context, Truth::Yes, object);
        }
    }
    add_default_selector(plan, context);
}

/// The registry is a capability, which the baseline sets up to v4.13 leave out.
fn has_a_registry(install: &Install) -> bool {
    let capabilities = install.settings.get("capabilities");
    !["None", "v4.11", "v4.12", "v4.13"].iter().any(|set| capabilities.get("baselineCapabilitySet").is(set))
        || capabilities.get("additionalEnabledCapabilities").items().any(|added| added.is("ImageRegistry"))
}

/// The Scheduler's `defaultNodeSelector` goes to the pods of every project that has no selector of its own.
/// The platform's projects have an empty one.
fn add_default_selector(plan: &mut Plan, context: &Context) {
    let Some(default) = scheduler_setting(context, "defaultNodeSelector") else { return };
    let default = Phrase::of(context.sources, default);
    let mut selector = default.known().map_or_else(Selector::unknown, |_| Selector::default());
    for term in default.terms() {
        if let Some((key, value)) = term.known().ok().and_then(|term| term.split_once('=')) {
            selector.terms.push(Label { span: term.span(context.sources), ..Label::known(key, value) }.into());
        }
    }
    let none = Admitted { limits_daemons: true, ..Admitted::default() };
    let given = context.objects.iter().filter_map(|object| object.namespace.as_deref());
    let of_operators =
        ["openshift-ingress", "openshift-monitoring", "openshift-user-workload-monitoring", "openshift-image-registry"];
    for namespace in
        given.chain(of_operators).filter(|name| name.starts_with("openshift-") || name.starts_with("kube-"))
    {
        plan.projects.insert(namespace.to_owned(), none.clone());
    }
    plan.projects.insert(String::new(), Admitted { selector, ..none });
}
