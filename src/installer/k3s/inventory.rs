//! An inventory of one of the roles for k3s and RKE2, into its nodes and what the role applies to them.

use std::sync::Arc;

use indexmap::IndexSet;

use super::add_ons::ChartValues;
use super::playbooks::set_in_a_playbook;
use super::roles::{Author, Role};
use super::variables::Variables;
use super::{AddOns, Host, Release, kubelet_flags, role_name};
use crate::ansible::{CHECK_THE_LISTING, HostId, Resolver, is_true};
use crate::installer::flags::Flags;
use crate::installer::machine::{self, Machine};
use crate::installer::playbook::template_cycle;
use crate::installer::{Context, NodeSource, Plan, sizes};
use crate::kube::Unread;
use crate::model::wording::listed;
use crate::model::{Amount, Quantity, Truth};
use crate::source::{Failure, Unknown};

/// The release that lablabs' role installs unless it is told another.
const LABLABS_DEFAULT_MINOR: u32 = 25;

pub struct Playbook {
    pub role: &'static Role,
    pub resolver: Arc<Resolver>,
    /// The host whose variables are read for the cluster as a whole.
    pub first_server: HostId,
}

impl Playbook {
    pub fn new(role: &'static Role, resolver: Arc<Resolver>) -> Self {
        let inventory = &resolver.inventory;
        let first = inventory.hosts_in(role.groups_in(inventory)[0]).first().copied().or(inventory.stand_in());
        Self { role, first_server: first.expect("the inventory was loaded with a stand-in"), resolver }
    }

    fn host<'a>(&self, variables: Variables<'a>, group: &str, is_server: bool) -> Result<Host<'a>, Failure> {
        let inventory = &self.resolver.inventory;
        let (name, listing) = (inventory.host_name(variables.host), inventory.listing(variables.host, group));
        let mut machine = Machine::of_host(variables.sources, name, role_name(is_server), listing);
        let flags = variables.flags(self.role.author, is_server, &mut machine);

        let mut size = sizes::of_host(|name| variables.get(name))?;
        if !size.is_empty() {
            if Amount::of(&size, "pods").is_none() {
                size.extend(most_pods(&flags));
            }
            machine.node.allocatable = Some(size);
            machine.node.is_whole_machine = true;
        }
        Ok(Host { machine, is_server, flags })
    }

    /// Records why the cluster may have other nodes than `hosts`, which are the servers and the agents.
    fn allow_for_other_hosts(&self, plan: &mut Plan, hosts: &IndexSet<HostId>, has_a_server: bool) {
        let inventory = &self.resolver.inventory;
        let [servers, agents, parent] = self.role.groups_in(inventory);
        plan.more_nodes = inventory.more_hosts().cloned().map(Arc::new);
        if !has_a_server {
            let why = Unknown::new(format!("the inventory has no hosts in [{servers}]"), inventory.group_span(servers));
            plan.more_nodes
                .get_or_insert(why.remedy(format!("if a dynamic inventory adds them, {CHECK_THE_LISTING}")).into());
        }
        let others: Vec<_> = inventory.hosts_in(parent).difference(hosts).copied().collect();
        if let Some(&first) = others.first() {
            let names = listed(others.iter().map(|&host| inventory.host_name(host)), 3);
            let reason = format!(
                "[{parent}] has {names} in neither [{servers}] nor [{agents}], of which alone {} makes nodes",
                self.role.name
            );
            let why = Unknown::new(reason, inventory.listing(first, parent))
                .remedy("list each node in one of those two groups");
            plan.may_grow = Some(why.into());
        }
    }

    /// What the role applies beside the distribution's own.
    fn add_extras(&self, plan: &mut Plan, add_ons: &mut AddOns, variables: Variables, context: &Context) {
        let is_set = |name| variables.get(name).is_some();
        if self.role.author == Author::TechnoTim {
            let has_cilium_bgp = is_set("cilium_iface") && variables.get("cilium_bgp").is_some_and(|it| is_true(&it));
            let has_metallb = Truth::from(!is_set("kube_vip_lb_ip_range") && !has_cilium_bgp);
            let mut metallb = add_ons.own.object("metallb", None);
            if let Some(maker) = &mut metallb.maker {
                Arc::make_mut(maker).note = "the playbook installs MetalLB, and waits for this".to_owned();
            }
            plan.add_own(context, has_metallb, metallb);
        }
        if let Some(values) = variables.get("rke2_ingress_nginx_values") {
            let text = values.python_str().replace('\'', "");
            let span = variables.name_at("rke2_ingress_nginx_values");
            add_ons.values.push(ChartValues { chart: "rke2-ingress-nginx", text, span });
        }
        for name in [
            "extra_manifests",
            "rke2_custom_manifests",
            "rke2_manifest_config_directory",
            "rke2_manifest_config_post_run_directory",
        ] {
            if variables.get(name).is_some_and(|value| value.known().is_ok() && value.is_truthy()) {
                let why = Unknown::new("the playbook finds such files from its own folder", variables.name_at(name));
                plan.add_unread(Unread::Manifest, name, why.remedy("name those files too, and ignore this note"));
            }
        }
    }
}

impl NodeSource for Playbook {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let inventory = &self.resolver.inventory;
        let of = |host| Variables { sources: context.sources, resolver: &self.resolver, host };
        let [server_group, agent_group, _] = self.role.groups_in(inventory);
        let servers = inventory.hosts_in(server_group);
        let all: IndexSet<_> = servers.iter().copied().chain(inventory.hosts_in(agent_group)).collect();
        let mut hosts = Vec::new();
        for &host in &all {
            let is_server = servers.contains(&host);
            hosts.push(self.host(of(host), if is_server { server_group } else { agent_group }, is_server)?);
        }

        let variables = of(self.first_server);
        let in_a_play = |names: &[&str]| set_in_a_playbook(context.sources, inventory.group_span(server_group)?, names);
        let version = self.role.version_variables.iter().find_map(|name| variables.phrase(name));
        let minor = match &version {
            Some(version) => machine::minor_in(version),
            None if self.role.author == Author::Lablabs && in_a_play(self.role.version_variables).is_none() => {
                Some(LABLABS_DEFAULT_MINOR)
            }
            None => None,
        };
        let (mut plan, mut add_ons) =
            Release { distribution: self.role.distribution, minor }.plan(Some(self.role.name), &self.role.cures, hosts);
        if version.is_none() {
            // A playbook may name a newer release than the default, whose API takes more.
            plan.versions = None;
        }
        self.add_extras(&mut plan, &mut add_ons, variables, context);
        add_ons.add_to(&mut plan, context);
        self.allow_for_other_hosts(&mut plan, &all, !servers.is_empty());
        plan.may_grow = plan.may_grow.or_else(|| in_a_play(self.role.node_variables));
        let of_taints: Vec<_> =
            self.role.node_variables.iter().copied().filter(|name| name.contains("taints")).collect();
        if let Some(why) = in_a_play(&of_taints) {
            for node in &mut plan.nodes {
                node.more_taints = Some(why.clone());
            }
        }
        plan.findings.extend(self.resolver.cycles().iter().map(template_cycle::finding));
        Ok(plan)
    }
}

/// The kubelet's `max-pods`, or its default.
fn most_pods(flags: &Flags) -> Option<Amount> {
    let count = kubelet_flags(flags).last("max-pods").map_or(Some(110), |count| count.raw().parse().ok())?;
    Some(Amount { resource: "pods".into(), quantity: Quantity::from_units_of("pods", count), span: None })
}
