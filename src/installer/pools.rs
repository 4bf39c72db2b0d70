//! The `[pools]` of `nodefit.toml` into the nodes that they can still add.

use std::sync::Arc;

use super::{Context, NodeSource, Plan};
use crate::config::Pool;
use crate::model::keys::{HOSTNAME, ZONE};
use crate::model::{ALWAYS, Amount, Label, LabelValue, Node, NodeOrigin, Quantity};
use crate::source::{Failure, Unknown};

/// What the kubelet or a cloud gives every node.
const GIVEN_LABELS: [&str; 4] =
    ["kubernetes.io/arch", "node.kubernetes.io/instance-type", "topology.kubernetes.io/region", ZONE];
/// Every node has these, so one that a size leaves out is not judged. A device that is left out is absent.
const USUAL_SIZE: [(&str, i64); 4] =
    [("pods", 110), ("cpu", i64::MAX), ("memory", i64::MAX), ("ephemeral-storage", i64::MAX)];

pub struct Pools<'a>(pub Vec<&'a Pool>);

impl NodeSource for Pools<'_> {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let known = &context.cluster.nodes;
        let mut nodes = Vec::new();
        for pool in &self.0 {
            let existing =
                known.iter().filter(|node| is_in(node, pool) && (node.exists() || node.origin.host.is_some())).count();
            let template = template(pool);
            nodes.extend((existing..pool.max_nodes).map(|number| numbered(pool, &template, number)));
        }
        let has_every_node = known.iter().all(|node| self.0.iter().any(|pool| is_in(node, pool)));
        Ok(Plan { nodes, describes_autoscaler: !self.0.is_empty() && has_every_node, ..Plan::default() })
    }
}

fn is_in(node: &Node, pool: &Pool) -> bool {
    let has_one = |values: &Vec<Label>| values.iter().any(|label| node.has(label, &ALWAYS).is_certain());
    !pool.labels.is_empty() && pool.labels.iter().all(has_one)
}

/// What all the nodes of a pool have.
fn template(pool: &Pool) -> Node {
    let why = Unknown::new(
        format!("the pool {} does not say whether its nodes have a label that the pod needs", pool.name),
        Some(pool.span),
    );
    let why = Arc::new(why.remedy("add it to the pool's `labels`"));
    let mut labels = Vec::from(GIVEN_LABELS.map(|key| Label::new(key, LabelValue::Unknown(why.clone()))));
    labels.push(Label::known("kubernetes.io/os", "linux"));
    Node {
        labels,
        taints: pool.taints.clone(),
        is_on_demand: true,
        allocatable: pool.size.clone().map(with_usual_size),
        origin: NodeOrigin { group: Some(pool.name.clone()), ..NodeOrigin::at(Some(pool.span)) },
        ..Node::default()
    }
}

fn with_usual_size(mut size: Vec<Amount>) -> Vec<Amount> {
    for (resource, units) in USUAL_SIZE {
        if Amount::of(&size, resource).is_none() {
            size.push(Amount {
                resource: resource.into(),
                quantity: Quantity::from_units_of(resource, units),
                span: None,
            });
        }
    }
    size
}

/// The values of a label go to the nodes in turn.
fn numbered(pool: &Pool, template: &Node, number: usize) -> Node {
    let mut node = Node { name: format!("{}-{}", pool.name, number + 1), ..template.clone() };
    node.add(Label::known(HOSTNAME, &node.name));
    for values in &pool.labels {
        node.add(values[number % values.len()].clone());
    }
    node
}
