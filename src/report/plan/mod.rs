//! `nodefit plan`: what lands where, and why not elsewhere.

use std::collections::BTreeSet;
use std::io::{self, Write};

use comfy_table::{ContentArrangement, Table, presets};

use super::human::wrapped;
use super::{printable, short};
use crate::check::Target;
use crate::explain::Explainer;
use crate::model::wording::{counted, joined, listed};
use crate::model::{ALWAYS, Node, Pool, Truth, Workload};
use crate::placement::{self, Obstacle, Placement, Reason, Status};
use crate::source::Sources;

/// Each pool of nodes is a column under a letter. Further pools are left out.
const LETTERS: [&str; 8] = ["A", "B", "C", "D", "E", "F", "G", "H"];

/// A workload, or one of its parts.
type Part<'a> = (&'a Workload, &'a Placement);

/// Why a pool gets none of a workload's pods.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Could,
    Tainted,
    NoLabel,
    OtherValue,
    Affinity,
    Conflict,
    Cordoned,
    NoRoom,
    PortsTaken,
    Volume,
    Spread,
    NoPartner,
    Repelled,
    Blocked,
    Unknown,
}

impl Word {
    /// How it is written, and what it means.
    fn entry(self) -> (&'static str, &'static str) {
        match self {
            Self::Could => ("could", "the pods could run there, but none is placed there"),
            Self::Tainted => ("tainted", "the pods do not tolerate a taint of those nodes"),
            Self::NoLabel => ("no KEY", "the selector needs a label that those nodes lack"),
            Self::OtherValue => ("not VALUE", "the selector needs this value, and their label has another"),
            Self::Affinity => ("affinity", "those nodes do not meet the pods' node affinity"),
            Self::Conflict => ("conflict", "the pods' selectors contradict each other"),
            Self::Cordoned => ("cordoned", "those nodes are unschedulable"),
            Self::NoRoom => ("no room", "those nodes have less left than the pods request"),
            Self::PortsTaken => ("ports taken", "a host port that the pods need is in use there"),
            Self::Volume => ("volume", "the pods' volumes cannot be used there"),
            Self::Spread => ("spread", "a topology spread constraint forbids it"),
            Self::NoPartner => ("no partner", "no pod that these must be near runs there"),
            Self::Repelled => ("repelled", "pod anti-affinity keeps the pods away"),
            Self::Blocked => ("blocked", "something other than the nodes stops the pods, as the findings say"),
            Self::Unknown => ("?", "the files do not say, so it is unverified"),
        }
    }
}

pub fn write(out: &mut dyn Write, sources: &Sources, target: &Target, width: Option<usize>) -> io::Result<()> {
    let pools = target.cluster.pools(&ALWAYS, |_| true);
    let (pools, left_out) = pools.split_at(pools.len().min(LETTERS.len()));
    if !pools.is_empty() {
        writeln!(out, "{}\n", legend_table(target, pools, width))?;
        let mut used = BTreeSet::new();
        writeln!(out, "{}\n", workload_table(target, pools, &mut used, width))?;
        write_key(out, &used, width)?;
    }
    if let Some(next) = left_out.first() {
        let count = counted(left_out.len(), "more kind");
        writeln!(out, "{count} left out; see one with --node {}\n", printable(next.first.title()))?;
    }
    short::write(out, sources, std::slice::from_ref(target), width)
}

fn write_key(out: &mut dyn Write, used: &BTreeSet<Word>, width: Option<usize>) -> io::Result<()> {
    let lead = "Under each letter is how many pods those nodes get, or why they get none.";
    writeln!(out, "{}", wrapped(lead, 0, 0, width))?;
    for (word, meaning) in used.iter().map(|word| word.entry()) {
        writeln!(out, "  {}", wrapped(&format!("{word}: {meaning}"), 2, 4, width))?;
    }
    writeln!(out)
}

/// One node, and every reason why each workload does or does not run there.
pub fn write_node(
    out: &mut dyn Write,
    sources: &Sources,
    target: &Target,
    index: usize,
    width: Option<usize>,
) -> io::Result<()> {
    let node = &target.cluster.nodes[index];
    writeln!(out, "{}{}", printable(node.title()), cordon_suffix(node))?;
    for label in node.final_labels() {
        writeln!(out, "  {}", printable(&label.to_string()))?;
    }
    for taint in &node.taints {
        writeln!(out, "  taint {}", printable(&taint.to_string()))?;
    }
    writeln!(out, "\n{}\n", node_table(target, index, width))?;
    short::write(out, sources, std::slice::from_ref(target), width)
}

