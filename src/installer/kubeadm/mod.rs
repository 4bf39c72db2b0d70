//! kubeadm: a node for each InitConfiguration and JoinConfiguration. `kind.rs` builds on its rules.

mod kind;

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
pub use kind::Kind;

use super::files::{self, Extent, Format, InstallerFile, is_in_group, text_at};
use super::flags::Flags;
use super::machine::{self, Machine};
use super::own_pods::{self, OwnPods, manifests};
use super::{Context, Plan};
use crate::kube::{Faults, Field, Object};
use crate::model::keys::{CONTROL_PLANE, MASTER};
use crate::model::{NodeCures, Taint, Truth, Versions};
use crate::source::{Failure, Phrase, Sources, Unknown, Value};

const GROUP: &str = "kubeadm.k8s.io";
const INIT: &str = "InitConfiguration";
const JOIN: &str = "JoinConfiguration";
const CLUSTER: &str = "ClusterConfiguration";
const NO_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";

/// Stands for a release that is not given: all since this one have the same roles.
const CURRENT: u32 = 26;

/// The keys of a control plane's labels, in Kubernetes 1.`minor`.
pub fn role_labels(minor: u32) -> &'static [&'static str] {
    match minor {
        ..20 => &[MASTER],
        20..24 => &[MASTER, CONTROL_PLANE],
        24.. => &[CONTROL_PLANE],
    }
}

fn role_taints(minor: u32) -> &'static [&'static str] {
    match minor {
        ..24 => &[MASTER],
        24 => &[MASTER, CONTROL_PLANE],
        25.. => &[CONTROL_PLANE],
    }
}

const CURES: NodeCures = NodeCures {
    label_home: "`node-labels` in a node's `kubeletExtraArgs`",
    untaint: Some("give the control plane's `nodeRegistration` the line `taints: []`"),
};

pub struct Kubeadm;

fn documents_of_kind<'a>(file: &'a InstallerFile, kind: &str) -> impl Iterator<Item = &'a Value> {
    file.documents.iter().filter(move |document| text_at(document, &["kind"]) == Some(kind))
}

impl Format for Kubeadm {
    fn installer(&self) -> &'static str {
        "kubeadm"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&[GROUP], &[INIT], &[JOIN]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        is_in_group(document, GROUP) && matches!(text_at(document, &["kind"]), Some(INIT | JOIN | CLUSTER))
    }

    fn may_be_for_a_machine(&self, words: &HashSet<&str>, _: &str) -> bool {
        [GROUP, INIT, JOIN].iter().any(|word| words.contains(word))
    }

    fn extent(&self, _: &Sources, file: &InstallerFile) -> Extent {
        let has = |kind| documents_of_kind(file, kind).next().is_some();
        if has(JOIN) && !has(INIT) { Extent::Joiner } else { Extent::FirstMachine }
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let sources = context.sources;
        let all = |kind| files.iter().flat_map(move |&file| documents_of_kind(file, kind).map(move |it| (file, it)));
        let cluster = all(CLUSTER).next();
        let stated = cluster.and_then(|(_, cluster)| cluster.get("kubernetesVersion"));
        let stated = stated.and_then(|version| machine::minor_in(&Phrase::of(sources, version)));
        let minor = stated.unwrap_or(match text_at(files[0].main(), &["apiVersion"]) {
            Some("kubeadm.k8s.io/v1beta1") => 14,
            Some("kubeadm.k8s.io/v1beta2") => 21,
            _ => CURRENT,
        });

        let mut first_machines: Vec<_> = all(INIT).collect();
        if first_machines.is_empty() {
            // A ClusterConfiguration alone stands for a first machine with the defaults.
            first_machines.extend(cluster.filter(|(file, _)| file.extent != Extent::Joiner));
        }
        let more_taints = all("KubeletConfiguration").find_map(|(_, kubelet)| may_taint_any_node(kubelet));
        let mut machines = Vec::new();
        let mut may_serve_many = false;
        for (file, document) in first_machines.into_iter().chain(all(JOIN)) {
            let faults = Faults::default();
            let settings = Field::root(document, &faults);
            machine::limit_nodes(machines.len() + 1, settings.get("kind").span())?;
            let joins = settings.get("kind").is(JOIN);
            let role_at =
                if joins { document.as_map().and_then(|map| map.entry("controlPlane")?.key.span) } else { None };
            let is_control_plane = !joins || settings.get("controlPlane").exists();
            let role = if is_control_plane { "control-plane" } else { "worker" };
            let shares_its_file = joins && file.extent != Extent::Joiner;
            let stand_in = file.stand_in() + if shares_its_file { " (join)" } else { "" };
            let mut machine = Machine::new(sources, &stand_in, role, role_at.or(settings.get("kind").span()));
            machine.has_an_old_kubelet = minor < 16;
            register(&mut machine, settings.get("nodeRegistration"), is_control_plane.then_some(minor));
            machine.node.more_taints = machine.node.more_taints.or(more_taints.clone());
            machine.add_faults(&faults, "kubeadm");
            may_serve_many |= joins && machine.node.origin.host.is_none();
            machines.push(machine);
        }

        let has_dns = all(INIT).all(|(_, init)| !skips_dns(init))
            && cluster.is_none_or(|(_, cluster)| !cluster.at(&["dns", "disabled"]).is_some_and(Value::is_truthy));
        // A file that has only the ClusterConfiguration of a lone machine is no second machine.
        let of_machines = if machines.len() == 1 { &files[..1] } else { files };
        let mut plan = Plan::of_machines(basis("kubeadm", stated), &CURES, machines);
        plan.versions = stated.map(Versions::exactly);
        if files.iter().any(|file| file.extent == Extent::FirstMachine) {
            let own = OwnPods::new(manifests!("kubeadm"), "kubeadm");
            plan.add_own(context, Truth::from(has_dns), coredns(&own, minor));
        }
        files::allow_for_other_machines(&mut plan, of_machines, context, may_serve_many);
        Ok(plan)
    }
}

