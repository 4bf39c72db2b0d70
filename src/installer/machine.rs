//! A node that an installer is to make, while its settings are being read.

use std::sync::Arc;

use foldhash::HashMap;

use super::Plan;
use crate::kube::{Faults, Field};
use crate::model::keys::HOSTNAME;
use crate::model::{
    Effect, Finding, Label, LabelValue, LostLabel, Node, NodeCures, NodeOrigin, Rule, Subject, Taint, Truth, pair_fault,
};
use crate::source::{Failure, Phrase, Sources, Span, Unknown, Value, limits};

pub const REGION: &str = "topology.kubernetes.io/region";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";

/// How the keys of the taints end that an add-on lifts once it runs on the node, as Cilium's and a CSI driver's do.
const STARTUP_TAINTS: [&str; 5] = [
    "/agent-not-ready",
    "cni.istio.io/not-ready",
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.kubernetes.io/network-unavailable",
    "node.kubernetes.io/not-ready",
];

pub struct Machine<'a> {
    pub sources: &'a Sources,
    pub node: Node,
    pub findings: Vec<Finding>,
    /// Whether its kubelet is older than 1.16, and so takes any label.
    pub has_an_old_kubelet: bool,
}

impl<'a> Machine<'a> {
    pub fn of_node(sources: &'a Sources, node: Node) -> Self {
        Self { sources, node, findings: Vec::new(), has_an_old_kubelet: false }
    }

    /// A machine whose name is not known. `stand_in` tells it from the others.
    pub fn new(sources: &'a Sources, stand_in: &str, role: &str, listed_at: Option<Span>) -> Self {
        let why = Unknown::new("a node is named after its machine, whose name the files do not give", None);
        let hostname = Label::new(HOSTNAME, LabelValue::Likely(stand_in.to_lowercase().into(), Arc::new(why)));
        let origin = NodeOrigin { group: Some(role.to_owned()), is_new: true, ..NodeOrigin::at(listed_at) };
        let node = Node { name: stand_in.to_owned(), labels: vec![hostname], origin, ..Node::default() };
        let mut machine = Self::of_node(sources, node);
        let why = Unknown::new("the files do not say what processor a machine has", None);
        machine.set_os("linux");
        machine.set_architecture(&LabelValue::Likely("amd64".into(), Arc::new(why)));
        machine
    }

    /// A machine that the files know by this name or address, which its node is likely to have too.
    pub fn of_host(sources: &'a Sources, host: &str, role: &str, listed_at: Option<Span>) -> Self {
        let mut machine = Self::new(sources, host, role, listed_at);
        machine.node.name = host.to_lowercase();
        machine.node.origin.host = Some(host.to_owned());
        machine
    }

    pub fn set_os(&mut self, os: &str) {
        for key in ["kubernetes.io/os", "beta.kubernetes.io/os"] {
            self.node.add(Label::known(key, os));
        }
    }

    pub fn set_architecture(&mut self, value: &LabelValue) {
        for key in ["kubernetes.io/arch", "beta.kubernetes.io/arch"] {
            self.node.add(Label::new(key, value.clone()));
        }
    }

    /// Gives the node its name, if that is known.
    pub fn set_name(&mut self, name: &Phrase) {
        let Some(text) = name.known().ok().filter(|text| !text.is_empty() && !name.secret) else { return };
        self.node.name = text.to_lowercase();
        self.node.origin.host.get_or_insert(text.to_owned());
        self.node.add(Label { span: name.span(self.sources), ..Label::known(HOSTNAME, &self.node.name) });
    }

    /// Renames the `number`th machine that has one name or address, so that each node has its own.
    fn tell_apart(&mut self, number: usize) {
        let name = format!("{} ({number})", self.node.name);
        let given = self
            .node
            .labels
            .iter()
            .find(|label| *label.key == *HOSTNAME && matches!(label.value, LabelValue::Known(_)));
        if let Some(given) = given {
            let warning =
                Finding::warning(Rule::InstallerCheck, format!("two machines have the name {}", self.node.name))
                    .at(given.span.or(self.node.origin.listed_at), "only one of them can be that node");
            self.findings.push(warning.help("give each a name of its own, or check the files one by one"));
        }
        let why = Unknown::new("two machines have one name or address", self.node.origin.listed_at);
        self.node.add(Label::new(HOSTNAME, LabelValue::Likely(name.as_str().into(), why.into())));
        self.node.origin.host = None;
        self.node.name = name;
    }

    pub fn phrase(&self, field: Field) -> Option<Phrase> {
        phrase(self.sources, field)
    }