pub(super) fn table(titles: &[&str], rows: Vec<Vec<String>>, width: Option<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(titles.iter().map(|title| title.to_uppercase()));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell).into_owned()));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width.try_into().unwrap_or(u16::MAX));
    }
    table.trim_fmt()
}

pub(super) fn cordon_suffix(node: &Node) -> &'static str {
    match node.schedulable {
        Truth::Yes => "",
        Truth::No => " (unschedulable)",
        Truth::Maybe(_) => " (may be unschedulable)",
    }
}

/// Which nodes each letter stands for.
fn legend_table(target: &Target, pools: &[Pool], width: Option<usize>) -> String {
    let mut rows = Vec::new();
    for (pool, letter) in pools.iter().zip(LETTERS) {
        let names = listed(pool.members.iter().map(|&node| target.cluster.nodes[node].title()), 2);
        rows.push(vec![letter.to_owned(), names + cordon_suffix(pool.first), labels_cell(pool.first)]);
    }
    table(&["", "nodes", "labels"], rows, width)
}

fn labels_cell(node: &Node) -> String {
    let labels = node.final_labels().filter(|label| !label.is_built_in()).map(ToString::to_string);
    let taints = node.taints.iter().map(|taint| format!("taint {taint}"));
    let mut text = joined(labels.chain(taints), ", ");
    if let Some(group) = &node.origin.group {
        text = if text.is_empty() { group.clone() } else { format!("{group}: {text}") };
    }
    if node.more_labels.is_some() {
        text.push_str(" ?");
    }
    text
}

fn workload_table(target: &Target, pools: &[Pool], used: &mut BTreeSet<Word>, width: Option<usize>) -> String {
    let mut titles = vec!["workload", "selector", "placed"];
    titles.extend(&LETTERS[..pools.len()]);
    let mut rows = Vec::new();
    for parts in target.by_workload() {
        for alike in parts.chunk_by(|(one, _), (next, _)| selector_cell(one) == selector_cell(next)) {
            let workload = alike[0].0;
            let mut row = vec![workload.id.to_string(), selector_cell(workload), placed_cell(alike)];
            for (text, word) in pools.iter().map(|pool| pool_cell(alike, pool)) {
                row.push(text);
                used.extend(word);
            }
            rows.push(row);
        }
    }
    table(&titles, rows, width)
}

fn selector_cell(workload: &Workload) -> String {
    let mut terms: Vec<_> = workload.terms().map(|term| term.label.to_string()).collect();
    if workload.selector.more_terms.is_some() || workload.admitted.selector.more_terms.is_some() {
        terms.push("?".to_owned());
    }
    if !workload.pod.node_affinity.is_empty() {
        terms.push("node affinity".to_owned());
    }
    if terms.is_empty() {
        return "any node".to_owned();
    }
    terms.join(", ")
}

fn placed_cell(parts: &[Part]) -> String {
    let placements = parts.iter().map(|(_, placement)| *placement);
    let placed: usize = placements.clone().map(|placement| placement.outcome.placed).sum();
    let wanted: usize = placements.clone().map(|placement| placement.outcome.wanted).sum();
    match Status::of_parts(placements) {
        Status::Fits => format!("{placed} of {wanted}"),
        Status::Unverified => "?".to_owned(),
        Status::Partial | Status::Unplaceable => format!("{placed} of {wanted} ✗"),
    }
}

