//! What is particular to openshift-ansible, and does not fit in its profile.

mod host_labels;
mod node_groups;
mod nodes;
mod version;

pub use nodes::nodes;
pub use version::{guessed_release, stated_release};

use super::settings::Settings;
use crate::model::keys::MASTER;
use crate::model::{Finding, Rule, Workload};

const INFRA: &str = "node-role.kubernetes.io/infra";
const COMPUTE: &str = "node-role.kubernetes.io/compute";

/// Early builds with node groups could look for a label before the `sync` DaemonSet had applied it.
pub fn label_race(settings: Settings, workload: &Workload, assertion: &str) -> Option<Finding> {
    if !settings.behaves("label-race") {
        return None;
    }
    let term = workload.selector.terms.iter().find(|term| !term.label.is_built_in())?;
    let finding =
        Finding::warning(Rule::InstallerBug, "this build may look for a node's labels before they have arrived")
            .at(term.label.span, "this selector is right, but its labels are applied in the background")
            .anchored(term.set_at)
            .note(format!("depending on timing, the playbook may stop at: {assertion}"))
            .help(
                "use 3.11.0-0.22.0 or later (on 3.10, 3.10.42), which waits for the labels; or run the playbook again",
            );
    Some(finding.about([&workload.id]))
}
