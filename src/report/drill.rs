//! What `nodefit drill` prints.

use std::io::{self, Write};

use indexmap::IndexSet;
use serde_json::json;

use super::plan::table;
use super::{BOLD, printable, verdict_word};
use crate::check::{Target, Verdict};
use crate::drill::{self, Effect, Loss};
use crate::model::wording::{agree, counted, listed};

fn lost<'a>(loss: &'a Loss) -> impl Iterator<Item = &'a str> {
    loss.nodes.iter().map(|&node| &*loss.target.cluster.nodes[node].name)
}

/// What the result rests on, and what it leaves out.
fn notes(target: &Target) -> Vec<String> {
    let (unverified, strays) = (drill::unverified(target), drill::strays(target));
    let short: IndexSet<_> =
        target.deployed().filter(|(_, placement)| placement.is_short()).map(|(workload, _)| &workload.id).collect();
    let is_predicted = target.deployed().any(|(workload, placement)| placement.outcome.placed > workload.running.len());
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
        (strays > 0).then(|| {
            format!("{} of no listed workload {} left out", counted(strays, "running pod"), agree(strays, "is", "are"))
        }),
    ];
    notes.into_iter().flatten().collect()
}

pub fn write(
    out: &mut dyn Write,
    targets: &[Target],
    losses: &[Loss],
    verdict: Verdict,
    width: Option<usize>,
) -> io::Result<()> {
    let place = |target: &Target| if targets.len() > 1 { format!("{}: ", target.name) } else { String::new() };
    for loss in losses.iter().filter(|loss| !loss.effects.is_empty()) {
        let row = |effect: &Effect| {
            let mark = match effect.verdict() {
                Verdict::Pass => "",
                Verdict::Unverified => " ?",
                Verdict::Fail => " ✗",
            };
            vec![
                effect.workload.id.clone(),
                format!("{} of {}{mark}", effect.after, effect.before),
                effect.message.clone(),
            ]
        };
        let title = format!("{}without {}", place(loss.target), listed(lost(loss), 6));
        let titles = ["workload", "pods left", "why"].map(String::from).into();
        writeln!(out, "{BOLD}{}{BOLD:#}\n{}\n", printable(&title), table(titles, loss.effects.iter().map(row), width))?;
    }
    for target in targets {
        notes(target).iter().try_for_each(|note| writeln!(out, "note: {}", printable(&(place(target) + note))))?;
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

pub fn write_json(out: &mut dyn Write, targets: &[Target], losses: &[Loss], verdict: Verdict) -> io::Result<()> {
    let effect = |effect: &Effect| {
        json!({
            "id": effect.workload.id,
            "before": effect.before,
            "after": effect.after,
            "wait_seconds": effect.wait_seconds,
            "verdict": effect.verdict(),
            "message": effect.message,
        })
    };
    let loss = |loss: &Loss| json!({"target": loss.target.name, "lost": Vec::from_iter(lost(loss)), "workloads": Vec::from_iter(loss.effects.iter().map(effect))});
    let (losses, notes) = (Vec::from_iter(losses.iter().map(loss)), Vec::from_iter(targets.iter().flat_map(notes)));
    serde_json::to_writer_pretty(
        &mut *out,
        &json!({"schema": 1, "verdict": verdict, "losses": losses, "notes": notes}),
    )?;
    writeln!(out)
}
