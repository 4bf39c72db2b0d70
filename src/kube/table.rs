//! Nodes from what `kubectl get nodes` prints.

use std::sync::Arc;

use super::node::NodeStatus;
use super::object::{Body, Object};
use crate::model::keys::HOSTNAME;
use crate::model::{
    Kind, Label, LabelValue, Listing, Named, Node, NodeOrigin, Place, Taint, Truth, Versions, pair_fault,
};
use crate::source::{FileId, Refusal, Span, Unknown};

const GET_YAML: &str = "use the output of `kubectl get nodes -o yaml`";

fn is_header(line: &str) -> bool {
    let titles: Vec<_> = line.split_whitespace().map(str::to_uppercase).collect();
    let has = |title: &str| titles.iter().any(|own| own == title);
    // Beside namespaced kinds, `-A` may give the nodes a NAMESPACE column, which is blank.
    let own = titles.strip_prefix(&["NAMESPACE".to_owned()]).unwrap_or(&titles);
    own.starts_with(&["NAME".to_owned(), "STATUS".to_owned()]) && has("AGE") && (has("ROLES") || has("VERSION"))
}

/// The header of a table of any kind. The wrapped rest of a header is in capitals too, but follows no blank line.
fn is_any_header(cells: &[&str], follows_a_blank: bool) -> bool {
    let [first, _, ..] = cells else { return false };
    let is_title = |cell: &&str| !cell.contains(char::is_lowercase) && cell.contains(char::is_uppercase);
    matches!(*first, "NAME" | "NAMESPACE") || (follows_a_blank && cells.iter().all(is_title))
}

/// The node's name in a row's first cell, which may be `kind/name`. None if the kind is another.
fn node_name(cell: &str) -> Option<&str> {
    match cell.split_once('/') {
        None => Some(cell),
        Some(("node" | "nodes" | "no", name)) => Some(name),
        Some(_) => None,
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
}

/// A prompt, a title, or the tables of other kinds may stand above the nodes' header.
pub fn is_table(text: &str) -> bool {
    let mut first_lines = lines(text).filter(|line| !line.trim().is_empty()).take(10);
    let starts_a_table = |line: &str| is_header(line) || line.starts_with("NAME ") || line.starts_with("NAMESPACE ");
    first_lines.any(starts_a_table) && lines(text).any(is_header)
}

pub fn read(text: &str, file: FileId) -> Result<Vec<Object>, Refusal> {
    let mut reader = Reader {
        text,
        file,
        has_labels: false,
        unknown_taints: Arc::new(Unknown::new("a table does not show taints", None).remedy(GET_YAML)),
        unknown_labels: Arc::new(
            Unknown::new("the table does not show labels", None).remedy(format!("add --show-labels, or {GET_YAML}")),
        ),
    };
    let mut nodes = Vec::new();
    let mut is_other_output = false;
    let mut follows_a_blank = false;
    let mut follows_a_header = false;
    for line in text.lines().flat_map(lines).skip_while(|line| !is_header(line)) {
        let cells: Vec<_> = line.split_whitespace().collect();
        match cells[..] {
            [.., last] if is_header(line) => {
                reader.has_labels = last.eq_ignore_ascii_case("LABELS");
                is_other_output = false;
            }
            [] => {}
            _ if is_other_output => {}
            _ if is_any_header(&cells, follows_a_blank) => is_other_output = true,
            // A custom resource may have the same columns as a node.
            [first, _, _, ..] if follows_a_header && node_name(first).is_none() => is_other_output = true,
            [first, status, .., last] if is_status(status) => {
                let version = cells[2..].iter().find_map(|cell| Versions::minor_of(cell));
                nodes.push(reader.node(node_name(first).unwrap_or(first), status, version, last)?);
            }
            [first, ..] if is_prompt_or_fence(first, line) => {
                is_other_output = line.contains("kubectl ") || line.contains("oc ")
            }
            [first, ..] => {
                return Err(maybe_wrapped(
                    reader.span(first),
                    "this is not a row of the table: it has no name and status",
                ));
            }
        }
        follows_a_blank = cells.is_empty();
        follows_a_header = is_header(line) || (follows_a_header && cells.is_empty());
    }
    Ok(nodes)
}

fn is_prompt_or_fence(first_word: &str, line: &str) -> bool {
    first_word.starts_with(['`', '#', '$', '[', '>']) || first_word == "PS" || line.contains(['$', '%', '@'])
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
    /// Whether the last column of the table at hand is LABELS.
    has_labels: bool,
    unknown_taints: Arc<Unknown>,
    unknown_labels: Arc<Unknown>,
}

impl Reader<'_> {
    fn span(&self, part: &str) -> Span {
        Span::of(self.file, self.text, part)
    }

    fn node(&self, name: &str, status: &str, version: Option<u32>, last_cell: &str) -> Result<Object, Refusal> {
        let has = |state: &str| status.split(',').any(|own| own.eq_ignore_ascii_case(state));
        let mut node = Node {
            name: name.to_owned(),
            schedulable: Truth::from(!has("SchedulingDisabled")),
            more_taints: Some(self.unknown_taints.clone()),
            origin: NodeOrigin {
                listing: Some(Listing::Table),
                cordon: Some(Place::new(self.span(status), "is cordoned")),
                ..NodeOrigin::at(Some(self.span(name)))
            },
            ..Node::default()
        };
        if !has("Ready") {
            node.taints.push(Taint::no_schedule("node.kubernetes.io/not-ready", Some(self.span(status))));
        }
        if self.has_labels {
            for pair in last_cell.split(',').filter(|pair| *pair != "<none>") {
                node.labels.push(label(pair, self.span(pair))?);
            }
        } else {
            let hostname = LabelValue::Likely(name.into(), self.unknown_labels.clone());
            node.labels.push(Label::new(HOSTNAME, hostname));
            node.more_labels = Some(self.unknown_labels.clone());
        }
        let name = Named { name: name.into(), span: node.origin.listed_at };
        let status = NodeStatus { version, ..NodeStatus::default() };
        Ok(Object::new(Kind::Node, name, Body::Node { node: node.into(), status: status.into() }))
    }
}

fn is_status(cell: &str) -> bool {
    cell.split(',').all(|state| {
        ["Ready", "NotReady", "Unknown", "SchedulingDisabled"].iter().any(|known| known.eq_ignore_ascii_case(state))
    })
}

fn label(pair: &str, span: Span) -> Result<Label, Refusal> {
    match pair.split_once('=') {
        Some((key, value)) if pair_fault(key, value).is_none() => {
            Ok(Label { span: Some(span), ..Label::known(key, value) })
        }
        _ => Err(maybe_wrapped(span, "this is not a label")),
    }
}

fn maybe_wrapped(span: Span, message: &str) -> Refusal {
    Refusal::new(span, message).help(format!("if the terminal wrapped or cut the lines, {GET_YAML}"))
}
