//! An ApplicationSet's `git` generator: a set of parameters for each folder or file that matches.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::application_set::{Syntax, filled, not_generated};
use super::directory::malformed;
use super::generators::in_syntax;
use super::go_template::normalized;
use super::{Follower, Stop};
use crate::source::{Problem, Unknown, Value, Walk, list, mapping, merged, yaml};

impl Follower<'_> {
    pub(super) fn of_git(&mut self, git: &Value, syntax: Syntax) -> Result<Vec<Value>, Stop> {
        self.repository.refuse_another(git.get("repoURL"))?;
        let prefix = git.text_at(&["pathParamPrefix"]);
        let mut all = Vec::new();
        for folder in self.matching(git.list("directories"), true)? {
            all.push(of_path(&folder, true, prefix, syntax));
        }
        for file in self.matching(git.list("files"), false)? {
            for own in self.parameters_in(&file, git)? {
                all.push(merged(&in_syntax(&own, syntax), &of_path(&file, false, prefix, syntax)));
            }
        }
        if all.is_empty() {
            return Err(not_generated("nothing in this repository matches its generator", git).into());
        }
        if let Some(values) = git.get("values") {
            for parameters in &mut all {
                let values = mapping([("values", Some(filled(values, parameters, syntax)))]);
                *parameters = merged(parameters, &in_syntax(&values, syntax));
            }
        }
        Ok(all)
    }

    /// By their paths from the root. An exclusion wins wherever it stands.
    fn matching(&self, rules: &[Value], are_folders: bool) -> Result<Vec<PathBuf>, Unknown> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let (excluding, including): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_on("exclude"));
        let (excluded, included) = (globs(&excluding, are_folders)?, globs(&including, are_folders)?);
        let (disk, root) = (&self.sources.disk, &self.repository.real);
        let walk = Walk { heeds_ignore_files: true, skips_hidden: are_folders, follows_links: false };
        let mut found = Vec::new();
        for path in disk
            .walk(root, walk, move |name, is_a_folder| name != ".git" && (is_a_folder || !are_folders))
            .skip(1)
            .flatten()
        {
            let name = path.strip_prefix(root).unwrap_or(&path);
            if included.is_match(name) && !excluded.is_match(name) && disk.is_folder(&path) == are_folders {
                found.push(name.to_owned());
            }
        }
        Ok(found)
    }

    /// The file has one mapping, or a list of them.
    fn parameters_in(&mut self, file: &Path, git: &Value) -> Result<Vec<Value>, Stop> {
        let path = self.repository.root.join(file);
        let unreadable = || not_generated(&format!("{} cannot be read as parameters", path.display()), git).into();
        let real = self.sources.disk.resolve(&path);
        if !real.starts_with(&self.repository.real) {
            return Err(unreadable());
        }
        self.followed.files.insert(real);
        let id = self.sources.read(&path)?;
        let documents = match yaml::documents_as(yaml::Dialect::Lenient, self.sources, id) {
            Ok(documents) => documents,
            Err(Problem::Refused(_)) => return Err(unreadable()),
            Err(Problem::Failed(failure)) => return Err(failure.into()),
        };
        let first = documents.into_iter().find(Value::is_truthy).unwrap_or_else(|| mapping([]));
        let all = first.items_or_itself();
        if all.iter().all(|it| it.as_map().is_some()) { Ok(all.to_vec()) } else { Err(unreadable()) }
    }
}

/// A file's pattern is git's, in which `*` crosses a `/`. In neither kind does `**` mean more than `*`.
fn globs(rules: &[&Value], are_of_folders: bool) -> Result<GlobSet, Unknown> {
    let mut set = GlobSet::builder();
    for rule in rules {
        let pattern = rule.text_at(&["path"]).trim_start_matches("./").replace("**", "*");
        set.add(GlobBuilder::new(&pattern).literal_separator(are_of_folders).build().map_err(|_| malformed(rule))?);
    }
    set.build().map_err(|_| malformed(rules[0]))
}

/// What a git generator says of a folder, or of a file and its folder.
fn of_path(path: &Path, is_a_folder: bool, prefix: &str, syntax: Syntax) -> Value {
    let text = |text: &str| Some(Value::text(text, None));
    let last = |path: &Path| path.file_name().map_or(".".into(), |name| name.to_string_lossy().into_owned());
    let folder = if is_a_folder { path } else { path.parent().unwrap_or(path) };
    let steps: Vec<_> = folder.iter().map(|step| step.to_string_lossy()).collect();
    let whole = if steps.is_empty() { ".".to_owned() } else { steps.join("/") };
    let mut parts = mapping([
        ("basename", text(&last(folder))),
        ("basenameNormalized", text(&normalized(&last(folder)))),
        ("filename", text(&last(path)).filter(|_| !is_a_folder)),
        ("filenameNormalized", text(&normalized(&last(path))).filter(|_| !is_a_folder)),
    ]);
    let mut parameters = mapping([]);
    if syntax == Syntax::Go {
        parts.set(&["path"], Value::text(&whole, None));
        parts.set(&["segments"], list(steps.iter().filter_map(|step| text(step))));
        parameters.set(&["path"], parts);
    } else {
        parameters = in_syntax(&mapping([("path", Some(parts))]), syntax);
        parameters.set(&["path"], Value::text(&whole, None));
        for (number, step) in steps.iter().enumerate() {
            parameters.set(&[&format!("path[{number}]")], Value::text(step, None));
        }
    }
    if prefix.is_empty() { parameters } else { in_syntax(&mapping([(prefix, Some(parameters))]), syntax) }
}
