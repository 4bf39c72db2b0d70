//! `nodefit plan`: what lands where, and why not elsewhere.

mod node;

use std::collections::BTreeSet;
use std::io::{self, Write};

pub use node::write_node;

use super::layout::{table, wrapped};
use super::totals::{Part, Totals};
use super::{printable, short};
use crate::check::Target;
use crate::model::wording::{counted, joined, listed};
use crate::model::{ALWAYS, Node, Pool, Truth, Workload};
use crate::placement::{Placement, Reason, Status};
use crate::source::Sources;

/// Each pool of nodes is a column under a letter. Further pools are left out.
const LETTERS: [&str; 8] = ["A", "B", "C", "D", "E", "F", "G", "H"];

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
    let Totals { status, placed, wanted, .. } = Totals::of(parts);
    match status {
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
