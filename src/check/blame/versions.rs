//! Tells an error that holds for any installer from one that rests on an assumed version.

use super::Variants;
use crate::check::pipeline::Analysis;
use crate::installer::playbook::{Basis, Guess, Playbook, Release, Version};
use crate::model::wording::listed;
use crate::model::{Finding, Place, Rule, Severity, Subject};
use crate::source::Failure;
use foldhash::HashSet;

/// Gives a claim that no line asks for the line of the release, where a comment can silence it.
pub fn point_at_the_release(version: &Version, analysis: &mut Analysis) {
    let Some(span) = version.basis.span() else { return };
    for finding in &mut analysis.findings {
        if finding.rule == Rule::UnboundClaim && finding.places.is_empty() {
            finding.places.push(Place::new(span, "this release deploys it by default"));
        }
    }
}

/// Adds to each error's help the versions for which it would not be one.
pub fn name_other_versions(variants: Variants, version: &Version, analysis: &mut Analysis) -> Result<(), Failure> {
    if analysis.errors().next().is_none() {
        return Ok(());
    }
    if version.build.is_assumed() && variants.playbook.installer.profile().builds_differ {
        name_first_builds(variants, analysis)?;
    }
    let Basis::Guess(guess) = &version.basis else { return Ok(()) };
    weaken_refusals(variants.playbook, guess, analysis);
    if analysis.errors().next().is_none() {
        return Ok(());
    }
    let mut others = Vec::new();
    for release in &guess.near {
        others.push((release, variants.with_build(release.last_build())?));
    }
    let release = version.build.release();
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error()) {
        let spared: Vec<_> = others.iter().filter(|(_, other)| !other.has_error(error)).map(|(it, _)| **it).collect();
        if !spared.is_empty() {
            error.help.push(on_other_releases(release, &spared));
        }
    }
    Ok(())
}

/// A failed check that some possible release would pass is only a warning. The exception is where every release fails,
/// each on checks of its own: those stay errors, or the verdict would be a pass.
fn weaken_refusals(playbook: &Playbook, guess: &Guess, analysis: &mut Analysis) {
    let is_a_refusal = |finding: &Finding| finding.is_error() && matches!(finding.subject, Some(Subject::Check(_)));
    let mut refusals: Vec<_> = analysis.findings.iter_mut().filter(|finding| is_a_refusal(finding)).collect();
    if refusals.is_empty() {
        return;
    }
    let release = playbook.build.release();
    for refusal in refusals.extract_if(.., |refusal| playbook.needs_named_release(refusal)) {
        refusal.severity = Severity::Warning;
        refusal.help.push(format!(
            "release {release} is a guess, and a later build may accept this: name your release with --release"
        ));
    }

    let mut others = Vec::new();
    for other in &guess.possible {
        let mut errors = playbook.with_build(other.last_build()).refusals();
        errors.retain(|error| !playbook.needs_named_release(error));
        others.push((other, errors.iter().flat_map(Finding::keys).collect::<HashSet<_>>()));
    }
    let spared_by = |refusal: &Finding| -> Vec<Release> {
        let keys = refusal.keys();
        others.iter().filter(|(_, errors)| !keys.iter().any(|key| errors.contains(key))).map(|(it, _)| **it).collect()
    };
    let one_is_certain = refusals.iter().any(|refusal| spared_by(refusal).is_empty());
    if !one_is_certain && others.iter().all(|(_, errors)| !errors.is_empty()) {
        return;
    }
    for refusal in refusals {
        let spared = spared_by(refusal);
        if !spared.is_empty() {
            refusal.severity = Severity::Warning;
            refusal.suggestions.clear();
            refusal.help.push(on_other_releases(release, &spared));
        }
    }
}

fn on_other_releases(guessed: Release, spared: &[Release]) -> String {
    let spared = match spared {
        [first, _, .., last] if (last.1 - first.1) as usize == spared.len() - 1 => format!("{first} to {last}"),
        _ => listed(spared, 6),
    };
    format!("release {guessed} is a guess, and on {spared} this is not an error: name your release with --release")
}

fn name_first_builds(variants: Variants, analysis: &mut Analysis) -> Result<(), Failure> {
    let playbook = variants.playbook;
    let release = playbook.build.release();
    let first = playbook.with_build(release.first_build());
    let earliest = variants.pipeline.run(Some(&first))?;
    let mut later_errors: Vec<_> =
        analysis.findings.iter_mut().filter(|finding| finding.is_error() && !earliest.has_error(finding)).collect();

    // Between two turning points every build gives the same answer.
    let mut points = vec![first.build.clone()];
    points.extend(
        playbook
            .trail()
            .turning_points
            .union(&first.trail().turning_points)
            .filter(|&point| *point > first.build)
            .cloned(),
    );
    for pair in points.windows(2).rev() {
        if later_errors.is_empty() {
            break;
        }
        let before = variants.with_build(pair[0].clone())?;
        let point = &pair[1];
        for error in later_errors.extract_if(.., |error| !before.has_error(error)) {
            error.help.push(format!("the last {release} build is assumed, and this is an error only from {point}: name yours with --installer-version"));
        }
    }
    Ok(())
}