    /// A label that the installer gives for the part that the machine plays.
    pub fn add_role(&mut self, key: &str, value: &str) {
        self.node.add(Label { span: self.node.origin.listed_at, ..Label::known(key, value) });
    }

    /// A label that may or may not be there, unless the node has it already.
    pub fn add_unknown(&mut self, key: &str, why: &Arc<Unknown>) {
        if self.node.labels.iter().all(|label| *label.key != *key) {
            self.node.add(Label::new(key, LabelValue::Unknown(why.clone())));
        }
    }

    pub fn add_label(&mut self, label: Label) {
        if !self.is_full(label.span) {
            self.node.origin.labelled_at = label.span.or(self.node.origin.labelled_at);
            self.node.add(label);
        }
    }

    pub fn add_taint(&mut self, taint: Taint) {
        if !self.is_full(taint.span) && !STARTUP_TAINTS.iter().any(|ending| taint.key.ends_with(ending)) {
            self.node.taints.retain(|old| (&old.key, old.effect) != (&taint.key, taint.effect));
            self.node.taints.push(taint);
        }
    }

    fn is_full(&mut self, span: Option<Span>) -> bool {
        let is_full = self.node.labels.len() + self.node.taints.len() >= limits::LABELS;
        if is_full && (self.node.more_labels.is_none() || self.node.more_taints.is_none()) {
            let reason = format!("a node is over the limit of {} labels and taints", limits::LABELS);
            self.may_have_more(Some(Unknown::new(reason, span).into()));
        }
        is_full
    }

    /// Records labels that were written for the node, and that it does not get.
    pub fn lose(&mut self, labels: impl IntoIterator<Item = Label>, why: &'static str) {
        self.node.origin.lost_labels.extend(labels.into_iter().map(|label| LostLabel { label, why }));
    }

    /// As `lose`, for `key=value` terms.
    pub fn lose_terms(&mut self, terms: &[Phrase], why: &'static str) {
        self.lose(self.scratch().labels_of_terms(terms), why);
    }

    /// As `lose`, for a mapping of labels.
    pub fn lose_mapping(&mut self, mapping: &Value, why: &'static str) {
        self.lose(self.scratch().labels_of_mapping(Field::root(mapping, &Faults::default())), why);
    }

    /// A machine to read lost labels with, so that what is unknown in them does not count against this node.
    fn scratch(&self) -> Self {
        Self::of_node(self.sources, Node::default())
    }

    /// Reports a label that Kubernetes would refuse. `outcome` is what comes of one.
    pub fn is_malformed(&mut self, label: &Label, outcome: &str) -> bool {
        let Some(fault) = pair_fault(&label.key, label.value.text().unwrap_or_default()) else { return false };
        let error = Finding::error(Rule::MalformedLabel, "a node's label is malformed").at(label.span, fault);
        self.never_joins(error.concerning(Subject::Label(label.to_string().into())).note(outcome));
        true
    }

    /// Records why the node may have labels and taints beyond those that are known. None changes nothing.
    pub fn may_have_more(&mut self, why: Option<Arc<Unknown>>) {
        self.node.more_labels = self.node.more_labels.take().or(why.clone());
        self.node.more_taints = self.node.more_taints.take().or(why);
    }

    /// Takes in what was wrong or unknown among its settings. `program` is what reads those.
    pub fn add_faults(&mut self, faults: &Faults, program: &str) {
        let (errors, unknown) = take_faults(faults, program);
        self.may_have_more(unknown);
        self.findings.extend(errors);
    }

    /// Reports what keeps the machine from ever becoming a node. No pod is judged by it then.
    pub fn never_joins(&mut self, error: Finding) {
        self.node.schedulable = Truth::Maybe(Unknown::reported());
        self.may_have_more(Some(Unknown::reported()));
        self.findings.push(error);
    }

    /// The labels of `key=value` terms.
    pub fn labels_of_terms(&mut self, terms: &[Phrase]) -> Vec<Label> {
        let mut labels = Vec::new();
        for term in terms {
            let (key, value) = term.split_once('=').unwrap_or((term.clone(), term.with_text("")));
            labels.extend(self.label(&key, &value, term.span(self.sources)));
        }
        labels
    }

    pub fn labels_of_mapping(&mut self, mapping: Field) -> Vec<Label> {
        let mut labels = Vec::new();
        for (key, field) in mapping.entries() {
            let value = self.phrase(field).unwrap_or_default();
            labels.extend(self.label(&Phrase::plain(&key, None), &value, field.span()));
        }
        labels
    }

