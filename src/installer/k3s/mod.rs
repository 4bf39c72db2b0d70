//! k3s and RKE2. Whatever starts them, each host comes down to its flags, which give its node and the add-ons.

mod add_ons;
mod config_file;
mod dumped;
mod inventory;
mod k3d;
mod playbooks;
mod roles;
mod service_lb;
mod variables;

use add_ons::AddOns;
pub use config_file::ConfigFile;
pub use dumped::Dumped;
pub use inventory::Playbook;
pub use k3d::K3d;
pub use roles::{ROLES, Role};

use super::Plan;
use super::flags::Flags;
use super::machine::{INSTANCE_TYPE, Machine};
use crate::model::keys::{CONTROL_PLANE, MASTER};
use crate::model::{Label, NodeCures, Truth, Versions};
use crate::source::Unknown;

const ETCD: &str = "node-role.kubernetes.io/etcd";

/// The last release whose servers are masters too.
const LAST_WITH_MASTERS: u32 = 33;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Distribution {
    #[strum(serialize = "k3s")]
    K3s,
    #[strum(serialize = "RKE2")]
    Rke2,
}

/// k3s or RKE2, of Kubernetes 1.`minor` if that is known.
#[derive(Clone, Copy)]
struct Release {
    distribution: Distribution,
    minor: Option<u32>,
}

struct Host<'a> {
    machine: Machine<'a>,
    is_server: bool,
    flags: Flags,
}

fn role_name(is_server: bool) -> &'static str {
    if is_server { "server" } else { "agent" }
}

/// The kubelet's flags, which are the `name=value` items of `kubelet-arg`.
fn kubelet_flags(flags: &Flags) -> Flags {
    let mut of_kubelet = Flags::default();
    for argument in flags.all("kubelet-arg") {
        let Some((name, value)) = argument.split_once('=') else {
            of_kubelet.more = of_kubelet.more.or(argument.known().err());
            continue;
        };
        match name.known() {
            Ok(name) => of_kubelet.push(name.trim_start_matches('-'), value),
            Err(why) => of_kubelet.more = Some(why),
        }
    }
    of_kubelet
}

impl Release {
    /// `installer` is the tool or the role that starts the hosts. None if the user does.
    fn plan(self, installer: Option<&str>, cures: &'static NodeCures, hosts: Vec<Host>) -> (Plan, AddOns) {
        let servers: Vec<_> = hosts.iter().filter(|host| host.is_server).map(|host| host.flags.clone()).collect();
        let add_ons = AddOns::new(self, servers);
        let has_a_cloud = add_ons.is_on("disable-cloud-controller").is_possible();
        let mut machines = Vec::new();
        for mut host in hosts {
            if !(host.is_server && host.flags.is_on("disable-agent").is_certain()) {
                self.register(&mut host, &add_ons, has_a_cloud);
                machines.push(host.machine);
            }
        }
        let release = match self.minor {
            Some(minor) => format!("{} 1.{minor}", self.distribution),
            None => self.distribution.to_string(),
        };
        let basis = match installer {
            Some(installer) => format!("{installer}, {release}"),
            None => release,
        };
        let mut plan = Plan::of_machines(basis, cures, machines);
        plan.versions = self.minor.map(Versions::exactly);
        (plan, add_ons)
    }

    fn register(self, Host { machine, is_server, flags }: &mut Host, add_ons: &AddOns, has_a_cloud: bool) {
        if let Some(name) = flags.last("node-name")
            && !flags.is_on("with-node-id").is_possible()
        {
            machine.set_name(name);
        }
        if *is_server {
            self.add_roles(machine, flags, add_ons);
        }
        machine.register_terms(&flags.items("node-label"));
        machine.register_taints(&flags.items("node-taint"));
        machine.apply_kubelet_flags(&kubelet_flags(flags));
        if has_a_cloud || flags.has("cloud-provider-name") {
            machine.node.labels.retain(|label| *label.key != *INSTANCE_TYPE || label.span.is_some());
            machine.add_cloud_labels();
        } else if machine.node.labels.iter().all(|label| *label.key != *INSTANCE_TYPE) {
            machine.node.add(Label::known(INSTANCE_TYPE, &self.distribution.to_string().to_lowercase()));
        }
        machine.may_have_more(flags.more.clone());
    }

    fn add_roles(self, machine: &mut Machine, flags: &Flags, add_ons: &AddOns) {
        if !flags.is_on("disable-apiserver").is_certain() {
            machine.add_role(CONTROL_PLANE, "true");
            match self.minor {
                Some(..=LAST_WITH_MASTERS) => machine.add_role(MASTER, "true"),
                Some(_) => {}
                None => {
                    let reason =
                        format!("a server is a master only up to 1.{LAST_WITH_MASTERS}, and the release is not given");
                    machine.add_unknown(
                        MASTER,
                        &Unknown::new(reason, None).remedy(format!("select {CONTROL_PLANE}")).into(),
                    );
                }
            }
        }
        let runs_etcd = match self.distribution {
            _ if flags.is_on("disable-etcd").is_certain() || flags.has("datastore-endpoint") => Truth::No,
            Distribution::Rke2 => Truth::Yes,
            Distribution::K3s if add_ons.servers() > 1 || add_ons.is_on("cluster-init").is_certain() => Truth::Yes,
            Distribution::K3s => {
                Truth::Maybe(Unknown::new("a lone k3s server runs etcd only if it is told to", None).into())
            }
        };
        match runs_etcd {
            Truth::Yes => machine.add_role(ETCD, "true"),
            Truth::Maybe(why) => machine.add_unknown(ETCD, &why),
            Truth::No => {}
        }
    }
}
