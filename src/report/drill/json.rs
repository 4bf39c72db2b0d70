//! `nodefit drill --format json`.

use std::io::{self, Write};

use serde::Serialize;

use super::{lost_nodes, notes};
use crate::check::{Target, Verdict};
use crate::drill::{Effect, Loss};
use crate::model::WorkloadId;
use crate::report;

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

impl<'a> JsonLoss<'a> {
    fn new(loss: &'a Loss) -> Self {
        Self {
            target: &loss.target.name,
            lost: lost_nodes(loss).collect(),
            workloads: loss.effects.iter().map(JsonEffect::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct JsonEffect<'a> {
    id: &'a WorkloadId,
    before: usize,
    after: usize,
    wait_seconds: Option<u64>,
    verdict: Verdict,
    ignored: bool,
    message: &'a str,
}

impl<'a> JsonEffect<'a> {
    fn new(effect: &'a Effect) -> Self {
        Self {
            id: &effect.workload.id,
            before: effect.before,
            after: effect.after,
            wait_seconds: effect.wait_seconds,
            verdict: effect.verdict(),
            ignored: effect.is_ignored,
            message: &effect.message,
        }
    }
}

pub fn write_json(out: &mut impl Write, targets: &[Target], losses: &[Loss], verdict: Verdict) -> io::Result<()> {
    let losses = losses.iter().map(JsonLoss::new).collect();
    let notes = targets.iter().flat_map(notes).collect();
    report::write_json(out, &JsonReport { schema: 1, verdict, losses, notes })
}
