//! k0sctl: a node for each of its hosts that runs a kubelet.

use std::path::Path;

use super::files::{Format, InstallerFile, is_in_group, text_at};
use super::flags::Flags;
use super::machine::{self, Machine};
use super::own_pods::{self, OwnPods, manifests};
use super::{Context, Plan};
use crate::kube::{Faults, Field, Unread};
use crate::model::keys::{CONTROL_PLANE, MASTER};
use crate::model::{Label, Node, NodeCures, Replicas, Taint, Truth, Versions};
use crate::source::{Failure, Phrase, Sources, Span, Unknown, Value};

const GROUP: &str = "k0sctl.k0sproject.io";
const ROLE_LABEL: &str = "node.k0sproject.io/role";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It runs no kubelet.
    Controller,
    WorkingController,
    Single,
    Worker,
}

const ROLES: [(&str, Role); 4] = [
    ("controller", Role::Controller),
    ("controller+worker", Role::WorkingController),
    ("single", Role::Single),
    ("worker", Role::Worker),
];

struct Host<'a> {
    settings: Field<'a>,
    role: Role,
    flags: Flags,
}

const CURES: NodeCures = NodeCures {
    label_home: "`--labels` in a worker's `installFlags`",
    untaint: Some("give the host `noTaints: true`"),
};

pub struct K0sctl;

impl Format for K0sctl {
    fn installer(&self) -> &'static str {
        "k0sctl"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&[GROUP]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        is_in_group(document, GROUP)
            && text_at(document, &["kind"]).is_some_and(|it| it.eq_ignore_ascii_case("cluster"))
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let sources = context.sources;
        let faults = Faults::default();
        let spec = Field::root(files[0].main(), &faults).get("spec");
        let version = spec.get("k0s").value().and_then(|k0s| k0s.get("version"));
        let minor = version.and_then(|version| machine::minor_in(&Phrase::of(sources, version)));
        machine::limit_nodes(spec.get("hosts").items().count(), spec.get("hosts").span().map(Span::start))?;
        let hosts = spec.get("hosts").items().filter(|host| !host.get("reset").flag());
        let hosts: Vec<_> = hosts.filter_map(|host| Host::read(sources, host)).collect();

        let mut machines = Vec::new();
        let mut of_controllers = Vec::new();
        for (position, host) in hosts.iter().enumerate() {
            let mut machine = host.machine(sources, position);
            if host.role == Role::Controller {
                of_controllers.extend(machine.labels_of_terms(&host.flags.items("labels")));
            } else {
                host.register(&mut machine, minor);
                machines.push(machine);
            }
        }
        if let Some(first) = machines.first_mut() {
            first.lose(of_controllers, "a host whose role is `controller` runs no kubelet, and so is not a node");
        }

        let basis = minor.map_or("k0sctl".to_owned(), |minor| format!("k0sctl, k0s 1.{minor}"));
        let mut plan = Plan::of_machines(basis, &CURES, machines);
        plan.versions = minor.map(Versions::exactly);
        plan.add_faults(&faults, "k0sctl");
        if plan.nodes.is_empty() {
            let why = Unknown::new(
                "the k0sctl file has no host that runs a kubelet",
                spec.get("hosts").span().map(Span::start),
            );
            plan.more_nodes
                .get_or_insert(why.remedy("add a worker, or give a host the role `controller+worker`").into());
        }
        add_own_pods(&mut plan, context, &hosts, minor);
        add_charts(&mut plan, files[0]);
        Ok(plan)
    }
}

impl<'a> Host<'a> {
    fn read(sources: &Sources, settings: Field<'a>) -> Option<Self> {
        let lines = settings.get("installFlags").items().filter_map(|flag| machine::phrase(sources, flag));
        let flags = Flags::parse(&Vec::from_iter(lines.map(with_its_value_whole)));
        let role = match settings.get("role").required().one_of(&ROLES)? {
            _ if flags.is_on("single").is_certain() => Role::Single,
            _ if flags.is_on("enable-worker").is_certain() => Role::WorkingController,
            role => role,
        };
        Some(Self { settings, role, flags })
    }

