//! `nodefit render`: the documents that a check would read, before any is typed.

use foldhash::HashSet;

use super::contents::Part;
use super::{Reader, Request, charts, config, configured};
use crate::kube::{self, Objects, Omissions};
use crate::operator::Operators;
use crate::render::Rendered;
use crate::render::kustomize::kustomization_in;
use crate::source::{Failure, Sources, yaml};

/// What each target comes to, by its name.
pub fn render(sources: &mut Sources, request: &Request) -> Result<Vec<(String, Rendered)>, Failure> {
    let config = config(sources, request)?;
    let mut targets = Vec::new();
    for mut request in configured::requests(&sources.disk, request, &config)? {
        // A folder that has a kustomization is its build, and not all that lies beneath it.
        for path in &mut request.paths {
            *path = kustomization_in(&sources.disk, path).unwrap_or_else(|| path.clone());
        }
        request.shares_found_nodes = false;
        let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
        request.charts.keeps_all_fields = true;
        let helm = request.charts.helm(&config);
        let candidates = charts::candidates(sources, &operators, &request, helm.as_ref(), None, None)?;
        let mut reader = Reader::of(sources, &operators, &request, helm.as_ref());
        for candidate in candidates {
            let mut rendered = reader.render(&candidate.contents.parts)?;
            // A Kustomization that applies its own folder gives the same objects again.
            let mut seen = HashSet::default();
            rendered.documents.retain(|document| seen.insert(serde_json::to_string(&document.value).ok()));
            targets.push((candidate.name(), rendered));
        }
    }
    Ok(targets)
}

/// Finds and reads the targets, for the cache to learn what they lack.
pub fn search(sources: &mut Sources, request: &Request) -> Result<(), Failure> {
    let config = config(sources, request)?;
    for request in configured::requests(&sources.disk, request, &config)? {
        let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
        charts::candidates(sources, &operators, &request, request.charts.helm(&config).as_ref(), None, None)?;
    }
    Ok(())
}

impl Reader<'_> {
    fn render(&mut self, parts: &[Part]) -> Result<Rendered, Failure> {
        let mut rendered = Rendered::default();
        for part in parts {
            match part {
                Part::Kustomization(path, missing_file) => {
                    rendered.append(self.kustomize.build(self.sources, path, *missing_file)?)
                }
                Part::SentTo(given, destination) => {
                    if destination.is_none() {
                        rendered.append(self.render(given)?);
                    }
                    let given = self.parts(given)?;
                    rendered.append(self.follow(&given)?.clusters.swap_remove(destination).unwrap_or_default());
                }
                Part::Chart(path) => rendered.append(self.rendered_chart(path)?),
                _ => rendered.append(self.as_written(part)?),
            }
        }
        Ok(rendered)
    }

    /// A check's own reading tells whether a file is a template, or is refused.
    fn as_written(&mut self, part: &Part) -> Result<Rendered, Failure> {
        let Objects { mut list, omissions } = self.parts(std::slice::from_ref(part))?.objects;
        list.retain(|object| object.maker.is_some());
        let mut documents = Vec::new();
        if let Some(path) = part.path().filter(|_| list.is_empty()) {
            let file = self.sources.read(path)?;
            _ = yaml::each_object(self.sources, file, &mut |value| {
                kube::each_document(value, None, &mut Omissions::default(), &mut |document| documents.push(document));
            });
        }
        Ok(Rendered { documents, omissions, unread: list, ..Rendered::default() })
    }
}