/// How many of the pods the pool gets, or in a word why none.
fn pool_cell(parts: &[Part], pool: &Pool) -> (String, Option<Word>) {
    let node = pool.first;
    // None sorts first, so the pool has a refusal only if each of its nodes has.
    let refusal_of =
        |placement: &Placement| pool.members.iter().map(|&it| placement.outcome.refusals.at(it)).min().flatten();
    let mut pods = 0;
    for (workload, placement) in parts {
        let may_lack_a_label = node.more_labels.is_some() && !workload.selects(node).is_certain();
        if refusal_of(placement).is_none() && (placement.status == Status::Unverified || may_lack_a_label) {
            return cell_of(Word::Unknown);
        }
        if placement.unverified.is_none() {
            pods += pool.members.iter().filter_map(|member| placement.outcome.pods.get(member)).sum::<usize>();
        }
    }
    if pods > 0 {
        return (counted(pods, "pod"), None);
    }

    let &(workload, placement) = parts.iter().find(|(_, placement)| placement.is_short()).unwrap_or(&parts[0]);
    cell_of(match refusal_of(placement) {
        None if placement.is_short() && !node.schedulable.is_possible() => Word::Cordoned,
        None if placement.outcome.eligible == 0 => Word::Blocked,
        None => Word::Could,
        Some(Reason::Unschedulable) => Word::Cordoned,
        Some(Reason::Taint) => Word::Tainted,
        Some(Reason::Selector) => return selector_mismatch(workload, node),
        Some(Reason::Ports) => Word::PortsTaken,
        Some(Reason::Resources) => Word::NoRoom,
        Some(Reason::Volume) => Word::Volume,
        Some(Reason::Spread) => Word::Spread,
        Some(Reason::Affinity) => Word::NoPartner,
        Some(Reason::AntiAffinity) => Word::Repelled,
    })
}

fn cell_of(word: Word) -> (String, Option<Word>) {
    (word.entry().0.to_owned(), Some(word))
}

/// Names the first label that the node lacks. If it lacks none, something else in the selector is to blame.
fn selector_mismatch(workload: &Workload, node: &Node) -> (String, Option<Word>) {
    let mut wanted = workload.terms().map(|term| &term.label);
    let Some(label) = wanted.find(|label| !node.has(label, &workload.steps).is_possible()) else {
        return cell_of(if workload.contradiction().is_some() { Word::Conflict } else { Word::Affinity });
    };
    let has_the_key = node.labels_during(&workload.steps).any(|own| own.key == label.key);
    if has_the_key {
        (format!("not {}", label.shown_value().unwrap_or("?")), Some(Word::OtherValue))
    } else {
        (format!("no {}", label.shown_key().rsplit('/').next().unwrap_or_default()), Some(Word::NoLabel))
    }
}

fn node_table(target: &Target, index: usize, width: Option<usize>) -> String {
    let node = &target.cluster.nodes[index];
    let explainer = Explainer::new(&target.cluster, &target.workloads);
    let obstacles = placement::obstacles_at(&target.cluster, &target.workloads, index);
    let mut rows = Vec::new();
    for (position, workload) in target.workloads.iter().enumerate() {
        if workload.policy.is_hypothetical {
            continue;
        }
        let placement = &target.placements[position];
        let is_a_later_part = position > 0 && target.workloads[position - 1].id == workload.id;
        let id = if is_a_later_part { format!("  {}", part_name(workload)) } else { workload.id.to_string() };
        if let Some(pods) = placement.outcome.pods.get(&index)
            && placement.unverified.is_none()
        {
            rows.push(vec![id, pods.to_string(), "runs here".to_owned()]);
            continue;
        }
        let reasons = reasons(&explainer, workload, placement, node, &obstacles[position]);
        let why = if reasons.is_empty() { "could run here".to_owned() } else { reasons.join("; ") };
        rows.push(vec![id, "-".to_owned(), why]);
    }
    table(&["workload", "pods", "why"], rows, width)
}

fn part_name(workload: &Workload) -> &str {
    workload.origin.maker().and_then(|maker| maker.part.as_deref()).unwrap_or(&workload.name)
}

/// Why the workload cannot run on the node, or why that is not known.
fn reasons(
    explainer: &Explainer,
    workload: &Workload,
    placement: &Placement,
    node: &Node,
    obstacles: &[Obstacle],
) -> Vec<String> {
    let mut reasons = Vec::new();
    for cause in explainer.causes(workload, node, obstacles) {
        reasons.push(format!("it {}", cause.text));
    }
    // An installer's assertion counts only schedulable nodes, even for a DaemonSet.
    if workload.tolerates_cordon()
        && workload.policy.needs_schedulable_match
        && placement.is_short()
        && !node.schedulable.is_possible()
    {
        reasons.push("it is unschedulable".to_owned());
    }
    if let Some(diagnosis) = &placement.outcome.diagnosis {
        for block in &diagnosis.blocks {
            reasons.push(block.phrase().unwrap_or_else(|| "the API server refuses the pod".to_owned()));
        }
    }
    if reasons.is_empty()
        && let Some(why) = placement.unverified.clone().or_else(|| workload.selects(node).unknown())
    {
        reasons.push(format!("unverified, because {}", why.reason));
    }
    reasons
}
