//! A workload from a manifest that lacks a node: the scheduler's words, then every cause on the nearest nodes.

use indexmap::IndexMap;

use super::causes::{
    Cause, {self},
};
use super::{application, pod_refused, unbound_claim};
use crate::model::wording::{agree, counted, joined, listed};
use crate::model::{A_POD_OF, Amount, Cluster, Finding, Place, Quantity, Replicas, Rule, Severity, Workload};
use crate::placement::{Block, Diagnosis, MOST_NEAREST, Obstacle, Placement, Reason, Rescue, RoomLeft, Status};
use crate::rules::Scene;

const MOST_KINDS: usize = 4;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let (cluster, mut findings) = (scene.cluster, Vec::new());
    let mut by_cause = IndexMap::<_, (Finding, Vec<&Workload>)>::new();
    for (workload, placement) in
        scene.each().filter(|(workload, placement)| !workload.is_component && placement.status != Status::Unverified)
    {
        findings.extend(placement.stuck_update.as_ref().map(|diagnosis| stuck_update(cluster, workload, diagnosis)));
        let diagnosis = placement.outcome.diagnosis.as_ref().filter(|_| !application::explains(workload, placement));
        let Some(diagnosis) = diagnosis else { continue };
        if let Some(refusal) = pod_refused::finding(cluster, workload, diagnosis) {
            findings.push(refusal);
            continue;
        }
        let finding = shortfall(cluster, workload, placement, diagnosis);
        // Workloads that have no pod at all, for the same reasons, share a finding.
        let key = (
            finding.rule,
            finding.severity,
            finding.notes.clone(),
            (placement.outcome.placed > 0).then_some(&workload.id),
        );
        let (whole, members) = by_cause.entry(key).or_insert_with(|| (finding.clone(), Vec::new()));
        *whole = whole.clone().absorb(finding);
        members.push(workload);
    }
    let titled = |(mut finding, members): (Finding, Vec<&Workload>)| {
        let titles = subjects(&members);
        finding.message = format!("{titles} {} {}", agree(members.len(), "has", "have"), finding.message);
        finding
    };
    by_cause.into_values().map(titled).chain(findings).collect()
}

fn subjects(workloads: &[&Workload]) -> String {
    let mut counts = IndexMap::<_, usize>::new();
    workloads.iter().for_each(|workload| *counts.entry(&workload.title).or_default() += 1);
    let subject = |(title, count): (&String, usize)| match title.strip_prefix(A_POD_OF) {
        Some(owner) if count > 1 => format!("{count} pods of {owner}"),
        _ => title.clone(),
    };
    listed(counts.into_iter().map(subject), 6)
}

/// Its message still lacks a subject.
fn shortfall(cluster: &Cluster, workload: &Workload, placement: &Placement, diagnosis: &Diagnosis) -> Finding {
    let (placed, wanted) = (placement.outcome.placed, placement.outcome.wanted);
    let share = if placed == 0 {
        "no node to run on".to_owned()
    } else {
        format!("a node for {placed} of its {}", counted(wanted, "pod"))
    };
    let finding = match placement.rescue {
        _ if !placement.is_short() => Finding::warning(rule(diagnosis), "no node to run on, and will make no pod"),
        None => Finding::error(rule(diagnosis), share),
        Some(Rescue::Order) => Finding::warning(Rule::OrderDependent, format!("{share} in this order"))
            .note("everything fits if the most constrained workloads go first, but the scheduler does not look ahead")
            .help("apply it before the others, or give it a higher priority"),
        Some(Rescue::Start) => Finding::warning(
            Rule::OrderDependent,
            format!("{share} if the first starts in the wrong place"),
        )
        .note("its pods must be near each other, and all fit only in some domains; the scheduler does not look ahead")
        .help("keep it to those domains with a node selector"),
        Some(Rescue::Timing) if placed > 0 && matches!(&*workload.kind, "Job" | "CronJob") => {
            Finding::warning(Rule::OrderDependent, format!("{share} at a time"))
                .note("the rest wait for those to finish")
        }
        Some(Rescue::Timing) => Finding::warning(Rule::OrderDependent, format!("{share} if all the jobs run at once"))
            .note("everything fits if jobs and hooks run one at a time"),
        Some(Rescue::Preemption) => Finding::warning(Rule::NeedsPreemption, format!("{share} until others make way"))
            .note("it fits once the scheduler has evicted pods of lower priority"),
    };
    let is_counted = placed > 0 && !matches!(workload.replicas, Replicas::EveryNode);
    let said = placement.outcome.message.as_ref().map(|message| format!("the scheduler would say: {message}"));
    let outcome = Some(workload.outcome.clone()).filter(|outcome| !outcome.is_empty());
    let finding = explained(finding.notes(said).notes(outcome), cluster, workload, diagnosis, wanted - placed);
    let is_whole = workload.maker.as_ref().is_none_or(|maker| maker.part.is_none());
    let finding = finding
        .at(workload.replicas_at.filter(|_| is_counted && is_whole), format!("{} asked for", counted(wanted, "pod")))
        .helps(is_counted.then(|| {
            format!(
                "add a node that suits it{}",
                if is_whole && workload.replicas_at.is_some() {
                    format!(", or lower the count to {placed}")
                } else {
                    String::new()
                }
            )
        }));
    with_maker(finding, workload)
}

