//! How many CoreDNS pods the DNS autoscaler asks for.

use std::sync::Arc;

use crate::ansible::is_true;
use crate::installer::playbook::components::Draft;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::model::Replicas;
use crate::source::{Span, Unknown, limits};

const LEAST: &str = "dns_min_replicas";

/// A count of pods, and the variable that asks for it.
struct Count {
    pods: usize,
    variable: &'static str,
    span: Option<Span>,
}

/// Also says in the draft where the count comes from.
pub fn dns_replicas(settings: Settings, nodes: usize, draft: &mut Draft) -> Replicas {
    match largest_count(settings, nodes) {
        Ok(Count { pods, variable, span }) => {
            draft.workload.origin.replicas_at = span;
            draft.origin.replicas_variable = (variable == LEAST).then(|| variable.to_owned());
            draft.origin.replicas_reason = Some(format!("the DNS autoscaler asks for {pods} because of `{variable}`"));
            Replicas::Exactly(pods)
        }
        Err(why) => {
            let most = if draft.workload.pod.anti_affinity.is_empty() { 1 } else { nodes + 1 };
            Replicas::Between { least: 1, most, why }
        }
    }
}

fn largest_count(settings: Settings, nodes: usize) -> Result<Count, Arc<Unknown>> {
    let usual = if settings.behaves("dns-fits-one-node") { nodes.clamp(1, 2) } else { 2 };
    let (least, span) = number(settings, LEAST, usual as f64)?;
    let mut largest = Count { pods: (least as usize).max(1), variable: LEAST, span };

    let variable = "dns_nodes_per_replica";
    let (nodes_per_pod, span) = number(settings, variable, 16.0)?;
    if nodes_per_pod > 0.0 {
        let pods = ((nodes as f64 / nodes_per_pod).ceil() as usize).min(limits::REPLICAS);
        if pods > largest.pods {
            largest = Count { pods, variable, span };
        }
    }

    let variable = "dns_prevent_single_point_failure";
    if let Some(setting) = settings.get(variable)
        && is_true(&setting.value)
        && nodes > 1
        && largest.pods < 2
    {
        largest = Count { pods: 2, variable, span: setting.value.span };
    }
    Ok(largest)
}

fn number(settings: Settings, name: &str, default: f64) -> Result<(f64, Option<Span>), Arc<Unknown>> {
    let Some(Setting { value, .. }) = settings.get(name) else { return Ok((default, None)) };
    match value.known()?.python_str().trim().parse() {
        Ok(number) if (0.0..=limits::REPLICAS as f64).contains(&number) => Ok((number, value.span)),
        _ => Err(Arc::new(Unknown::new(format!("`{name}` is not a number up to {}", limits::REPLICAS), value.span))),
    }
}
