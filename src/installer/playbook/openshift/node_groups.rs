//! Labels from 3.10: each node gets those of the entry of `openshift_node_groups` that it names.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{INFRA, MASTER, host_labels};
use crate::ansible::HostId;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::labels::Parsed;
use crate::installer::playbook::profile::Form;
use crate::installer::playbook::selectors;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::installer::{SpareGroup, Wording};
use crate::model::wording::{agree, listed};
use crate::model::{Change, Finding, Label, LostLabel, Node, Place, Rule, Selector, Subject, Syntax};
use crate::source::{Data, Unknown, Value, spelling};

const GROUPS: &str = "openshift_node_groups";
const GROUP_NAME: &str = "openshift_node_group_name";

struct Group {
    name: Value,
    written: Value,
    parsed: Parsed,
    /// Labels in an edit of the kubelet's arguments, which the installer's own edit overwrites.
    edited: Vec<Label>,
    is_used: bool,
}

struct Groups {
    setting: Setting,
    by_name: IndexMap<String, Group>,
    /// Why there may be further groups.
    more_groups: Option<Arc<Unknown>>,
}

pub fn label(settings: Settings, hosts: &Hosts, nodes: &mut [Node], wording: &mut Wording) {
    let Some(setting) = settings.get(GROUPS) else { return };
    let mut groups = Groups::read(settings, setting);
    let mut nameless = Vec::new();
    for (node, &host) in nodes.iter_mut().zip(&hosts.nodes) {
        let own = settings.of(host);
        note_ignored_labels(own, node);
        // A scale-up checks only the nodes that it adds.
        let is_checked = hosts.new_nodes.is_empty() || hosts.new_nodes.contains(&host);
        match own.get(GROUP_NAME).filter(|name| name.value.is_truthy()) {
            Some(name) => groups.join(settings, node, &name, is_checked),
            None if !settings.behaves("node-group-name-required") => groups.give(node, "node-config-compute"),
            None if is_checked => {
                node.more_labels = Some(Unknown::reported());
                nameless.push(host);
            }
            None => {
                node.more_labels =
                    Some(Arc::new(Unknown::new("an existing node names no node group", node.origin.labelled_at)))
            }
        }
    }
    groups.report_nameless(settings, &nameless);
    for group in groups.by_name.values().filter(|group| group.is_used) {
        group.report(settings, &groups.setting);
    }
    wording.outsiders = hosts.outsiders(settings, GROUP_NAME, |name| {
        groups.by_name.get(&name.value.python_str()).map(|group| group.parsed.labels.clone()).unwrap_or_default()
    });
    groups.describe(wording);
}

/// Keeps the labels of the old variables, to explain a selector that counts on them.
fn note_ignored_labels(settings: Settings, node: &mut Node) {
    let of_host = settings.get("openshift_node_labels").map(|setting| host_labels::mapping(settings, &setting));
    let of_kubelet = host_labels::kubelet_labels(settings).map(|(_, parsed)| parsed);
    let lost = |label| LostLabel { label, why: "this would match, but from 3.10 only a node group gives labels" };
    node.origin.lost_labels.extend(of_host.into_iter().chain(of_kubelet).flat_map(|parsed| parsed.labels).map(lost));
}

impl Groups {
    fn read(settings: Settings, setting: Setting) -> Self {
        let value = setting.value.clone();
        let mut groups = Self { setting, by_name: IndexMap::new(), more_groups: value.known().err() };
        match value.as_list().filter(|entries| !entries.is_empty()) {
            Some(entries) => {
                for entry in entries {
                    groups.read_entry(settings, entry);
                }
            }
            None if groups.more_groups.is_some() => {}
            None => groups.refuse(settings, not_a_list(&value)),
        }
        if groups.setting.definition.is_some() {
            groups.require_roles(settings);
        } else if settings.behaves("crio-groups") {
            groups.add_crio_groups(settings);
        }
        groups
    }

    fn refuse(&mut self, settings: Settings, finding: Finding) {
        settings.report(finding.anchored(self.setting.name_span()).concerning(self.setting.subject()));
        self.more_groups = Some(Unknown::reported());
    }

