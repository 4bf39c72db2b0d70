//! What `nodefit drill` prints.

use std::cmp::Reverse;
use std::io::{
    Write, {self},
};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::human::wrapped;
use super::plan::table;
use super::{BOLD, printable, verdict_word};
use crate::check::{Target, Verdict};
use crate::drill::{
    Effect, Loss, {self},
};
use crate::model::WorkloadId;
use crate::model::wording::{agree, counted, listed};

/// Past either, the losses are summed up by workload.
const MOST_LOSSES: usize = 12;
const MOST_ROWS: usize = 40;

fn lost<'a>(loss: &'a Loss) -> impl Iterator<Item = &'a str> {
    loss.nodes.iter().map(|&node| &*loss.target.cluster.nodes[node].name)
}

/// What the result rests on, and what it leaves out.
fn notes(target: &Target) -> Vec<String> {
    let (unverified, unlisted_pods) = (drill::unverified(target), drill::unlisted_pods(target));
    let short: IndexSet<_> =
        target.deployed().filter(|(_, placement)| placement.is_short()).map(|(workload, _)| &workload.id).collect();
    let is_predicted = target.deployed().any(|(workload, placement)| placement.outcome.placed > workload.running.len());
    let down = Vec::from_iter(drill::down(target).map(|node| node.title()));
    let notes = [
        is_predicted.then(|| "where pods start is predicted, and the scheduler may choose other nodes".to_owned()),
        (!short.is_empty()).then(|| {
            format!(
                "{} {} short of nodes before any loss; see `nodefit check`",
                listed(&short, 4),
                agree(short.len(), "is", "are")
            )
        }),
        (!unverified.is_empty()).then(|| {
            format!(
                "{} {} unverified, and left out; see `nodefit check`",
                listed(&unverified, 4),
                agree(unverified.len(), "is", "are")
            )
        }),
        (!down.is_empty()).then(|| {
            format!(
                "{} {} unreachable already, and no pod there is counted as left",
                listed(&down, 4),
                agree(down.len(), "is", "are")
            )
        }),
        (unlisted_pods > 0).then(|| {
            format!(
                "{} of no listed workload {} left out",
                counted(unlisted_pods, "running pod"),
                agree(unlisted_pods, "is", "are")
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn pods_left(effect: &Effect) -> String {
    let mark = match effect.verdict() {
        Verdict::Pass => "",
        Verdict::Unverified => " ?",
        Verdict::Fail => " ✗",
    };
    format!("{} of {}{mark}", effect.after, effect.before)
}

/// A table for each loss.
fn write_each(out: &mut dyn Write, losses: &[&Loss], place: &str, width: Option<usize>) -> io::Result<()> {
    for loss in losses {
        let row = |effect: &Effect| vec![effect.workload.id.to_string(), pods_left(effect), effect.message.to_string()];
        let title = format!("{place}without {}", listed(lost(loss), 6));
        let titles = ["workload", "pods left", "why"].map(String::from).into();
        writeln!(out, "{BOLD}{}{BOLD:#}\n{}\n", printable(&title), table(titles, loss.effects.iter().map(row), width))?;
    }
    Ok(())
}

/// A row for each workload that some loss leaves short, with the worst that befalls it; the gravest first.
fn write_summary(out: &mut dyn Write, losses: &[&Loss], place: &str, width: Option<usize>) -> io::Result<()> {
    let gravity = |effect: &Effect| (Reverse(effect.verdict()), effect.after);
    let mut worst = IndexMap::<&WorkloadId, (&Effect, Vec<&Loss>), foldhash::fast::RandomState>::default();
    for &loss in losses {
        for effect in &loss.effects {
            let (known, alike) = worst.entry(&effect.workload.id).or_insert((effect, Vec::new()));
            if gravity(effect) < gravity(known) {
                (*known, *alike) = (effect, Vec::new());
            }
            alike.extend((gravity(effect) == gravity(known)).then_some(loss));
        }
    }
    let (mut short, whole): (Vec<_>, Vec<_>) =
        worst.into_values().partition(|(effect, _)| effect.after < effect.before);
    short.sort_by_key(|(effect, _)| gravity(effect));
    let row = |(effect, alike): &(&Effect, Vec<&Loss>)| {
        let others = (alike.len() > 1).then(|| format!(", or {} more alike", alike.len() - 1));
        let without = listed(lost(alike[0]), 2) + &others.unwrap_or_default();
        vec![effect.workload.id.to_string(), without, pods_left(effect), effect.message.to_string()]
    };
    if !short.is_empty() {
        let titles = ["workload", "without", "pods left", "why"].map(String::from).into();
        let rows = table(titles, short.iter().take(MOST_ROWS).map(row), width);
        writeln!(out, "{BOLD}{}the worst loss for each workload{BOLD:#}\n{rows}\n", printable(place))?;
    }
    if let Some(rest) = short.get(MOST_ROWS..).filter(|rest| !rest.is_empty()) {
        let failing = rest.iter().filter(|(effect, _)| effect.verdict() == Verdict::Fail).count();
        let (count, verb) = (counted(rest.len(), "more workload"), agree(rest.len(), "is", "are"));
        writeln!(out, "{count} {verb} left short, {failing} with no pod; --format json lists them all")?;
    }
    if let Some(longest) = whole.iter().filter_map(|(effect, _)| effect.wait_seconds).max() {
        let (count, verb) = (counted(whole.len(), "workload"), agree(whole.len(), "gets", "get"));
        writeln!(out, "{}{count} {verb} every pod back, after at most {longest} s", printable(place))?;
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
    let place = |target: &Target| if targets.len() > 1 { format!("{}: ", target.name) } else { String::new() };
    for of_target in losses.chunk_by(|one, next| one.target_number == next.target_number) {
        let felt = Vec::from_iter(of_target.iter().filter(|loss| !loss.effects.is_empty()));
        let is_long = felt.len() > MOST_LOSSES || felt.iter().any(|loss| loss.effects.len() > MOST_ROWS);
        let write_losses = if is_long { write_summary } else { write_each };
        write_losses(out, &felt, &place(of_target[0].target), width)?;
    }
    for target in targets {
        notes(target)
            .iter()
            .try_for_each(|note| writeln!(out, "note: {}", wrapped(&(place(target) + note), 6, 6, width)))?;
    }
    let failing =
        losses.iter().filter(|loss| loss.effects.iter().any(|effect| effect.verdict() == Verdict::Fail)).count();
    let total = format!("{} {}", losses.len(), agree(losses.len(), "loss", "losses"));
    writeln!(
        out,
        "{}: {failing} of {total} {} a workload with no pod",
        verdict_word(verdict),
        agree(failing, "leaves", "leave")
    )
}

#[derive(Serialize)]
struct JsonReport<'a> {
    schema: u32,
    verdict: Verdict,
    losses: Vec<JsonLoss<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct JsonLoss<'a> {
    target: &'a str,
    lost: Vec<&'a str>,
    workloads: Vec<JsonEffect<'a>>,
}

#[derive(Serialize)]
struct JsonEffect<'a> {
    id: &'a WorkloadId,
    before: usize,
    after: usize,
    wait_seconds: Option<u64>,
    verdict: Verdict,
    message: &'a str,
}

pub fn write_json(out: &mut impl Write, targets: &[Target], losses: &[Loss], verdict: Verdict) -> io::Result<()> {
    let losses = losses.iter().map(|loss| {
        let workloads = loss.effects.iter().map(|effect| JsonEffect {
            id: &effect.workload.id,
            before: effect.before,
            after: effect.after,
            wait_seconds: effect.wait_seconds,
            verdict: effect.verdict(),
            message: &effect.message,
        });
        JsonLoss { target: &loss.target.name, lost: lost(loss).collect(), workloads: workloads.collect() }
    });
    let notes = targets.iter().flat_map(notes).collect();
    super::write_json(out, &JsonReport { schema: 1, verdict, losses: losses.collect(), notes })
}
