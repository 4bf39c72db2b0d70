use indexmap::IndexMap;

use crate::model::wording::{counted, listed};
use crate::model::{Finding, Label, Rule};
use crate::placement::Scene;
use crate::source::Span;

/// A component that labels nodes for itself replaces a label of the same key.
pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut by_adder = IndexMap::<_, (&Label, Vec<&Label>, Option<Span>)>::new();
    for node in &scene.cluster.nodes {
        for new in node.labels.iter().filter(|label| label.added_by.is_some()) {
            let is_replaced = |old: &&Label| {
                old.key == new.key && old.steps.end == new.steps.start && !old.value.equals(&new.value).is_possible()
            };
            if let Some(old) = node.labels.iter().find(is_replaced) {
                by_adder
                    .entry((&new.added_by, &new.key))
                    .or_insert((new, Vec::new(), node.origin.listed_at))
                    .1
                    .push(old);
            }
        }
    }
    let finding = |(new, replaced, listing): (&Label, Vec<&Label>, Option<Span>)| {
        let adder = new.added_by.as_deref().unwrap_or_default();
        let lost: indexmap::IndexSet<_> = replaced.iter().map(ToString::to_string).collect();
        Finding::warning(
            Rule::OverwrittenLabel,
            format!("installing {adder} relabels {} as {new}", counted(replaced.len(), "node")),
        )
        .at(new.span, "the installer writes this on the nodes; it does not choose among them")
        .at(replaced[0].span.or(listing), format!("{} is lost here", replaced[0]))
        .note(format!("from then on nothing can select {} on those nodes", listed(lost, 4)))
        .help(format!("give {adder} a label key of its own"))
    };
    by_adder.into_values().map(finding).collect()
}
