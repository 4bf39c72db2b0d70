//! k3d: k3s in containers, whose labels and flags go to the nodes that their filters pick.

use std::path::Path;
use std::sync::Arc;

use super::{Distribution, Host, Release, role_name};
use crate::installer::files::{Format, InstallerFile, is_in_group, text_at};
use crate::installer::flags::Flags;
use crate::installer::machine::{self, Machine};
use crate::installer::{Context, Plan};
use crate::kube::{Faults, Field};
use crate::model::{Finding, NodeCures, Rule};
use crate::source::{Failure, Phrase, Sources, Unknown, Value};

const CURES: NodeCures = NodeCures { label_home: "`options.k3s.nodeLabels`", untaint: None };

pub struct K3d;

/// The servers come first among the nodes, and then the agents.
#[derive(Clone, Copy)]
struct Counts {
    servers: usize,
    agents: usize,
    has_all_agents: bool,
}

/// What the file gives one node.
#[derive(Clone, Default)]
struct Given {
    arguments: Vec<Phrase>,
    labels: Vec<Phrase>,
    of_container: Vec<Phrase>,
}

impl Format for K3d {
    fn installer(&self) -> &'static str {
        "k3d"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&["k3d.io"]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        is_in_group(document, "k3d.io") && text_at(document, &["kind"]) == Some("Simple")
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let sources = context.sources;
        let faults = Faults::default();
        let top = Field::root(files[0].main(), &faults);
        // Agents only add to what the servers offer, so a count of them that is not known leaves the rest as it is.
        let unknown_agents = machine::phrase(sources, top.get("agents")).and_then(|agents| agents.known().err());
        let counts = Counts {
            servers: machine::count(top.get("servers"))?.unwrap_or(1).max(1),
            agents: if unknown_agents.is_some() { 0 } else { machine::count(top.get("agents"))?.unwrap_or(0) },
            has_all_agents: unknown_agents.is_none(),
        };
        for key in ["options", "labels"] {
            machine::limit_shared(top.get(key), counts.servers + counts.agents)?;
        }
        let mut findings = Vec::new();
        let given = if top.has_faults() { Vec::new() } else { given(sources, top, counts, &mut findings) };
        let name = machine::phrase(sources, top.get("metadata").get("name").or(top.get("name")));
        let name = name.unwrap_or_else(|| Phrase::plain("k3s-default", None));

        let more_flags = mounted(top, "rancher/k3s/config.yaml", "gives k3s more flags");
        let skipped = mounted(top, ".skip", "turns a part of k3s off");

        let mut hosts = Vec::new();
        for (position, given) in given.iter().enumerate() {
            let is_server = position < counts.servers;
            let role = role_name(is_server);
            let suffix = format!("{role}-{}", if is_server { position } else { position - counts.servers });
            let listed_at = top.get(if is_server { "servers" } else { "agents" }).or(top.get("kind")).span();
            let mut machine = Machine::new(sources, &suffix, role, listed_at);
            if let Ok(name) = name.known() {
                machine.set_name(&Phrase::plain(&format!("k3d-{name}-{suffix}"), None));
            }
            machine.node.origin.is_new = false;
            machine.lose_terms(
                &given.of_container,
                "this goes on the container; a node's labels are under `options.k3s.nodeLabels`",
            );
            let mut flags = Flags::parse(&given.arguments);
            for label in &given.labels {
                flags.push("node-label", label.clone());
            }
            flags.more = flags.more.or(more_flags.clone());
            if let Some(why) = skipped.clone() {
                flags.push("disable", Phrase::new(vec![Err(why)], Vec::new(), false));
            }
            hosts.push(Host { machine, is_server, flags });
        }

        let minor = machine::phrase(sources, top.get("image")).and_then(|image| machine::minor_in(&image));
        let (mut plan, add_ons) = Release { distribution: Distribution::K3s, minor }.plan(Some("k3d"), &CURES, hosts);
        add_ons.add_to(&mut plan, context);
        plan.findings.extend(findings);
        plan.may_grow = unknown_agents;
        plan.add_faults(&faults, "k3d");
        Ok(plan)
    }
}

