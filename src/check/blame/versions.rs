//! Tells an error that holds for any installer from one that rests on an assumed version.

use super::Variants;
use crate::check::pipeline::Analysis;
use crate::installer::playbook::{Basis, Version};
use crate::model::wording::listed;
use crate::model::{Place, Rule};
use crate::source::Failure;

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
    let Basis::Guess(_, alternatives) = &version.basis else { return Ok(()) };
    let mut others = Vec::new();
    for release in alternatives {
        others.push((release, variants.with_build(release.last_build())?));
    }
    let release = version.build.release();
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error()) {
        let spared = listed(others.iter().filter(|(_, other)| !other.has_error(error)).map(|(release, _)| release), 4);
        if !spared.is_empty() {
            error.help.push(format!(
                "release {release} is a guess, and on {spared} this is no error: settle it with --release"
            ));
        }
    }
    Ok(())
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
