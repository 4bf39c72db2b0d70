//! A pool into the nodes that it can still add.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;

use super::file::{
    Size, Values, {self},
};
use crate::model::{ALWAYS, Amount, Label, LabelValue, Node, Quantity, Taint, pair_fault};
use crate::source::{Failure, FileId, Span, Unknown, limits};

/// What the kubelet or a cloud gives every node.
const GIVEN: [&str; 4] = [
    "kubernetes.io/arch",
    "node.kubernetes.io/instance-type",
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
];
/// Every node has these, so one that is left out is not judged. A device that is left out is absent.
const USUAL_ROOM: [(&str, i64); 4] =
    [("pods", 110), ("cpu", i64::MAX), ("memory", i64::MAX), ("ephemeral-storage", i64::MAX)];

#[derive(Clone, Debug)]
pub struct Pool {
    name: String,
    most: usize,
    /// Each key's values.
    labels: Vec<Vec<Label>>,
    /// All else that its nodes have.
    node: Node,
}

impl Pool {
    pub(super) fn new(file: FileId, name: &Spanned<String>, pool: &file::Pool) -> Result<Self, Failure> {
        let span = |range: Range<usize>| Span::new(file, range);
        let most = *pool.max_nodes.get_ref();
        if most > limits::POOL_NODES {
            return Err(Failure::at(
                span(pool.max_nodes.span()),
                format!("this is over the limit of {} nodes a pool", limits::POOL_NODES),
            ));
        }
        let mut labels = Vec::new();
        for (key, values) in &pool.labels {
            let at = span(key.span().start..values.span().end);
            let values = match values.get_ref() {
                Values::One(value) => std::slice::from_ref(value),
                Values::InTurn(values) => values,
            };
            let label = |value: &String| match pair_fault(key.get_ref(), value) {
                Some(fault) => Err(Failure::at(at, fault)),
                None => Ok(Label { span: Some(at), ..Label::known(key.get_ref(), value) }),
            };
            labels.push(values.iter().map(label).collect::<Result<Vec<_>, _>>()?);
        }
        labels.retain(|values| !values.is_empty());
        let taint = |text: &Spanned<String>| {
            let fault = |_| {
                Failure::at(
                    span(text.span()),
                    "a taint is key=value:Effect, with NoSchedule, PreferNoSchedule or NoExecute",
                )
            };
            Taint::parse(text.get_ref().trim(), Some(span(text.span()))).map_err(fault)
        };
        let amount = |(resource, size): (&Spanned<String>, &Spanned<Size>)| {
            let at = span(resource.span().start..size.span().end);
            let name = resource.get_ref();
            if !(USUAL_ROOM.iter().any(|(usual, _)| usual == name)
                || name.contains('/')
                || name.starts_with("hugepages-"))
            {
                let known = "cpu, memory, pods, ephemeral-storage, hugepages-*, or a device such as nvidia.com/gpu";
                return Err(Failure::at(at, format!("`{name}` is no resource; a size has {known}")));
            }
            let quantity = match size.get_ref() {
                Size::Number(number) => number.to_string().parse(),
                Size::Quantity(text) => text.parse(),
            };
            let quantity =
                quantity.map_err(|()| Failure::at(at, r#"this is not a quantity such as 4, "500m" or "16Gi""#))?;
            Ok::<_, Failure>(Amount { resource: resource.get_ref().as_str().into(), quantity, span: Some(at) })
        };
        let room = pool.size.as_ref().map(|size| size.iter().map(amount).collect()).transpose()?.map(with_usual_room);
        let (name, at) = (name.get_ref().clone(), Some(span(name.span())));
        let why = Unknown::new(format!("the pool {name} does not say what its nodes get for such a label"), at);
        let why = Arc::new(why.remedy("add it to the pool's `labels`"));
        let given = GIVEN.map(|key| Label::new(key, LabelValue::Unknown(why.clone())));
        let node = Node {
            labels: given.into_iter().chain([Label::known("kubernetes.io/os", "linux")]).collect(),
            taints: pool.taints.iter().map(taint).collect::<Result<_, _>>()?,
            group: Some(name.clone()),
            listed_at: at,
            labelled_at: at,
            room,
            ..Node::default()
        };
        Ok(Self { name, most, labels, node })
    }

    /// Whether a node that exists has all its labels.
    pub fn has(&self, node: &Node) -> bool {
        let has_one = |values: &Vec<Label>| values.iter().any(|label| node.has(label, &ALWAYS).is_certain());
        !self.labels.is_empty() && self.labels.iter().all(has_one)
    }

    pub fn further_nodes(&self, existing: &[Node]) -> impl Iterator<Item = Node> + use<'_> {
        (existing.iter().filter(|node| node.exists && self.has(node)).count()..self.most).map(|number| {
            let mut node = Node { name: format!("{}-{}", self.name, number + 1), ..self.node.clone() };
            node.add(Label::known("kubernetes.io/hostname", &node.name));
            self.labels.iter().for_each(|values| node.add(values[number % values.len()].clone()));
            node
        })
    }
}

fn with_usual_room(mut room: Vec<Amount>) -> Vec<Amount> {
    for (resource, units) in USUAL_ROOM {
        let usual =
            Amount { resource: resource.into(), quantity: Quantity::from_units_of(resource, units), span: None };
        room.extend(Amount::of(&room, resource).is_none().then_some(usual));
    }
    room
}
