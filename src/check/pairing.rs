//! Gives the targets that have no nodes those of the cluster that they are for.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::candidate::Candidate;
use super::contents::Part;
use super::installs;

use crate::installer::InstallerFile;
use crate::kube::Body;
use crate::model::wording::{counted, joined, target_title};
use crate::model::{Finding, Label, Node, Rule, Severity};
use crate::source::Sources;

const MOST_CLUSTERS_SHOWN: usize = 3;

/// With `is_first_chosen`, the first candidate is the inventory of `-i`, which is the cluster whatever else was found.
pub fn share_nodes(sources: &Sources, candidates: &mut Vec<Candidate>, is_first_chosen: bool) {
    let lacking: Vec<_> = (0..candidates.len()).filter(|&at| candidates[at].lacks_nodes()).collect();
    let mut clusters: Vec<_> = (0..candidates.len()).filter(|&at| candidates[at].describes_a_cluster()).collect();
    // Beside a whole cluster, a machine's file is one that its installer takes or writes.
    if clusters.iter().any(|&at| !candidates[at].has_only_machines()) {
        clusters.retain(|&at| !candidates[at].has_only_machines());
    }
    let names: Vec<_> = clusters.iter().flat_map(|&at| clusters_in(sources, &candidates[at])).collect();
    match names.len() {
        0 => {}
        1 => serve(candidates, clusters[0], &lacking),
        _ if lacking.is_empty() => {}
        _ if is_first_chosen => serve(candidates, 0, &lacking),
        _ => {
            let paths: IndexSet<_> = lacking.iter().flat_map(|&at| candidates[at].names.clone()).collect();
            let advice = advice(&names, &paths);
            for at in lacking {
                candidates[at].contents.pairing = Some(advice.clone());
            }
        }
    }
}

/// The paths of each cluster that it may describe. That is one, unless it is a folder with several lists of nodes.
fn clusters_in(sources: &Sources, candidate: &Candidate) -> Vec<Vec<String>> {
    let mut by_file = IndexMap::<&str, Vec<&Node>>::new();
    for object in candidate.contents.all_objects().filter(|object| object.is_a_whole_node()) {
        if let (Body::Node { node, .. }, Some(file)) = (&object.body, object.file) {
            by_file.entry(&sources[file].name).or_default().push(node);
        }
    }
    // Files that the user has named together are one cluster, and so is all that an installer makes.
    let mut parts = candidate.contents.parts.iter().flat_map(Part::given);
    let is_only_found = !candidate.is_an_install() && parts.all(|part| matches!(part, Part::FoundFile(_)));
    if !is_only_found || by_file.len() < 2 || are_of_one_cluster(&Vec::from_iter(by_file.values())) {
        return vec![candidate.names.clone()];
    }
    by_file.keys().map(|file| vec![file.to_string()]).collect()
}

/// One cluster may have a file for each node, one for its control plane, or two that list the same nodes alike.
fn are_of_one_cluster(lists: &[&Vec<&Node>]) -> bool {
    let mut by_name = HashMap::new();
    let mut has_a_repeat = false;
    for node in lists.iter().copied().flatten() {
        let Some(earlier) = by_name.insert(&node.name, node) else { continue };
        let differs = |label: &Label| {
            earlier.labels.iter().any(|old| old.key == label.key && !old.value.equals(&label.value).is_possible())
        };
        if node.labels.iter().any(differs) {
            return false;
        }
        has_a_repeat = true;
    }
    has_a_repeat
        || lists.iter().all(|nodes| nodes.len() == 1)
        || lists.iter().filter(|nodes| nodes.iter().any(|node| node.is_of_the_control_plane())).count() == 1
}

fn serve(candidates: &mut Vec<Candidate>, cluster: usize, lacking: &[usize]) {
    let others = candidates.iter().filter(|candidate| !candidate.describes_a_cluster());
    for shapers in Vec::from_iter(others.map(|candidate| candidate.contents.shaping_part())) {
        candidates[cluster].contents.append(shapers);
    }
    let file = installs::head(&candidates[cluster]).map(InstallerFile::stand_in);
    for &at in lacking {
        candidates[at].paired_with.clone_from(&file);
    }
    // Several may be alternatives, as overlays are, so each stays a target. A lone one can be part of the install.
    if let [only] = *lacking
        && candidates[cluster].is_an_install()
    {
        let manifests = candidates.remove(only);
        candidates[if only < cluster { cluster - 1 } else { cluster }].join(manifests);
        return;
    }
    let inputs = candidates[cluster].inputs.clone();
    let nodes = candidates[cluster].contents.cluster_part();
    let remark = format!("on the nodes of {}", target_title(&candidates[cluster].name()));
    for &at in lacking {
        let candidate = &mut candidates[at];
        candidate.add_first(nodes.clone());
        candidate.inputs.clone_from(&inputs);
        candidate.is_certain = true;
        candidate.remark = Some(candidate.remark.take().map_or(remark.clone(), |own| format!("{own}; {remark}")));
    }
}

/// The lines of `nodefit.toml` that would place the targets on each cluster.
fn advice(clusters: &[Vec<String>], targets: &IndexSet<String>) -> Finding {
    let message =
        format!("the files have the nodes of {}, and do not say which is meant", counted(clusters.len(), "cluster"));
    let mut finding = Finding::new(Rule::Unverified, Severity::Note, message);
    for (number, cluster) in clusters.iter().take(MOST_CLUSTERS_SHOWN).enumerate() {
        let paths = cluster.iter().chain(targets).map(|path| serde_json::Value::from(path.as_str()));
        finding.notes.push(format!("[targets.cluster-{}]", number + 1));
        finding.notes.push(format!("paths = [{}]", joined(paths, ", ")));
    }
    finding.help("put these lines in nodefit.toml, and leave in each `paths` only what goes to that cluster")
}
