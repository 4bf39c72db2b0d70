//! The rule `overridden-setting`, which is proved: without the override, the error is gone.

use indexmap::IndexMap;

use super::analysis::{Analyser, Analysis};
use crate::inventory::Definition;
use crate::model::{Finding, Place, Rule};

/// A definition in force, and the one that it replaces.
type Override<'a> = &'a (Definition, Definition);

/// Each try is a whole analysis.
const MOST_TRIED_ALONE: usize = 6;

pub fn explain(analyser: Analyser, analysis: &mut Analysis) {
    if analysis.errors().next().is_none() {
        return;
    }
    let overrides = std::mem::take(&mut analysis.trail.overrides);
    let mut by_variable = IndexMap::<_, Vec<Override>>::new();
    for pair in overrides.values() {
        by_variable.entry(&pair.0.name).or_default().push(pair);
    }
    for mut pairs in by_variable.into_values() {
        // Replacing a value in the same file is likelier to be a slip than doing so from another.
        pairs.sort_by_key(|(winner, loser)| winner.name_span.file != loser.name_span.file);
        let mut explained = false;
        for pair in pairs.iter().take(MOST_TRIED_ALONE) {
            explained |= try_without(analyser, analysis, std::slice::from_ref(pair));
        }
        if !explained && pairs.len() > 1 {
            try_without(analyser, analysis, &pairs);
        }
    }
}

fn try_without(analyser: Analyser, analysis: &mut Analysis, pairs: &[Override]) -> bool {
    let resolver = analyser.resolver.without(pairs.iter().map(|(winner, _)| winner.name_span).collect());
    let other = Analyser { resolver: &resolver, ..analyser }.run();
    let doubts = |analysis: &Analysis| analysis.placements.iter().filter(|placement| placement.doubt.is_some()).count();
    if other.errors().any(|error| !analysis.has_error(error)) || doubts(&other) > doubts(analysis) {
        return false;
    }
    let places = |(winner, loser): &Override| {
        [Place::new(winner.span(), "this wins"), Place::new(loser.span(), "this would work, but is overridden")]
    };
    let mut warnings = Vec::new();
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error() && !other.has_error(finding)) {
        let warning = Finding::warning(
            Rule::OverriddenSetting,
            format!("a setting of `{}` that would work is overridden", pairs[0].0.name),
        )
        .places(pairs.iter().flat_map(places))
        .about(&error.workloads)
        .note(format!("that is why {}", error.message))
        .help("keep one of the two: the winner replaces the other whole, even if both are mappings");
        warnings.push(warning);
        *error = error.clone().places(pairs.iter().map(|pair| places(pair)[1].clone()));
    }
    let explained = !warnings.is_empty();
    analysis.findings.extend(warnings);
    explained
}
