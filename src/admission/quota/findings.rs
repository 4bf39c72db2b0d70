//! What a quota's refusals come to in words.

use std::collections::BTreeSet;

use super::charge::Charge;
use super::creation::{Cause, Refused, Stop};
use super::ledger::{Excess, Ledger, Line};
use crate::kube::resources::{Container, Demand, is_cpu_or_memory};
use crate::model::wording::{agree, counted, joined, listed, quoted};
use crate::model::{Amount, Finding, Kind, Quantity, Rule, Severity, Workload};

/// A quota that names cpu or memory demands that very value of every container, unless the pod has resources of its own.
pub fn missing_values(ledger: &Ledger, charge: &Charge, demand: &Demand) -> Option<Finding> {
    if !demand.requests.is_empty() || !demand.limits.is_empty() {
        return None;
    }
    let mut finding = Finding::error(Rule::PodRefused, "");
    let mut demanded = BTreeSet::new();
    for lines in ledger.lines.chunk_by(|one, next| one.name == next.name) {
        let mut lacks = Vec::new();
        for line in lines.iter().filter(|line| charge.is_counted_by(line.quota)) {
            let key = &*line.hard.resource;
            let (list, resource) = key.split_once('.').unwrap_or(("requests", key));
            if !is_cpu_or_memory(resource) || !matches!(list, "requests" | "limits") {
                continue;
            }
            let lacks_it = |it: &&Container| {
                Amount::of(if list == "limits" { &it.limits } else { &it.requests }, resource).is_none()
            };
            let names = Vec::from_iter(demand.containers.iter().filter(lacks_it).filter_map(|it| it.name.as_ref()));
            // A profile may name no container at all.
            if demand.containers.iter().any(|it| lacks_it(&it)) || demand.containers.is_empty() {
                for name in &names {
                    finding = finding.at(name.span, "this container lacks a value that the quota counts");
                }
                finding = finding.at(line.hard.span, format!("this requires `{list}.{resource}` of every container"));
                lacks.push(format!("{key} for: {}", joined(BTreeSet::from_iter(names.iter().map(|it| &it.name)), ",")));
                demanded.insert(format!("`{list}.{resource}`"));
            }
        }
        if !lacks.is_empty() {
            finding =
                finding.refused_with(&format!("failed quota: {}: must specify {}", lines[0].name, lacks.join("; ")));
        }
    }
    if demanded.is_empty() {
        return None;
    }
    let demanded = listed(demanded, 4);
    let help = format!("give each container {demanded} under `resources`, or add a LimitRange with defaults");
    Some(
        Finding { message: format!("its namespace's quota demands {demanded} of every container"), ..finding }
            .help(help),
    )
}

/// A finding whose message is only the reason for the stop. `needed` has what all in the namespace would use together.
pub fn of_stop(stop: &Stop, needed: &Ledger) -> Finding {
    let excesses = match &stop.cause {
        Cause::LimitRange(finding) => return Finding::clone(finding),
        Cause::Quota(excesses) => excesses,
    };
    let what = match &stop.refused {
        Refused::Controller => "another workload of this kind".to_owned(),
        Refused::Pod => if stop.pods == 0 { "such a pod" } else { "another pod" }.to_owned(),
        Refused::Claim(name) => format!("the claim `{name}`"),
        Refused::EphemeralClaim(volume) => format!("the claim of the volume `{volume}`"),
    };
    let mut finding =
        Finding::error(Rule::ExceededQuota, format!("{} no room for {what}", quotas_have(excesses, needed)));
    for Excess { line, requested, .. } in excesses {
        let Line { hard, used, .. } = needed.lines[*line];
        let (key, over) = (&hard.resource, used - hard.quantity);
        let taker = if matches!(stop.refused, Refused::Pod) { "each pod" } else { "this" };
        finding = finding
            .at(requested.span, format!("{taker} takes {} of `{key}`", requested.quantity))
            .at(hard.span, format!("the namespace needs {used} in total, which is {over} over this limit"))
            .help(format!("raise `{key}` to {}", used.canonical()));
    }
    with_words(finding.help("or ask for less"), excesses, needed)
}

