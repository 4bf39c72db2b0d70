//! One Talos machine's configuration, as its patches leave it, into its node.

use std::sync::Arc;

use crate::installer::files::text_at;
use crate::installer::flags::Flags;
use crate::installer::kubelet;
use crate::installer::machine::{self, Machine};
use crate::kube::{Faults, Field};
use crate::model::keys::CONTROL_PLANE;
use crate::model::{Finding, Label, Rule, Subject, Taint, Truth};
use crate::source::patch::{self, Lists};
use crate::source::{Phrase, Sources, Unknown, Value, mapping};

/// The keys that give a node its labels and taints.
pub const NODE_KEYS: [&str; 8] = [
    "nodeLabels",
    "nodeTaints",
    "node-labels",
    "register-with-taints",
    "registerWithTaints",
    "allowSchedulingOnControlPlanes",
    "allowSchedulingOnMasters",
    "KubeNodeConfig",
];

/// From this release a worker's kubelet registers with the machine's taints.
const REGISTERS_TAINTS: u32 = 14;

pub fn bears_on_a_node(text: &str) -> bool {
    NODE_KEYS.iter().any(|key| text.contains(key))
}

pub fn is_of_a_control_plane(settings: &Value) -> bool {
    matches!(text_at(settings, &["machine", "type"]), Some("controlplane" | "init"))
}

#[derive(Clone)]
pub struct Configuration {
    /// The main document. Each further one is in it, under its kind.
    settings: Value,
    /// The release of Talos, if something other than the settings gives it.
    pub minor: Option<u32>,
    /// Why a patch that bears on the node could not be applied.
    pub unknown_patch: Option<Arc<Unknown>>,
    /// Labels that were written for it, and have been replaced.
    pub replaced: Option<Value>,
}

impl Default for Configuration {
    fn default() -> Self {
        Self { settings: mapping([]), minor: None, unknown_patch: None, replaced: None }
    }
}

impl Configuration {
    /// Takes a part of a configuration, or a list of JSON operations.
    pub fn patch(&mut self, patch: &Value) {
        // SOPS makes one value of a file that it takes for binary.
        let whole = if patch.get("sops").is_some() { patch.get("data").unwrap_or(patch) } else { patch };
        if let Err(why) = whole.known() {
            self.unknown_patch.get_or_insert(why);
        } else if let Some(operations) = patch.as_list() {
            for operation in operations {
                self.settings = patch::operate(&self.settings, operation);
            }
        } else if let Some(kind) = text_at(patch, &["kind"]) {
            self.settings = patch::merge(&self.settings, &mapping([(kind, Some(patch.clone()))]), Lists::Append);
        } else if patch.as_map().is_some() {
            self.settings = patch::merge(&self.settings, patch, Lists::Append);
        }
    }

    pub fn is_control_plane(&self) -> bool {
        is_of_a_control_plane(&self.settings)
    }

    pub fn has_dns(&self) -> Truth {
        let is = |path: &[&str], state: bool| match self.settings.at(path).map(Value::known) {
            Some(Ok(flag)) => Truth::from(flag.is_truthy() == state),
            Some(Err(why)) => Truth::Maybe(why),
            None => Truth::No,
        };
        !Truth::any([is(&["cluster", "coreDNS", "disabled"], true), is(&["KubeCoreDNSConfig", "enabled"], false)])
    }

    /// The items of a list under `cluster`.
    pub fn of_cluster(&self, key: &str) -> &[Value] {
        self.settings.at(&["cluster", key]).and_then(Value::as_list).unwrap_or_default()
    }

