//! What the variables beside a playbook leave uncertain, while nobody has said whether that playbook is the one that
//! is run. It is found by a second analysis, in which they apply.

use std::path::Path;
use std::sync::Arc;

use super::unsettled;
use crate::ansible::VARS_FOLDERS;
use crate::check::pipeline::Analysis;
use crate::model::{Finding, Place, Rule};
use crate::placement::Placement;
use crate::source::{Sources, Unknown};

const MOST_NAMED: usize = 3;

pub fn weaken(sources: &Sources, analysis: &mut Analysis, with_them: &Analysis, folder: &Path) {
    let is_grave =
        |finding: &&Finding| finding.is_error() || matches!(finding.rule, Rule::Unverified | Rule::LockedVault);
    let is_new = |finding: &&Finding| !analysis.all_findings().any(|own| own.shares_a_key_with(finding));
    let new: Vec<_> = with_them.all_findings().filter(is_grave).filter(is_new).collect();

    let why =
        Arc::new(Unknown { reported: true, ..Unknown::new("the variables beside a playbook may change it", None) });
    let unverified = unsettled::weaken_placements(analysis, with_them, &why, is_the_same);
    let has_lost_an_error = analysis.all_findings().any(|own| own.is_error() && !with_them.has_error_like(own));
    if new.is_empty() && unverified.is_empty() && !has_lost_an_error {
        return;
    }
    unsettled::weaken_findings(analysis, with_them, "the variables beside the playbook apply");

    let shown = if folder == Path::new("") { ".".to_owned() } else { folder.display().to_string() };
    let home = if shown == "." { "this folder" } else { &shown };
    let because = format!("the variables beside the playbook in {home} may apply");
    let mut note = unsettled::note(Rule::Unverified, analysis, &unverified, &because);
    let is_one_of_them = |place: &&Place| {
        let path = sources[place.span.file].path.as_deref();
        path.is_some_and(|path| VARS_FOLDERS.iter().any(|name| path.starts_with(folder.join(name))))
    };
    let places = new.iter().flat_map(|finding| &finding.places).filter(is_one_of_them).take(MOST_NAMED);
    note =
        note.places(places.map(|place| Place::new(place.span, "this applies if that playbook is the one that is run")));
    note = note.notes(new.iter().take(MOST_NAMED).map(|finding| format!("if they apply, {}", finding.message)));
    analysis.findings.push(
        note.help(format!(
            "if you run a playbook from there, pass --playbook-dir {shown}, or set `playbook-dir` in the target"
        ))
        .help("or name the folder of the playbook that you do run, in the same way"),
    );
}

fn is_the_same(one: &Placement, other: &Placement) -> bool {
    let counts =
        |placement: &Placement| (placement.outcome.wanted, placement.outcome.placed, placement.outcome.eligible);
    // A shortfall that stands either way is an error either way.
    (one.is_short() && other.is_short()) || counts(one) == counts(other)
}
