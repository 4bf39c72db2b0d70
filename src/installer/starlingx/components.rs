//! A chart's values, in OpenStack-Helm's layout, and its profile into workloads.

use std::sync::Arc;

use super::charts::Chart;
use super::profile::{ChartProfile, ComponentProfile, Condition, Count};
use super::system::{ReplicaRange, System};
use super::{Release, profile};
use crate::kube::{Body, Controller, Faults, Field, Object, Template, selectors};
use crate::model::keys::HOSTNAME;
use crate::model::{
    ALWAYS, Kind, Label, MadeBy, Maker, Named, PodTerm, Replicas, Requirement, Selector, Timing, Toleration,
};
use crate::source::{Data, Span, Unknown, Value};

/// How long a pod stays on a node that is down. The platform shortens Kubernetes' five minutes.
const TOLERATION_SECONDS: u64 = 30;

/// A part of a chart that has a node selector of its own.
struct Component<'a> {
    chart: &'a Chart,
    /// Its path under `labels`, such as `agent.l3`.
    path: String,
    /// The mapping that gives its selector.
    settings: &'a Value,
    /// None if the profile does not have it.
    profile: Option<&'static ComponentProfile>,
}

pub fn objects(chart: &Chart, system: &System) -> Vec<Object> {
    let mut components = Vec::new();
    if let Some(labels) = chart.values.get("labels") {
        find_components(chart, labels, "", &mut components);
    }
    // The ingress controller's chart has plain Kubernetes fields.
    if let Some(settings) = chart.values.get("controller")
        && settings.get("nodeSelector").is_some()
    {
        components.push(Component::new(chart, "controller", settings));
    }
    if components.is_empty() {
        return vec![unverified_chart(chart)];
    }
    components.retain(Component::makes_pods);
    components.iter().filter_map(|component| component.object(system)).collect()
}

fn find_components<'a>(chart: &'a Chart, labels: &'a Value, path: &str, found: &mut Vec<Component<'a>>) {
    if labels.get("node_selector_key").is_some() {
        found.push(Component::new(chart, path.trim_start_matches('.'), labels));
    }
    for entry in labels.entries() {
        find_components(chart, &entry.value, &format!("{path}.{}", entry.key.as_key()), found);
    }
}

/// Stands for the workloads of a chart whose values give no selector.
fn unverified_chart(chart: &Chart) -> Object {
    let why = Unknown::new("a chart's own default selectors are in its archive", None);
    let unverified = chart.unverified.clone().unwrap_or_else(|| Arc::new(why.remedy("give `labels` in its values")));
    let controller = Controller { replicas: Replicas::Exactly(0), ..Controller::default() };
    let object = Object::new(chart_kind(), chart.name.clone(), Body::Controller(controller.into()));
    Object { namespace: chart.namespace.clone(), unverified: Some(unverified), ..object }
}

fn chart_kind() -> Kind {
    Kind::Other("Chart".into())
}

fn may_be_left_out(chart: &ChartProfile) -> bool {
    chart.values().any(|component| component.only == Some(Condition::Enabled))
}

impl<'a> Component<'a> {
    fn new(chart: &'a Chart, path: &str, settings: &'a Value) -> Self {
        let profile = profile::of_chart(&chart.name.name).and_then(|components| components.get(path));
        Self { chart, path: path.to_owned(), settings, profile }
    }

    fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or(&self.path)
    }

    fn makes_pods(&self) -> bool {
        match profile::of_chart(&self.chart.name.name) {
            // A chart that the platform may leave out has no jobs to be sure of.
            Some(chart) if self.name() == "job" => !may_be_left_out(chart),
            Some(_) => self.profile.is_some(),
            None => self.name() != "test",
        }
    }

    fn kind(&self) -> Kind {
        if let Some(ComponentProfile { kind: Some(kind), .. }) = self.profile {
            Kind::from(kind.as_str())
        } else if self.name() == "job" {
            Kind::Job
        } else if self.profile.is_none() && self.path.starts_with("agent.") {
            Kind::DaemonSet
        } else {
            Kind::Deployment
        }
    }

    /// None if the component is not deployed on this system.
    fn object(&self, system: &System) -> Option<Object> {
        let faults = Faults::default();
        let kind = self.kind();
        let selector = selector(Field::root(self.settings, &faults));
        if self.is_switched_off(&kind) || !self.meets_its_condition(system, &selector) {
            return None;
        }
        let name = self.workload_name();
        let controller = self.controller(system, &kind, &name, selector, &faults);
        let maker = Maker {
            kind: chart_kind(),
            made_by: MadeBy::StarlingX,
            name: self.chart.name.name.clone(),
            note: assumption(self.chart.release).to_owned(),
            is_vital: self.profile.is_some() || kind != Kind::DaemonSet,
            ..Maker::default()
        };
        Some(Object {
            namespace: self.chart.namespace.clone(),
            maker: Some(Arc::new(maker)),
            unverified: self.unverified(system, &controller).or(faults.placeholder.take()),
            errors: faults.errors.take(),
            ..Object::new(kind, name, Body::Controller(controller.into()))
        })
    }

    fn is_switched_off(&self, kind: &Kind) -> bool {
        let switch = match self.profile {
            Some(ComponentProfile { switch: Some(switch), .. }) => switch.clone(),
            _ => format!("{}_{}", kind.as_ref().to_lowercase(), self.name()),
        };
        self.chart.values.at(&["manifests", &switch]).is_some_and(|flag| matches!(flag.data, Data::Bool(false)))
    }

    fn meets_its_condition(&self, system: &System, selector: &Selector) -> bool {
        let has_a_host = system.nodes.iter().any(|node| selector.matches(node, &ALWAYS).is_possible());
        match self.profile.and_then(|profile| profile.only) {
            None => true,
            Some(Condition::Standard) => system.needs_a_tie_breaker(),
            Some(Condition::Labelled) => has_a_host,
            Some(Condition::Enabled) => has_a_host || self.chart.release == Release::Three,
        }
    }

    fn workload_name(&self) -> Named {
        let chart = &self.chart.name;
        let name = if *chart.name == *self.name() {
            self.name().to_owned()
        } else {
            format!("{}-{}", chart.name, self.name())
        };
        Named { name: name.replace('_', "-").into(), span: chart.span }
    }

    fn controller(
        &self,
        system: &System,
        kind: &Kind,
        name: &Named,
        selector: Selector,
        faults: &Faults,
    ) -> Controller {
        let values = Field::root(&self.chart.values, faults);
        let settings = Field::root(self.settings, faults);
        let mut controller = Controller { timing: Timing::Always, ..Controller::default() };
        controller.template.selector = selector;
        let pod = &mut controller.template.pod;
        pod.labels = vec![("component".into(), name.name.clone())];
        pod.tolerations = chart_tolerations(values);
        pod.tolerations.extend(selectors::tolerations(settings.get("tolerations")));
        match kind {
            Kind::DaemonSet => {
                pod.tolerations.extend(Toleration::of_daemons(true));
                controller.replicas = Replicas::EveryNode;
            }
            Kind::Job => controller.timing = Timing::Briefly,
            _ => {
                pod.anti_affinity.extend(self.anti_affinity(values, settings, name));
                (controller.replicas, controller.replicas_at) = self.replicas(system, faults);
            }
        }
        for toleration in Toleration::defaults_beside(&[]) {
            pod.tolerations.push(Toleration { seconds: Some(TOLERATION_SECONDS), ..toleration });
        }
        controller
    }

    fn unverified(&self, system: &System, controller: &Controller) -> Option<Arc<Unknown>> {
        let chart = self.chart;
        if chart.unverified.is_some() {
            return chart.unverified.clone();
        }
        if system.controllers().next().is_none() && !system.nodes.is_empty() {
            let reason = "no node is a StarlingX controller, so the chart's overrides are not known";
            return Some(Arc::new(Unknown::new(reason, None)));
        }
        let is_off_by_default = chart.release == Release::Twelve && profile::is_off_by_default(&chart.name.name);
        let wanted = if let Replicas::Exactly(count) = controller.replicas { count } else { 1 };
        if is_off_by_default && usable_hosts(system, &controller.template) < wanted {
            let reason = "its chart is off unless it has been enabled, and would be short of hosts";
            return Some(Arc::new(Unknown::new(reason, chart.name.span)));
        }
        None
    }

    /// The term that keeps the replicas apart, as OpenStack-Helm's `pod.affinity.anti` or a plain `affinity` asks.
    fn anti_affinity(&self, values: Field, settings: Field, name: &Named) -> Option<PodTerm> {
        let anti = values.get("pod").get("affinity").get("anti");
        let setting = |key| anti.get(key).get(self.name()).or(anti.get(key).get("default"));
        let plain_terms =
            settings.get("affinity").get("podAntiAffinity").get("requiredDuringSchedulingIgnoredDuringExecution");
        let plain_term = plain_terms.items().next();
        let mut key = setting("topologyKey");
        if let Some(term) = plain_term {
            key = term.get("topologyKey");
        } else if !setting("type").word()?.starts_with("required") {
            return None;
        }
        Some(PodTerm {
            is_of_a_service: false,
            selector: Some(vec![Requirement::equal("component".into(), name.name.clone(), None)]),
            namespaces: Vec::new(),
            namespace_selector: None,
            topology: key.named().unwrap_or(Named { name: HOSTNAME.into(), span: setting("type").span() }),
        })
    }

    /// With the line that gives the count, if one does.
    fn replicas(&self, system: &System, faults: &Faults) -> (Replicas, Option<Span>) {
        let (count, count_at) = self.written_count(&self.chart.values, faults).unwrap_or((1, None));
        if let Some((count, at)) = self.written_count(&self.chart.overrides, faults) {
            return (Replicas::Exactly(count), at);
        }
        let platform = system.replicas(self.chart.release);
        let range = match self.profile {
            Some(profile) => match profile.count {
                Some(Count::Controllers) => platform,
                Some(Count::UpToControllers) => ReplicaRange { least: 1, ..platform },
                None => return (Replicas::Exactly(count), count_at),
            },
            // The platform may or may not override the count of a component that the profile lacks.
            None => ReplicaRange { least: count.min(platform.least), most: count.max(platform.most), ..platform },
        };
        (range.into_replicas(), None)
    }

    fn written_count(&self, values: &Value, faults: &Faults) -> Option<(usize, Option<Span>)> {
        if values.is_null() {
            return None;
        }
        let key = self.profile.and_then(|profile| profile.replicas.as_deref()).unwrap_or(self.name());
        let count = Field::root(values, faults).get("pod").get("replicas").get(key);
        Some((count.count(0)?, count.span()))
    }
}

