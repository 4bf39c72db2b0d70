//! A profile's components into workloads, in the order that the playbook installs them.

use std::sync::Arc;

use super::claims::{self, Demand};
use super::hosts::Hosts;
use super::profile::{Component, Form, Name, Port, SelectorPart};
use super::settings::{Setting, Settings};
use super::sizes::Total;
use super::{added_labels, openshift, pods, projects, replicas, selectors, sizes};
use crate::ansible::{Definition, is_true, literal};
use crate::model::{
    ALWAYS, Admitted, ComponentOrigin, Finding, HostPort, Kind, Label, Node, Origin, Place, Pod, Policy, Selector,
    Severity, Source, Truth, Workload, WorkloadId,
};
use crate::source::{Data, Unknown, Value};

/// `listed` are the nodes that the cluster has already.
pub fn workloads(
    settings: Settings,
    hosts: &Hosts,
    nodes: &mut [Node],
    listed: &[Node],
) -> (Vec<Workload>, Vec<Demand>) {
    let judges_room = nodes.iter().chain(listed).any(|node| node.allocatable.is_some());
    let mut workloads = Vec::new();
    let mut demands = Vec::new();
    // Step 0 is the nodes' own.
    for (component, step) in settings.profile.components.iter().zip(1..) {
        let mut evidence = Vec::new();
        let enabled = settings.test(&component.when, &mut evidence);
        if !enabled.is_possible() {
            continue;
        }
        let mut builder =
            Builder { settings, component, judges_room, findings: Vec::new(), unverified: enabled.unknown() };
        let base = builder.base(step, &evidence);
        let made = match component.instances.as_ref().and_then(|name| settings.get(name)) {
            Some(list) => builder.instances(&base, &list, nodes),
            None => vec![builder.single(base, hosts, nodes)],
        };
        if let [workload] = &made[..] {
            demands.extend(claims::demands(settings, component, workload));
        }
        // What may never be deployed cannot be certain to fail.
        let is_certain = builder.unverified.is_none() && made.iter().all(|workload| !workload.policy.is_hypothetical);
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        for finding in builder.findings {
            settings.report(finding.about([&WorkloadId::of_component(&component.id)]).at_most(severity));
        }
        workloads.extend(made);
    }
    (workloads, demands)
}

struct Builder<'a> {
    settings: Settings<'a>,
    component: &'a Component,
    /// Whether any node has a size. Without one, a request that is not known changes nothing.
    judges_room: bool,
    findings: Vec<Finding>,
    /// Why the component may not be deployed as it is built here.
    unverified: Option<Arc<Unknown>>,
}

/// A workload that is being built, and what will be its origin.
#[derive(Clone)]
pub struct Draft {
    pub workload: Workload,
    pub origin: ComponentOrigin,
}

impl Draft {
    fn finished(mut self, unverified: Option<Arc<Unknown>>) -> Workload {
        self.workload.origin.source = Source::Component(Box::new(self.origin));
        Workload { unverified, ..self.workload }
    }
}

