//! What `nodefit drill` prints.

mod json;

use std::cmp::{Ordering, Reverse};
use std::fmt::Display;
use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
pub use json::write_json;

use super::layout::{table, wrapped};
use super::summary::verdict_word;
use super::{BOLD, printable};
use crate::check::{Target, Verdict};
use crate::drill::{self, Effect, Loss};
use crate::model::WorkloadId;
use crate::model::wording::{agree, counted, listed, target_title};

/// Past either limit, the losses are summed up by workload.
const MOST_LOSSES: usize = 12;
const MOST_ROWS: usize = 40;

const MOST_IGNORED: usize = 3;

fn lost_nodes<'a>(loss: &'a Loss) -> impl Iterator<Item = &'a str> {
    loss.nodes.iter().map(|&node| &*loss.target.cluster.nodes[node].name)
}

/// What the result rests on, and what it leaves out.
fn notes(target: &Target) -> Vec<String> {
    let mut notes = Vec::new();
    if target.deployed().any(|(workload, placement)| placement.outcome.placed > workload.running.len()) {
        notes.push("the nodes that pods start on are a prediction, and the scheduler may choose others".to_owned());
    }
    let without_a_pod: IndexSet<_> = drill::without_a_pod(target).into_iter().collect();
    if !without_a_pod.is_empty() {
        notes.push(format!("{} without a pod before any loss; see `nodefit check`", names_are(without_a_pod.iter())));
    }
    let mut short: IndexSet<_> =
        target.deployed().filter(|(_, placement)| placement.is_short()).map(|(workload, _)| &workload.id).collect();
    short.retain(|id| !without_a_pod.contains(id));
    if !short.is_empty() {
        notes.push(format!("{} short of nodes before any loss; see `nodefit check`", names_are(short.iter())));
    }
    if drill::has_other_faults(target) {
        notes.push("a fault before any loss may keep pods out of the drill; see `nodefit check`".to_owned());
    }
    let unverified = drill::unverified(target);
    if !unverified.is_empty() {
        notes.push(format!("{} unverified, and left out; see `nodefit check`", names_are(unverified.iter())));
    }
    let down: Vec<_> = drill::down(target).map(|node| node.title()).collect();
    if !down.is_empty() {
        notes.push(format!("{} unreachable already, and no pod there is counted as left", names_are(down.iter())));
    }
    let unlisted = drill::unlisted_pods(target);
    if unlisted > 0 {
        let (count, verb) = (counted(unlisted, "running pod"), agree(unlisted, "is", "are"));
        notes.push(format!("{count} of no listed workload {verb} left out"));
    }
    notes
}

/// "a is", or "a and b are".
fn names_are(names: impl ExactSizeIterator<Item = impl Display>) -> String {
    let verb = agree(names.len(), "is", "are");
    format!("{} {verb}", listed(names, 4))
}

fn pods_left(effect: &Effect) -> String {
    let mark = match effect.verdict() {
        Verdict::Pass if effect.is_ignored => ", ignored",
        Verdict::Pass => "",
        Verdict::Unverified => " ?",
        Verdict::Fail => " ✗",
    };
    format!("{} of {}{mark}", effect.after, effect.before)
}

/// A table for each loss.
fn write_each(out: &mut dyn Write, losses: &[&Loss], prefix: &str, width: Option<usize>) -> io::Result<()> {
    for loss in losses {
        let mut rows = Vec::new();
        for effect in &loss.effects {
            rows.push(vec![effect.workload.id.to_string(), pods_left(effect), effect.message.to_string()]);
        }
        let title = format!("{prefix}without {}", listed(lost_nodes(loss), 6));
        let table = table(&["workload", "pods left", "why"], rows, width);
        writeln!(out, "{BOLD}{}{BOLD:#}\n{table}\n", printable(&title))?;
    }
    Ok(())
}

/// The worst that befalls one workload.
struct WorstCase<'a> {
    effect: &'a Effect<'a>,
    /// The first loss that has that effect.
    loss: &'a Loss<'a>,
    /// How many further losses are as bad.
    more_alike: usize,
}

impl WorstCase<'_> {
    fn row(&self) -> Vec<String> {
        let mut without = listed(lost_nodes(self.loss), 2);
        if self.more_alike > 0 {
            without += &format!(", or {} more like it", self.more_alike);
        }
        let effect = self.effect;
        vec![effect.workload.id.to_string(), without, pods_left(effect), effect.message.to_string()]
    }
}

/// A key that sorts the worst effect first.
fn worst_first(effect: &Effect) -> (Reverse<Verdict>, usize) {
    (Reverse(effect.verdict()), effect.after)
}

