//! A chart's values, in OpenStack-Helm's layout, and its profile into workloads.

use std::sync::{Arc, LazyLock};

use super::Release;
use super::charts::Chart;
use super::hosts::System;
use crate::kube::controller::Controller;
use crate::kube::field::{Faults, Field};
use crate::kube::{Body, Object, selectors};
use crate::model::{
    ALWAYS, Kind, Label, MadeBy, Maker, Named, Node, PodTerm, Replicas, Requirement, Selector, Timing, Toleration,
};
use crate::source::{Data, FileKind, SourceFile, Sources, Unknown, Value, yaml};

static PROFILE: LazyLock<Value> = LazyLock::new(|| {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", include_bytes!("../../../schemas/starlingx.yaml"), FileKind::Plain));
    yaml::parse(&sources, file).expect("the built-in profile is valid")
});

fn components_of(chart: &str) -> Option<&'static Value> {
    PROFILE.get("charts")?.get(chart)
}

fn is_off_by_default(chart: &Chart) -> bool {
    let names = PROFILE.get("off-by-default").and_then(Value::as_list).unwrap_or_default();
    chart.release == Release::Twelve && names.iter().any(|name| name.as_str() == Some(&chart.name.name))
}

pub fn makes_no_pods(chart: &str) -> bool {
    components_of(chart).is_some_and(|components| !components.is_truthy())
}

struct Component<'a> {
    chart: &'a Chart,
    /// The last step of its path under `labels`.
    name: &'a str,
    /// None in a chart that the profile does not have.
    facts: Option<&'a Value>,
    /// The mapping that gives its selector.
    selected_by: &'a Value,
}

pub fn objects(chart: &Chart, system: &System) -> Vec<Object> {
    let (mut found, profile) = (Vec::new(), components_of(&chart.name.name));
    chart.values.get("labels").into_iter().for_each(|labels| selectors_under(labels, "", &mut found));
    // The ingress controller's chart has plain Kubernetes fields.
    found.extend(
        chart
            .values
            .get("controller")
            .filter(|own| own.get("nodeSelector").is_some())
            .map(|own| ("controller".to_owned(), own)),
    );
    if found.is_empty() {
        let why = Unknown::new("a chart's own default selectors are in its archive", None);
        let unverified =
            chart.unverified.clone().unwrap_or_else(|| Arc::new(why.remedy("give `labels` in its values")));
        let controller = Controller { replicas: Replicas::Exactly(0), ..Controller::default() };
        let object = Object::new(chart_kind(), chart.name.clone(), Body::Controller(controller.into()));
        return vec![Object { namespace: chart.namespace.clone(), unverified: Some(unverified), ..object }];
    }
    let object = |(path, selected_by): &(String, &Value)| {
        let name = path.rsplit('.').next().unwrap_or(path);
        let facts = profile.and_then(|profile| profile.get(path));
        let is_deployed = match profile {
            // A chart that the platform may leave out has no jobs to be sure of.
            Some(profile) if name == "job" => !profile.any(&mut |part| part.as_str() == Some("enabled")),
            Some(_) => facts.is_some(),
            None => name != "test",
        };
        is_deployed.then(|| Component { chart, name, facts, selected_by }.object(system, path))?
    };
    found.iter().filter_map(object).collect()
}

fn chart_kind() -> Kind {
    Kind::Other("Chart".into())
}

fn selectors_under<'a>(labels: &'a Value, path: &str, found: &mut Vec<(String, &'a Value)>) {
    if labels.get("node_selector_key").is_some() {
        found.push((path.trim_start_matches('.').to_owned(), labels));
    }
    for entry in labels.as_map().into_iter().flat_map(|map| map.entries()) {
        selectors_under(&entry.value, &format!("{path}.{}", entry.key.as_key()), found);
    }
}

