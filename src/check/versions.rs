//! Tells an error that holds for any installer from one that rests on an assumed version.

use super::analysis::{Analyser, Analysis};
use crate::installer::playbook::{Basis, Installer, Version};
use crate::model::wording::listed;
use crate::model::{Finding, Place, Rule};

pub fn describe(installer: &Installer, version: &Version) -> String {
    let (name, build) = (&installer.name, &version.build);
    let basis = match version.basis {
        Basis::Flag => String::new(),
        Basis::Variable(variable, _) => format!(" from {variable}"),
        Basis::Guess(how, _) => format!(" {how}"),
    };
    let is_last = build.is_assumed() && installer.builds_differ;
    format!("{name} {build}{basis}{}", if is_last { ", last build" } else { "" })
}

/// A claim that no line asks for gets the line of the release, where a comment can silence it.
pub fn blame_defaults(version: &Version, analysis: &mut Analysis) {
    let unplaced = |finding: &&mut Finding| finding.rule == Rule::UnboundClaim && finding.places.is_empty();
    for finding in analysis.findings.iter_mut().filter(unplaced) {
        finding.places.extend(version.basis.span().map(|span| Place::new(span, "this release deploys it by default")));
    }
}

/// Adds to each error's help the versions for which it would not be one.
pub fn remark(analyser: Analyser, version: &Version, analysis: &mut Analysis) {
    if analysis.errors().next().is_none() {
        return;
    }
    if version.build.is_assumed() && analyser.installer.builds_differ {
        name_first_builds(analyser, analysis);
    }
    let Basis::Guess(_, alternatives) = &version.basis else { return };
    let others: Vec<_> = alternatives
        .iter()
        .map(|release| (release, Analyser { build: &release.last_build(), ..analyser }.run()))
        .collect();
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error()) {
        let spared = listed(others.iter().filter(|(_, other)| !other.has_error(error)).map(|(release, _)| release), 4);
        if !spared.is_empty() {
            let release = version.build.release();
            error.help.push(format!(
                "release {release} is a guess, and on {spared} this is no error: settle it with --release"
            ));
        }
    }
}

fn name_first_builds(analyser: Analyser, analysis: &mut Analysis) {
    let release = analyser.build.release();
    let first = release.first_build();
    let earliest = Analyser { build: &first, ..analyser }.run();
    let mut pending: Vec<_> =
        analysis.findings.iter_mut().filter(|finding| finding.is_error() && !earliest.has_error(finding)).collect();
    let points = analysis.trail.turning_points.union(&earliest.trail.turning_points).filter(|&point| *point > first);
    let points: Vec<_> = std::iter::once(&first).chain(points).collect();
    // Between two turning points every build gives the same answer.
    for pair in points.windows(2).rev() {
        if pending.is_empty() {
            break;
        }
        let before = Analyser { build: pair[0], ..analyser }.run();
        for error in pending.extract_if(.., |error| !before.has_error(error)) {
            let point = pair[1];
            error.help.push(format!("the last {release} build is assumed, and this is an error only from {point}: name yours with --installer-version"));
        }
    }
}