fn given(sources: &Sources, top: Field, counts: Counts, findings: &mut Vec<Finding>) -> Vec<Given> {
    let mut nodes = vec![Given::default(); counts.servers + counts.agents];
    let (options, k3s) = (top.get("options"), top.get("options").get("k3s"));
    let mut hand_out = |list: Field, key: &str, part: fn(&mut Given) -> &mut Vec<Phrase>| {
        for item in list.items() {
            let Some(text) = machine::phrase(sources, item.get(key)) else { continue };
            if !item.get("nodeFilters").exists()
                && nodes.len() == 1
                && !options.get("k3d").get("disableLoadbalancer").flag()
            {
                findings.push(no_filter(item.get(key)));
            }
            let mut filters = item.get("nodeFilters").items().filter_map(|filter| machine::phrase(sources, filter));
            if let Some(why) = filters.find_map(|filter| filter.known().err()) {
                let unknown = Phrase::new(vec![Err(why)], Vec::new(), false);
                for node in &mut nodes {
                    part(node).push(unknown.clone());
                }
                continue;
            }
            for position in picked(item, counts) {
                part(&mut nodes[position]).push(text.clone());
            }
        }
    };
    hand_out(k3s.get("extraArgs"), "arg", |node| &mut node.arguments);
    hand_out(k3s.get("nodeLabels"), "label", |node| &mut node.labels);
    hand_out(options.get("runtime").get("labels").or(top.get("labels")), "label", |node| &mut node.of_container);

    // These are v1alpha2's.
    let (servers, agents) = nodes.split_at_mut(counts.servers);
    for (nodes, key) in [(servers, "extraServerArgs"), (agents, "extraAgentArgs")] {
        for node in nodes {
            node.arguments.extend(k3s.get(key).items().filter_map(|argument| machine::phrase(sources, argument)));
        }
    }
    nodes
}

/// Only a warning, since it is not known which releases of k3d count the load balancer.
fn no_filter(setting: Field) -> Finding {
    Finding::warning(Rule::InstallerCheck, "k3d 5 refuses a label or an argument that has no `nodeFilters`")
        .at(setting.span(), "it counts its load balancer as a second node that this may be for")
        .help(r#"add `nodeFilters: ["server:*"]`"#)
}

/// The positions of the nodes that an item's filters pick.
fn picked(item: Field, Counts { servers, agents, has_all_agents }: Counts) -> Vec<usize> {
    let filters = item.get("nodeFilters");
    if filters.items().next().is_none() {
        if servers + agents > 1 {
            filters
                .refuse("is required where there is more than one node", r#"add one such as ["agent:*"]"#.to_owned());
        }
        return vec![0];
    }
    let mut positions = Vec::new();
    for filter in filters.items() {
        // v1alpha2 has `agent[0:1]`.
        let Some(text) = filter.text() else { continue };
        let text = if text.ends_with(']') {
            text.replace(':', "-").replace('[', ":").replace(']', "")
        } else {
            text.to_string()
        };
        let (group, subset) = text.split_once(':').unwrap_or((&text, ""));
        let (first, indexes) = match group {
            "all" => return Vec::from_iter(0..servers + agents),
            "loadbalancer" => break,
            "server" | "servers" => (0, indexes(subset, servers)),
            "agent" | "agents" if !has_all_agents => continue,
            "agent" | "agents" => (servers, indexes(subset, agents)),
            _ => (0, None),
        };
        match indexes {
            Some(indexes) => positions.extend(indexes.into_iter().map(|index| first + index)),
            None => filter.refuse(
                "has a filter that is malformed, or names a node that does not exist",
                "write `all`, or `server:` or `agent:` with `*`, indexes from 0 such as `0,2`, or a range such as `0-1`".to_owned(),
            ),
        }
    }
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// The indexes of `*`, `0,2` or `0-1`. None if one is not below `count`.
fn indexes(subset: &str, count: usize) -> Option<Vec<usize>> {
    let index = |text: &str| text.parse().ok().filter(|&index: &usize| index < count);
    if subset == "*" {
        return Some(Vec::from_iter(0..count));
    }
    let Some((first, last)) = subset.split_once('-') else {
        return subset.trim_end_matches(',').split(',').map(index).collect();
    };
    let start = if first.is_empty() { 0 } else { index(first)? };
    let end = if last.is_empty() { count } else { index(last).filter(|&last| last >= start)? + 1 };
    Some(Vec::from_iter(start..end))
}

/// Why a volume or a file whose path has this in it may change k3s. `effect` says how.
fn mounted(top: Field, path: &str, effect: &str) -> Option<Arc<Unknown>> {
    let items = ["volumes", "files"].into_iter().flat_map(|key| top.get(key).items()).filter_map(Field::value);
    let mut parts = items.filter_map(Value::as_map).flat_map(|item| item.entries());
    let part = parts.find(|entry| entry.value.as_str().is_some_and(|text| text.contains(path)))?;
    let why = Unknown::new(format!("a file that is put in the container {effect}"), part.value.span);
    Some(why.remedy("do that under `extraArgs`").into())
}
