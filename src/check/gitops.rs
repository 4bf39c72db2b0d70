//! Makes a target of all that a folder of Kustomizations or Applications sends to one cluster.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::candidate::Candidate;
use super::contents::{Contents, Part};
use super::reader::Reader;
use crate::kube::{Body, Document, Object};
use crate::render::gitops::{self, Destination, Followed};
use crate::source::{Disk, Failure, Text};

/// A candidate's contents once its Kustomizations and Applications have been followed.
struct Reached {
    /// What the cluster that they are in gets.
    at_home: Contents,
    elsewhere: Vec<(Text, Contents)>,
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

/// One that has been read from a cluster is running already.
fn leader(object: &Object, has_helm: bool) -> Option<&Document> {
    object
        .document
        .as_deref()
        .filter(|document| !object.is_live && !document.is_followed && gitops::leads_further(document, has_helm))
}

pub fn has_a_leader(reader: &Reader, contents: &Contents) -> bool {
    contents.objects.list.iter().any(|object| leader(object, reader.has_helm()).is_some())
}

/// What a candidate leads to is no target of its own.
pub fn follow_each(reader: &mut Reader, candidates: Vec<Candidate>) -> Result<Vec<Candidate>, Failure> {
    if !candidates.iter().any(|candidate| has_a_leader(reader, &candidate.contents)) {
        return Ok(candidates);
    }
    let disk = reader.sources.disk.clone();
    let own_files: Vec<_> = candidates.iter().map(|candidate| OwnFiles::of(&disk, candidate)).collect();
    let mut tops = outermost(reader, &candidates, &own_files)?;
    let is_reached = |own: &OwnFiles| tops.values().any(|top| own.are_reached_by(top));
    let reached: Vec<_> = own_files.iter().map(is_reached).collect();
    let mut targets = Vec::new();
    for (position, mut candidate) in candidates.into_iter().enumerate() {
        if let Some(top) = tops.remove(&position) {
            name_after_its_cluster(&mut candidate, &own_files[position], &top);
            targets.extend(for_each_cluster(candidate, top));
        } else if !reached[position] {
            targets.push(candidate);
        }
    }
    Ok(targets)
}

/// What each candidate leads to that no other leads to, by its position.
fn outermost(
    reader: &mut Reader,
    candidates: &[Candidate],
    own_files: &[OwnFiles],
) -> Result<HashMap<usize, Reached>, Failure> {
    let mut leading: Vec<_> =
        (0..candidates.len()).filter(|&at| has_a_leader(reader, &candidates[at].contents)).collect();
    // Those nearer the root mostly lead to the others, which then need not be followed.
    leading.sort_by_key(|&at| own_files[at].folder.components().count());
    let mut tops = HashMap::default();
    for position in leading {
        if !tops.values().any(|top| own_files[position].are_reached_by(top)) {
            let reached = reader.reach(&candidates[position].contents)?;
            tops.retain(|&earlier: &usize, _| !own_files[earlier].are_reached_by(&reached));
            tops.insert(position, reached);
        }
    }
    Ok(tops)
}

/// By their real paths.
struct OwnFiles {
    folder: PathBuf,
    /// The files that it starts from.
    files: Vec<PathBuf>,
    describes_a_cluster: bool,
}

impl OwnFiles {
    fn of(disk: &Disk, candidate: &Candidate) -> Self {
        let files = candidate.contents.parts.iter().filter_map(Part::path).map(|path| disk.resolve(path));
        let component = candidate.contents.parts.iter().any(|part| matches!(part, Part::Unread(_)));
        let of_component = candidate.contents.files.last().filter(|_| component).map(|path| disk.resolve(path));
        Self {
            folder: disk.resolve(Path::new(&candidate.names[0])),
            files: files.chain(of_component).collect(),
            describes_a_cluster: candidate.describes_a_cluster() || candidate.is_an_install(),
        }
    }