/// The whole finding for a workload that is cut short.
pub fn of_workload(workload: &Workload, stop: &Stop, reason: Finding) -> Finding {
    let title = &workload.origin.title;
    let (fate, note) = match stop.refused {
        Refused::Controller => ("gets no pod".to_owned(), "the API server refuses the workload, or its ReplicaSet"),
        Refused::EphemeralClaim(_) if stop.pods == 0 => {
            ("cannot run".to_owned(), "a pod whose claim is refused stays Pending")
        }
        Refused::EphemeralClaim(_) => (
            format!("can run only {} of its {}", stop.pods, counted(stop.wanted, "pod")),
            "a pod whose claim is refused stays Pending",
        ),
        _ if workload.kind == Kind::Pod => ("is not made".to_owned(), "the API server refuses it when it is applied"),
        _ if stop.pods == 0 => {
            ("gets no pod".to_owned(), "none is even Pending: the only sign is a FailedCreate event")
        }
        _ => (
            format!("gets only {} of its {}", stop.pods, counted(stop.wanted, "pod")),
            "the others are not even Pending: the only sign is a FailedCreate event",
        ),
    };
    let mut finding = Finding { message: format!("{title} {fate}: {}", reason.message), ..reason };
    let count_at = workload.origin.replicas_at.filter(|_| stop.wanted > 1 && matches!(stop.cause, Cause::Quota(_)));
    let pod_excesses = match (&stop.refused, &stop.cause) {
        (Refused::Pod, Cause::Quota(excesses)) => Some(excesses),
        _ => None,
    };
    // Where no line of the pod asks for what is lacking, the count is the first place to look.
    let asks_by_count = pod_excesses.is_some_and(|all| all.iter().all(|it| it.requested.span.is_none()));
    let asked = format!("this asks for {}", counted(stop.wanted, "pod"));
    if asks_by_count {
        let others = std::mem::take(&mut finding.places);
        finding = finding.at(count_at.or(workload.origin.defined_at), asked).places(others);
    } else {
        finding = finding.at(count_at, asked);
    }
    if workload.must_surge() && pod_excesses.is_some() {
        finding = finding.help("leave room for one more pod too, since a rolling update starts by adding one");
    }
    finding.about([&workload.id]).note(note)
}

/// For a workload whose pods all run already, though its quota would not let them be made again.
pub fn of_running_workload(workload: &Workload, reason: Finding) -> Finding {
    let message = format!("{} runs, but its pods could not all be replaced: {}", workload.origin.title, reason.message);
    Finding { message, ..reason }.at_most(Severity::Warning).about([&workload.id])
}

/// `line` counts pods as objects, and has room for only `fitting` of the Job's `completions`.
pub fn stalled_job(job: &Workload, line: &Line, fitting: usize, completions: usize) -> Finding {
    let (title, completions) = (&job.origin.title, counted(completions, "completion"));
    let message =
        format!("{title} stalls after {fitting} of its {completions}: the quota `{}` is full by then", line.name);
    Finding::warning(Rule::ExceededQuota, message)
        .about([&job.id])
        .at(line.hard.span, "this also counts the pods that have finished")
        .at(job.origin.defined_at, "a Job keeps its pods until it is deleted")
        .help("raise `count/pods`, or write `pods` in its place, which counts only those that have not finished")
}

pub fn stuck_update(workload: &Workload, excesses: &[Excess], ledger: &Ledger) -> Finding {
    let (title, quotas) = (&workload.origin.title, quotas_have(excesses, ledger));
    let message = format!("a rolling update of {title} can never start: {quotas} no room for a new pod beside the old");
    let mut finding = Finding::warning(Rule::StuckUpdate, message)
        .about([&workload.id])
        .places(workload.origin.surge_setting.clone());
    for Excess { line, used, requested } in excesses {
        let hard = ledger.lines[*line].hard;
        let over = *used + requested.quantity - hard.quantity;
        finding = finding.at(hard.span, format!("one more pod would be {over} over this limit"));
    }
    with_words(finding, excesses, ledger).help("set `maxUnavailable` to 1, or leave room in the quota for one more pod")
}

/// "the quota `a` has".
fn quotas_have(excesses: &[Excess], ledger: &Ledger) -> String {
    let names = BTreeSet::from_iter(excesses.iter().map(|excess| quoted(ledger.lines[excess.line].name)));
    format!("the {} {} {}", agree(names.len(), "quota", "quotas"), listed(&names, 4), agree(names.len(), "has", "have"))
}

/// Quotes the API server, once for each quota.
fn with_words(mut finding: Finding, excesses: &[Excess], ledger: &Ledger) -> Finding {
    let line = |excess: &Excess| &ledger.lines[excess.line];
    for of_one in excesses.chunk_by(|one, next| line(one).name == line(next).name) {
        let list = |quantity: &dyn Fn(&Excess) -> Quantity| {
            joined(of_one.iter().map(|it| format!("{}={}", it.requested.resource, quantity(it).canonical())), ",")
        };
        let (requested, used, limited) =
            (list(&|it| it.requested.quantity), list(&|it| it.used), list(&|it| line(it).hard.quantity));
        let name = line(&of_one[0]).name;
        finding = finding
            .refused_with(&format!("exceeded quota: {name}, requested: {requested}, used: {used}, limited: {limited}"));
    }
    finding
}
