//! How large the hosts are, what the installer sets aside on them, and what its own pods ask for.

use std::sync::Arc;

use super::hosts::Hosts;
use super::profile::{Requests, Source};
use super::settings::Settings;
use crate::ansible::literal;
use crate::model::{Amount, Node, Quantity, resource_fault};
use crate::source::{Failure, Unknown, Value};

pub const SIZE: &str = "nodefit_node_size";

/// Each resource, the fact that gives it, and that fact's unit.
const FACTS: [(&str, &str, &str); 2] =
    [("cpu", "ansible_processor_vcpus", ""), ("memory", "ansible_memtotal_mb", "Mi")];

/// `nodes` are in the order of `hosts.nodes`.
pub fn give(settings: Settings, hosts: &Hosts, nodes: &mut [Node]) -> Result<(), Failure> {
    for (node, &host) in nodes.iter_mut().zip(&hosts.nodes) {
        let settings = settings.of(host);
        let mut size = stated(settings)?;
        for (resource, fact, unit) in FACTS {
            if Amount::of(&size, resource).is_none()
                && let Some(value) = settings.text(fact)
                && let Ok(quantity) = format!("{}{unit}", value.python_str()).parse()
            {
                size.push(Amount { resource: resource.into(), quantity, span: value.span });
            }
        }
        if size.is_empty() {
            continue;
        }
        if Amount::of(&size, "pods").is_none() {
            size.extend(amount(settings, "pods", &settings.profile.most_pods).unwrap_or_default());
        }
        node.allocatable = Some(size);
        node.is_whole_machine = true;
        // A reservation can only give a warning, so one that is not known is left out.
        node.origin.reserved = total(settings, &settings.profile.reserved, &mut None);
    }
    Ok(())
}

/// What is known of `nodefit_node_size`.
fn stated(settings: Settings) -> Result<Vec<Amount>, Failure> {
    let Some(setting) = settings.written(SIZE) else { return Ok(Vec::new()) };
    let value = literal::revive(&setting.value);
    if value.is_null() || value.known().is_err() {
        return Ok(Vec::new());
    }
    let Some(entries) = value.as_map() else {
        let example = r#"{cpu: 4, memory: 16Gi}; in an INI file, {"cpu": 4, "memory": "16Gi"}"#;
        return Err(Failure::at(setting.span(), format!("`{SIZE}` must be a mapping such as {example}")));
    };
    let mut size = Vec::new();
    for entry in entries.entries().filter(|entry| entry.value.known().is_ok() && !entry.value.secret) {
        let (resource, span) = (entry.key.as_key(), entry.span());
        if let Some(fault) = resource_fault(&resource) {
            return Err(Failure::at(span, fault));
        }
        let Ok(quantity) = entry.value.python_str().parse::<Quantity>() else {
            return Err(Failure::at(span, "this is not a quantity such as 4, 500m or 16Gi"));
        };
        if &*resource == "memory" && quantity.in_units_of("memory") < 16 << 20 {
            return Err(Failure::at(span, "no machine has so few bytes of memory: add a unit, as in 16Gi or 4096Mi"));
        }
        size.push(Amount { resource, quantity, span });
    }
    Ok(size)
}

/// The sum of the parts that are known. Sets `unknown` if there may be more.
pub fn total(settings: Settings, parts: &[Requests], unknown: &mut Option<Arc<Unknown>>) -> Vec<Amount> {
    let mut sums: Vec<Amount> = Vec::new();
    for part in parts {
        let applies = settings.test(&part.when, &mut Vec::new());
        if !applies.is_certain() {
            *unknown = unknown.take().or(applies.unknown());
            continue;
        }
        for (resource, source) in [("cpu", &part.cpu), ("memory", &part.memory)] {
            match amount(settings, resource, source) {
                Ok(Some(amount)) => add(&mut sums, amount),
                Ok(None) => {}
                Err(why) => *unknown = unknown.take().or(Some(why)),
            }
        }
    }
    sums
}

fn add(sums: &mut Vec<Amount>, amount: Amount) {
    match sums.iter_mut().find(|sum| sum.resource == amount.resource) {
        Some(sum) => {
            sum.quantity = sum.quantity + amount.quantity;
            sum.span = sum.span.or(amount.span);
        }
        None => sums.push(amount),
    }
}

/// None if the source gives nothing, or zero.
fn amount(settings: Settings, resource: &str, source: &Source) -> Result<Option<Amount>, Arc<Unknown>> {
    let Some(value) = settings.value_of(source).filter(Value::is_truthy) else { return Ok(None) };
    let quantity = value.known()?.python_str().parse::<Quantity>().ok().filter(|_| !value.secret);
    let quantity = quantity.ok_or_else(|| Unknown::new(format!("its {resource} is not a quantity"), value.span))?;
    Ok((quantity > Quantity::default()).then(|| Amount { resource: resource.into(), quantity, span: value.span }))
}