    fn are_reached_by(&self, top: &Reached) -> bool {
        let are_all_read = !self.files.is_empty() && self.files.iter().all(|file| top.files.contains(file));
        are_all_read || (top.folders.contains(&self.folder) && !self.describes_a_cluster)
    }
}

/// `clusters/prod/flux-system` applies all of `clusters/prod`, and people call the cluster by that.
fn name_after_its_cluster(candidate: &mut Candidate, own: &OwnFiles, reached: &Reached) {
    if let ([name], Some(above)) = (&mut candidate.names[..], own.folder.parent())
        && reached.folders.contains(above)
        && let Some(shown) = Path::new(name).parent().filter(|shown| !shown.as_os_str().is_empty())
    {
        *name = shown.display().to_string();
    }
}

fn for_each_cluster(candidate: Candidate, Reached { at_home, elsewhere, .. }: Reached) -> Vec<Candidate> {
    let is_one_of_several = elsewhere.len() + usize::from(at_home.has_workloads()) > 1;
    let name = candidate.name();
    let mut all = vec![Candidate { contents: at_home, is_one_of_several, ..candidate }];
    for (cluster, contents) in elsewhere {
        all.push(Candidate {
            names: vec![format!("{name} to {cluster}")],
            contents,
            is_one_of_several,
            ..Candidate::default()
        });
    }
    all
}

impl Reader<'_> {
    /// What some parts send to one cluster.
    pub(super) fn sent_to(&mut self, parts: &[Part], destination: &Destination) -> Result<Contents, Failure> {
        let given = self.parts(parts)?;
        let Reached { at_home, elsewhere, .. } = self.reach(&given)?;
        let Some(wanted) = destination else { return Ok(at_home) };
        Ok(elsewhere
            .into_iter()
            .find(|(cluster, _)| cluster == wanted)
            .map(|(_, contents)| contents)
            .unwrap_or_default())
    }

    /// The documents that the given Kustomizations and Applications lead to.
    pub(super) fn follow(&mut self, given: &Contents) -> Result<Followed, Failure> {
        let is_of_use =
            |object: &&Object| leader(object, self.has_helm()).is_some() || matches!(object.body, Body::Data);
        let documents: Vec<_> =
            given.objects.list.iter().filter(is_of_use).filter_map(|it| it.document.as_deref()).collect();
        let first = given.objects.list.iter().find(|object| leader(object, self.has_helm()).is_some());
        let file = first.and_then(|object| self.sources[object.file?].path.clone()).unwrap_or_default();
        gitops::follow(self.sources, &mut self.kustomize, file.parent().unwrap_or(&file), &documents)
    }

    /// The same as contents.
    fn reach(&mut self, given: &Contents) -> Result<Reached, Failure> {
        let Followed { clusters, files, folders } = self.follow(given)?;
        let mut all_files = Vec::from_iter(files.iter().chain(&folders).chain(&given.files).cloned());
        all_files.sort();
        let part = |destination| Part::SentTo(given.parts.clone(), destination);
        let whole =
            |contents, destination| Contents { files: all_files.clone(), parts: vec![part(destination)], ..contents };

        let mut at_home = self.not_applied(given, &files);
        let mut elsewhere = Vec::new();
        for (destination, rendered) in clusters {
            let contents = self.rendered(rendered, part(destination.clone()))?;
            match destination {
                None => at_home.append(contents),
                Some(cluster) => elsewhere.push((cluster.clone(), whole(contents, Some(cluster)))),
            }
        }
        Ok(Reached { at_home: whole(at_home, None), elsewhere, files, folders })
    }

    /// What a controller applies takes the place of the same as it is written. `applied` are real paths.
    fn not_applied(&self, given: &Contents, applied: &HashSet<PathBuf>) -> Contents {
        let is_applied = |path: &Path| applied.contains(&self.sources.disk.resolve(path));
        if given.parts.iter().all(|part| part.path().is_some_and(is_applied)) {
            return Contents::default();
        }
        let mut files: HashSet<_> = given.objects.list.iter().filter_map(|object| object.file).collect();
        files.retain(|&file| self.sources[file].path.as_deref().is_some_and(is_applied));
        let mut left = given.clone();
        left.objects.list.retain(|object| {
            leader(object, self.has_helm()).is_none() && !object.file.is_some_and(|file| files.contains(&file))
        });
        left
    }
}