fn basis(installer: &str, minor: Option<u32>) -> String {
    match minor {
        Some(minor) => format!("{installer}, Kubernetes 1.{minor}"),
        None => installer.to_owned(),
    }
}

fn skips_dns(init: &Value) -> bool {
    init.list("skipPhases").iter().any(|phase| matches!(phase.as_str(), Some("addon" | "addon/coredns")))
}

/// Every kubelet of the cluster gets the KubeletConfiguration, and its taints count only where no flag gives any.
fn may_taint_any_node(kubelet: &Value) -> Option<Arc<Unknown>> {
    let taints = kubelet.as_map()?.entry("registerWithTaints").filter(|entry| entry.value.is_truthy())?;
    let why = Unknown::new("a KubeletConfiguration may taint any node", taints.key.span);
    Some(why.remedy("give each node its taints in `nodeRegistration`").into())
}

/// The flags of `kubeletExtraArgs`, which is a mapping up to v1beta3, and a list of names and values from v1beta4.
fn kubelet_flags(sources: &Sources, arguments: Field) -> Flags {
    let Some(value) = arguments.value() else { return Flags::default() };
    if value.as_list().is_none() {
        return Flags::of_mapping(sources, value);
    }
    let mut flags = Flags::default();
    for item in arguments.items() {
        if let Some(name) = item.get("name").text() {
            flags.push(&name, machine::phrase(sources, item.get("value")).unwrap_or_default());
        }
    }
    flags
}

/// Applies a `nodeRegistration`. `control_plane` has the release, if the machine is of the control plane.
fn register(machine: &mut Machine, registration: Field, control_plane: Option<u32>) {
    if let Some(name) = machine.phrase(registration.get("name")) {
        machine.set_name(&name);
    }
    let flags = kubelet_flags(machine.sources, registration.get("kubeletExtraArgs"));
    let taints = registration.get("taints");
    if let Some(minor) = control_plane {
        for key in role_labels(minor).iter().chain([&NO_LOAD_BALANCERS]) {
            machine.add_role(key, "");
        }
        if !taints.exists() {
            for key in role_taints(minor) {
                machine.add_taint(Taint::no_schedule(key, machine.node.origin.listed_at));
            }
        }
    }
    // The list becomes the kubelet's flag, unless that is given. kubeadm itself then taints a control plane.
    if control_plane.is_some() || !flags.has("register-with-taints") {
        for taint in machine.taints_of_list(taints) {
            machine.add_taint(taint);
        }
    }
    machine.apply_kubelet_flags(&flags);
}

fn coredns(own: &OwnPods, minor: u32) -> Object {
    let mut object = own.object("coredns", None);
    let keys: &[&str] = match minor {
        ..20 => &[MASTER],
        20..26 => &[MASTER, CONTROL_PLANE],
        26.. => &[CONTROL_PLANE],
    };
    let tolerations = keys.iter().map(|key| own_pods::toleration(key, Some("")));
    own_pods::controller(&mut object).template.pod.tolerations.extend(tolerations);
    object
}
