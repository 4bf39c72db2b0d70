//! An ApplicationSet's `git` generator: a set of parameters for each folder or file that matches.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use globset::{GlobBuilder, GlobSet};

use super::application_set::{Syntax, filled, not_generated};
use super::directory::malformed;
use super::generators::in_syntax;
use super::go_template::normalized;
use super::{Follower, Stop};
use crate::source::{Disk, Problem, Unknown, Value, Walk, list, mapping, merged, yaml};

/// The repository's paths, which are listed once, since a matrix runs its second generator for each row.
#[derive(Default)]
pub struct Tree {
    folders: Option<Listing>,
    files: Option<Listing>,
}

struct Listing {
    /// From the root.
    paths: Vec<PathBuf>,
    /// By a generator's patterns, each with whether it excludes.
    matches: HashMap<Vec<(String, bool)>, Vec<PathBuf>>,
}

impl Listing {
    fn of(disk: &Disk, root: &Path, are_folders: bool) -> Self {
        let walk = Walk { heeds_ignore_files: true, skips_hidden: are_folders, follows_links: false };
        let is_entered = move |name: &str, is_a_folder: bool| name != ".git" && (is_a_folder || !are_folders);
        let mut paths = Vec::new();
        for path in disk.walk(root, walk, is_entered).skip(1).flatten() {
            if disk.is_folder(&path) == are_folders {
                paths.push(path.strip_prefix(root).unwrap_or(&path).to_owned());
            }
        }
        Self { paths, matches: HashMap::default() }
    }
}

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
                let values = mapping([("values", Some(filled(values, parameters, syntax, &mut self.budget)?))]);
                *parameters = merged(parameters, &in_syntax(&values, syntax));
            }
        }
        Ok(all)
    }

    /// By their paths from the root. An exclusion wins wherever it stands.
    fn matching(&mut self, rules: &[Value], are_folders: bool) -> Result<Vec<PathBuf>, Unknown> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let patterns = Vec::from_iter(rules.iter().map(|it| (it.text_at(&["path"]).to_owned(), it.is_on("exclude"))));
        let listing = if are_folders { &mut self.tree.folders } else { &mut self.tree.files };
        let listing =
            listing.get_or_insert_with(|| Listing::of(&self.sources.disk, &self.repository.real, are_folders));
        if let Some(found) = listing.matches.get(&patterns) {
            return Ok(found.clone());
        }
        let (excluding, including): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_on("exclude"));
        let (excluded, included) = (globs(&excluding, are_folders)?, globs(&including, are_folders)?);
        let found = listing.paths.iter().filter(|path| included.is_match(path) && !excluded.is_match(path));
        let found = Vec::from_iter(found.cloned());
        listing.matches.insert(patterns, found.clone());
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
        self.budget.spend(self.sources[id].text.len(), git)?;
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
