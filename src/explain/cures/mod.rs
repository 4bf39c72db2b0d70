//! The cures of a shortfall. Those in `causes/` are changes to a manifest, and these replace them where there is none.

mod inventory;
mod own_pods;
mod selectors;
mod starlingx;

use super::shortfall::{Shortfall, has_an_affinity};
use crate::installer::Wording;
use crate::model::{Finding, MadeBy, Rule, Source};

pub fn add(finding: Finding, shortfall: &Shortfall, wording: &Wording) -> Finding {
    let workload = shortfall.first();
    let cures = match &workload.origin.source {
        // An affinity is written in an inventory as it is in a manifest.
        Source::Component(_) if !has_an_affinity(workload) => alternatives(inventory::cures(shortfall, wording)),
        Source::Resource(maker) if maker.made_by == MadeBy::Installer => alternatives(own_pods::cures(shortfall)),
        _ if workload.is_of_starlingx() => starlingx::cures(shortfall),
        _ => Vec::new(),
    };
    if !cures.is_empty() {
        return Finding { help: cures, ..finding };
    }
    let first = shortfall.members[0];
    // A pod whose claim has no volume is helped by a volume, and that is said already.
    if !first.is_partly_placed() || shortfall.rule == Rule::UnboundClaim {
        return finding;
    }
    match first.count_at() {
        Some(_) => finding.help(format!(
            "add a node that suits it, or lower the number of pods to {}",
            first.placement.outcome.placed
        )),
        None => finding.help("add a node that suits it"),
    }
}

/// Puts "or" before each cure but the first.
pub fn alternatives(mut cures: Vec<String>) -> Vec<String> {
    for cure in cures.iter_mut().skip(1) {
        cure.insert_str(0, "or ");
    }
    cures
}
