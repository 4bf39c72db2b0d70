//! `nodefit plan`: what lands where, and why not elsewhere.

use std::io::{
    Write, {self},
};

use comfy_table::{ContentArrangement, Table, presets};

use super::{printable, short};
use crate::check::Target;
use crate::explain::Explainer;
use crate::model::wording::{counted, joined, listed};
use crate::model::{ALWAYS, Label, Node, Pool, Truth, Workload};
use crate::placement::{
    Obstacle, Placement, Reason, Status, {self},
};
use crate::source::Sources;

const MOST_COLUMNS: usize = 8;

pub fn write(out: &mut dyn Write, sources: &Sources, target: &Target, width: Option<usize>) -> io::Result<()> {
    let pools = target.cluster.pools(&ALWAYS, |_| true);
    let (pools, left_out) = pools.split_at(pools.len().min(MOST_COLUMNS));
    if !pools.is_empty() {
        let legend = pools.iter().zip('A'..).map(|(pool, letter)| legend_row(target, pool, letter));
        writeln!(out, "{}\n", table(["", "nodes", "labels"].map(String::from).into(), legend, width))?;
        let titles = ["workload", "selector", "placed"]
            .map(String::from)
            .into_iter()
            .chain(('A'..).take(pools.len()).map(String::from));
        let row = |(workload, placement): (&Workload, &Placement)| {
            let cells = pools.iter().map(|pool| cell(workload, placement, pool));
            [workload.id.to_string(), selector(workload), tally(placement)].into_iter().chain(cells).collect()
        };
        writeln!(out, "{}\n", table(titles.collect(), target.deployed().map(row), width))?;
    }
    if let Some(next) = left_out.first() {
        writeln!(
            out,
            "{} left out; see one with --node {}\n",
            counted(left_out.len(), "more kind"),
            printable(next.first.title())
        )?;
    }
    short::write_target(out, sources, target, width)
}

/// Every reason for one node.
pub fn write_node(
    out: &mut dyn Write,
    sources: &Sources,
    target: &Target,
    index: usize,
    width: Option<usize>,
) -> io::Result<()> {
    let node = &target.cluster.nodes[index];
    writeln!(out, "{}{}", printable(node.title()), state(node))?;
    node.final_labels().try_for_each(|label| writeln!(out, "  {}", printable(&label.to_string())))?;
    node.taints.iter().try_for_each(|taint| writeln!(out, "  taint {}", printable(&taint.to_string())))?;
    let explainer = Explainer::new(&target.cluster, &target.workloads);
    let obstacles = placement::obstacles_at(&target.cluster, &target.workloads, index);
    let each = target
        .workloads
        .iter()
        .zip(&target.placements)
        .zip(&obstacles)
        .filter(|((workload, _), _)| !workload.policy.is_hypothetical);
    let row = |((workload, placement), obstacles): ((&Workload, &Placement), &Vec<Obstacle>)| {
        let reasons = reasons(&explainer, workload, placement, node, obstacles);
        let (pods, verdict) = match (placement.outcome.pods.get(&index), reasons.is_empty()) {
            (Some(pods), _) if placement.unverified.is_none() => (pods.to_string(), "runs here".to_owned()),
            (_, false) => ("-".to_owned(), reasons.join("; ")),
            (_, true) => ("-".to_owned(), "could run here".to_owned()),
        };
        vec![workload.id.to_string(), pods, verdict]
    };
    writeln!(out, "\n{}\n", table(["workload", "pods", "why"].map(String::from).into(), each.map(row), width))?;
    short::write_target(out, sources, target, width)
}

pub(super) fn table(titles: Vec<String>, rows: impl Iterator<Item = Vec<String>>, width: Option<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(titles.iter().map(|title| title.to_uppercase()));
    table.add_rows(rows.map(|row| row.iter().map(|cell| printable(cell).into_owned()).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width.try_into().unwrap_or(u16::MAX));
    }
    table.trim_fmt()
}

fn state(node: &Node) -> &'static str {
    match node.schedulable {
        Truth::Yes => "",
        Truth::No => " (unschedulable)",
        Truth::Maybe(_) => " (may be unschedulable)",
    }
}

/// The role labels are long, and on nearly every line.
fn brief(labels: &str) -> String {
    labels.replace("node-role.kubernetes.io/", "…/")
}

