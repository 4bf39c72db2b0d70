//! Findings that would read the same are shown as one, with the lines of all.

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::model::Finding;

/// The gravest come first. Only a report needs this: `Finding::keys` says which findings are the same one.
pub fn grouped(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.severity);
    let mut by_headline = IndexMap::<_, Finding>::new();
    for finding in findings {
        match by_headline.entry((finding.rule, finding.message.clone())) {
            Entry::Occupied(mut known) => known.get_mut().absorb(finding),
            Entry::Vacant(slot) => _ = slot.insert(finding),
        }
    }
    by_headline.into_values().map(Finding::without_repeats).collect()
}
