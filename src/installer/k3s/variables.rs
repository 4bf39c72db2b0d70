//! A host's variables into the flags that it is started with, as each role for k3s and RKE2 reads them.

use std::sync::Arc;

use super::roles::Author;
use crate::ansible::{HostId, Resolver, literal};
use crate::installer::flags::Flags;
use crate::installer::machine::Machine;
use crate::source::{FileKind, Phrase, SourceFile, Sources, Span, Unknown, Value, yaml};

/// The variables of one host.
#[derive(Clone, Copy)]
pub struct Variables<'a> {
    pub sources: &'a Sources,
    pub resolver: &'a Arc<Resolver>,
    pub host: HostId,
}

impl Variables<'_> {
    /// Also tells the machine which labels it loses to a variable of higher precedence.
    pub fn flags(self, author: Author, is_server: bool, machine: &mut Machine) -> Flags {
        match author {
            Author::K3sIo => {
                let mut flags = self.file(if is_server { "server_config_yaml" } else { "agent_config_yaml" });
                flags.append(self.extra_args(is_server, machine));
                flags
            }
            Author::TechnoTim => self.extra_args(is_server, machine),
            Author::Lablabs => {
                self.lose_replaced(machine, "k8s_node_label", Phrase::terms);
                self.of_lablabs(is_server)
            }
            Author::RancherFederal => self.of_rancher_federal(),
        }
    }

    pub fn get(self, name: &str) -> Option<Value> {
        if !self.resolver.may_be_defined(name) {
            return None;
        }
        let value = literal::revive(&self.resolver.get(self.host, name)?.value);
        if value.is_null() { None } else { Some(value) }
    }

    pub fn name_at(self, name: &str) -> Option<Span> {
        Some(self.resolver.definitions(self.host, name).next()?.name_span)
    }

    pub fn phrase(self, name: &str) -> Option<Phrase> {
        self.resolver.phrase(self.sources, self.host, name)
    }

    /// Each item of a list, or a lone string.
    fn items(self, name: &str) -> Vec<Phrase> {
        let value = self.get(name);
        value.iter().flat_map(Value::items_or_itself).map(|item| Phrase::of(self.sources, item)).collect()
    }

    /// A variable that is a mapping of flags, or the text of one.
    fn file(self, name: &str) -> Flags {
        match self.get(name) {
            Some(mapping) if mapping.as_map().is_some() => Flags::of_mapping(self.sources, &mapping),
            Some(_) => self.phrase(name).map(|text| self.flags_in(&text)).unwrap_or_default(),
            None => Flags::default(),
        }
    }

    /// The flags of a `config.yaml` that is written in a string.
    fn flags_in(self, text: &Phrase) -> Flags {
        let mut inner = Sources::default();
        let file = inner.add(SourceFile::new("", text.raw().as_bytes(), FileKind::Plain));
        let mut flags = Flags::default();
        let phrase = |part: &Value| match Phrase::of(&inner, part).known() {
            Ok(known) => text.with_text(known),
            Err(_) => Phrase::of(self.sources, &Value { span: text.span(self.sources), ..part.clone() }),
        };
        match yaml::each_object_as(yaml::Dialect::Lenient, &inner, file, &mut |it| {
            flags.append(Flags::of_mapping_with(it, phrase))
        }) {
            Ok(()) => flags,
            Err(_) => {
                let broken =
                    Unknown::new("the text of a config.yaml is not YAML", text.span(self.sources).map(Span::start));
                Flags::unknown(text.known().err().unwrap_or(broken.remedy("mend it").into()))
            }
        }
    }

    /// Records the labels of the definitions that lose, since Ansible does not merge them. `terms` finds them in a
    /// string.
    fn lose_replaced(self, machine: &mut Machine, name: &str, terms: impl Fn(&Phrase) -> Vec<Phrase>) {
        for loser in self.resolver.definitions(self.host, name).skip(1) {
            for item in loser.value.items_or_itself() {
                machine.lose_terms(
                    &terms(&Phrase::of(self.sources, item)),
                    "some nodes lose this: their own variable of this name replaces it whole",
                );
            }
        }
    }

    fn extra_args(self, is_server: bool, machine: &mut Machine) -> Flags {
        let name = if is_server { "extra_server_args" } else { "extra_agent_args" };
        self.lose_replaced(machine, name, |text| Flags::parse([text]).items("node-label"));
        Flags::parse(&self.phrase(name))
    }

    /// The flags in the `config.yaml` that lablabs' template makes.
    fn of_lablabs(self, is_server: bool) -> Flags {
        let template = self.get("rke2_config").filter(|it| it.as_str() != Some("templates/config.yaml.j2"));
        if let Some(template) = template {
            let own = Unknown::new("`rke2_config` names a template of your own", self.name_at("rke2_config"));
            return Flags::unknown(
                template.known().err().unwrap_or(own.remedy("check the files that it comes to").into()),
            );
        }
        let mut flags = Flags::default();
        let of_role: &[_] = if is_server {
            &[
                ("node-taint", "rke2_server_node_taints"),
                ("disable", "rke2_disable"),
                ("cni", "rke2_cni"),
                ("ingress-controller", "rke2_ingress_controller"),
            ]
        } else {
            &[("node-taint", "rke2_agent_node_taints")]
        };
        let of_all = [
            ("node-label", "k8s_node_label"),
            ("node-name", "rke2_node_name"),
            ("kubelet-arg", "rke2_kubelet_arg"),
            ("disable-cloud-controller", "rke2_disable_cloud_controller"),
        ];
        flags.push("node-name", Phrase::plain(self.resolver.inventory.host_name(self.host), None));
        for (flag, variable) in of_role.iter().chain(&of_all) {
            for item in self.items(variable) {
                flags.push(flag, item);
            }
        }
        if is_server && !flags.has("ingress-controller") {
            flags.push("ingress-controller", Phrase::plain("ingress-nginx", None));
        }
        // Each option is one more line of the file.
        let options = self.get(if is_server { "rke2_server_options" } else { "rke2_agent_options" });
        for option in options.iter().flat_map(Value::items_or_itself) {
            flags.append(match option.as_map() {
                Some(_) => Flags::of_mapping(self.sources, option),
                None => self.flags_in(&Phrase::of(self.sources, option)),
            });
        }
        flags
    }

    /// The flags of rancherfederal's mappings. A later mapping's single value wins, and its lists go first.
    fn of_rancher_federal(self) -> Flags {
        let mut flags = Flags::default();
        for name in ["rke2_config", "cluster_rke2_config", "group_rke2_config", "host_rke2_config"] {
            let earlier = std::mem::replace(&mut flags, self.file(name));
            let settings = self.get(name);
            let is_replaced =
                |key: &str| settings.as_ref().and_then(|it| it.get(key)).is_some_and(|it| it.as_list().is_none());
            flags.more = flags.more.or(earlier.more);
            flags.list.extend(earlier.list.into_iter().filter(|flag| !is_replaced(&flag.name)));
        }
        let is_version_2 =
            ["cluster", "group", "host"].iter().any(|level| self.get(&format!("{level}_rke2_config")).is_some());
        if is_version_2 {
            return flags;
        }
        // Only version 1 of the role has these variables.
        for (flag, variable) in
            [("node-label", "node_labels"), ("node-taint", "node_taints"), ("node-name", "node_name")]
        {
            for item in self.items(variable) {
                flags.push(flag, item);
            }
        }
        flags
    }
}
