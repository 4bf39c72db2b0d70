//! `--format json`. Fields may be added, but none is ever removed or changed.

use std::collections::BTreeMap;
use std::io::{
    Write, {self},
};

use serde::Serialize;

use crate::check::{Target, Verdict};
use crate::model::{Edit, Finding, Label, Node, Place, Rule, Severity, Workload, WorkloadId};
use crate::placement::{Placement, Status};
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
            summary: super::summary(target),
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
        let schedulable = node.schedulable.clone().unknown().is_none().then(|| node.schedulable.is_certain());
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
    fn new(parts: &[(&'a Workload, &'a Placement)]) -> Self {
        let (workload, outcomes) = (parts[0].0, || parts.iter().map(|(_, placement)| &placement.outcome));
        let is_common =
            |label: &&Label| parts[1..].iter().all(|(part, _)| part.terms().any(|term| term.label.is_same_as(label)));
        let terms: Vec<_> = workload.terms().map(|term| &term.label).filter(is_common).collect();
        Self {
            id: workload.id.as_str(),
            kind: workload.kind.as_ref(),
            namespace: workload.namespace.as_deref(),
            name: &workload.name,
            // Where the project contradicts it, the pod's own value stands.
            selector: labels(terms.into_iter().rev()),
            wanted: outcomes().map(|outcome| outcome.wanted).sum(),
            placed: outcomes().map(|outcome| outcome.placed).sum(),
            eligible: parts[0].1.outcome.eligible,
            status: Status::of_parts(parts.iter().map(|(_, placement)| *placement)),
            message: outcomes().find_map(|outcome| outcome.message.as_deref()),
        }
    }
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
        let Some(span) = span.filter(|span| sources[span.file].kind.is_file()) else { return Self::default() };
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

impl<'a> FindingJson<'a> {
    fn new(sources: &'a Sources, finding: &'a Finding) -> Self {
        let related = |place: &'a Place| RelatedJson {
            location: Location::new(sources, Some(place.span)),
            message: &place.message,
        };
        let edit = |Edit { span, text }: &'a Edit| EditJson {
            file: &sources[span.file].name,
            start: sources[span.file].mark.len() + span.range().start,
            end: sources[span.file].mark.len() + span.range().end,
            text,
        };
        let line = |span: Span| (span.file, sources.position(span).0);
        let anchor =
            finding.anchor.filter(|&anchor| finding.places.iter().all(|place| line(place.span) != line(anchor)));
        let setting =
            anchor.map(|span| RelatedJson { location: Location::new(sources, Some(span)), message: "in this setting" });
        Self {
            rule: finding.rule,
            severity: finding.severity,
            message: &finding.message,
            workload: finding.workloads.first().map(WorkloadId::as_str),
            workloads: finding.workloads.iter().map(WorkloadId::as_str).collect(),
            location: Location::new(sources, finding.span()),
            label: finding.places.first().map(|place| place.message.as_str()),
            related: finding.places.iter().skip(1).map(related).chain(setting).collect(),
            notes: &finding.notes,
            help: Some(finding.help.join("; ")).filter(|help| !help.is_empty()),
            fix: finding.fix.iter().map(edit).collect(),
        }
    }
}

#[cfg(test)]
#[test]
fn the_schema_is_current() {
    crate::schemas::hold::<Report>("report", schemars::generate::SchemaSettings::default().for_serialize());
}
