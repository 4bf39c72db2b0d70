//! Near misses of names and labels, and the changes that mend those which leave no choice.

use indexmap::IndexSet;

use crate::model::{Change, Cluster, Label, Named, Node, Operator, Requirement, Suggestion};
use crate::source::spelling;

/// For a name that matches none of the candidates.
pub fn of_name<'a>(name: &Named, candidates: impl Iterator<Item = &'a str>) -> Option<Suggestion> {
    Change::value(&name.name, spelling::only(&name.name, candidates)?).at(name.span)
}

/// Rewrites one label as another. Empty unless each difference is a typing mistake.
pub fn respelt(wrong: &Label, right: &Label) -> Vec<Suggestion> {
    let mut changes = Vec::new();
    if wrong.key != right.key {
        if !spelling::is_mistyped(&wrong.key, &right.key) {
            return Vec::new();
        }
        changes.push(Change::key(&wrong.key, &right.key));
    }
    if let (Some(old), Some(new)) = (wrong.value.text(), right.value.text())
        && old != new
    {
        if !spelling::is_mistyped(old, new) {
            return Vec::new();
        }
        changes.push(Change::value(old, new));
    }
    changes.into_iter().filter_map(|change| change.at(wrong.span)).collect()
}

/// For a requirement that no node meets.
pub fn of_requirement(cluster: &Cluster, wanted: &Requirement) -> Option<Change> {
    let ([value], Operator::In) = (&wanted.values[..], wanted.operator) else { return None };
    let mut values = offered_labels(cluster)
        .filter(|label| label.key == wanted.key)
        .filter_map(|label| label.value.text())
        .peekable();
    let change = if values.peek().is_some() {
        Change::value(value, spelling::only(value, values)?)
    } else {
        let asked = Label::known(&wanted.key, value);
        let near = offered_labels(cluster).filter(|label| label.value.text() == Some(value) && is_near(label, &asked));
        let keys: IndexSet<_> = near.map(|label| &label.key).collect();
        Change::key(&wanted.key, keys.first().filter(|key| keys.len() == 1 && spelling::is_mistyped(&wanted.key, key))?)
    };
    Some(change)
}

fn usual_words(label: &Label) -> usize {
    let text = label.to_string();
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| spelling::USUAL_WORDS.contains(word)).count()
}

/// Mends the selectors or the nodes, where an inventory has both. `asked` are one label, which no node has.
pub fn of_selectors(cluster: &Cluster, asked: &[&Label]) -> Vec<Suggestion> {
    let near: Vec<_> = cluster.nodes.iter().flat_map(Node::final_labels).filter(|own| is_near(own, asked[0])).collect();
    if near.is_empty()
        || near.iter().any(|label| !label.is_same_as(near[0]) && label.to_string() != near[0].to_string())
    {
        return Vec::new();
    }
    // A default is not misspelt. Where the user wrote both, the hosts are right unless the selector has the usual word.
    let is_default = |labels: &[&Label]| labels.iter().any(|label| label.span.is_none());
    let are_nodes_wrong = is_default(asked)
        || (!is_default(&near) && (is_unquoted_flag(near[0]) || usual_words(asked[0]) > usual_words(near[0])));
    let (wrong, right) = if are_nodes_wrong { (&near[..], asked[0]) } else { (asked, near[0]) };
    wrong.iter().flat_map(|label| respelt(label, right)).collect()
}

/// The changes to an installer's files, if the slip is there and not in the requirement.
pub fn on_planned_nodes(cluster: &Cluster, wanted: &Requirement) -> Option<Vec<Suggestion>> {
    let ([value], Operator::In) = (&wanted.values[..], wanted.operator) else { return None };
    let asked = Label { span: Some(wanted.span?), ..Label::known(&wanted.key, value) };
    let suggestions = of_selectors(cluster, &[&asked]);
    let is_on_the_nodes = suggestions.first().is_some_and(|first| Some(first.span) != asked.span);
    (is_on_the_nodes && !cluster.nodes.iter().any(Node::exists)).then_some(suggestions)
}

/// Whether the two differ by no more than a slip of the hand.
pub fn is_near(one: &Label, other: &Label) -> bool {
    let (Some(value), Some(other_value)) = (one.value.text(), other.value.text()) else { return false };
    let alike = |one: &str, other: &str| one == other || spelling::is_near(one, other);
    // A long prefix must not make two short names look alike.
    let keys_alike = match (one.key.split_once('/'), other.key.split_once('/')) {
        (Some((prefix, name)), Some((other_prefix, other_name))) => {
            alike(prefix, other_prefix) && alike(name, other_name)
        }
        _ => alike(&one.key, &other.key),
    };
    !one.secret && !other.secret && !one.is_same_as(other) && keys_alike && alike(value, other_value)
}

/// Whether the label's value is what Python makes of a boolean.
pub fn is_unquoted_flag(label: &Label) -> bool {
    matches!(label.value.text(), Some("True" | "False"))
}

/// A label of some node that the requirement just misses: in its value if a node has the key, and else in its key.
pub fn near_label<'a>(cluster: &'a Cluster, wanted: &Requirement) -> Option<&'a Label> {
    let same_key = || offered_labels(cluster).filter(|label| label.key == wanted.key);
    if same_key().next().is_none() {
        return offered_labels(cluster).find(|label| {
            let with_wanted_key = Label { key: wanted.key.clone(), ..Label::clone(label) };
            renamed(&wanted.key) == Some(&label.key) || is_near(label, &with_wanted_key)
        });
    }
    if wanted.operator != Operator::In {
        return None;
    }
    let near = wanted
        .values
        .iter()
        .find_map(|value| spelling::closest(value, same_key().filter_map(|label| label.value.text())))?;
    same_key().find(|label| label.value.text() == Some(near))
}

/// The other name of a label or taint that Kubernetes has renamed.
pub fn renamed(key: &str) -> Option<&'static str> {
    const NAMES: [[&str; 2]; 6] = [
        ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"],
        ["beta.kubernetes.io/os", "kubernetes.io/os"],
        ["beta.kubernetes.io/arch", "kubernetes.io/arch"],
        ["beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"],
        ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
        ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
    ];
    for [old, new] in NAMES {
        if key == old {
            return Some(new);
        }
        if key == new {
            return Some(old);
        }
    }
    None
}

/// The nodes' labels that may be named as what was meant.
fn offered_labels(cluster: &Cluster) -> impl Iterator<Item = &Label> {
    cluster.nodes.iter().flat_map(Node::final_labels).filter(|label| !label.secret && !label.is_left_empty())
}
