//! The last lines of a report: what was checked, and how it went.

use std::io::{self, Write};

use foldhash::HashSet;

use super::layout::filled;
use super::totals::Totals;
use super::{GREEN, RED, YELLOW, printable};
use crate::check::{Target, Verdict};
use crate::model::wording::{agree, counted, joined, target_title};
use crate::model::{Amount, Finding, Node, Rule, Severity};
use crate::placement::{Placement, Rescue, Status};

#[derive(Default)]
struct Tally {
    workloads: usize,
    fitting: usize,
    /// Those that fit in another order, at another time, or with their autoscalers at the minimum.
    conditional: usize,
    unverified: usize,
}

impl Tally {
    fn of<'a>(targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mut tally = Self::default();
        for target in targets {
            // A pod that names its node counts as placed there, even if it never starts.
            let keeps_from_starting = |finding: &&Finding| {
                finding.is_error() && matches!(finding.rule, Rule::PodRefused | Rule::UnboundClaim)
            };
            let refusals = target.findings.iter().filter(keeps_from_starting);
            let refused: HashSet<_> = refusals.flat_map(|finding| &finding.workloads).collect();
            for parts in target.by_workload() {
                tally.workloads += 1;
                match Totals::of(&parts).status {
                    Status::Unverified => tally.unverified += 1,
                    _ if refused.contains(&parts[0].0.id) => {}
                    Status::Fits => tally.fitting += 1,
                    _ if parts.iter().all(|(_, placement)| can_fit(placement)) => tally.conditional += 1,
                    _ => {}
                }
            }
        }
        tally
    }

    fn is_all_unverified(&self) -> bool {
        self.unverified == self.workloads
    }

    fn none_placed(&self, noun: &str) -> String {
        if self.workloads == 0 {
            "nothing to place".to_owned()
        } else {
            format!("{} not checked", counted(self.workloads, noun))
        }
    }

    fn all_fit(&self) -> bool {
        self.workloads > 0 && self.fitting == self.workloads
    }

    /// As in "3 of 4 workloads fit". `nodes` follows the verb.
    fn share(&self, noun: &str, nodes: &str) -> String {
        let fit = |count| agree(count, "fits", "fit");
        let share = match (self.fitting, self.workloads) {
            (_, all) if self.conditional == all => {
                return format!("{} {}{nodes} in some cases", counted(all, noun), fit(all));
            }
            (0, 1) => format!("1 {noun} does not fit"),
            (1, 1) => format!("1 {noun} fits"),
            (2, 2) => format!("both {noun}s fit"),
            (fitting, all) if fitting == all => format!("all {all} {noun}s fit"),
            (fitting, all) => format!("{fitting} of {all} {noun}s {}", fit(fitting)),
        };
        match self.conditional {
            0 => format!("{share}{nodes}"),
            count => format!("{share}{nodes}, {count} {} in some cases", fit(count)),
        }
    }
}

fn can_fit(placement: &Placement) -> bool {
    !placement.is_short() || placement.rescue.is_some_and(|rescue| rescue != Rescue::Undecided)
}

pub(super) fn of_target(target: &Target) -> String {
    let Some(basis) = &target.basis else {
        return with_remarks("Ansible would refuse it, so nothing was checked", target.remark.clone());
    };
    let tally = Tally::of([target]);
    let nodes = &target.cluster.nodes;
    if tally.workloads == 0 && nodes.is_empty() && target.verdict() == Verdict::Unverified {
        return with_remarks("nothing was checked", target.remark.clone());
    }
    let is_install = target.workloads.last().is_some_and(|workload| workload.origin.component().is_some());
    let noun = if is_install { "component" } else { "workload" };
    let mut parts = Vec::new();
    if tally.workloads == 0 || (tally.is_all_unverified() && nodes.is_empty()) {
        parts.push(tally.none_placed(noun));
    } else if tally.is_all_unverified() {
        parts.push(format!("{} unverified on {}", counted(tally.workloads, noun), counted(nodes.len(), "node")));
    } else {
        parts.push(tally.share(noun, &format!(" on {}", counted(nodes.len(), "node"))));
        if tally.unverified > 0 {
            parts.push(format!("{} unverified", tally.unverified));
        }
    }
    parts.extend(on_errors(target, &tally));
    if target.count(Severity::Warning) > 0 {
        parts.push(counted(target.count(Severity::Warning), "warning"));
    }
    if !target.silenced.is_empty() {
        parts.push(counted(target.silenced.len(), "ignored finding"));
    }
    let mut remarks = vec![basis.clone()];
    remarks.extend(on_sizes(target));
    remarks.extend(target.remark.clone());
    with_remarks(&joined(parts, ", "), remarks)
}

