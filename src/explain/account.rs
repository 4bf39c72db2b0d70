//! What the nearest nodes have against one workload: a note for each kind of node, with the lines and the cures.

use indexmap::{IndexMap, IndexSet};

use super::Explainer;
use super::causes::Cause;
use super::rule::{nearest_rule, rule_of};
use crate::model::wording::{agree, counted, joined, listed, predicates};
use crate::model::{Amount, Finding, Hint, Place, Quantity, Replicas, Rule, Workload};
use crate::placement::{Diagnosis, FreeResource, Holder, Obstacle, Reason};

const MOST_KINDS: usize = 4;

/// Nodes that have the same against the pod.
struct AlikeNodes<'a> {
    names: Vec<&'a str>,
    /// The causes on the first of them.
    causes: Vec<Cause>,
    /// The lines that bring the causes about on the others.
    further_lines: Vec<Place>,
}

impl<'a> Explainer<'a> {
    pub(super) fn account(
        &self,
        finding: Finding,
        workload: &Workload,
        diagnosis: &Diagnosis,
        pods_left: usize,
    ) -> Finding {
        let mut kinds = self.kinds_of_nodes(workload, diagnosis);
        let has_more_kinds = kinds.len() > MOST_KINDS;
        kinds.truncate(MOST_KINDS);
        let is_cut = diagnosis.is_cut;
        let causes = || kinds.values().flat_map(|kind| &kind.causes);
        let hints = hints(workload, diagnosis);

        let mut finding = self
            .with_unbound_claims(finding, diagnosis)
            .places(causes().flat_map(|cause| cause.asked.clone()))
            .places(hints.iter().filter_map(|hint| hint.place.clone()));
        if finding.places.is_empty() {
            finding = finding.places(definition(workload));
        }
        finding = finding
            .places(causes().flat_map(|cause| cause.given.clone()))
            .places(kinds.values().flat_map(|kind| kind.further_lines.clone()))
            .notes(kinds.iter().map(|(text, kind)| note(&kind.names, text, is_cut)));
        if has_more_kinds || (is_cut && !kinds.is_empty()) {
            finding = finding.note("the other nodes suit it no better");
        }
        for free in &diagnosis.free {
            finding = with_free_resource(finding, workload, free, pods_left);
        }
        if finding.anchor.is_none() {
            let first_term =
                workload.terms().find(|term| term.label.span.is_some() && term.label.span == finding.span());
            finding.anchor = first_term.and_then(|term| term.set_at).or(workload.origin.defined_at);
        }
        finding
            .suggest(causes().flat_map(|cause| cause.suggestions.clone()))
            .helps(cures(&kinds, diagnosis))
            .helps(hints.iter().filter_map(|hint| hint.cure.clone()))
    }

    /// The nearest nodes, grouped by what is said of them.
    fn kinds_of_nodes(&self, workload: &Workload, diagnosis: &Diagnosis) -> IndexMap<String, AlikeNodes<'a>> {
        let keeps_to_its_selector = workload.policy.keeps_to_its_selector;
        let mut kinds = IndexMap::<_, AlikeNodes>::new();
        for (node, obstacles) in &diagnosis.nearest {
            let node = &self.cluster.nodes[*node];
            // `selector.rs` tells of the labels that such a workload finds on no node.
            if keeps_to_its_selector && !workload.selects(node).is_possible() {
                continue;
            }
            let causes = self.causes(workload, node, &self.without_echoes(workload, obstacles));
            let text = predicates(causes.iter().map(|cause| &cause.text).collect::<IndexSet<_>>());
            if text.is_empty() {
                continue;
            }
            match kinds.get_mut(&text) {
                None => {
                    _ = kinds.insert(text, AlikeNodes { names: vec![node.title()], causes, further_lines: Vec::new() })
                }
                Some(kind) => {
                    kind.names.push(node.title());
                    // Any of the few nodes that it selects may be the one to change.
                    if keeps_to_its_selector {
                        kind.further_lines.extend(causes.into_iter().flat_map(|cause| cause.given));
                    }
                }
            }
        }
        kinds
    }

    /// Pods of one owner repel each other from both sides, which is one cause.
    fn without_echoes(&self, workload: &Workload, obstacles: &[Obstacle]) -> Vec<Obstacle> {
        let has_own_term = obstacles.iter().any(|obstacle| matches!(obstacle, Obstacle::AntiAffinity { .. }));
        let is_echo = |obstacle: &Obstacle| match *obstacle {
            Obstacle::Repelled { by: Holder::RunningPod(pod), .. } => {
                let pod = &self.cluster.pods[pod];
                has_own_term && pod.kept_by.as_ref().or(pod.replaced_by.as_ref()) == Some(&workload.id)
            }
            Obstacle::Repelled { by: Holder::Workload(other), .. } => {
                has_own_term && self.workloads[other].id == workload.id
            }
            _ => false,
        };
        obstacles.iter().filter(|obstacle| !is_echo(obstacle)).cloned().collect()
    }

    pub(super) fn stuck_update(&self, workload: &Workload, diagnosis: &Diagnosis) -> Finding {
        let (fate, help) = match workload.replicas {
            Replicas::EveryNode => (
                "finish: a new pod does not fit beside the old one",
                "set `maxSurge` to 0 and `maxUnavailable` to 1, so that the old pod stops first",
            ),
            _ => (
                "start: its first new pod has no node",
                "set `maxUnavailable` to 1 or the strategy to Recreate, or make room for one more pod",
            ),
        };
        let message = format!("a rolling update of {} can never {fate}", workload.origin.title);
        let finding = Finding::warning(Rule::StuckUpdate, message)
            .about([&workload.id])
            .places(workload.origin.surge_setting.clone());
        Finding { help: vec![help.to_owned()], ..self.account(finding, workload, diagnosis, 1) }
    }
}

