//! A pool of `nodefit.toml`, validated.

use indexmap::IndexMap;
use toml::Spanned;

use super::file;
use super::file::{Size, Values};
use crate::model::{Amount, Label, Taint, pair_fault, resource_fault};
use crate::source::{Failure, FileId, Span, limits};

#[derive(Clone, Debug)]
pub struct Pool {
    pub name: String,
    pub span: Span,
    pub max_nodes: usize,
    /// For each key, the labels that go to the nodes in turn. Each key has at least one.
    pub labels: Vec<Vec<Label>>,
    pub taints: Vec<Taint>,
    pub size: Option<Vec<Amount>>,
    /// The targets that are named as having it.
    targets: Option<Vec<String>>,
}

impl Pool {
    pub(super) fn new(file: FileId, name: &Spanned<String>, pool: &file::Pool) -> Result<Self, Failure> {
        let max_nodes = *pool.max_nodes.get_ref();
        if max_nodes > limits::POOL_NODES {
            let message = format!("this is over the limit of {} nodes a pool", limits::POOL_NODES);
            return Err(Failure::at(Span::new(file, pool.max_nodes.span()), message));
        }
        let mut labels = Vec::new();
        for (key, values) in &pool.labels {
            let span = Span::new(file, key.span().start..values.span().end);
            labels.push(labels_of(key.get_ref(), values.get_ref(), span)?);
        }
        labels.retain(|values| !values.is_empty());
        let size = pool.size.as_ref().map(|size| amounts(file, size)).transpose()?;
        let mut taints = Vec::new();
        for text in &pool.taints {
            taints.push(taint(text.get_ref(), Span::new(file, text.span()))?);
        }
        let targets = pool.targets.as_ref().map(|names| names.iter().map(|name| name.get_ref().clone()).collect());
        Ok(Self {
            name: name.get_ref().clone(),
            span: Span::new(file, name.span()),
            max_nodes,
            labels,
            taints,
            size,
            targets,
        })
    }

    pub(super) fn belongs_to(&self, target: Option<&str>, has_inventory: bool) -> bool {
        match &self.targets {
            Some(names) => names.iter().any(|name| Some(name.as_str()) == target),
            None => !has_inventory,
        }
    }
}

fn labels_of(key: &str, values: &Values, span: Span) -> Result<Vec<Label>, Failure> {
    let values = match values {
        Values::One(value) => std::slice::from_ref(value),
        Values::InTurn(values) => values,
    };
    let label = |value: &String| match pair_fault(key, value) {
        Some(fault) => Err(Failure::at(span, fault)),
        None => Ok(Label { span: Some(span), ..Label::known(key, value) }),
    };
    values.iter().map(label).collect()
}

fn taint(text: &str, span: Span) -> Result<Taint, Failure> {
    Taint::parse(text.trim(), Some(span))
        .map_err(|_| Failure::at(span, "a taint is key=value:Effect, with NoSchedule, PreferNoSchedule or NoExecute"))
}

fn amounts(file: FileId, sizes: &IndexMap<Spanned<String>, Spanned<Size>>) -> Result<Vec<Amount>, Failure> {
    let mut amounts = Vec::new();
    for (resource, size) in sizes {
        let span = Span::new(file, resource.span().start..size.span().end);
        amounts.push(amount(resource.get_ref(), size.get_ref(), span)?);
    }
    Ok(amounts)
}

fn amount(resource: &str, size: &Size, span: Span) -> Result<Amount, Failure> {
    if let Some(fault) = resource_fault(resource) {
        return Err(Failure::at(span, fault));
    }
    let quantity = match size {
        Size::Number(number) => number.to_string().parse(),
        Size::Quantity(text) => text.parse(),
    };
    let quantity = quantity.map_err(|()| Failure::at(span, r#"this is not a quantity such as 4, "500m" or "16Gi""#))?;
    Ok(Amount { resource: resource.into(), quantity, span: Some(span) })
}
