//! One mistake may be in several targets, as one in a base is in each overlay. It is reported once.

use indexmap::IndexMap;

use crate::check::Target;
use crate::model::Finding;
use crate::model::wording::{listed, target_title};
use crate::source::{Sources, Span};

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
            let occurrence = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            by_key
                .entry((key, occurrence))
                .or_insert(SharedFinding { finding, targets: Vec::new() })
                .targets
                .push(target);
        }
    }
    let mut findings: Vec<_> = by_key.into_values().collect();
    findings.sort_by_key(|shared| shared.finding.severity);
    findings
}

/// For formats that show a finding at one place: a copy for each file that has to be edited, with its first target.
pub fn by_site<'a>(sources: &Sources, targets: &'a [Target]) -> Vec<(&'a Target, Finding)> {
    let mut copies = Vec::new();
    for shared in findings(sources, targets) {
        let mut finding = shared.finding.clone();
        if targets.len() > 1 {
            finding.notes.insert(0, shared.whereabouts());
        }
        let further_sites = finding.sites().into_iter().skip(1);
        let others: Vec<_> = further_sites.map(|site| in_file_of(site, &finding)).collect();
        copies.push((shared.targets[0], finding));
        copies.extend(others.into_iter().map(|other| (shared.targets[0], other)));
    }
    copies
}

/// With only the places in the site's file, the site first. The fix stays with the first copy.
fn in_file_of(site: Span, finding: &Finding) -> Finding {
    let mut places: Vec<_> = finding.places.iter().filter(|place| place.span.file == site.file).cloned().collect();
    places.sort_by_key(|place| place.span != site);
    Finding {
        places,
        notes: finding.notes.clone(),
        help: finding.help.clone(),
        ..Finding::new(finding.rule, finding.severity, &finding.message)
    }
}

impl SharedFinding<'_> {
    /// Names its targets.
    pub fn whereabouts(&self) -> String {
        format!("in {}", listed(self.targets.iter().map(|target| target_title(&target.name)), 4))
    }
}