/// With `is_cut`, the diagnosis has only some of the nodes.
fn note(names: &[&str], text: &str, is_cut: bool) -> String {
    match names {
        [only] => format!("{only} {text}"),
        [_, _, _, _, ..] if is_cut => format!("each of {} and others {text}", joined(&names[..3], ", ")),
        // A fourth name is as short as "1 more".
        [_, _, _, _] => format!("each of {} {text}", listed(names, 4)),
        _ => format!("each of {} {text}", listed(names, 3)),
    }
}

/// What the operator's profile says of these causes.
fn hints<'a>(workload: &'a Workload, diagnosis: &Diagnosis) -> Vec<&'a Hint> {
    let Some(maker) = workload.origin.maker() else { return Vec::new() };
    let is_a_cause = |rule| nearest_rule(diagnosis) == rule || diagnosis.obstacles().any(|one| rule_of(one) == rule);
    maker.hints.iter().filter(|hint| hint.rule.is_none_or(is_a_cause)).collect()
}

fn cures(kinds: &IndexMap<String, AlikeNodes>, diagnosis: &Diagnosis) -> Vec<String> {
    let mut cures = Vec::new();
    // If some node would do but for a claim, what the others lack is beside the point.
    let lacks_only_a_volume =
        |obstacles: &[Obstacle]| obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Volume);
    if !(diagnosis.is_hopeless() && diagnosis.nearest.iter().any(|(_, obstacles)| lacks_only_a_volume(obstacles))) {
        for (rank, kind) in kinds.values().enumerate() {
            // Beyond the nearest nodes, a cure is worth giving only where it is all that a node needs.
            if rank == 0 || kind.causes.len() == 1 {
                cures.extend(kind.causes.iter().flat_map(|cause| cause.cures.clone()));
            }
        }
    }
    // Where room is the only lack, `with_free_resource` gives the cure.
    if let Some((_, obstacles)) = diagnosis.nearest.first()
        && diagnosis.free.is_empty()
    {
        for obstacle in obstacles {
            if let Obstacle::Resources { resource, .. } = obstacle
                && &**resource != "pods"
            {
                cures.push(format!("request less {resource} too, or make room for it"));
            }
        }
    }
    cures
}

fn definition(workload: &Workload) -> Option<Place> {
    let message = match workload.origin.maker() {
        Some(_) => format!("{} is made from this", workload.name),
        None => format!("{} is defined here", workload.origin.title),
    };
    Some(Place::new(workload.origin.defined_at?, message))
}

/// An operator's defaults have no line, so this names the operator, and points at what the resource does say.
pub fn with_origin(finding: Finding, workload: &Workload) -> Finding {
    let origin = &workload.origin;
    let Some(maker) = origin.maker() else { return finding };
    let mut finding = finding.note(&maker.note);
    let file = origin.defined_at.map(|span| span.file);
    if finding.places.iter().all(|place| Some(place.span.file) != file) {
        finding = finding.places(definition(workload));
    }
    let terms = workload.terms().filter_map(|term| term.label.span);
    let tolerations = workload.pod.tolerations.iter().filter_map(|toleration| toleration.span);
    let settings = terms.chain(tolerations).chain(origin.replicas_at).chain(origin.defined_at);
    finding.places(settings.map(|span| Place::new(span, "this shapes the pod").minor()))
}

/// Tells room that is missing from room that is only in the wrong places.
fn with_free_resource(finding: Finding, workload: &Workload, free: &FreeResource, pods_left: usize) -> Finding {
    let Some(request) = Amount::of(&workload.pod.requests, &free.resource) else { return finding };
    let (resource, each) = (&free.resource, request.quantity);
    let [total, most, largest] =
        [free.total, free.most_on_one, free.largest_node].map(|units| Quantity::from_units_of(resource, units));
    if free.largest_node == 0 && resource.contains('/') {
        return finding
            .note(format!("no node that it could use offers {resource}, which a device plugin would have to report"))
            .help(format!(
                "install the device plugin for {resource} on a node that has the device, or remove the request"
            ));
    }
    let needed = request.units().saturating_mul(pods_left as i64);
    let note = if free.largest_node < request.units() {
        format!("no node that it could use is large enough: it needs {each} {resource}, and the largest has {largest}")
    } else if free.total >= needed {
        format!(
            "{resource} is fragmented: a pod needs {each}, and no node has more than {most} free, though together they have {total}"
        )
    } else {
        let (pods, need) = (counted(pods_left, "more pod"), agree(pods_left, "needs", "need"));
        let needed = Quantity::from_units_of(resource, needed);
        let left = if free.total > 0 { format!("only {total}") } else { "none".to_owned() };
        format!(
            "there is too little {resource}: {pods} {need} {needed} {resource}, and {left} is free on the usable nodes"
        )
    };
    let lower = if free.most_on_one > 0 { format!("request at most {most} {resource}, or ") } else { String::new() };
    finding.note(note).help(format!("{lower}make room for {each} {resource} on one node"))
}