    fn machine<'s>(&self, sources: &'s Sources, position: usize) -> Machine<'s> {
        let Self { settings, role, .. } = self;
        let text = |path: &[&str]| Some(Phrase::of(sources, settings.value()?.at(path)?));
        let hostname = text(&["hostname"]);
        let addresses =
            ["ssh", "openSSH", "openssh", "winRM", "winrm"].iter().filter_map(|key| text(&[key, "address"]));
        let names: Vec<_> = hostname.clone().into_iter().chain(addresses).collect();
        let group = ROLES.iter().find(|(_, own)| own == role).map_or("", |(name, _)| name);
        let listed_at = settings.get("role").span();
        let mut machine = match names.iter().find_map(|name| name.known().ok()) {
            Some(host) => Machine::of_host(sources, host, group, listed_at),
            None => Machine::new(sources, &format!("host {}", position + 1), group, listed_at),
        };
        // k0sctl does not pass the name on for a single node.
        if let Some(hostname) = hostname
            && *role != Role::Single
        {
            machine.set_name(&hostname);
        }
        if ["winRM", "winrm"].iter().any(|key| settings.get(key).exists()) {
            machine.set_os("windows");
        }
        machine
    }

    fn register(&self, machine: &mut Machine, minor: Option<u32>) {
        let Self { settings, role, flags } = self;
        let of_kubelet = Flags::parse(flags.last("kubelet-extra-args"));
        let labels = machine.labels_of_terms(&flags.items("labels"));
        if of_kubelet.has("node-labels") {
            machine.lose(labels, "`--node-labels` among the kubelet's arguments replaces all of `--labels`");
        } else {
            if *role != Role::Worker {
                machine.add_role(ROLE_LABEL, "control-plane");
            }
            machine.register_labels(labels);
        }
        let has_no_taints = settings.get("noTaints").flag() || flags.is_on("no-taints").is_possible();
        if *role == Role::WorkingController && !has_no_taints {
            let key = if taints_as_master(minor) { MASTER } else { CONTROL_PLANE };
            machine.add_taint(Taint::no_schedule(key, machine.node.origin.listed_at));
        }
        machine.register_taints(&flags.items("taints"));
        machine.apply_kubelet_flags(&of_kubelet);
        machine.may_have_more(flags.more.clone());
        if flags.is_on("enable-cloud-provider").is_possible() {
            machine.add_cloud_labels();
        }

        // A controller turns k0s's own label into a role, which is how a worker gets one.
        let Some(own) = machine.node.labels.iter().find(|label| *label.key == *ROLE_LABEL).cloned() else { return };
        match own.value.text() {
            Some(role) => {
                let label = Label::known(&format!("node-role.kubernetes.io/{role}"), "true");
                machine.node.add(Label { span: own.span, secret: own.secret, ..label });
            }
            None => machine.node.more_labels = own.value.judged(|_| true).unknown(),
        }
    }
}

/// Whether k0s taints a controller with the key of a master, as it does up to 1.32.
fn taints_as_master(minor: Option<u32>) -> bool {
    minor.is_some_and(|minor| minor <= 32)
}

/// k0sctl takes all that follows a flag's name for one value, blanks and all.
fn with_its_value_whole(flag: Phrase) -> Phrase {
    match flag.raw().split_once(['=', ' ']) {
        Some((name, value)) if !value.contains(['"', '\'']) => flag.with_text(&format!("{name}='{value}'")),
        _ => flag,
    }
}

fn add_own_pods(plan: &mut Plan, context: &Context, hosts: &[Host], minor: Option<u32>) {
    let own = OwnPods::new(manifests!("k0s"), "k0s");
    let is_linux = |node: &&Node| node.labels.iter().all(|label| label.value.text() != Some("windows"));
    let nodes = plan.nodes.iter().filter(is_linux).count();
    let keys: &[&str] = if taints_as_master(minor) { &[MASTER] } else { &[MASTER, CONTROL_PLANE] };
    for name in ["coredns", "metrics-server"] {
        let mut object = own.object(name, Some(format!("give the controllers `--disable-components={name}`")));
        let controller = own_pods::controller(&mut object);
        controller.template.pod.tolerations.extend(keys.iter().map(|key| own_pods::toleration(key, None)));
        if name == "coredns" && nodes > 1 {
            controller.replicas = Replicas::Exactly(1 + nodes.div_ceil(10));
        }
        let controllers = hosts.iter().filter(|host| host.role != Role::Worker);
        let is_disabled = Truth::any(controllers.map(|host| host.flags.lists("disable-components", name)));
        plan.add_own(context, !is_disabled, object);
    }
}

/// k0s's own settings may be in the cluster's, or a document beside it.
fn add_charts(plan: &mut Plan, file: &InstallerFile) {
    let settings = file.main().at(&["spec", "k0s", "config"]).into_iter().chain(&file.documents);
    let charts = settings.filter_map(|it| it.at(&["spec", "extensions", "helm", "charts"])?.as_list()).flatten();
    for name in charts.filter_map(|chart| chart.get("name")) {
        let why = Unknown::new("the chart that k0s installs is not rendered", name.span)
            .remedy("check what it renders to: helm template CHART | nodefit check - k0sctl.yaml");
        plan.add_unread(Unread::Chart, &name.shown(), why);
    }
}
