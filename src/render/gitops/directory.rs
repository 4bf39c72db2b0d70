//! A source of Argo CD's that is a folder of plain manifests.

use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::{Follower, Installed, Stop, unread};
use crate::kube;
use crate::render::{Rendered, template};
use crate::source::{Failure, Problem, Unknown, Value, Walk, yaml};

impl Follower<'_> {
    pub(super) fn directory(&mut self, folder: &Path, options: Option<&Value>) -> Result<Installed, Stop> {
        let option = |key| options?.given(key);
        let include = option("include").map(matcher).transpose()?;
        let exclude = option("exclude").map(matcher).transpose()?;
        let recurses = option("recurse").is_some();
        let is_entered = move |name: &str, is_a_folder: bool| name != ".git" && (recurses || !is_a_folder);

        let disk = self.sources.disk.clone();
        let top = Path::new(".").join(folder);
        let mut installed = Installed::default();
        for path in disk.walk(&top, Walk { heeds_ignore_files: true, ..Walk::default() }, is_entered).flatten() {
            let name = path.strip_prefix(&top).unwrap_or(&path);
            let is_included = include.as_ref().is_none_or(|glob| glob.is_match(name));
            if is_included && !exclude.as_ref().is_some_and(|glob| glob.is_match(name)) && disk.is_file(&path) {
                installed.add(self.file(&folder.join(name)))?;
            }
        }
        Ok(installed)
    }

    fn file(&mut self, path: &Path) -> Result<Installed, Stop> {
        let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or_default();
        if !matches!(ending, "yaml" | "yml" | "json" | "jsonnet") {
            return Ok(Installed::default());
        }
        let real = self.sources.disk.resolve(path);
        if !real.starts_with(&self.repository.real) {
            return Err(
                Unknown::new(format!("{} is a link that leads out of the repository", path.display()), None).into()
            );
        }
        self.followed.folders.extend(real.parent().map(Path::to_owned));
        self.followed.files.insert(real);
        if ending == "jsonnet" {
            return Err(Unknown::new(format!("{} is Jsonnet, which is not run", path.display()), None).into());
        }
        if !self.manifests.contains_key(path) {
            let Rendered { documents, omissions, .. } = self.read_manifests(path)?;
            self.manifests.insert(path.to_owned(), (documents, omissions));
        }
        let (documents, omissions) = self.manifests[path].clone();
        Ok(Rendered { documents, omissions, ..Rendered::default() }.into())
    }

    /// Argo CD passes over a file that does not look like a manifest.
    fn read_manifests(&mut self, path: &Path) -> Result<Rendered, Failure> {
        let file = self.sources.read(path)?;
        let text = &self.sources[file].text;
        let mut rendered = Rendered::default();
        let looks_like_one = ["apiVersion", "kind", "metadata"].iter().all(|key| text.contains(key));
        if !looks_like_one || text.contains("+argocd:skip-file-rendering") {
            return Ok(rendered);
        }
        let outcome = yaml::each_object(self.sources, file, &mut |value| {
            kube::each_document(value, None, &mut rendered.omissions, &mut |it| rendered.documents.push(it));
        });
        match outcome {
            Ok(()) => {}
            Err(Problem::Refused(refusal)) => rendered.omissions.refuse(&template::with_help(self.sources, refusal)),
            Err(Problem::Failed(failure)) => return Err(failure),
        }
        Ok(rendered)
    }
}

/// Its `*` crosses a `/`.
fn matcher(pattern: &Value) -> Result<GlobMatcher, Unknown> {
    let glob = Glob::new(&pattern.as_key()).map_err(|_| malformed(pattern))?;
    Ok(glob.compile_matcher())
}

pub fn malformed(pattern: &Value) -> Unknown {
    unread("one of its patterns is malformed", pattern, "close each bracket and brace")
}
