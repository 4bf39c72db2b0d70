//! A profile's components into workloads, in the order that the playbook installs them.

use std::sync::Arc;

use super::claims::{
    Demand, {self},
};
use super::hosts::Hosts;
use super::schema::{Component, Count, Form, Name, Port, SelectorPart};
use super::settings::{Setting, Settings};
use super::{added_labels, kubespray, openshift, pods, selectors};
use crate::ansible::{Definition, is_true, literal};
use crate::model::{Cluster, Finding, HostPort, Label, Place, Pod, Replicas, Selector, Severity, Truth, Workload};
use crate::source::{Data, Unknown, Value, limits};

pub fn workloads(settings: Settings, hosts: &Hosts, cluster: &mut Cluster) -> (Vec<Workload>, Vec<Demand>) {
    let (mut workloads, mut demands) = (Vec::new(), Vec::new());
    // Step 0 is the nodes' own.
    for ((when, component), step) in settings.installer.components.iter().zip(1..) {
        let mut evidence = Vec::new();
        let enabled = settings.test(when, &mut evidence);
        if !enabled.is_possible() {
            continue;
        }
        let mut builder = Builder { settings, component, findings: Vec::new(), doubt: enabled.doubt() };
        let mut base = builder.base(step);
        let switch = |span| Place::new(span, format!("this turns on {}", component.title));
        let is_on = |flag: &&Definition| {
            is_true(&flag.value) || settings.installer.variables.get(&*flag.name).is_some_and(|known| known.is_switch)
        };
        base.enabled_at = evidence.iter().filter(is_on).map(|flag| switch(flag.span())).collect();
        let first = workloads.len();
        match component.instances.as_ref().and_then(|name| settings.get(name)) {
            Some(list) => workloads.extend(builder.instances(&base, &list, cluster)),
            None => workloads.push(builder.single(base, hosts, cluster)),
        }
        if let [workload] = &workloads[first..] {
            demands.extend(claims::demands(settings, component, workload));
        }
        // What may never be deployed cannot be certain to fail.
        let is_certain =
            builder.doubt.is_none() && workloads[first..].iter().all(|workload| workload.dormant.is_none());
        for finding in builder.findings {
            settings.report(finding.about([&component.id]).at_most(if is_certain {
                Severity::Error
            } else {
                Severity::Warning
            }));
        }
    }
    (workloads, demands)
}

struct Builder<'a> {
    settings: Settings<'a>,
    component: &'a Component,
    findings: Vec<Finding>,
    doubt: Option<Arc<Unknown>>,
}