/// Those of each set under `pod.tolerations` that is not switched off.
fn chart_tolerations(values: Field) -> Vec<Toleration> {
    let mut tolerations = Vec::new();
    for (_, set) in values.get("pod").get("tolerations").entries() {
        if set.value().and_then(Value::as_map).is_none() {
            continue;
        }
        let enabled = set.get("enabled");
        if !enabled.exists() || enabled.flag() {
            tolerations.extend(selectors::tolerations(set.get("tolerations")));
        }
    }
    tolerations
}

fn usable_hosts(system: &System, template: &Template) -> usize {
    let selected = system.nodes.iter().filter(|node| template.selector.matches(node, &ALWAYS).is_possible());
    selected.filter(|node| !node.taints.iter().any(|taint| taint.repels(&template.pod.tolerations))).count()
}

fn selector(settings: Field) -> Selector {
    let key = settings.get("node_selector_key");
    if !key.exists() {
        return selectors::node_selector(settings.get("nodeSelector"));
    }
    // The chart's template quotes the value, so it need not be a string.
    let value = settings.get("node_selector_value").value().map_or("enabled".into(), Value::as_key);
    let label = key.label_key().map(|text| Label { span: key.span(), ..Label::known(&text, &value) });
    Selector { terms: label.into_iter().map(Into::into).collect(), ..Selector::default() }
}

fn assumption(release: Release) -> &'static str {
    match release {
        Release::Three => {
            "StarlingX 3.0 is assumed, as for any Armada manifest: it wants a replica for each host that has the label \
             openstack-control-plane, locked or not; 12.0 counts only working controllers"
        }
        Release::Twelve => {
            "StarlingX 12.0 is assumed, as for any HelmRelease: it wants a replica for each working controller, labelled \
             or not, and taints the controllers of a standard system"
        }
    }
}