/// An operator's defaults have no line, so this points at what the resource does say.
fn with_maker(finding: Finding, workload: &Workload) -> Finding {
    let Some(maker) = &workload.maker else { return finding };
    let file = workload.defined_at.map(|span| span.file);
    let finding = finding.note(&maker.note);
    let is_shown = finding.places.iter().any(|place| Some(place.span.file) == file);
    let tolerations = workload.pod.tolerations.iter().filter_map(|toleration| toleration.span);
    let settings = (workload.terms().filter_map(|term| term.label.span))
        .chain(tolerations)
        .chain(workload.replicas_at)
        .chain(workload.defined_at);
    finding
        .places(definition(workload).filter(|_| !is_shown))
        .places(settings.map(|span| Place::new(span, "this shapes the pod").minor()))
}

fn definition(workload: &Workload) -> Option<Place> {
    let made = workload.maker.as_ref().map(|_| format!("{} is made from this", workload.name));
    Some(Place::new(workload.defined_at?, made.as_deref().unwrap_or("this workload")))
}

fn stuck_update(cluster: &Cluster, workload: &Workload, diagnosis: &Diagnosis) -> Finding {
    let message = format!("a rolling update of {} can never start: its first new pod has no node", workload.title);
    let mut finding = explained(
        Finding::new(Rule::StuckUpdate, Severity::Warning, message).places(workload.needs_surge.clone()),
        cluster,
        workload,
        diagnosis,
        1,
    );
    finding.help =
        vec!["set `maxUnavailable` to 1 or the strategy to Recreate, or make room for one more pod".to_owned()];
    finding
}

fn rule(diagnosis: &Diagnosis) -> Rule {
    match diagnosis.nearest.first().and_then(|(_, obstacles)| obstacles.first()) {
        _ if matches!(diagnosis.blocks.first(), Some(Block::NamesConflict)) => Rule::NoMatchingNode,
        _ if diagnosis.is_hopeless() => Rule::UnboundClaim,
        first => first.map_or(Rule::NoMatchingNode, rule_of),
    }
}

fn rule_of(obstacle: &Obstacle) -> Rule {
    match obstacle.reason() {
        _ if matches!(obstacle, Obstacle::NoVolume(_) | Obstacle::NoStorageCapacity(_)) => Rule::UnboundClaim,
        Reason::Selector => Rule::NoMatchingNode,
        Reason::Unschedulable => Rule::UnschedulableNodes,
        Reason::Taint => Rule::UntoleratedTaint,
        Reason::Ports | Reason::AntiAffinity => Rule::TooFewNodes,
        Reason::Room => Rule::InsufficientResources,
        Reason::Volume => Rule::VolumeConflict,
        Reason::Spread => Rule::UnevenSpread,
        Reason::Affinity => Rule::UnmetAffinity,
    }
}