impl Builder<'_> {
    /// The workload without its selectors and its count.
    fn base(&mut self, step: usize) -> Workload {
        let (settings, component) = (self.settings, self.component);
        let one_per_node =
            component.one_per_node.as_ref().map_or(Truth::No, |condition| settings.test(condition, &mut Vec::new()));
        let waits = component.waits.as_ref().is_some_and(|condition| settings.holds(condition));
        let assertion = settings.pick(&component.asserted).filter(|_| settings.behaves("assertions")).cloned();
        let kind = settings.pick(&component.kind).cloned().unwrap_or_default();
        let outcome =
            settings.pick(&component.outcome).map_or_else(|| usual_outcome(waits, &kind), String::as_str).to_owned();
        let namespace = component.namespace.as_ref().and_then(|namespace| match namespace {
            Name::Fixed(name) => Some(name.clone()),
            Name::Variable { variable } => settings.text(variable).map(|value| value.shown()),
        });
        let is_spread = one_per_node.is_certain();
        let unknown = settings.pick(&component.unknown).map(|why| Arc::new(Unknown::new(why, None)));
        let pod = pods::of(settings, component, &kind, &mut self.findings, &mut self.doubt);
        self.doubt = self.doubt.take().or(one_per_node.doubt()).or(unknown);
        Workload {
            id: component.id.clone(),
            title: component.title.clone(),
            name: component.name.clone().unwrap_or_else(|| component.id.clone()),
            is_component: true,
            project_limits_daemons: true,
            replicas_variable: settings.pick(&component.replicas_variable).cloned(),
            tolerations_variable: pods::tolerations_variable(settings, component),
            pod: with_ports(&pod, self.ports().into_iter().chain(component.stats_port)),
            one_per_node: is_spread,
            // A pod that nothing waits for can still use a label that a later step adds.
            steps: step..if waits || assertion.is_some() { step + 1 } else { usize::MAX },
            dormant: settings.pick(&component.dormant).cloned(),
            kind,
            namespace,
            assertion,
            outcome,
            ..Workload::default()
        }
    }

    /// Without the statistics port.
    fn ports(&self) -> Vec<u16> {
        let number = |port: &Port| match port {
            Port::Fixed(number) => Some(*number),
            Port::Variable(name) => self.settings.text(name)?.python_str().parse().ok(),
        };
        self.settings.pick(&self.component.ports).into_iter().flatten().filter_map(number).collect()
    }

    fn single(&mut self, mut workload: Workload, hosts: &Hosts, cluster: &mut Cluster) -> Workload {
        let (settings, component) = (self.settings, self.component);
        for part in settings.choose(&component.selector, &mut self.doubt).into_iter().flatten() {
            workload.selector.overlay(match part {
                SelectorPart::Variable(name) => selectors::from_variable(settings, name, &mut self.findings),
                SelectorPart::Fixed(labels) => Selector {
                    terms: labels.iter().map(|(key, value)| Label::known(key, value).into()).collect(),
                    ..Selector::default()
                },
            });
        }
        if let Some(labelled) = settings.choose(&component.labels, &mut self.doubt) {
            added_labels::apply(settings, hosts, cluster, &workload, labelled, self.doubt.as_ref());
            workload.labels_for_itself = added_labels::describe(labelled);
        }
        let count = workload.replicas_variable.as_ref().and_then(|name| settings.get(name));
        self.finish(workload, count, cluster)
    }

    /// One workload for each entry of a list that replaces the component, as `openshift_hosted_routers` does.
    fn instances(&mut self, base: &Workload, list: &Setting, cluster: &Cluster) -> Vec<Workload> {
        let value = literal::revive(&list.value);
        let Some(entries) = value.as_list().filter(|entries| entries.iter().all(|entry| entry.as_map().is_some()))
        else {
            let why = value.known().err().unwrap_or_else(|| {
                Arc::new(Unknown::new(format!("`{}` is not a list of mappings", list.name), value.span))
            });
            return vec![Workload { doubt: Some(why), ..base.clone() }];
        };
        entries.iter().map(|entry| self.instance(base.clone(), list, entry, cluster)).collect()
    }

    fn instance(&mut self, mut workload: Workload, list: &Setting, entry: &Value, cluster: &Cluster) -> Workload {
        let field = |key: &str| entry.get(key).map(|value| Setting { value: value.clone(), ..list.clone() });
        if let Some(name) = entry.get("name").map(Value::shown).filter(|name| *name != workload.id) {
            let prefix = format!("{}-", workload.id);
            workload.id = format!("{prefix}{}", name.strip_prefix(&prefix).unwrap_or(&name));
            workload.title = format!("{} `{name}`", workload.title);
            workload.name = name;
        }
        if let Some(namespace) = entry.get("namespace") {
            workload.namespace = namespace.known().ok().map(Value::shown);
        }
        workload.selector = field("selector")
            .map(|selector| selectors::parse(&selector, Form::Text, &mut self.findings))
            .unwrap_or_default();
        let of_entry = |key: &str| format!("{}[].{key}", list.name);
        workload.selector.knob.iter_mut().for_each(|knob| knob.variable = of_entry("selector").into());
        workload.replicas_variable = Some(of_entry("replicas"));

        // An entry of `ports` is `host:container`, and port 0 turns statistics off.
        let port = |value: &Value| value.python_str().split(':').next()?.trim().parse::<u16>().ok();
        let ports = entry.get("ports").and_then(Value::as_list).map(|ports| ports.iter().filter_map(port).collect());
        let stats_port = entry.get("stats_port").map_or(self.component.stats_port, port).filter(|&port| port != 0);
        workload.pod = with_ports(&workload.pod, ports.unwrap_or_else(|| self.ports()).into_iter().chain(stats_port));

        let one = Setting { value: Value::new(Data::Int(1), None), definition: None, ..list.clone() };
        self.finish(workload, Some(field("replicas").unwrap_or(one)), cluster)
    }

    fn finish(&mut self, mut workload: Workload, count: Option<Setting>, cluster: &Cluster) -> Workload {
        let settings = self.settings;
        if let Some(project) = settings.choose(&self.component.project, &mut self.doubt) {
            workload.project =
                openshift::project_selector(settings, project, workload.namespace.as_deref(), &mut self.findings);
            workload.project_flag =
                settings.deciding_flag(&self.component.project).map(|flag| (flag.name.clone(), flag.span()));
        }
        workload.replicas =
            match (count.filter(|count| !count.value.is_null()), settings.pick(&self.component.replicas)) {
                (Some(count), _) => {
                    workload.replicas_at = count.value.span;
                    workload.replicas_origin = (count.definition.is_none())
                        .then(|| format!("no line sets the count: it is the default of `{}`", count.name));
                    stated_replicas(&count, &workload, cluster)
                }
                (None, Some(Count::EveryNode)) => Replicas::EveryNode,
                (None, Some(Count::MatchingNodes)) => {
                    let origin =
                        "by default there is one pod for each node that matches its own selector, usable or not";
                    workload.replicas_origin = Some(origin.to_owned());
                    matching_nodes(&workload, cluster)
                }
                (None, Some(Count::DnsAutoscaler)) => kubespray::dns_replicas(settings, cluster, &mut workload),
                (None, Some(Count::ItemsIn(name))) => {
                    workload.replicas_origin = Some(format!("by default there is one pod for each item of `{name}`"));
                    let items = settings.get(name).and_then(|list| list.value.as_list().map(<[_]>::len));
                    Replicas::Exactly(items.unwrap_or(1))
                }
                (None, Some(Count::HostsIn(group))) => {
                    Replicas::Exactly(settings.inventory().hosts_in(group).len().max(1))
                }
                (None, None) => Replicas::Exactly(1),
            };
        workload.assertion = workload.assertion.map(|service| {
            format!("No schedulable nodes found matching node selector for {service} - '{}'", workload.selector)
        });
        workload.hazard = openshift::label_race(settings, &workload);
        // Once the assertion holds, such a selector has done all that it does.
        if self.component.only_asserted.as_ref().is_some_and(|when| settings.holds(when))
            && workload.has_schedulable_match(&cluster.nodes).is_certain()
        {
            workload.selector = Selector::default();
        }
        Workload { doubt: self.doubt.clone(), ..workload }
    }
}

