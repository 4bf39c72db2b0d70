//! Adds groups, hosts and their variables to an inventory, as its files are read.

use super::{ALL, GroupId, Host, HostId, Inventory, Listing};
use crate::ansible::pattern::{self, Hosts};
use crate::ansible::variables::Definition;
use crate::source::{Data, Problem, Refusal, Span, Value, limits};

impl Inventory {
    pub(in crate::ansible) fn add_group(&mut self, name: &str, span: Span) -> GroupId {
        let entry = self.groups.entry(name.into());
        let id = GroupId(entry.index());
        entry.or_default().declared_at.get_or_insert(span);
        id
    }

    pub(in crate::ansible) fn add_child(&mut self, parent: GroupId, child: GroupId, span: Span) -> Result<(), Refusal> {
        if child == ALL || self.reachable([parent], |group| &group.parents).contains(&child) {
            let message = format!("the group `{}` would be its own ancestor", self.group_name(child));
            return Err(Refusal::new(span, message));
        }
        if !self.groups[child.0].parents.contains(&parent) {
            self.groups[child.0].parents.push(parent);
            self.groups[parent.0].children.push(child);
        }
        Ok(())
    }

    pub(in crate::ansible) fn add_host(&mut self, name: &str) -> HostId {
        let entry = self.hosts.entry(name.into());
        let id = HostId(entry.index());
        entry.or_default();
        id
    }

    pub(in crate::ansible) fn add_hosts(
        &mut self,
        group: GroupId,
        hosts: &Hosts,
        span: Span,
        definitions: &[Definition],
    ) -> Result<(), Problem> {
        for name in &hosts.names {
            if name.is_empty() {
                return Err(Refusal::new(span, "a host's name is empty").into());
            }
            let is_new = !self.hosts.contains_key(name.as_str());
            let id = self.add_host(name);
            self.hosts[id.0].listings.push(Listing { group, span });
            self.groups[group.0].hosts.insert(id);
            if is_new
                && let Some(port) = hosts.port
                && port != 0
            {
                let value = Value::new(Data::Int(port), span);
                self.hosts[id.0].variables.add(Definition::new("ansible_port".into(), span, value));
            }
            // Ansible looks a name up among the groups first, so such a host's variables go to the group.
            match self.group_id(name) {
                Some(namesake) => {
                    for definition in definitions {
                        self.set_group_variable(namesake, definition.clone())?;
                    }
                }
                None => self.hosts[id.0].variables.extend(definitions.iter().cloned()),
            }
        }
        if self.hosts.len() > limits::HOSTS {
            return Err(pattern::too_many_hosts(span).into());
        }
        Ok(())
    }

    pub(in crate::ansible) fn set_host_variables(
        &mut self,
        host: HostId,
        definitions: impl Iterator<Item = Definition>,
    ) {
        self.hosts[host.0].variables.extend(definitions);
    }

    pub(in crate::ansible) fn set_fact(&mut self, host: HostId, definition: Definition) {
        self.hosts[host.0].facts.add(definition);
    }

    pub(in crate::ansible) fn set_group_variable(
        &mut self,
        group: GroupId,
        definition: Definition,
    ) -> Result<(), Refusal> {
        let group = &mut self.groups[group.0];
        if &*definition.name != "ansible_group_priority" {
            group.variables.add(definition);
            return Ok(());
        }
        group.priority = match &definition.value.data {
            Data::Int(number) => Some(*number),
            Data::Float(number) => Some(*number as i128),
            Data::Bool(flag) => Some(i128::from(*flag)),
            Data::Text(text) => {
                let refusal = |_| Refusal::new(definition.span(), "`ansible_group_priority` must be a number");
                Some(text.trim().parse().map_err(refusal)?)
            }
            _ => group.priority,
        };
        Ok(())
    }

    /// Adds an unlisted host, to read the variables of groups whose hosts are not known.
    pub(in crate::ansible) fn add_stand_in(&mut self, groups: &[String]) {
        let mut host = Host::default();
        for name in groups {
            if let Some(group) = self.group_id(name)
                && let Some(span) = self.group_span(name)
            {
                host.listings.push(Listing { group, span });
            }
        }
        let (index, _) = self.hosts.insert_full("".into(), host);
        self.stand_in = Some(HostId(index));
    }
}