/// Adds the causes, the lines and the cures.
pub fn explained(
    finding: Finding,
    cluster: &Cluster,
    workload: &Workload,
    diagnosis: &Diagnosis,
    pods_left: usize,
) -> Finding {
    let mut kinds = IndexMap::<String, (Vec<&str>, Vec<Cause>)>::new();
    for (node, obstacles) in &diagnosis.nearest {
        let node = &cluster.nodes[*node];
        let has_own_term = obstacles.iter().any(|obstacle| matches!(obstacle, Obstacle::AntiAffinity { .. }));
        let is_echo = |obstacle: &&Obstacle| {
            has_own_term && matches!(obstacle, Obstacle::Repelled { by, .. } if by.name.starts_with(&workload.name))
        };
        let causes: Vec<_> = obstacles
            .iter()
            .filter(|obstacle| !is_echo(obstacle))
            .flat_map(|obstacle| causes::of(cluster, workload, node, obstacle))
            .collect();
        let text = joined(causes.iter().map(|cause| &cause.text).collect::<indexmap::IndexSet<_>>(), "; ");
        if !text.is_empty() {
            kinds.entry(text).or_insert((Vec::new(), causes)).0.push(node.title());
        }
    }
    let further = kinds.values().skip(MOST_KINDS).map(|(names, _)| names.len()).sum::<usize>();
    kinds.truncate(MOST_KINDS);
    let is_cut = diagnosis.nearest.len() == MOST_NEAREST && cluster.nodes.len() > MOST_NEAREST;
    let note = |(text, (names, _)): (&String, &(Vec<&str>, _))| match (names.len(), is_cut) {
        (1, _) => format!("{} {text}", names[0]),
        (4.., true) => format!("each of {} and others {text}", joined(&names[..3], ", ")),
        _ => format!("each of {} {text}", listed(names, 3)),
    };
    let causes = || kinds.values().flat_map(|(_, causes)| causes);
    let is_cause = |wanted| {
        rule(diagnosis) == wanted || diagnosis.nearest.iter().flat_map(|(_, all)| all).any(|one| rule_of(one) == wanted)
    };
    let hints = || workload.maker.iter().flat_map(|maker| &maker.hints).filter(|hint| hint.rule.is_none_or(is_cause));
    let mut finding = unbound_claim::explained(finding.about([&workload.id]), cluster, diagnosis)
        .places(causes().flat_map(|cause| cause.asked.clone()))
        .places(hints().filter_map(|hint| hint.place.clone()));
    if finding.places.is_empty() {
        finding = finding.places(definition(workload));
    }
    let finding = finding
        .places(causes().flat_map(|cause| cause.given.clone()))
        .notes(kinds.iter().map(note))
        .notes((further > 0 || is_cut).then(|| "the other nodes have as much or more against them".to_owned()));
    let finding = diagnosis.room.iter().fold(finding, |finding, room| with_room(finding, workload, room, pods_left));
    let anchor = workload
        .terms()
        .find(|term| term.label.span.is_some() && term.label.span == finding.span())
        .and_then(|term| term.set_at);
    // If some node would do but for a claim, what the others lack is beside the point.
    let has_a_node = diagnosis
        .nearest
        .iter()
        .any(|(_, obstacles)| obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Volume));
    // Beyond the nearest nodes, a cure is worth giving only where it is all that a node needs.
    let worth = kinds.values().enumerate().filter(|(rank, (_, causes))| *rank == 0 || causes.len() == 1);
    let cures = worth.flat_map(|(_, (_, causes))| causes).filter(|_| !(diagnosis.is_hopeless() && has_a_node));
    let lacks =
        diagnosis.nearest.iter().take(1).flat_map(|(_, obstacles)| obstacles).filter(|_| diagnosis.room.is_empty());
    let less = lacks.filter_map(|obstacle| match obstacle {
        Obstacle::Room { resource, .. } if &**resource != "pods" => {
            Some(format!("request less {resource} too, or make room for it"))
        }
        _ => None,
    });
    finding
        .suggest(causes().filter_map(|cause| cause.suggestion.clone()))
        .helps(cures.flat_map(|cause| cause.cures.clone()))
        .helps(less)
        .helps(hints().filter_map(|hint| hint.cure.clone()))
        .anchored(anchor.or(workload.defined_at))
}

/// Tells room that is missing from room that is only in the wrong places.
fn with_room(finding: Finding, workload: &Workload, room: &RoomLeft, pods_left: usize) -> Finding {
    let Some(request) = Amount::of(&workload.pod.requests, &room.resource) else { return finding };
    let (resource, each) = (&room.resource, request.quantity);
    let [total, most, largest] =
        [room.total, room.most_on_one, room.largest_node].map(|units| Quantity::from_units_of(resource, units));
    let needed = request.units().saturating_mul(pods_left as i64);
    let note = if room.largest_node < request.units() {
        format!("no node that it could use is large enough: it needs {each} {resource}, and the largest has {largest}")
    } else if room.total >= needed {
        format!(
            "{resource} is fragmented: {total} is free in all, but at most {most} on one node, and a pod needs {each}"
        )
    } else {
        format!(
            "{resource} is missing: it needs {} for the pods left, and {total} is free in all",
            Quantity::from_units_of(resource, needed)
        )
    };
    let lower = if room.most_on_one > 0 { format!("request at most {most} {resource}, or ") } else { String::new() };
    finding.note(note).help(format!("{lower}make room for {each} {resource} on one node"))
}
