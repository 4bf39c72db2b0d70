//! A component that labels nodes for itself replaces a label of the same key.

use indexmap::{IndexMap, IndexSet};

use crate::model::wording::{counted, listed};
use crate::model::{Finding, Label, Rule};
use crate::placement::Scene;
use crate::source::Span;

struct Relabelling<'a> {
    new: &'a Label,
    /// One for each node.
    replaced: Vec<&'a Label>,
    first_node_at: Option<Span>,
}

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut by_component_and_key = IndexMap::new();
    for node in &scene.cluster.nodes {
        for new in node.labels.iter().filter(|label| label.added_by.is_some()) {
            let Some(old) = node.labels.iter().find(|old| replaces(new, old)) else { continue };
            let first = Relabelling { new, replaced: Vec::new(), first_node_at: node.origin.listed_at };
            by_component_and_key.entry((&new.added_by, &new.key)).or_insert(first).replaced.push(old);
        }
    }
    by_component_and_key.into_values().map(finding).collect()
}

fn replaces(new: &Label, old: &Label) -> bool {
    old.key == new.key && old.steps.end == new.steps.start && !old.value.equals(&new.value).is_possible()
}

fn finding(Relabelling { new, replaced, first_node_at }: Relabelling) -> Finding {
    let component = new.added_by.as_deref().unwrap_or_default();
    let lost: IndexSet<_> = replaced.iter().map(ToString::to_string).collect();
    let message = format!("installing {component} relabels {} as {new}", counted(replaced.len(), "node"));
    Finding::warning(Rule::OverwrittenLabel, message)
        .at(new.span, "the installer writes this on the nodes; it does not choose among them")
        .at(replaced[0].span.or(first_node_at), format!("{} is lost here", replaced[0]))
        .note(format!("from then on nothing can select {} on those nodes", listed(lost, 4)))
        .help(format!("give {component} a label key of its own"))
}