    fn read_entry(&mut self, settings: Settings, entry: &Value) {
        if let Err(why) = entry.known().and(entry.get("name").map_or(Ok(entry), Value::known)) {
            self.more_groups = Some(why);
            return;
        }
        let refusal = |message: &str, at: &Value, label: &str, stops: &str| {
            Finding::error(Rule::InstallerCheck, message).at(at.span, label).stops_at(stops)
        };
        let field = |key: &str| entry.get(key).filter(|value| !value.is_null());
        let (Some(name), Some(written)) = (field("name"), field("labels")) else {
            let key = if field("name").is_none() { "name" } else { "labels" };
            let stops = format!("Each group in {GROUPS} must have {key} key");
            let finding = refusal(&format!("a node group has no `{key}`"), entry, "in this entry", &stops);
            return self.refuse(settings, finding.help("give each entry a `name` and a list of `labels`"));
        };
        if let Some(first) = self.by_name.get(&name.python_str()) {
            let stops = format!("Duplicate definition of group {} in {GROUPS}", name.shown());
            let finding =
                refusal(&format!("the node group `{}` is defined twice", name.shown()), name, "again here", &stops);
            return self
                .refuse(settings, finding.at(first.name.span, "first here").help("merge the two, or rename one"));
        }
        let mut parsed = Parsed::pairs(written, true);
        // The installer's check puts every group's labels in a set, which a nested collection breaks.
        let is_flat = |items: &[Value]| items.iter().all(|item| !matches!(item.data, Data::Map(_) | Data::List(_)));
        if written.known().is_ok() && !written.as_list().is_some_and(is_flat) {
            let stops = format!("labels value of each group in {GROUPS} must be a list");
            let finding = refusal(
                "a node group's `labels` must be a list of key=value strings",
                written,
                "this is not such a list",
                &stops,
            );
            self.refuse(settings, finding.help(rewritten(written)));
            parsed = Parsed { more_labels: Some(Unknown::reported()), ..Parsed::default() };
        }
        let edited = edited_labels(entry);
        let group = Group { name: name.clone(), written: written.clone(), parsed, edited, is_used: false };
        self.by_name.insert(name.python_str(), group);
    }

    /// The installer wants the master's label and the infra label each as a list element of its own, in any group, used
    /// or not.
    fn require_roles(&self, settings: Settings) {
        let may_be = |value: &Value, label: &str| {
            value.known().map_or_else(|why| label.starts_with(&why.prefix), |value| value.as_str() == Some(label))
        };
        let elements = || self.by_name.values().flat_map(|group| group.written.items_or_itself());
        for label in [MASTER, INFRA].map(|key| format!("{key}=true")) {
            if self.more_groups.is_some() || elements().any(|element| may_be(element, &label)) {
                continue;
            }
            let joined = elements().find(|element| element.as_str().is_some_and(|text| text.contains(&label)));
            let finding = Finding::error(Rule::InstallerCheck, format!("no node group has the label {label}"))
                .concerning(Subject::Label(label.as_str().into()))
                .at(self.setting.name_span(), "setting this replaces the default groups")
                .at(joined.and_then(|element| element.span), "joined to other labels, it does not count")
                .stops_at(&format!("At least one group in {GROUPS} requires the {label} label"))
                .help(format!("add '{label}' to a group's `labels`, as an item of its own"));
            settings.report(finding);
        }
    }

    /// Each default group has a twin for CRI-O, with the labels that the garbage collector selects.
    fn add_crio_groups(&mut self, settings: Settings) {
        let variable = "openshift_crio_docker_gc_node_selector";
        let runtime = match settings.get(variable) {
            // Where it matters, the component that the selector belongs to reports its faults.
            Some(setting) => selectors::parse(&setting, Form::Templated, &mut Vec::new()),
            None => Selector::default(),
        };
        let more_labels = match &runtime.more_terms {
            Some(why) if why.reported => Some(Arc::new(Unknown::new(format!("`{variable}` is not a mapping"), None))),
            other => other.clone(),
        };
        let mut twins = Vec::new();
        for (name, group) in &self.by_name {
            let name = format!("{name}-crio");
            let labels = group.parsed.labels.iter().chain(runtime.labels()).cloned().collect();
            let twin = Group {
                name: Value::text(&name, None),
                written: group.written.clone(),
                parsed: Parsed { labels, more_labels: more_labels.clone(), faults: Vec::new() },
                edited: Vec::new(),
                is_used: false,
            };
            twins.push((name, twin));
        }
        self.by_name.extend(twins);
    }

    fn join(&mut self, settings: Settings, node: &mut Node, name: &Setting, is_checked: bool) {
        node.origin.labelled_at = name.span();
        let text = name.value.python_str();
        match (name.value.known(), &self.more_groups) {
            (Err(why), _) => node.more_labels = Some(why),
            _ if self.by_name.contains_key(&text) => self.give(node, &text),
            (_, Some(why)) => node.more_labels = Some(why.clone()),
            _ if !is_checked => {
                node.more_labels =
                    Some(Arc::new(Unknown::new("an existing node names a group that is not defined", name.span())))
            }
            _ => {
                node.more_labels = Some(Unknown::reported());
                settings.report(self.not_found(name));
            }
        }
        node.origin.group = name.value.known().ok().map(Value::shown);
    }

    fn give(&mut self, node: &mut Node, name: &str) {
        let Some(group) = self.by_name.get_mut(name) else { return };
        group.is_used = true;
        node.more_labels = group.parsed.more_labels.clone();
        for label in &group.parsed.labels {
            node.add(label.clone());
        }
        let why = "this would match, but the installer overwrites the edit with the group's `labels`";
        node.origin.lost_labels.extend(group.edited.iter().map(|label| LostLabel { label: label.clone(), why }));
    }