fn worst_cases<'a>(losses: &[&'a Loss]) -> impl Iterator<Item = WorstCase<'a>> {
    let mut by_workload = IndexMap::<&WorkloadId, WorstCase, foldhash::fast::RandomState>::default();
    for &loss in losses {
        for effect in &loss.effects {
            let case = WorstCase { effect, loss, more_alike: 0 };
            let Some(known) = by_workload.get_mut(&effect.workload.id) else {
                by_workload.insert(&effect.workload.id, case);
                continue;
            };
            match worst_first(effect).cmp(&worst_first(known.effect)) {
                Ordering::Less => *known = case,
                Ordering::Equal => known.more_alike += 1,
                Ordering::Greater => {}
            }
        }
    }
    by_workload.into_values()
}

/// A row for each workload that some loss leaves short, the worst first.
fn write_summary(out: &mut dyn Write, losses: &[&Loss], prefix: &str, width: Option<usize>) -> io::Result<()> {
    let (mut short, whole): (Vec<_>, Vec<_>) =
        worst_cases(losses).partition(|case| case.effect.after < case.effect.before);
    short.sort_by_key(|case| worst_first(case.effect));
    let (shown, left_out) = short.split_at(short.len().min(MOST_ROWS));
    if !shown.is_empty() {
        let rows = shown.iter().map(WorstCase::row).collect();
        let table = table(&["workload", "without", "pods left", "why"], rows, width);
        writeln!(out, "{BOLD}{}the worst loss for each workload{BOLD:#}\n{table}\n", printable(prefix))?;
    }
    if !left_out.is_empty() {
        let failing = left_out.iter().filter(|case| case.effect.verdict() == Verdict::Fail).count();
        let (count, verb) = (counted(left_out.len(), "more workload"), agree(left_out.len(), "is", "are"));
        writeln!(out, "{count} {verb} left short, {failing} with no pod; --format json lists them all")?;
    }
    if let Some(longest) = whole.iter().filter_map(|case| case.effect.wait_seconds).max() {
        let (count, verb) = (counted(whole.len(), "workload"), agree(whole.len(), "gets", "get"));
        writeln!(out, "{}{count} {verb} every pod back, after at most {longest} s", printable(prefix))?;
    }
    Ok(())
}

pub fn write(
    out: &mut dyn Write,
    targets: &[Target],
    losses: &[Loss],
    verdict: Verdict,
    width: Option<usize>,
) -> io::Result<()> {
    let prefix_of =
        |target: &Target| if targets.len() > 1 { format!("{}: ", target_title(&target.name)) } else { String::new() };
    for of_target in losses.chunk_by(|one, next| one.target_number == next.target_number) {
        let prefix = prefix_of(of_target[0].target);
        let with_effects: Vec<_> = of_target.iter().filter(|loss| !loss.effects.is_empty()).collect();
        if with_effects.len() > MOST_LOSSES || with_effects.iter().any(|loss| loss.effects.len() > MOST_ROWS) {
            write_summary(out, &with_effects, &prefix, width)?;
        } else {
            write_each(out, &with_effects, &prefix, width)?;
        }
    }
    for target in targets {
        for note in notes(target) {
            writeln!(out, "note: {}", wrapped(&(prefix_of(target) + &note), 6, 6, width))?;
        }
    }
    if losses.iter().any(fails) {
        writeln!(out, "help: to accept a known risk, see `nodefit explain single-point-of-failure`")?;
    }
    write_verdict(out, targets, losses, verdict)
}

fn fails(loss: &Loss) -> bool {
    loss.effects.iter().any(|effect| effect.verdict() == Verdict::Fail)
}

fn write_verdict(out: &mut dyn Write, targets: &[Target], losses: &[Loss], verdict: Verdict) -> io::Result<()> {
    let failing = losses.iter().filter(|loss| fails(loss)).count();
    let losses_leave = match (failing, losses.len()) {
        (0, 0 | 1) => "no loss leaves".to_owned(),
        (0, 2) => "neither loss leaves".to_owned(),
        (0, all) => format!("none of the {all} losses leaves"),
        (_, 1) => "the loss leaves".to_owned(),
        (_, all) => format!("{failing} of {all} losses {}", agree(failing, "leaves", "leave")),
    };
    let word = verdict_word(verdict);
    let podless: usize = targets.iter().map(|target| drill::without_a_pod(target).len()).sum();
    let effects = losses.iter().flat_map(|loss| &loss.effects);
    let ignored: IndexSet<_> = effects.filter(|effect| effect.is_ignored).map(|effect| &effect.workload.id).collect();
    let aside = if ignored.is_empty() {
        String::new()
    } else {
        format!(", except the ignored {}", listed(&ignored, MOST_IGNORED))
    };
    let aside = printable(&aside);
    if podless == 0 {
        return writeln!(out, "{word}: {losses_leave} a workload with no pod{aside}");
    }
    let already = format!("{} {}", counted(podless, "workload"), agree(podless, "has", "have"));
    writeln!(out, "{word}: {already} no pod before any loss, and {losses_leave} another with none{aside}")
}
