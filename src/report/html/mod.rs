//! `nodefit plan --format html`: one page that needs nothing else.

mod nodes;

use std::io::{self, Write};

use minijinja::Environment;
use minijinja::value::Serde;
use nodes::Group;
use serde::Serialize;

use super::totals::Totals;
use super::{human, printable, summary};
use crate::check::{Target, Verdict};
use crate::model::Finding;
use crate::placement::Status;
use crate::source::Sources;

/// The page shows no more findings of one target than this. `nodefit check` gives them all.
const MOST_FINDINGS: usize = 100;

#[derive(Serialize)]
struct Page {
    version: &'static str,
    verdict: Option<Verdict>,
    summary: String,
    targets: Vec<Section>,
}

#[derive(Serialize)]
struct Section {
    name: String,
    verdict: Verdict,
    summary: String,
    short: Vec<Unplaced>,
    unverified: Vec<Unplaced>,
    findings: Vec<Drawn>,
    more_findings: usize,
    node_count: usize,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Unplaced {
    workload: String,
    placed: usize,
    wanted: usize,
    why: String,
}

/// A finding as `nodefit check` prints it.
#[derive(Serialize)]
struct Drawn {
    severity: &'static str,
    message: String,
    text: String,
}

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let mut listed: Vec<_> = summary::listed_targets(targets).collect();
    listed.sort_by_key(|target| std::cmp::Reverse(target.verdict()));
    let page = Page {
        version: env!("CARGO_PKG_VERSION"),
        verdict: targets.iter().map(Target::verdict).max(),
        summary: summary::of_run(targets),
        targets: listed.into_iter().map(|target| section(sources, target)).collect::<io::Result<_>>()?,
    };
    // The name's ending makes the engine escape every value.
    let html = Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(&page));
    writeln!(out, "{}", html.map_err(io::Error::other)?)
}

fn shown(text: impl ToString) -> String {
    printable(&text.to_string()).into_owned()
}

fn section(sources: &Sources, target: &Target) -> io::Result<Section> {
    let (mut short, mut unverified) = (Vec::new(), Vec::new());
    for parts in target.by_workload() {
        let Totals { status, placed, wanted, message } = Totals::of(&parts);
        let (list, why) = match status {
            Status::Fits => continue,
            Status::Unverified => {
                let why = parts.iter().find_map(|(_, placement)| placement.unverified.as_ref());
                (&mut unverified, why.map(|why| shown(&why.reason)))
            }
            Status::Partial | Status::Unplaceable => (&mut short, message.map(shown)),
        };
        list.push(Unplaced {
            workload: shown(&parts[0].0.id),
            placed,
            wanted,
            why: why.unwrap_or_else(|| "See the findings below.".to_owned()),
        });
    }
    let mut findings: Vec<_> = target.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.is_error());
    Ok(Section {
        name: shown(&target.name),
        verdict: target.verdict(),
        summary: shown(summary::of_target(target)),
        short,
        unverified,
        findings: findings.iter().take(MOST_FINDINGS).map(|it| drawn(sources, it)).collect::<io::Result<_>>()?,
        more_findings: findings.len().saturating_sub(MOST_FINDINGS),
        node_count: target.cluster.nodes.len(),
        groups: nodes::groups(target),
    })
}

fn drawn(sources: &Sources, finding: &Finding) -> io::Result<Drawn> {
    let mut coloured = Vec::new();
    human::write_places(&mut coloured, sources, finding, None)?;
    human::write_advice(&mut coloured, finding, None)?;
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&coloured)).to_string();
    Ok(Drawn { severity: finding.severity.name(), message: shown(&finding.message), text })
}
