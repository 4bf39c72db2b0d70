//! What a locked vault leaves uncertain. It is found by a second analysis, in which each variable that the vault could
//! set is unknown: only what holds there too is sure.

use super::unsettled;
use crate::ansible::{Resolver, Vault};
use crate::check::pipeline::Analysis;
use crate::model::{Place, Rule, Truth};

/// `with_unknowns` was made with `resolver`, which distrusts the vaults.
pub fn weaken(analysis: &mut Analysis, mut with_unknowns: Analysis, resolver: &Resolver) {
    let files = resolver.locked_files_met();
    if files.is_empty() {
        return;
    }
    with_unknowns.explain(None);
    unsettled::weaken_findings(analysis, &with_unknowns, "the locked vault changes it");
    let why = Vault::unknown_while_locked();
    let unverified =
        unsettled::weaken_placements(analysis, &with_unknowns, &why, |one, other| one.is_short() == other.is_short());
    loosen_nodes(analysis, with_unknowns);

    let note = unsettled::note(Rule::LockedVault, analysis, &unverified, "a vaulted file of variables was not read")
        .places(files.into_iter().map(|span| Place::new(span, "this is locked, and may set any variable")))
        .help(resolver.vault.remedy())
        .help("or, if no vault sets what the installer places pods by, put `vaults-hold-only-secrets = true` in nodefit.toml");
    analysis.findings.push(note);
}

/// For `plan` and `drill`, which look at the nodes again.
fn loosen_nodes(analysis: &mut Analysis, with_unknowns: Analysis) {
    for (node, other) in analysis.cluster.nodes.iter_mut().zip(with_unknowns.cluster.nodes.to_vec()) {
        node.more_labels = node.more_labels.take().or(other.more_labels);
        node.more_taints = node.more_taints.take().or(other.more_taints);
        if matches!(other.schedulable, Truth::Maybe(_)) {
            node.schedulable = other.schedulable;
        }
    }
}
