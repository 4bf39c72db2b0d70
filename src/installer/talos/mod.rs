//! Talos: a node for each machine's configuration. `talhelper.rs` makes such configurations of its own file.

mod configuration;
mod talhelper;

use std::path::Path;
use std::sync::Arc;

use configuration::Configuration;
use foldhash::HashSet;
pub use talhelper::Talhelper;

use super::files::{self, Extent, Format, InstallerFile, text_at};
use super::machine::Machine;
use super::own_pods::{OwnPods, manifests};
use super::{Context, Plan};
use crate::kube::Unread;
use crate::model::{NodeCures, Truth};
use crate::source::{Failure, Phrase, Sources, Unknown, Value};

const CURES: NodeCures =
    NodeCures { label_home: "a node's `nodeLabels`", untaint: Some("set `allowSchedulingOnControlPlanes` to true") };

pub struct MachineConfig;

fn is_whole(document: &Value) -> bool {
    let has_version = document.get("version").is_some_and(|it| it.as_str() == Some("v1alpha1") || it.known().is_err());
    has_version && document.at(&["machine", "type"]).is_some() && document.get("kind").is_none()
}

/// Whether it is a part of a configuration that bears on a node, as `talosctl` takes with `--config-patch`.
fn is_a_patch(document: &Value) -> bool {
    let is_for_talos =
        document.get("kind").is_none() && ["machine", "cluster"].iter().any(|key| document.get(key).is_some());
    let is_an_operation = |item: &Value| text_at(item, &["path"]).is_some_and(configuration::bears_on_a_node);
    (is_for_talos && document.any(&mut |part| part.as_str().is_some_and(|key| configuration::NODE_KEYS.contains(&key))))
        || matches!(text_at(document, &["machine", "type"]), Some("controlplane" | "worker"))
        || text_at(document, &["kind"]) == Some("KubeNodeConfig")
        || document.as_list().is_some_and(|items| items.iter().any(is_an_operation))
}

impl Format for MachineConfig {
    fn installer(&self) -> &'static str {
        "Talos"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&["version", "machine", "cluster"]]
    }

    fn hints(&self) -> &'static [&'static str] {
        &["machine", "cluster", "KubeNodeConfig", "- op", "- path", "op"]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        is_whole(document) || is_a_patch(document)
    }

    fn may_be_for_a_machine(&self, words: &HashSet<&str>, text: &str) -> bool {
        if words.contains("machine") {
            words.contains("version") || words.contains("cluster") || configuration::bears_on_a_node(text)
        } else {
            words.contains("version") && words.contains("cluster") && text.contains("machine")
        }
    }

    fn extent(&self, _: &Sources, file: &InstallerFile) -> Extent {
        match file.documents.iter().find(|document| is_whole(document)) {
            Some(whole) if configuration::is_of_a_control_plane(whole) => Extent::ControlPlane,
            Some(_) => Extent::Joiner,
            None => Extent::Addition,
        }
    }

    fn cluster_name(&self, file: &InstallerFile) -> Option<String> {
        text_at(file.main(), &["cluster", "controlPlane", "endpoint"]).map(str::to_owned)
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let (patches, of_machines): (Vec<&InstallerFile>, Vec<_>) =
            files.iter().partition(|file| file.extent == Extent::Addition);
        let mut nodes = Vec::new();
        for file in of_machines {
            let mut configuration = Configuration::default();
            for document in &file.documents {
                configuration.patch(document);
            }
            let machine = configuration.machine(context.sources, &file.stand_in());
            nodes.push((configuration, machine));
        }
        let may_serve_many = nodes.iter().any(|(_, machine)| machine.node.origin.host.is_none());
        let mut plan = plan_of("Talos", nodes, context)?;
        files::allow_for_other_machines(&mut plan, files, context, may_serve_many);
        for patch in patches {
            allow_for_patch(&mut plan, patch);
        }
        Ok(plan)
    }
}

/// Only a command line says which machines get a patch.
fn allow_for_patch(plan: &mut Plan, patch: &InstallerFile) {
    let reason = format!("{} is only a patch, and the files do not say which machines get it", patch.path.display());
    let why = Unknown::new(reason, patch.start()).remedy("check the configurations with their patches applied");
    let why = Arc::new(why);
    let mentions_a_taint = |part: &Value| part.as_str().is_some_and(|key| key.to_lowercase().contains("taints"));
    if plan.nodes.is_empty() {
        plan.add_unread(Unread::File, &patch.stand_in(), Unknown::clone(&why));
        plan.more_nodes.get_or_insert(why.clone());
    }
    if patch.documents.iter().any(|document| document.any(&mut { mentions_a_taint })) {
        for node in &mut plan.nodes {
            node.more_taints.get_or_insert(why.clone());
        }
    }
    plan.may_grow.get_or_insert(why);
}

/// The control planes' settings say what Talos applies to the cluster.
fn plan_of(installer: &str, nodes: Vec<(Configuration, Machine)>, context: &Context) -> Result<Plan, Failure> {
    let (configurations, machines): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
    let mut plan = Plan::of_machines(installer.to_owned(), &CURES, machines);
    let Some(first) = configurations.iter().find(|it| it.is_control_plane()) else { return Ok(plan) };
    let own = OwnPods::new(manifests!("talos"), "Talos");
    let has_dns = Truth::all(configurations.iter().filter(|it| it.is_control_plane()).map(Configuration::has_dns));
    plan.add_own(context, has_dns, own.object("coredns", Some("set `cluster.coreDNS.disabled`".to_owned())));

    for (number, address) in first.of_cluster("extraManifests").iter().enumerate() {
        let why = Unknown::new("Talos downloads it", address.span).remedy("check a copy of it, by naming that too");
        plan.add_unread(Unread::Manifest, &format!("extraManifests[{number}]"), why);
    }
    for manifest in first.of_cluster("inlineManifests") {
        let name = manifest.get("name").map(|name| Phrase::of(context.sources, name)).unwrap_or_default();
        if let Some(contents) = manifest.get("contents") {
            plan.add_inline(context, name.known_start(), contents)?;
        }
    }
    Ok(plan)
}
