//! What a kubelet registers its node with, whichever installer starts it.

use std::sync::Arc;

use super::flags::Flags;
use super::machine::{INSTANCE_TYPE, Machine, REGION};
use crate::model::keys::{HOSTNAME, ZONE};
use crate::model::{Finding, Label, Rule, Subject, Taint};
use crate::source::{Phrase, Unknown};

/// The domains and the keys under `kubernetes.io` that a kubelet may give its own node.
const OWN_DOMAINS: [&str; 2] = ["kubelet.kubernetes.io", "node.kubernetes.io"];
const OWN_KEYS: [&str; 10] = [
    HOSTNAME,
    "kubernetes.io/os",
    "kubernetes.io/arch",
    ZONE,
    REGION,
    "beta.kubernetes.io/os",
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
];

/// Whether a label with this key is for an administrator alone to put on a node.
pub fn is_reserved(key: &str) -> bool {
    let Some((prefix, _)) = key.split_once('/') else { return false };
    let is_in = |domain: &&str| prefix.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    ["kubernetes.io", "k8s.io"].iter().any(is_in) && !OWN_DOMAINS.iter().any(is_in) && !OWN_KEYS.contains(&key)
}

/// What to do about a reserved label.
pub fn way_around(label: &Label) -> String {
    let name = label.shown_key().rsplit('/').next().unwrap_or_default();
    format!(
        "use a key such as node.kubernetes.io/{name}, here and in the selectors; or take it out, and run `kubectl label node` once the node has joined"
    )
}

impl Machine<'_> {
    /// Labels that the kubelet is told to give its own node.
    pub fn register_labels(&mut self, labels: Vec<Label>) {
        for label in labels {
            if self.is_malformed(&label, "the kubelet could not register its node") {
                continue;
            }
            if is_reserved(&label.key) && !self.has_an_old_kubelet {
                let message = format!("a kubelet may not give its node the label `{}`", label.shown_key());
                let error = Finding::error(Rule::RefusedLabel, message)
                    .at(label.span, "this key is reserved for an administrator")
                    .concerning(Subject::Label(label.to_string().into()))
                    .note("the kubelet would exit at once, and the machine would never become a node")
                    .help(way_around(&label));
                self.never_joins(error);
            } else {
                self.add_label(label);
            }
        }
    }

    /// As `register_labels`, from `key=value` terms.
    pub fn register_terms(&mut self, terms: &[Phrase]) {
        let labels = self.labels_of_terms(terms);
        self.register_labels(labels);
    }

    /// Taints that the kubelet is told to give its own node, from `key=value:Effect` terms.
    pub fn register_taints(&mut self, terms: &[Phrase]) {
        for term in terms {
            let span = term.span(self.sources);
            match term.known().map(|text| Taint::parse(text, span)) {
                Ok(Ok(taint)) => self.add_taint(Taint { secret: term.secret, ..taint }),
                Ok(Err(fault)) => {
                    let error = Finding::error(Rule::MalformedLabel, "a node's taint is malformed").at(span, fault);
                    self.never_joins(error.note("the kubelet would not start"));
                }
                Err(why) => self.node.more_taints = Some(why),
            }
        }
    }

    /// Flags that go to the kubelet as they are.
    pub fn apply_kubelet_flags(&mut self, flags: &Flags) {
        if let Some(name) = flags.last("hostname-override") {
            self.set_name(name);
        }
        self.register_terms(&flags.items("node-labels"));
        self.register_taints(&flags.items("register-with-taints"));
        if flags.has("cloud-provider") {
            self.add_cloud_labels();
        }
        self.may_have_more(flags.more.clone());
    }

    /// Adds the labels that a cloud's controller gives the node once it has joined, with unknown values.
    pub fn add_cloud_labels(&mut self) {
        let why = Unknown::new("the cloud gives a node its type, region and zone only when it joins", None);
        let why = Arc::new(why.remedy("add the output of `kubectl get nodes -o yaml`, or give the node that label"));
        for key in [ZONE, REGION, INSTANCE_TYPE] {
            self.add_unknown(key, &why);
        }
    }
}
