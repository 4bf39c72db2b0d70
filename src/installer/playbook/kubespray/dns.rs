//! How many CoreDNS pods the DNS autoscaler asks for.

use std::sync::Arc;

use crate::installer::playbook::settings::Settings;
use crate::model::{Cluster, Replicas, Workload};
use crate::source::{Span, Unknown, limits};

/// A count of pods, and the variable that asks for it.
type Wish = (usize, &'static str, Option<Span>);

/// Also says in the workload where the count comes from.
pub fn dns_replicas(settings: Settings, cluster: &Cluster, workload: &mut Workload) -> Replicas {
    let nodes = cluster.nodes.len();
    match largest_wish(settings, nodes) {
        Ok((count, variable, span)) => {
            workload.replicas_at = span;
            workload.replicas_variable = (variable == "dns_min_replicas").then(|| variable.to_owned());
            workload.replicas_origin = Some(format!("the DNS autoscaler asks for {count} because of `{variable}`"));
            Replicas::Exactly(count)
        }
        Err(why) => {
            Replicas::Between { least: 1, most: if workload.pod.anti_affinity.is_empty() { 1 } else { nodes + 1 }, why }
        }
    }
}

fn largest_wish(settings: Settings, nodes: usize) -> Result<Wish, Arc<Unknown>> {
    let number = |name: &'static str, default: f64| -> Result<_, Arc<Unknown>> {
        let Some(setting) = settings.get(name) else { return Ok((default, name, None)) };
        let number = setting.value.known()?.python_str().trim().parse().ok();
        let number = number.filter(|number| (0.0..=limits::REPLICAS as f64).contains(number));
        let why = || Unknown::new(format!("`{name}` is not a number up to {}", limits::REPLICAS), setting.value.span);
        Ok((number.ok_or_else(why)?, name, setting.value.span))
    };
    let usual = if settings.behaves("dns-fits-one-node") { nodes.clamp(1, 2) } else { 2 };
    let (least, name, span) = number("dns_min_replicas", usual as f64)?;
    let mut wishes = vec![((least as usize).max(1), name, span)];
    let (share, name, span) = number("dns_nodes_per_replica", 16.0)?;
    wishes.extend((share > 0.0).then(|| (((nodes as f64 / share).ceil() as usize).min(limits::REPLICAS), name, span)));
    let spare = settings.get("dns_prevent_single_point_failure");
    let span = spare.as_ref().and_then(|setting| setting.value.span);
    let is_spared = nodes > 1 && spare.is_some_and(|setting| crate::ansible::is_true(&setting.value));
    wishes.extend(is_spared.then_some((2, "dns_prevent_single_point_failure", span)));
    Ok(wishes.into_iter().reduce(|most, wish| if wish.0 > most.0 { wish } else { most }).unwrap_or_default())
}
