//! The rule `overridden-setting`, which is proved: without the override, the error is gone.

use indexmap::IndexMap;

use super::Variants;
use crate::check::pipeline::Analysis;
use crate::installer::playbook::Override;
use crate::model::{Finding, Place, Rule};
use crate::source::Failure;

/// Each try is a whole analysis.
const MOST_TRIED_ALONE: usize = 6;

pub fn explain(variants: Variants, analysis: &mut Analysis) -> Result<(), Failure> {
    if analysis.errors().next().is_none() {
        return Ok(());
    }
    let trail = variants.playbook.trail();
    let mut by_variable = IndexMap::<_, Vec<&Override>>::new();
    for pair in trail.overrides.values() {
        by_variable.entry((&pair.winner.name, pair.above.len())).or_default().push(pair);
    }
    for mut pairs in by_variable.into_values() {
        pairs.sort_by_key(|pair| pair.is_refinement);
        let mut explained = false;
        for pair in pairs.iter().take(MOST_TRIED_ALONE) {
            explained |= try_without(variants, analysis, std::slice::from_ref(pair))?;
        }
        if !explained && pairs.len() > 1 {
            try_without(variants, analysis, &pairs)?;
        }
    }
    Ok(())
}

/// Whether some error goes with these overrides. Each that does gets a warning.
fn try_without(variants: Variants, analysis: &mut Analysis, pairs: &[&Override]) -> Result<bool, Failure> {
    let winners = pairs.iter().flat_map(|pair| pair.above.iter().copied()).collect();
    let other = variants.with_resolver(variants.playbook.resolver.without(winners))?;
    let unverified =
        |analysis: &Analysis| analysis.placements.iter().filter(|placement| placement.unverified.is_some()).count();
    // What was done on purpose is not to blame if undoing it breaks something else.
    let is_needed = pairs.iter().any(|pair| pair.is_refinement) && other.has_error_beyond(analysis);
    if is_needed || unverified(&other) > unverified(analysis) {
        return Ok(false);
    }
    let loser = |pair: &&Override| Place::new(pair.loser.span(), "this would work, but is overridden");
    let mut warnings = Vec::new();
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error() && !other.has_error(finding)) {
        let message = format!("a setting of `{}` that would work is overridden", pairs[0].winner.name);
        let warning = Finding::warning(Rule::OverriddenSetting, message)
            .places(pairs.iter().flat_map(|pair| [Place::new(pair.winner.span(), "this setting wins"), loser(pair)]))
            .about(&error.workloads)
            .note(format!("that is why {}", error.message))
            .help("keep one of the two: the winner replaces the other whole, even if both are mappings");
        warnings.push(warning);
        *error = error.clone().places(pairs.iter().map(|pair| loser(pair).minor()));
    }
    let explained = !warnings.is_empty();
    analysis.findings.extend(warnings);
    Ok(explained)
}