    /// None if its key is not known. It need not be valid.
    fn label(&mut self, key: &Phrase, value: &Phrase, span: Option<Span>) -> Option<Label> {
        match key.known() {
            Ok(key) => {
                let text = value.known().map_or_else(LabelValue::Unknown, |text| LabelValue::Known(text.trim().into()));
                Some(Label { span, secret: value.secret, ..Label::new(key.trim(), text) })
            }
            Err(why) => {
                self.node.more_labels.get_or_insert(why);
                None
            }
        }
    }

    /// A list of taints in the form that a Node has them.
    pub fn taints_of_list(&mut self, list: Field) -> Vec<Taint> {
        let mut taints = Vec::new();
        for item in list.items() {
            let effect = item.get("effect").required().one_of(&Effect::NAMES);
            let key = item.get("key").label_key();
            match self.phrase(item.get("value")).unwrap_or_default().known() {
                Ok(value) => {
                    if let (Some(key), Some(effect)) = (key, effect) {
                        let span = item.get("key").span();
                        taints.push(Taint { key, value: value.into(), effect, span, secret: false });
                    }
                }
                Err(why) => self.node.more_taints = Some(why),
            }
        }
        taints
    }
}

pub fn phrase(sources: &Sources, field: Field) -> Option<Phrase> {
    field.value().map(|value| Phrase::of(sources, value))
}

/// The errors that reading has met, as those of the program that the file is for, and why what was read is incomplete.
fn take_faults(faults: &Faults, program: &str) -> (Vec<Finding>, Option<Arc<Unknown>>) {
    let mut errors = faults.errors.take();
    for error in &mut errors {
        error.rule = Rule::InstallerCheck;
        for place in &mut error.places {
            place.message = format!("{program} would refuse this");
        }
    }
    let mut unknown = faults.placeholder.take();
    if !errors.is_empty() {
        unknown.get_or_insert_with(Unknown::reported);
    }
    (errors, unknown)
}

/// How many machines a field asks for. None if it is absent, unknown or in error.
pub fn count(field: Field) -> Result<Option<usize>, Failure> {
    let count = field.count(0);
    limit_nodes(count.unwrap_or(0), field.span())?;
    Ok(count)
}

pub fn limit_nodes(count: usize, span: Option<Span>) -> Result<(), Failure> {
    if count > limits::POOL_NODES {
        return Err(Failure::at(span, format!("this is over the limit of {} nodes", limits::POOL_NODES)));
    }
    Ok(())
}

/// Refuses settings that are too long to be read again for each of so many nodes.
pub fn limit_shared(settings: Field, nodes: usize) -> Result<(), Failure> {
    const MOST_SHARED_WORDS: usize = 500_000;
    let mut words = 0;
    let is_past_the_limit = settings.value().is_some_and(|value| {
        value.any(&mut |part| {
            words +=
                part.as_str().map_or(1, |text| text.split([' ', ',', '\n']).filter(|it| !it.is_empty()).count().max(1));
            words * nodes > MOST_SHARED_WORDS
        })
    });
    if is_past_the_limit {
        let message = format!(
            "this is read for each of {nodes} nodes, which is over the limit of {MOST_SHARED_WORDS} words in total"
        );
        return Err(Failure::at(settings.span().map(Span::start), message));
    }
    Ok(())
}

/// The 34 of `v1.34.3+k3s1`, of `1.34` and of `kindest/node:v1.34.0`.
pub fn minor_in(version: &Phrase) -> Option<u32> {
    let tag = version.known_start().split('@').next()?.rsplit(':').next()?;
    let number = tag.trim_start_matches("stable-").trim_start_matches('v').strip_prefix("1.")?;
    number.split(['.', '-', '+']).next()?.parse().ok()
}

impl Plan {
    pub(super) fn of_machines(basis: String, cures: &'static NodeCures, machines: Vec<Machine>) -> Self {
        let (mut nodes, mut findings) = (Vec::new(), Vec::new());
        let mut namesakes = HashMap::<String, usize>::default();
        for mut machine in machines {
            let count = namesakes.entry(machine.node.name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                machine.tell_apart(*count);
            }
            machine.node.origin.cures = Some(cures);
            nodes.push(machine.node);
            findings.extend(machine.findings);
        }
        Self {
            nodes,
            lists_every_node: true,
            late_labels: super::LateLabels::of_add_ons(),
            basis: Some(basis),
            findings,
            ..Self::default()
        }
    }

    /// Takes in what was wrong or unknown among the settings that say which nodes there are.
    pub(super) fn add_faults(&mut self, faults: &Faults, program: &str) {
        let (errors, unknown) = take_faults(faults, program);
        self.more_nodes = self.more_nodes.take().or(unknown);
        self.findings.extend(errors);
    }
}