impl Component<'_> {
    fn fact(&self, key: &str) -> Option<&str> {
        self.facts?.get(key)?.as_str()
    }

    fn object(&self, system: &System, path: &str) -> Option<Object> {
        let (chart, faults) = (self.chart, Faults::default());
        let values = Field::root(&chart.values, &faults);
        let kind = self.fact("kind").unwrap_or(match self.name {
            "job" => "Job",
            _ if self.facts.is_none() && path.starts_with("agent.") => "DaemonSet",
            _ => "Deployment",
        });
        let switch =
            self.fact("switch").map_or_else(|| format!("{}_{}", kind.to_lowercase(), self.name), str::to_owned);
        let is_off = chart
            .values
            .get("manifests")
            .and_then(|all| all.get(&switch))
            .is_some_and(|flag| matches!(flag.data, Data::Bool(false)));
        let mut controller = Controller {
            timing: if kind == "Job" { Timing::Briefly } else { Timing::Always },
            ..Controller::default()
        };
        let own = Field::root(self.selected_by, &faults);
        controller.template.selector = selector(own);
        let has_a_host =
            system.nodes.iter().any(|node| controller.template.selector.matches(node, &ALWAYS).is_possible());
        let mut unverified = chart.unverified.clone();
        match self.fact("only") {
            _ if is_off => return None,
            Some("standard") if !system.needs_a_tie_breaker() => return None,
            Some("labelled") if !has_a_host => return None,
            Some("enabled") if chart.release == Release::Twelve && !has_a_host => return None,
            _ if system.controllers().next().is_none() && !system.nodes.is_empty() => {
                unverified.get_or_insert(Arc::new(Unknown::new(
                    "no node is a StarlingX controller, so the chart's overrides are not known",
                    None,
                )));
            }
            _ => {}
        }
        let name = if *chart.name.name == *self.name {
            self.name.to_owned()
        } else {
            format!("{}-{}", chart.name.name, self.name)
        };
        let name = Named { name: name.replace('_', "-").into(), span: chart.name.span };
        let pod = &mut controller.template.pod;
        pod.labels = vec![("component".into(), name.name.clone())];
        let sets = values
            .get("pod")
            .get("tolerations")
            .entries()
            .map(|(_, set)| set)
            .filter(|set| set.value().is_some_and(|set| set.as_map().is_some()));
        let sets = sets.filter(|set| !set.get("enabled").exists() || set.get("enabled").flag());
        pod.tolerations = sets.chain([own]).flat_map(|set| selectors::tolerations(set.get("tolerations"))).collect();
        match kind {
            "DaemonSet" => {
                pod.tolerations.extend(Toleration::of_daemons(true));
                controller.replicas = Replicas::EveryNode;
            }
            "Job" => {}
            _ => {
                pod.anti_affinity.extend(self.anti_affinity(values, own, &name));
                (controller.replicas, controller.replicas_at) = self.replicas(system, values, &faults);
            }
        }
        // The platform shortens Kubernetes' five minutes.
        pod.tolerations
            .extend(Toleration::of_every_pod().map(|toleration| Toleration { seconds: Some(30), ..toleration }));
        let (tolerations, selector) = (&controller.template.pod.tolerations, &controller.template.selector);
        let is_usable = |node: &&&Node| {
            selector.matches(node, &ALWAYS).is_possible() && !node.taints.iter().any(|taint| taint.repels(tolerations))
        };
        let wanted = if let Replicas::Exactly(count) = controller.replicas { count } else { 1 };
        if is_off_by_default(chart) && system.nodes.iter().filter(is_usable).count() < wanted {
            let why = Unknown::new(
                "its chart is off unless it has been enabled, and would be short of hosts",
                chart.name.span,
            );
            unverified.get_or_insert(Arc::new(why));
        }
        let is_vital = self.facts.is_some() || kind != "DaemonSet";
        let maker = Maker {
            kind: chart_kind(),
            made_by: MadeBy::StarlingX,
            name: chart.name.name.clone(),
            note: assumption(chart.release).to_owned(),
            is_vital,
            ..Maker::default()
        };
        Some(Object {
            namespace: chart.namespace.clone(),
            maker: Some(Arc::new(maker)),
            unverified: unverified.or(faults.placeholder.take()),
            errors: faults.errors.take(),
            ..Object::new(Kind::from(kind), name, Body::Controller(controller.into()))
        })
    }

    fn anti_affinity(&self, values: Field, own: Field, name: &Named) -> Option<PodTerm> {
        let anti = values.get("pod").get("affinity").get("anti");
        let setting = |key| anti.get(key).get(self.name).or(anti.get(key).get("default"));
        let plain = own
            .get("affinity")
            .get("podAntiAffinity")
            .get("requiredDuringSchedulingIgnoredDuringExecution")
            .items()
            .next();
        let key = plain.map_or(setting("topologyKey"), |term| term.get("topologyKey"));
        let is_required = plain.is_some() || setting("type").word().is_some_and(|kind| kind.starts_with("required"));
        let itself = Requirement::equal("component".into(), name.name.clone(), None);
        is_required.then(|| PodTerm {
            selector: Some(vec![itself]),
            namespaces: Vec::new(),
            namespace_selector: None,
            topology: key
                .named()
                .unwrap_or(Named { name: "kubernetes.io/hostname".into(), span: setting("type").span() }),
        })
    }

    fn replicas(&self, system: &System, values: Field, faults: &Faults) -> (Replicas, Option<crate::source::Span>) {
        let key = self.fact("replicas").unwrap_or(self.name);
        let overridden = Field::root(&self.chart.overrides, faults);
        let written = |layer: Field| {
            let count =
                layer.value().filter(|layer| !layer.is_null()).map(|_| layer.get("pod").get("replicas").get(key))?;
            Some((count.count(0)?, count.span()))
        };
        let (least, most, unverified) = system.replicas(self.chart.release);
        let between = |least, most, why: Option<Arc<Unknown>>| {
            let why =
                why.unwrap_or_else(|| Arc::new(Unknown::new("the platform decides how many replicas it has", None)));
            (if least == most { Replicas::Exactly(least) } else { Replicas::Between { least, most, why } }, None)
        };
        let (fixed, at) = written(values).unwrap_or((1, None));
        match (written(overridden), self.fact("count")) {
            (Some((count, at)), _) => (Replicas::Exactly(count), at),
            (_, Some("controllers")) => between(least, most, unverified),
            (_, Some(_)) => between(1, most, unverified),
            _ if self.facts.is_some() => (Replicas::Exactly(fixed), at),
            _ => between(fixed.min(least), fixed.max(most), unverified),
        }
    }
}

fn selector(own: Field) -> Selector {
    let key = own.get("node_selector_key");
    if !key.exists() {
        return selectors::node_selector(own.get("nodeSelector"));
    }
    // The chart's default is this, and its template puts quotes around either.
    let value = own.get("node_selector_value").value().map_or("enabled".into(), Value::as_key);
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
