//! One mistake may be in several targets, as one in a base is in each overlay. It is reported once.

use indexmap::IndexMap;

use crate::check::Target;
use crate::model::Finding;
use crate::model::wording::listed;
use crate::source::Sources;

pub struct SharedFinding<'a> {
    /// As the first of its targets has it.
    pub finding: &'a Finding,
    pub targets: Vec<&'a Target>,
}

/// The gravest come first.
pub fn findings<'a>(sources: &Sources, targets: &'a [Target]) -> Vec<SharedFinding<'a>> {
    let mut by_key = IndexMap::<_, SharedFinding>::new();
    for target in targets {
        // A target's own findings are distinct, even where they have one place.
        let mut seen = foldhash::HashMap::<_, usize>::default();
        for finding in &target.findings {
            // Each target reads a file anew, so its places are compared by their addresses.
            let sites: Vec<_> = finding.sites().into_iter().map(|span| sources.address(span)).collect();
            let words = finding.places.first().map_or(&finding.message, |place| &place.message);
            let key = (finding.rule, finding.severity, sites, words);
            let repeat = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            by_key.entry((key, repeat)).or_insert(SharedFinding { finding, targets: Vec::new() }).targets.push(target);
        }
    }
    let mut findings: Vec<_> = by_key.into_values().collect();
    findings.sort_by_key(|shared| shared.finding.severity);
    findings
}

impl SharedFinding<'_> {
    /// Names its targets.
    pub fn whereabouts(&self) -> String {
        format!("in {}", listed(self.targets.iter().map(|target| &target.name), 4))
    }
}
