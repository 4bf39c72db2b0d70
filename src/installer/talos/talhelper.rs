//! talhelper: each node of `talconfig.yaml` gets a Talos configuration, made of its fields and then of its patches.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::configuration::{Configuration, bears_on_a_node};
use crate::installer::files::{Format, InstallerFile, with_placeholders_unknown};
use crate::installer::machine;
use crate::installer::{Context, Plan};
use crate::kube::{Faults, Field};
use crate::model::Versions;
use crate::source::{Data, Disk, Failure, Phrase, Problem, Sources, Span, Unknown, Value, embedded_yaml, mapping};

pub struct Talhelper;

impl Format for Talhelper {
    fn installer(&self) -> &'static str {
        "talhelper"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&["clusterName", "endpoint", "nodes"]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        let is_a_node = |node: &Value| node.get("ipAddress").is_some() || node.get("hostname").is_some();
        ["clusterName", "endpoint"].iter().all(|key| document.get(key).is_some())
            && document.get("kind").is_none()
            && document.get("nodes").is_some_and(|nodes| nodes.items_or_itself().iter().any(is_a_node))
    }

    fn has_far_companions(&self, name: &str) -> bool {
        name.contains("talconfig")
    }

    fn companions(&self, _: &Disk, file: &InstallerFile) -> Vec<PathBuf> {
        let top = file.main();
        let nodes = top.list("nodes");
        let owners = [Some(top), top.get("controlPlane"), top.get("worker")].into_iter().flatten().chain(nodes);
        let patches = owners.filter_map(|owner| owner.get("patches")?.as_list()).flatten();
        Vec::from_iter(patches.filter_map(|patch| path_of(file, patch)).collect::<IndexSet<_>>())
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let (file, sources) = (files[0], context.sources);
        let faults = Faults::default();
        let top = Field::root(file.main(), &faults);
        let minor_of = |key| machine::minor_in(&machine::phrase(sources, top.get(key))?);

        // One item may be for several machines, which then have to name themselves.
        let addresses_of = |node: Field| machine::phrase(sources, node.get("ipAddress")).unwrap_or_default().terms();
        let count = top.get("nodes").items().map(|node| addresses_of(node).len().max(1)).sum();
        machine::limit_nodes(count, top.get("nodes").span().map(Span::start))?;
        for key in ["nodeLabels", "nodeTaints"] {
            machine::limit_shared(top.get("controlPlane").get(key), count)?;
            machine::limit_shared(top.get("worker").get(key), count)?;
            for node in top.get("nodes").items() {
                machine::limit_shared(node.get(key), addresses_of(node).len())?;
            }
        }

        let mut nodes = Vec::new();
        for (position, node) in top.get("nodes").items().enumerate() {
            let mut configuration = configuration(sources, file, top, node)?;
            configuration.minor = minor_of("talosVersion");
            let addresses = addresses_of(node);
            for number in 0..addresses.len().max(1) {
                let address = addresses.get(number).and_then(|address| address.known().ok());
                let stand_in = address.map_or(format!("node {}.{}", position + 1, number + 1), str::to_owned);
                let mut machine = configuration.machine(sources, &stand_in);
                if address.is_some() {
                    machine.node.origin.host.get_or_insert(stand_in);
                }
                nodes.push((configuration.clone(), machine));
            }
        }
        let mut plan = super::plan_of("talhelper", nodes, context)?;
        plan.versions = minor_of("kubernetesVersion").map(Versions::exactly);
        plan.add_faults(&faults, "talhelper");
        Ok(plan)
    }
}

/// The file that a patch of the form `@path` names.
fn path_of(file: &InstallerFile, patch: &Value) -> Option<PathBuf> {
    let path = patch.as_str()?.trim().strip_prefix('@')?;
    Some(file.folder().join(path.trim_start_matches("./")))
}

fn configuration(sources: &Sources, file: &InstallerFile, top: Field, node: Field) -> Result<Configuration, Failure> {
    let is_control_plane = node.get("controlPlane").flag();
    let of_role = top.get(if is_control_plane { "controlPlane" } else { "worker" });
    let role_at = node.get("controlPlane").or(node.get("hostname")).span();
    let own_or_default = |key| node.get(key).or(of_role.get(key)).value().cloned();
    let hostname = node.get("hostname").value().cloned().filter(|_| !node.get("ignoreHostname").flag());
    let settings = mapping([
        ("type", Some(Value::text(if is_control_plane { "controlplane" } else { "worker" }, role_at))),
        ("network", Some(mapping([("hostname", hostname)]))),
        ("nodeLabels", own_or_default("nodeLabels")),
        ("nodeTaints", own_or_default("nodeTaints")),
    ]);
    // Either setting allows it.
    let allowing = ["allowSchedulingOnControlPlanes", "allowSchedulingOnMasters"].map(|key| top.get(key));
    let allows =
        allowing.iter().find(|it| it.value().is_some_and(Value::is_truthy)).or(allowing.iter().find(|it| it.exists()));
    let allows = allows.and_then(|field| Some(Value { span: field.span(), ..field.value()?.clone() }));
    let cluster = mapping([
        ("allowSchedulingOnControlPlanes", allows),
        ("inlineManifests", top.get("inlineManifests").value().cloned()),
    ]);

    let mut configuration = Configuration::default();
    configuration.patch(&mapping([("machine", Some(settings)), ("cluster", Some(cluster))]));
    if node.get("nodeLabels").exists() {
        configuration.replaced = of_role.get("nodeLabels").value().cloned();
    }
    let owners: &[Field] = if node.get("overridePatches").flag() { &[node, top] } else { &[of_role, node, top] };
    for owner in owners {
        // `inlinePatch` and `configPatches` are talhelper 1's.
        for patch in [owner.get("inlinePatch"), owner.get("configPatches")].into_iter().filter_map(Field::value) {
            configuration.patch(patch);
        }
        for patch in owner.get("patches").items().filter_map(Field::value) {
            for document in documents(sources, file, patch)? {
                configuration.patch(&document);
            }
        }
    }
    Ok(configuration)
}

/// What a patch holds. One that does not parse, as a Go template may not, is unknown only if it bears on the node.
fn documents(sources: &Sources, file: &InstallerFile, patch: &Value) -> Result<Vec<Value>, Failure> {
    let (why, text) = if let Some(path) = path_of(file, patch) {
        let Some(companion) = file.companions.iter().find(|companion| companion.path == path) else {
            return Ok(Vec::new());
        };
        match &companion.documents {
            Ok(documents) => return Ok(documents.clone()),
            Err(why) => (
                Unknown { span: why.span.or(patch.span), ..Unknown::clone(why) },
                companion.file.map(|id| &*sources[id].text),
            ),
        }
    } else if let Some(text) = patch.as_str() {
        match embedded_yaml::documents(sources, patch) {
            Ok(documents) => return Ok(documents.iter().map(|it| with_placeholders_unknown(sources, it)).collect()),
            Err(Problem::Failed(failure)) => return Err(failure),
            Err(Problem::Refused(refusal)) => {
                (Unknown::new("a patch is not YAML as it stands", Some(refusal.span)), Some(text))
            }
        }
    } else {
        return Ok(Vec::from_iter(Phrase::of(sources, patch).known().err().map(|why| patch.with(Data::Unknown(why)))));
    };
    Ok(if text.is_none_or(bears_on_a_node) { vec![patch.with(Data::Unknown(why.into()))] } else { Vec::new() })
}