    pub fn machine<'a>(&self, sources: &'a Sources, stand_in: &str) -> Machine<'a> {
        let faults = Faults::default();
        let root = Field::root(&self.settings, &faults);
        let (settings, of_node) = (root.get("machine"), root.get("KubeNodeConfig"));
        let types = [("controlplane", true), ("init", true), ("worker", false), ("join", false)];
        let is_control_plane = settings.get("type").one_of(&types).unwrap_or(false);
        let role = if is_control_plane { "control-plane" } else { "worker" };
        let mut machine = Machine::new(sources, stand_in, role, settings.get("type").span());
        self.give_name(&mut machine);

        if is_control_plane {
            machine.add_role(CONTROL_PLANE, "");
            let cluster = root.get("cluster");
            let allows = cluster.get("allowSchedulingOnControlPlanes").or(cluster.get("allowSchedulingOnMasters"));
            // A KubeNodeConfig spells the taint out, and an unknown setting leaves all the taints unknown.
            if !allows.flag() && !of_node.exists() && faults.placeholder.borrow().is_none() {
                machine.add_taint(Taint::no_schedule(CONTROL_PLANE, allows.span().or(machine.node.origin.listed_at)));
            }
        }
        let kubelet = settings.get("kubelet");
        if let Some(arguments) = kubelet.get("extraArgs").or(root.get("KubeletConfig").get("extraArgs")).value() {
            machine.apply_kubelet_flags(&Flags::of_mapping(sources, arguments));
        }
        let of_kubelet = kubelet.get("extraConfig").or(root.get("KubeletConfig").get("config"));
        for taint in machine.taints_of_list(of_kubelet.get("registerWithTaints")) {
            machine.add_taint(taint);
        }
        if self.settings.at(&["cluster", "externalCloudProvider", "enabled"]).is_some_and(Value::is_truthy) {
            machine.add_cloud_labels();
        }

        let labels = machine.labels_of_mapping(settings.get("nodeLabels").or(of_node.get("labels")));
        let taints = taints(&mut machine, settings.get("nodeTaints").or(of_node.get("taints")));
        self.update_node(&mut machine, labels, taints);
        if let Some(replaced) = &self.replaced {
            machine.lose_mapping(replaced, "a node that has `nodeLabels` of its own gets none of these");
        }
        machine.add_faults(&faults, "Talos");
        machine.may_have_more(self.unknown_patch.clone());
        machine
    }

    /// The node's name is the hostname without its domain, unless the settings ask for that.
    fn give_name(&self, machine: &mut Machine) {
        let at = |paths: [&[&str]; 2]| paths.into_iter().find_map(|path| self.settings.at(path));
        let Some(hostname) = at([&["HostnameConfig", "hostname"], &["machine", "network", "hostname"]]) else { return };
        let hostname = Phrase::of(machine.sources, hostname);
        let keeps_domain = at([&["machine", "kubelet", "registerWithFQDN"], &["KubeNodeConfig", "registerWithFQDN"]]);
        match hostname.split_once('.') {
            Some((name, _)) if !keeps_domain.is_some_and(Value::is_truthy) => machine.set_name(&name),
            _ => machine.set_name(&hostname),
        }
    }

    fn minor(&self, sources: &Sources) -> Option<u32> {
        if self.settings.get("KubeNodeConfig").is_some() {
            return Some(REGISTERS_TAINTS);
        }
        let image = self.settings.at(&["machine", "install", "image"]);
        self.minor.or_else(|| machine::minor_in(&Phrase::of(sources, image?)))
    }

    /// Talos writes the labels and taints to the Node in one update. A worker has only its kubelet's rights for that,
    /// so
    /// the API server may refuse the whole update.
    fn update_node(&self, machine: &mut Machine, labels: Vec<Label>, taints: Vec<Taint>) {
        for label in &labels {
            machine.is_malformed(label, "Talos would refuse the configuration");
        }
        let minor = self.minor(machine.sources);
        if minor.is_some_and(|minor| minor >= REGISTERS_TAINTS) || self.is_control_plane() {
            for taint in &taints {
                machine.add_taint(taint.clone());
            }
        }
        let is_new = |taint: &&Taint| machine.node.taints.iter().all(|own| own.to_string() != taint.to_string());
        let new_taint = taints.iter().find(is_new);
        let reserved = labels.iter().find(|label| kubelet::is_reserved(&label.key) && !self.is_control_plane());
        let warning = match (reserved, new_taint) {
            (Some(label), _) => {
                let message = format!("a Talos worker may not give itself the label `{}`", label.shown_key());
                Finding::warning(Rule::RefusedLabel, message)
                    .at(label.span, "this key is reserved for an administrator")
                    .concerning(Subject::Label(label.to_string().into()))
                    .help(kubelet::way_around(label))
            }
            (None, Some(taint)) => {
                Finding::warning(Rule::RefusedLabel, "before Talos 1.14, a worker may not taint itself")
                    .at(taint.span, "its kubelet does not register with this taint")
                    .help("give the taint under `machine.kubelet.extraConfig.registerWithTaints` too")
            }
            (None, None) => {
                for label in labels {
                    machine.add_label(label);
                }
                return;
            }
        };

        let has_other_rules =
            self.settings.at(&["cluster", "apiServer", "extraArgs", "disable-admission-plugins"]).is_some();
        if has_other_rules || (reserved.is_none() && minor.is_none()) {
            let why =
                Unknown::new("the files do not say whether a Talos worker may change its own node", warning.span());
            machine.may_have_more(Some(why.remedy(&warning.help[0]).into()));
            return;
        }
        let outcome =
            "the API server refuses Talos's update, so the node joins with none of its `nodeLabels` and `nodeTaints`";
        machine.findings.push(warning.note(outcome));
        machine.lose(labels, "the node never gets this: the API server refuses the update that has it");
    }
}

/// A mapping from each key to `value:Effect`, or to the effect alone.
fn taints(machine: &mut Machine, mapping: Field) -> Vec<Taint> {
    let mut taints = Vec::new();
    for (key, field) in mapping.entries() {
        match machine.phrase(field).unwrap_or_default().known() {
            Ok(rest) => {
                let text = if rest.contains(':') { format!("{key}={rest}") } else { format!("{key}:{rest}") };
                match Taint::parse(&text, field.span()) {
                    Ok(taint) => taints.push(taint),
                    Err(fault) => field.refuse(&format!("is not a valid taint: {fault}"), None),
                }
            }
            Err(why) => machine.node.more_taints = Some(why),
        }
    }
    taints
}
