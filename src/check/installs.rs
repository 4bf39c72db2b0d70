//! Which of the installers' files are of one cluster.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use crate::installer::{Extent, InstallerFile};

/// Past this, a target is named after the folder of its files.
const MOST_NAMED: usize = 3;

/// The file that says most about a candidate's cluster.
pub fn head(candidate: &Candidate) -> Option<&InstallerFile> {
    candidate.contents.installer_files.iter().min_by_key(|file| file.extent)
}

/// Joins the candidates whose files are of one cluster. `is_named` is whether the user has said so of a file.
pub fn gather(candidates: &mut Vec<Candidate>, is_named: impl Fn(&Path) -> bool) {
    let mut pending: Vec<_> = candidates.extract_if(.., |candidate| head(candidate).is_some()).collect();
    pending.sort_by_key(|candidate| head(candidate).map(|file| file.extent));
    let mut taken = HashSet::<PathBuf>::new();
    let (mut clusters, mut loners) = (Vec::<Candidate>::new(), Vec::<Candidate>::new());
    for candidate in pending {
        let Some(file) = head(&candidate) else { continue };
        if taken.contains(&file.path) && candidate.contents.objects.list.is_empty() {
            continue;
        }
        taken.extend(file.companions.iter().map(|companion| companion.path.clone()));
        let is_named_too = |other: &&mut Candidate| head(other).is_some_and(|it| it.is_of(file) && is_named(&it.path));
        if let Some(position) = home_of(file, &clusters, &is_named) {
            clusters[position].join(candidate);
        } else if file.extent <= Extent::ControlPlane {
            clusters.push(candidate);
        } else if let Some(other) = loners.iter_mut().find(is_named_too).filter(|_| is_named(&file.path)) {
            other.join(candidate);
        } else {
            loners.push(candidate);
        }
    }
    for mut cluster in clusters.into_iter().chain(loners) {
        let files = &cluster.contents.installer_files;
        if files.len() > MOST_NAMED {
            let is_above_all = |folder: &&Path| files.iter().all(|file| file.path.starts_with(folder));
            let folder = files[0].path.ancestors().find(is_above_all).filter(|folder| !folder.as_os_str().is_empty());
            cluster.names = vec![folder.unwrap_or(Path::new(".")).display().to_string()];
        }
        candidates.push(cluster);
    }
}

/// How well a cluster suits a file. The earlier fields count first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_chosen: bool,
    has_its_name: bool,
    /// How many folders the two paths share.
    nearness: usize,
}

/// The cluster that a file is a part of, if that is plain.
fn home_of(file: &InstallerFile, clusters: &[Candidate], is_named: impl Fn(&Path) -> bool) -> Option<usize> {
    let name = file.format.cluster_name(file);
    let mut homes = Vec::new();
    for (position, head) in clusters.iter().enumerate().filter_map(|(at, cluster)| Some((at, head(cluster)?))) {
        let has_its_name = head.format.cluster_name(head) == name;
        let is_chosen = is_named(&head.path) && is_named(&file.path);
        let may_be_its = match file.extent {
            Extent::Cluster => false,
            Extent::FirstMachine => is_chosen,
            Extent::ControlPlane => is_chosen || (has_its_name && (name.is_some() || head.folder() == file.folder())),
            Extent::Joiner | Extent::Addition => is_chosen || has_its_name || head.extent != Extent::Cluster,
        };
        if head.is_of(file) && may_be_its {
            let nearness = head.folder().iter().zip(file.folder()).take_while(|(one, other)| one == other).count();
            homes.push((Fit { is_chosen, has_its_name, nearness }, position));
        }
    }
    homes.sort_unstable();
    match homes[..] {
        [.., (second, _), (best, _)] if second == best => None,
        _ => homes.last().map(|&(_, position)| position),
    }
}
