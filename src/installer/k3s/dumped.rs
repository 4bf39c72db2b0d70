//! A cluster whose listed Nodes show, by an annotation, that they run k3s or RKE2, and with which flags.

use super::{AddOns, Distribution, Release};
use crate::installer::flags::Flags;
use crate::installer::{Context, NodeSource, Plan};
use crate::kube::{Body, Object};
use crate::source::{Failure, Phrase};

/// It adds no node: only the pods that the cluster will make of the target's Services and HelmCharts.
pub struct Dumped;

impl NodeSource for Dumped {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let mut release = None;
        let mut servers = Vec::new();
        for object in context.objects {
            let Body::Node { status, .. } = &object.body else { continue };
            let Some((program, arguments)) = &status.started_with else { continue };
            let words: Vec<String> = serde_json::from_str(arguments).unwrap_or_default();
            if words.first().is_some_and(|command| command == "server") {
                let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
                servers.push(Flags::parse([&Phrase::plain(&line, None)]));
                let distribution = if *program == "rke2" { Distribution::Rke2 } else { Distribution::K3s };
                release = Some(Release { distribution, minor: status.version });
            }
        }
        let mut plan = Plan::default();
        // A cluster that is checked as it stands gets nothing that it does not list.
        let is_new = |object: &&Object| !object.is_live && !object.is_a_whole_node();
        if let Some(release) = release
            && context.objects.iter().any(is_new)
        {
            AddOns::new(release, servers).add_for_users_objects(&mut plan, context);
        }
        Ok(plan)
    }
}