impl Builder<'_> {
    /// The workload without its selectors and its count. `evidence` are the settings that turn it on.
    fn base(&mut self, step: usize, evidence: &[Definition]) -> Draft {
        let Self { settings, component, .. } = *self;
        let one_per_node = match &component.one_per_node {
            Some(condition) => settings.test(condition, &mut Vec::new()),
            None => Truth::No,
        };
        let waits = component.waits.as_ref().is_some_and(|condition| settings.holds(condition));
        let kind = Kind::from(settings.pick(&component.kind).map_or("", String::as_str));
        let requests = if self.judges_room { sizes::total(settings, &component.requests) } else { Total::default() };
        let origin = ComponentOrigin {
            request_variables: requests.variables,
            has_a_service: component.has_a_service,
            enabled_at: self.switches(evidence),
            left_out_because: settings.pick(&component.left_out).cloned(),
            replicas_variable: settings.pick(&component.replicas_variable).cloned(),
            tolerations_variable: pods::tolerations_variable(settings, component),
            assertion: if settings.behaves("assertions") { settings.pick(&component.asserted).cloned() } else { None },
            outcome: settings.pick(&component.outcome).map_or(usual_outcome(waits, &kind), String::as_str).to_owned(),
            ..ComponentOrigin::default()
        };
        let policy = Policy {
            one_per_node: one_per_node.is_certain(),
            is_hypothetical: origin.left_out_because.is_some(),
            needs_schedulable_match: origin.assertion.is_some(),
            fails_without_a_pod: true,
            may_start_in_any_order: true,
            needs_known_nodes: true,
            keeps_to_its_selector: true,
            ..Policy::default()
        };
        let namespace = match &component.namespace {
            Some(Name::Fixed(name)) => Some(name.as_str().into()),
            Some(Name::Variable { variable }) => settings.text(variable).map(|value| value.shown().into()),
            None => None,
        };
        let mut pod = pods::of(settings, component, &kind, &mut self.findings, &mut self.unverified);
        pod.requests = requests.amounts;
        let unknown = settings.pick(&component.unknown).map(|why| Arc::new(Unknown::new(why, None)));
        self.unverified = self.unverified.take().or(one_per_node.unknown()).or(unknown);
        // A pod that nothing waits for can still use a label that a later step adds.
        let end = if waits || origin.assertion.is_some() { step + 1 } else { ALWAYS.end };
        let workload = Workload {
            id: WorkloadId::of_component(&component.id),
            kind,
            namespace,
            name: component.name.as_ref().unwrap_or(&component.id).as_str().into(),
            pod: with_ports(&pod, self.ports().into_iter().chain(component.stats_port)),
            admitted: Admitted { limits_daemons: !settings.behaves("daemons-ignore-projects"), ..Admitted::default() },
            steps: step..end,
            unverified_if_fits: requests.more,
            policy,
            origin: Origin { title: component.title.clone(), ..Origin::default() },
            ..Workload::default()
        };
        Draft { workload, origin }
    }

    fn switches(&self, evidence: &[Definition]) -> Vec<Place> {
        let mut places = Vec::new();
        for flag in evidence {
            let is_switch = self.settings.profile.variables.get(&*flag.name).is_some_and(|known| known.is_switch);
            if is_switch || is_true(&flag.value) {
                places.push(Place::new(flag.span(), format!("this turns on {}", self.component.title)));
            }
        }
        places
    }

    /// Without the statistics port.
    fn ports(&self) -> Vec<u16> {
        let number = |port: &Port| match port {
            Port::Fixed(number) => Some(*number),
            Port::Variable(name) => self.settings.text(name)?.python_str().parse().ok(),
        };
        self.settings.pick(&self.component.ports).into_iter().flatten().filter_map(number).collect()
    }

    fn single(&mut self, mut draft: Draft, hosts: &Hosts, nodes: &mut [Node]) -> Workload {
        let Self { settings, component, .. } = *self;
        for part in settings.choose(&component.selector, &mut self.unverified).into_iter().flatten() {
            draft.workload.selector.overlay(match part {
                SelectorPart::Variable(name) => selectors::from_variable(settings, name, &mut self.findings),
                SelectorPart::Fixed(labels) => Selector {
                    terms: labels.iter().map(|(key, value)| Label::known(key, value).into()).collect(),
                    ..Selector::default()
                },
            });
        }
        if let Some(labelled) = settings.choose(&component.labels, &mut self.unverified) {
            added_labels::apply(settings, hosts, nodes, &draft.workload, labelled, self.unverified.as_ref());
            draft.origin.labelled_hosts = added_labels::describe(labelled);
        }
        let count = draft.origin.replicas_variable.as_ref().and_then(|name| settings.get(name));
        self.finish(draft, count, nodes)
    }

    /// One workload for each entry of a list that replaces the component, as `openshift_hosted_routers` does.
    fn instances(&mut self, base: &Draft, list: &Setting, nodes: &[Node]) -> Vec<Workload> {
        let value = literal::revive(&list.value);
        if let Some(entries) = value.as_list()
            && entries.iter().all(|entry| entry.as_map().is_some())
        {
            return entries.iter().map(|entry| self.instance(base.clone(), list, entry, nodes)).collect();
        }
        let why = match value.known() {
            Err(why) => why,
            Ok(_) => Arc::new(Unknown::new(format!("`{}` is not a list of mappings", list.name), value.span)),
        };
        vec![base.clone().finished(Some(why))]
    }

    fn instance(&mut self, mut draft: Draft, list: &Setting, entry: &Value, nodes: &[Node]) -> Workload {
        let workload = &mut draft.workload;
        let field = |key: &str| entry.get(key).map(|value| Setting { value: value.clone(), ..list.clone() });
        if let Some(name) = entry.get("name").map(Value::shown)
            && name != workload.id.as_str()
        {
            let prefix = format!("{}-", workload.id);
            workload.id = WorkloadId::of_component(&format!("{prefix}{}", name.strip_prefix(&prefix).unwrap_or(&name)));
            workload.origin.title = format!("{} `{name}`", workload.origin.title);
            workload.name = name.into();
        }
        if let Some(namespace) = entry.get("namespace") {
            workload.namespace = namespace.known().ok().map(|name| name.shown().into());
        }
        if let Some(selector) = field("selector") {
            workload.selector = selectors::parse(&selector, Form::Text, &mut self.findings);
        }
        if let Some(variable) = &mut workload.selector.own_variable {
            variable.name = format!("{}[].selector", list.name).into();
        }
        draft.origin.replicas_variable = Some(format!("{}[].replicas", list.name));
        workload.pod = with_ports(&workload.pod, self.ports_of_instance(entry).into_iter());
        let one = Setting { value: Value::new(Data::Int(1), None), definition: None, ..list.clone() };
        self.finish(draft, Some(field("replicas").unwrap_or(one)), nodes)
    }

    /// An item of `ports` is `host:container`, and a `stats_port` of 0 turns statistics off.
    fn ports_of_instance(&self, entry: &Value) -> Vec<u16> {
        let number = |value: &Value| value.python_str().split(':').next()?.trim().parse::<u16>().ok();
        let mut ports = match entry.get("ports").and_then(Value::as_list) {
            Some(written) => written.iter().filter_map(number).collect(),
            None => self.ports(),
        };
        let stats_port = entry.get("stats_port").map_or(self.component.stats_port, number);
        ports.extend(stats_port.filter(|&port| port != 0));
        ports
    }

    fn finish(&mut self, mut draft: Draft, count: Option<Setting>, nodes: &[Node]) -> Workload {
        let Self { settings, component, .. } = *self;
        let project = if component.project.is_given() { &component.project } else { &settings.profile.default_project };
        if let Some(project) = settings.choose(project, &mut self.unverified) {
            let namespace = draft.workload.namespace.as_deref();
            draft.workload.admitted.selector = projects::selector(settings, project, namespace, &mut self.findings);
            draft.origin.project_flag =
                settings.deciding_flag(&component.project).map(|flag| (flag.name.clone(), flag.span()));
        }
        draft.workload.replicas = replicas::of(settings, component, count, nodes, &mut draft);
        if let Some(service) = draft.origin.assertion.take() {
            let selector = &draft.workload.selector;
            let words = format!("No schedulable nodes found matching node selector for {service} - '{selector}'");
            draft.origin.warning_if_fits = openshift::label_race(settings, &draft.workload, &words);
            draft.origin.assertion = Some(words);
        }
        // Once the assertion holds, such a selector has done all that it does.
        if component.only_asserted.as_ref().is_some_and(|when| settings.holds(when))
            && draft.workload.has_schedulable_match(nodes).is_certain()
        {
            draft.workload.selector = Selector::default();
        }
        draft.finished(self.unverified.clone())
    }
}

fn with_ports(pod: &Pod, ports: impl Iterator<Item = u16>) -> Arc<Pod> {
    Arc::new(Pod { ports: ports.map(HostPort::tcp).collect(), ..pod.clone() })
}

fn usual_outcome(waits: bool, kind: &Kind) -> &'static str {
    if waits {
        "the playbook would wait for minutes, then fail without naming the cause"
    } else if *kind == Kind::DaemonSet {
        "the playbook would not notice, and no pod would be made"
    } else {
        "the playbook would not notice, and the pods would stay Pending"
    }
}