fn legend_row(target: &Target, pool: &Pool, letter: char) -> Vec<String> {
    let names = listed(pool.members.iter().map(|&node| target.cluster.nodes[node].title()), 2);
    let group = pool.first.origin.group.as_ref().map(|group| format!("{group}: ")).unwrap_or_default();
    let labels = pool.first.final_labels().filter(|label| !label.is_built_in()).map(ToString::to_string);
    let labels = joined(labels.chain(pool.first.taints.iter().map(|taint| format!("taint {taint}"))), ", ");
    vec![
        letter.into(),
        names + state(pool.first),
        format!("{group}{labels}{}", if pool.first.more_labels.is_some() { " ?" } else { "" }),
    ]
}

fn selector(workload: &Workload) -> String {
    let is_open = workload.selector.more_terms.is_some() || workload.admitted.selector.more_terms.is_some();
    let terms = workload.terms().map(|term| term.label.to_string()).chain(is_open.then(|| "?".to_owned()));
    let terms = terms.chain((!workload.pod.node_affinity.is_empty()).then(|| "node affinity".to_owned()));
    Some(brief(&joined(terms, ", "))).filter(|terms| !terms.is_empty()).unwrap_or_else(|| "any node".to_owned())
}

fn tally(placement: &Placement) -> String {
    let (placed, wanted) = (placement.outcome.placed, placement.outcome.wanted);
    match placement.status {
        Status::Fits => format!("{placed} of {wanted}"),
        Status::Unverified => "?".to_owned(),
        Status::Partial | Status::Unplaceable => format!("{placed} of {wanted} ✗"),
    }
}

fn lacking<'a>(workload: &'a Workload, node: &'a Node) -> impl Iterator<Item = &'a Label> {
    workload.terms().map(|term| &term.label).filter(|label| !node.has(label, &workload.steps).is_possible())
}

fn cell(workload: &Workload, placement: &Placement, pool: &Pool) -> String {
    let outcome = &placement.outcome;
    let pods: usize = pool.members.iter().filter_map(|node| outcome.pods.get(node)).sum();
    let refusal = pool.members.iter().map(|&node| outcome.refusals.at(node)).min().flatten();
    match (refusal, lacking(workload, pool.first).next()) {
        (None, _)
            if placement.status == Status::Unverified
                || pool.first.more_labels.is_some() && !workload.selects(pool.first).is_certain() =>
        {
            "?".to_owned()
        }
        _ if pods > 0 && placement.unverified.is_none() => counted(pods, "pod"),
        (None, _) if placement.is_short() && !pool.first.schedulable.is_possible() => "cordoned".to_owned(),
        (None, _) if outcome.eligible == 0 => "blocked".to_owned(),
        (None, _) => "could".to_owned(),
        (Some(Reason::Unschedulable), _) => "cordoned".to_owned(),
        (Some(Reason::Taint), _) => "tainted".to_owned(),
        (Some(Reason::Ports), _) => "ports taken".to_owned(),
        (Some(Reason::Room), _) => "no room".to_owned(),
        (Some(Reason::Volume), _) => "volume".to_owned(),
        (Some(Reason::Spread), _) => "spread".to_owned(),
        (Some(Reason::Affinity), _) => "no partner".to_owned(),
        (Some(Reason::AntiAffinity), _) => "repelled".to_owned(),
        (Some(Reason::Selector), None) if workload.contradiction().is_none() => "affinity".to_owned(),
        (Some(Reason::Selector), None) => "conflict".to_owned(),
        (Some(Reason::Selector), Some(label)) => {
            match pool.first.labels_during(&workload.steps).any(|own| own.key == label.key) {
                true => format!("not {}", label.shown_value().unwrap_or("?")),
                false => format!("no {}", label.shown_key().rsplit('/').next().unwrap_or_default()),
            }
        }
    }
}

fn reasons(
    explainer: &Explainer,
    workload: &Workload,
    placement: &Placement,
    node: &Node,
    obstacles: &[Obstacle],
) -> Vec<String> {
    let causes = explainer.causes(workload, node, obstacles).into_iter();
    let mut reasons: Vec<_> = causes.map(|cause| format!("it {}", cause.text)).collect();
    // An installer's assertion counts only schedulable nodes, even for a DaemonSet.
    let is_passed_over = workload.tolerates_cordon()
        && workload.policy.needs_schedulable_match
        && placement.is_short()
        && !node.schedulable.is_possible();
    reasons.extend(is_passed_over.then(|| "it is unschedulable".to_owned()));
    let blocks = placement.outcome.diagnosis.iter().flat_map(|diagnosis| &diagnosis.blocks);
    reasons.extend(blocks.map(|block| block.phrase().unwrap_or_else(|| "the API server refuses the pod".to_owned())));
    let unverified =
        placement.unverified.clone().or_else(|| workload.selects(node).unknown()).filter(|_| reasons.is_empty());
    reasons.extend(unverified.map(|why| format!("unverified, because {}", why.reason)));
    reasons
}