fn with_ports(pod: &Pod, ports: impl Iterator<Item = u16>) -> Arc<Pod> {
    Arc::new(Pod { ports: ports.map(HostPort::tcp).collect(), ..pod.clone() })
}

fn usual_outcome(waits: bool, kind: &str) -> &'static str {
    match (waits, kind) {
        (true, _) => "the playbook would wait for minutes, then fail without naming the selector",
        (false, "DaemonSet") => "the playbook would not notice, and no pod would be made",
        (false, _) => "the playbook would not notice, and the pods would stay Pending",
    }
}

fn stated_replicas(count: &Setting, workload: &Workload, cluster: &Cluster) -> Replicas {
    let why = match (count.value.known(), count.value.python_str().trim().parse::<usize>()) {
        (Ok(_), Ok(number)) if number <= limits::REPLICAS => return Replicas::Exactly(number),
        (Err(why), _) => why,
        (Ok(_), _) => Arc::new(Unknown::new(
            format!("`{}` is not a whole number up to {}", count.name, limits::REPLICAS),
            count.value.span,
        )),
    };
    // The number matters only where pods cannot share a node.
    let needs_a_node_each =
        workload.one_per_node || !workload.pod.ports.is_empty() || !workload.pod.anti_affinity.is_empty();
    Replicas::Between { least: 1, most: if needs_a_node_each { cluster.nodes.len() + 1 } else { 1 }, why }
}

/// The installer counts the nodes that match the workload's own selector, unschedulable ones included.
fn matching_nodes(workload: &Workload, cluster: &Cluster) -> Replicas {
    let (mut certain, mut spoilers, mut doubt) = (0, 0, None);
    for node in &cluster.nodes {
        match workload.selector.matches(node, &workload.steps) {
            Truth::Yes => certain += 1,
            // A node that may match adds a pod, but if it is schedulable it adds the place for it too.
            Truth::Maybe(why) if !node.schedulable.is_certain() => (spoilers, doubt) = (spoilers + 1, Some(why)),
            _ => {}
        }
    }
    match doubt {
        Some(why) => Replicas::Between { least: certain.max(1), most: certain + spoilers, why },
        None => Replicas::Exactly(certain.max(1)),
    }
}
