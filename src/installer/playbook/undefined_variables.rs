//! Nodes whose labels or taints are made of a variable that they lack. The playbook stops there, unless it gets the
//! variable in a way that the inventory does not show.

use indexmap::IndexMap;

use crate::model::wording::{agree, listed};
use crate::model::{Finding, LabelValue, Node, Rule, Severity, Subject};
use crate::source::{Text, Unknown};

pub fn findings(nodes: &[Node]) -> Vec<Finding> {
    let mut by_variable = IndexMap::<&Text, (&Unknown, Vec<&str>)>::new();
    for node in nodes {
        let of_values = node.labels.iter().filter_map(|label| match &label.value {
            LabelValue::Unknown(why) | LabelValue::Likely(_, why) => Some(why),
            _ => None,
        });
        for why in of_values.chain(&node.more_labels).chain(&node.more_taints) {
            let Some(variable) = &why.undefined else { continue };
            let (_, hosts) = by_variable.entry(variable).or_insert((why, Vec::new()));
            if hosts.last() != Some(&node.title()) {
                hosts.push(node.title());
            }
        }
    }
    by_variable.into_iter().map(|(variable, (why, hosts))| finding(variable, why, &hosts)).collect()
}

fn finding(variable: &Text, why: &Unknown, hosts: &[&str]) -> Finding {
    let (are, them) = (agree(hosts.len(), "is", "are"), agree(hosts.len(), "it", "them"));
    let message = format!("{} {are} unverified, because `{variable}` is not defined for {them}", listed(hosts, 4));
    Finding::new(Rule::Unverified, Severity::Note, message)
        .concerning(Subject::Variable(variable.clone()))
        .at(why.span, "this uses the variable")
        .note("the playbook would stop there, unless it gets the variable from elsewhere")
        .help(format!("set `{variable}` for {them} in the inventory"))
        .helps(why.remedy.as_ref().map(|remedy| format!("or, {remedy}")))
}
