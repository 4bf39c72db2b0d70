//! `--format json`. Fields may be added, but none is ever removed or changed.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::totals::{Part, Totals};
use crate::check::{Target, Verdict};
use crate::model::{Edit, Finding, Label, Node, Rule, Severity, Truth, Workload, WorkloadId};
use crate::placement::Status;
use crate::source::{Sources, Span};

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let verdict = targets.iter().map(Target::verdict).max().unwrap_or(Verdict::Pass);
    let targets = targets.iter().map(|target| TargetJson::new(sources, target)).collect();
    super::write_json(out, &Report { schema: 1, verdict, targets })
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Report<'a> {
    schema: u32,
    verdict: Verdict,
    targets: Vec<TargetJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TargetJson<'a> {
    name: &'a str,
    verdict: Verdict,
    summary: String,
    nodes: Vec<NodeJson<'a>>,
    workloads: Vec<WorkloadJson<'a>>,
    findings: Vec<FindingJson<'a>>,
}

impl<'a> TargetJson<'a> {
    fn new(sources: &'a Sources, target: &'a Target) -> Self {
        Self {
            name: &target.name,
            verdict: target.verdict(),
            summary: super::summary::of_target(target),
            nodes: target.cluster.nodes.iter().map(NodeJson::new).collect(),
            workloads: target.by_workload().iter().map(|parts| WorkloadJson::new(parts)).collect(),
            findings: target.findings.iter().map(|finding| FindingJson::new(sources, finding)).collect(),
        }
    }
}

/// Labels whose value is unknown are left out.
fn labels<'a>(labels: impl Iterator<Item = &'a Label>) -> BTreeMap<&'a str, &'a str> {
    labels.filter_map(|label| Some((label.shown_key(), label.shown_value()?))).collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct NodeJson<'a> {
    name: &'a str,
    host: Option<&'a str>,
    labels: BTreeMap<&'a str, &'a str>,
    taints: Vec<String>,
    /// Null if unknown.
    schedulable: Option<bool>,
}

impl<'a> NodeJson<'a> {
    fn new(node: &'a Node) -> Self {
        let schedulable = match node.schedulable {
            Truth::Yes => Some(true),
            Truth::No => Some(false),
            Truth::Maybe(_) => None,
        };
        Self {
            name: &node.name,
            host: node.origin.host.as_deref(),
            labels: labels(node.final_labels()),
            taints: node.taints.iter().map(|taint| format!("{taint:#}")).collect(),
            schedulable,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct WorkloadJson<'a> {
    id: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    selector: BTreeMap<&'a str, &'a str>,
    wanted: usize,
    placed: usize,
    eligible: usize,
    #[cfg_attr(test, schemars(with = "String", extend("enum" = ["fits", "partial", "unplaceable", "unverified"])))]
    status: Status,
    message: Option<&'a str>,
}

impl<'a> WorkloadJson<'a> {
    fn new(parts: &[Part<'a>]) -> Self {
        let (workload, first_placement) = parts[0];
        let Totals { status, placed, wanted, message } = Totals::of(parts);
        Self {
            id: workload.id.as_str(),
            kind: workload.kind.as_ref(),
            namespace: workload.namespace.as_deref(),
            name: &workload.name,
            selector: common_selector(parts),
            wanted,
            placed,
            eligible: first_placement.outcome.eligible,
            status,
            message,
        }
    }
}

/// The labels that every part of a workload selects.
fn common_selector<'a>(parts: &[Part<'a>]) -> BTreeMap<&'a str, &'a str> {
    let (first, _) = parts[0];
    let mut common = Vec::new();
    for term in first.terms() {
        let selects_it = |part: &Workload| part.terms().any(|own| own.label.is_same_as(&term.label));
        if parts[1..].iter().all(|(part, _)| selects_it(part)) {
            common.push(&term.label);
        }
    }
    // The pod's own terms go in last, so that they stand where the project contradicts them.
    labels(common.into_iter().rev())
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Location<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

impl<'a> Location<'a> {
    fn new(sources: &'a Sources, span: Option<Span>) -> Self {
        let Some(span) = span else { return Self::default() };
        if !sources[span.file].kind.is_file() {
            return Self::default();
        }
        let (line, column) = sources.location(span);
        Self { file: Some(&sources[span.file].name), line: Some(line), column: Some(column) }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RelatedJson<'a> {
    #[serde(flatten)]
    location: Location<'a>,
    message: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FindingJson<'a> {
    #[cfg_attr(test, schemars(with = "String"))]
    rule: Rule,
    severity: Severity,
    message: &'a str,
    workload: Option<&'a str>,
    workloads: Vec<&'a str>,
    #[serde(flatten)]
    location: Location<'a>,
    label: Option<&'a str>,
    related: Vec<RelatedJson<'a>>,
    notes: &'a [String],
    help: Option<String>,
    fix: Vec<EditJson<'a>>,
}

/// Replaces the bytes of the file from `start` up to `end`, counted from 0.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct EditJson<'a> {
    file: &'a str,
    start: usize,
    end: usize,
    text: &'a str,
}

impl<'a> EditJson<'a> {
    fn new(sources: &'a Sources, edit: &'a Edit) -> Self {
        let file = &sources[edit.span.file];
        // A span does not count the byte order mark.
        let offset = file.mark.len();
        let range = edit.span.range();
        Self { file: &file.name, start: offset + range.start, end: offset + range.end, text: &edit.text }
    }
}

impl<'a> FindingJson<'a> {
    fn new(sources: &'a Sources, finding: &'a Finding) -> Self {
        let help = finding.help.join("; ");
        Self {
            rule: finding.rule,
            severity: finding.severity,
            message: &finding.message,
            workload: finding.workloads.first().map(WorkloadId::as_str),
            workloads: finding.workloads.iter().map(WorkloadId::as_str).collect(),
            location: Location::new(sources, finding.span()),
            label: finding.places.first().map(|place| place.message.as_str()),
            related: related(sources, finding),
            notes: &finding.notes,
            help: if help.is_empty() { None } else { Some(help) },
            fix: finding.fix.iter().map(|edit| EditJson::new(sources, edit)).collect(),
        }
    }
}

/// The finding's places after the first, and its anchor unless a place is on that line.
fn related<'a>(sources: &'a Sources, finding: &'a Finding) -> Vec<RelatedJson<'a>> {
    let mut related = Vec::new();
    for place in finding.places.iter().skip(1) {
        related.push(RelatedJson { location: Location::new(sources, Some(place.span)), message: &place.message });
    }
    if let Some(anchor) = finding.anchor
        && !finding.places.iter().any(|place| start_on_one_line(sources, place.span, anchor))
    {
        related.push(RelatedJson { location: Location::new(sources, Some(anchor)), message: "in this setting" });
    }
    related
}

fn start_on_one_line(sources: &Sources, one: Span, other: Span) -> bool {
    let (line, _) = sources.position(one);
    let (other_line, _) = sources.position(other);
    one.file == other.file && line == other_line
}

#[cfg(test)]
#[test]
fn the_schema_is_current() {
    crate::schemas::hold::<Report>("report", schemars::generate::SchemaSettings::default().for_serialize());
}