/// The count of errors. It also explains a verdict that the count of workloads seems to contradict.
fn on_errors(target: &Target, tally: &Tally) -> Option<String> {
    let errors = counted(target.count(Severity::Error), "error");
    let is_of_the_installer = |error: &Finding| error.rule == Rule::InstallerCheck;
    match target.verdict() {
        Verdict::Fail if !tally.all_fit() => Some(errors),
        Verdict::Fail if target.findings.iter().filter(|finding| finding.is_error()).all(is_of_the_installer) => {
            Some(format!("but the installer would stop: {errors}"))
        }
        Verdict::Fail => {
            Some(format!("but there {} {errors} to mend", agree(target.count(Severity::Error), "is", "are")))
        }
        Verdict::Pass if tally.fitting + tally.conditional < tally.workloads => {
            Some("but there is no error".to_owned())
        }
        Verdict::Pass | Verdict::Unverified => None,
    }
}

/// Which nodes have no size. A pass also says how an inventory's hosts get one.
fn on_sizes(target: &Target) -> Option<String> {
    let nodes = &target.cluster.nodes;
    let lacks = |node: &Node, resource: &str| {
        node.allocatable.as_ref().is_none_or(|size| node.is_whole_machine && Amount::of(size, resource).is_none())
    };
    let no_size: Vec<_> = nodes.iter().filter(|node| lacks(node, "cpu") || lacks(node, "memory")).collect();
    let is_a_host =
        no_size.first()?.origin.host.is_some() && target.workloads.iter().any(|it| it.origin.component().is_some());
    let each_lacks = |resource| no_size.iter().all(|node| lacks(node, resource));
    let count = counted(no_size.len(), "node");
    let remark = match (each_lacks("cpu"), each_lacks("memory")) {
        (true, false) => format!("cpu of {count} not judged"),
        (false, true) => format!("memory of {count} not judged"),
        _ if no_size.len() == nodes.len() => "node sizes not judged".to_owned(),
        _ => format!("size of {count} not judged"),
    };
    if is_a_host && target.verdict() == Verdict::Pass {
        return Some(format!("{remark}: set nodefit_node_size or pass --facts"));
    }
    Some(remark)
}

fn with_remarks(text: &str, remarks: impl IntoIterator<Item = String>) -> String {
    let remarks = joined(remarks, "; ");
    if remarks.is_empty() { text.to_owned() } else { format!("{text} ({remarks})") }
}

pub(super) fn of_run(targets: &[Target]) -> String {
    let mut verdicts = Vec::new();
    for (verdict, word) in [(Verdict::Fail, "failed"), (Verdict::Unverified, "unverified"), (Verdict::Pass, "passed")] {
        match targets.iter().filter(|target| target.is_judged() && target.verdict() == verdict).count() {
            0 => {}
            count if verdicts.is_empty() => verdicts.push(format!("{} {word}", counted(count, "target"))),
            count => verdicts.push(format!("{count} {word}")),
        }
    }
    // The line starts with the verdict, so one that all share is not said again.
    if let [_] = verdicts[..] {
        verdicts = vec![counted(targets.iter().filter(|target| target.is_judged()).count(), "target")];
    }
    let tally = Tally::of(targets);
    let workloads = if tally.is_all_unverified() {
        tally.none_placed("workload")
    } else if tally.unverified > 0 {
        format!("{}, {} not checked", tally.share("workload", ""), tally.unverified)
    } else {
        tally.share("workload", "")
    };
    if verdicts.is_empty() { workloads } else { format!("{}; {workloads}", joined(verdicts, ", ")) }
}

pub(super) fn verdict_word(verdict: Verdict) -> String {
    let (style, word) = match verdict {
        Verdict::Pass => (GREEN, "pass"),
        Verdict::Unverified => (YELLOW, "unverified"),
        Verdict::Fail => (RED, "fail"),
    };
    format!("{style}{word}{style:#}")
}

/// The targets that get a line where all are listed.
pub(super) fn listed_targets(targets: &[Target]) -> impl Iterator<Item = &Target> {
    targets.iter().filter(|target| targets.len() == 1 || target.is_judged())
}

pub(super) fn write_target(out: &mut dyn Write, target: &Target, width: Option<usize>) -> io::Result<()> {
    let line = format!(
        "{}: {}: {}",
        verdict_word(target.verdict()),
        printable(&target_title(&target.name)),
        printable(&of_target(target))
    );
    writeln!(out, "{}", filled(&line, 0, 2, width))
}

/// The whole verdict. A lone target's own line is that already.
pub fn write_run(out: &mut dyn Write, targets: &[Target], width: Option<usize>) -> io::Result<()> {
    match targets.iter().map(Target::verdict).max() {
        Some(verdict) if targets.len() > 1 => {
            writeln!(out, "{}", filled(&format!("{}: {}", verdict_word(verdict), of_run(targets)), 0, 2, width))
        }
        _ => Ok(()),
    }
}
