//! Nodes from what `kubectl get nodes` prints.

use std::sync::Arc;

use super::object::{Body, Object};
use crate::model::{Label, LabelValue, Named, Node, Place, Taint, Truth, pair_fault};
use crate::source::{FileId, Refusal, Span, Unknown};

const GET_YAML: &str = "use the output of `kubectl get nodes -o yaml`";

fn is_header(line: &str) -> bool {
    let titles: Vec<_> = line.split_whitespace().map(str::to_uppercase).collect();
    let has = |title: &str| titles.iter().any(|own| own == title);
    titles.starts_with(&["NAME".to_owned(), "STATUS".to_owned()]) && has("AGE") && (has("ROLES") || has("VERSION"))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
}

/// A prompt or a title may stand above it.
pub fn is_table(text: &str) -> bool {
    lines(text).filter(|line| !line.trim().is_empty()).take(10).any(is_header)
}

pub fn read(text: &str, file: FileId) -> Result<Vec<Object>, Refusal> {
    let span = |part: &str| Span::of(file, text, part);
    let taints = Arc::new(Unknown::new("a table does not show taints", None).remedy(GET_YAML));
    let labels = Arc::new(
        Unknown::new("the table does not show labels", None).remedy(format!("add --show-labels, or {GET_YAML}")),
    );
    let (mut nodes, mut has_labels, mut is_over) = (Vec::new(), false, false);
    for line in lines(text).skip_while(|line| !is_header(line)) {
        let cells: Vec<_> = line.split_whitespace().collect();
        match cells[..] {
            _ if is_header(line) => {
                (has_labels, is_over) = (cells.last().is_some_and(|title| title.eq_ignore_ascii_case("LABELS")), false)
            }
            // What a later command printed.
            _ if is_over => {}
            [name, status, .., last] if is_status(status) => {
                let has = |state: &str| status.split(',').any(|own| own.eq_ignore_ascii_case(state));
                let mut node = Node {
                    name: name.to_owned(),
                    exists: true,
                    schedulable: Truth::from(!has("SchedulingDisabled")),
                    cordon: Some(Place::new(span(status), "is cordoned")),
                    taints: (!has("Ready"))
                        .then(|| Taint::no_schedule("node.kubernetes.io/not-ready", Some(span(status))))
                        .into_iter()
                        .collect(),
                    open_taints: Some(taints.clone()),
                    listed_at: Some(span(name)),
                    labelled_at: Some(span(name)),
                    ..Node::default()
                };
                if has_labels {
                    node.labels = last
                        .split(',')
                        .filter(|pair| *pair != "<none>")
                        .map(|pair| label(pair, span(pair)))
                        .collect::<Result<_, _>>()?;
                } else {
                    node.labels =
                        vec![Label::new("kubernetes.io/hostname", LabelValue::Likely(name.into(), labels.clone()))];
                    node.open = Some(labels.clone());
                }
                let name = Named { name: name.into(), span: node.listed_at };
                nodes.push(Object::new("Node", name, Body::Node { node: node.into(), status: Box::default() }));
            }
            [] => {}
            // The next prompt, or the end of a code block.
            [first, ..]
                if first.starts_with(['`', '#', '$', '[', '>']) || first == "PS" || line.contains(['$', '%', '@']) =>
            {
                is_over = ["kubectl ", "oc "].iter().any(|command| line.contains(command))
            }
            [first, ..] => {
                let refusal = Refusal::new(span(first), "this is not a row of the table: it has no name and status");
                return Err(refusal.help(format!("if the terminal wrapped or cut the lines, {GET_YAML}")));
            }
        }
    }
    Ok(nodes)
}

fn is_status(cell: &str) -> bool {
    cell.split(',').all(|state| {
        ["Ready", "NotReady", "Unknown", "SchedulingDisabled"].iter().any(|known| known.eq_ignore_ascii_case(state))
    })
}

fn label(pair: &str, span: Span) -> Result<Label, Refusal> {
    let valid = pair.split_once('=').filter(|(key, value)| pair_fault(key, value).is_none());
    let refusal = || {
        Refusal::new(span, "this is not a label").help(format!("if the terminal wrapped or cut the lines, {GET_YAML}"))
    };
    valid.map(|(key, value)| Label { span: Some(span), ..Label::known(key, value) }).ok_or_else(refusal)
}