    fn names(&self) -> String {
        listed(self.by_name.values().map(|group| group.name.shown()), 5)
    }

    fn not_found(&self, name: &Setting) -> Finding {
        let shown = name.value.shown();
        let names = Vec::from_iter(self.by_name.values().map(|group| group.name.shown()));
        let help = match names.iter().find(|known| spelling::is_near(known, &shown)) {
            Some(known) => format!("did you mean `{known}`?"),
            None if name.value.python_str().contains(" #") => {
                "move the comment to a line of its own: here it is part of the value".to_owned()
            }
            None if shown.contains(' ') => "check the quotes: the name runs on past a blank".to_owned(),
            None => format!("define it in `{GROUPS}`, or use one that exists: {}", self.names()),
        };
        let meant = spelling::only(&shown, names.iter().map(String::as_str));
        Finding::error(Rule::UnknownNodeGroup, format!("there is no node group `{shown}`"))
            .suggest(meant.and_then(|meant| Change::value(&shown, meant).at(name.value.span)))
            .concerning(Subject::Group(shown.as_str().into()))
            .at(name.span(), "named here")
            .at(self.setting.name_span(), "this replaces all the default groups, and does not define it")
            .stops_at(&format!("Group: {shown} not found in {GROUPS}"))
            .help(help)
    }

    fn report_nameless(&self, settings: Settings, hosts: &[HostId]) {
        if hosts.is_empty() {
            return;
        }
        let inventory = settings.inventory();
        let names = listed(hosts.iter().map(|&host| inventory.host_name(host)), 3);
        let place =
            |&host: &HostId| Some(Place::new(inventory.listing(host, "nodes")?, "from 3.10 every node needs one"));
        let finding = Finding::error(
            Rule::UnknownNodeGroup,
            format!("{names} {} no `{GROUP_NAME}`", agree(hosts.len(), "has", "have")),
        )
        .concerning(Subject::Variable(GROUP_NAME.into()))
        .places(hosts.iter().filter_map(place))
        .stops_at(&format!("{GROUP_NAME} must be defined for all nodes"))
        .help(format!("set `{GROUP_NAME}` on each; the groups are {}", self.names()));
        settings.report(finding);
    }

    /// Says how the nodes' labels can be changed.
    fn describe(self, wording: &mut Wording) {
        wording.groups_at =
            self.setting.name_span().map(|span| Place::new(span, "these groups give the nodes their labels"));
        let side_effect =
            if wording.groups_at.is_some() { "" } else { " (setting it replaces all the default groups)" };
        wording.label_home = format!("a group in `{GROUPS}`{side_effect}");
        let spare = |group: Group| SpareGroup {
            cure: format!("give a host {GROUP_NAME}={}", group.name.shown()),
            labels: group.parsed.labels,
        };
        wording.spare_groups = self.by_name.into_values().filter(|group| !group.is_used).map(spare).collect();
    }
}

impl Group {
    /// Faults that matter only in a group that some node uses.
    fn report(&self, settings: Settings, groups: &Setting) {
        if let Some(fault) = self.parsed.faults.first() {
            let finding = Finding::error(
                Rule::MalformedLabel,
                format!("the node group `{}` has a malformed label", self.name.shown()),
            )
            .at(fault.span, fault.why)
            .concerning(Subject::Group(self.name.as_key()))
            .note("the group's nodes would get none of its labels")
            .help(rewritten(&self.written));
            settings.report(finding.anchored(groups.name_span()));
        }
        if let Some(lost) =
            self.edited.iter().find(|lost| !self.parsed.labels.iter().any(|label| label.is_same_as(lost)))
        {
            let finding =
                Finding::warning(Rule::IgnoredVariable, "an edit of `kubeletArguments.node-labels` has no effect")
                    .at(lost.span, "the installer overwrites this with the group's `labels`")
                    .help("move the labels to the group's `labels`");
            settings.report(finding.anchored(groups.name_span()));
        }
    }
}

fn not_a_list(value: &Value) -> Finding {
    let label = match value.as_list() {
        Some(_) => "this is empty".to_owned(),
        None => format!("Ansible reads this as {}", value.type_name()),
    };
    Finding::error(Rule::InstallerCheck, format!("`{GROUPS}` must be a list of node groups"))
        .at(value.span, label)
        .help("write [{'name': '…', 'labels': ['key=value']}], with no quotes around it; in INI, True and not true")
}

fn edited_labels(group: &Value) -> Vec<Label> {
    let mut labels = Vec::new();
    for edit in group.list("edits") {
        if edit.get("key").and_then(Value::as_str) == Some("kubeletArguments.node-labels")
            && let Some(value) = edit.get("value")
        {
            labels.extend(Parsed::pairs(value, true).labels);
        }
    }
    labels
}

fn rewritten(labels: &Value) -> String {
    let example = Label::intended(labels).unwrap_or_else(|| vec![Label::known("key", "value")]);
    format!("write the labels as ['{}']", Syntax::Pairs.write(&example).replace(',', "', '"))
}
