//! The examples as files in memory, for the seeded tests to change.

use std::fs;
use std::path::Path;

use crate::support::*;

/// Each example, with the files beside its two forms that a check needs.
const EXAMPLES: [(&str, &[&str]); 8] = [
    ("awx", &["nodes.yaml"]),
    ("awx-on-kubespray", &[]),
    ("couchbase", &["nodes.yaml"]),
    ("database", &["nodes.yaml"]),
    ("kubespray", &[]),
    ("prometheus", &[]),
    ("service-broker", &[]),
    ("starlingx", &["manifest.yaml"]),
];

pub struct Story {
    /// Each name with its text.
    pub files: Vec<(String, String)>,
    /// What to check.
    pub paths: Vec<String>,
}

impl Story {
    /// Each example in turn, broken and fixed.
    pub fn of(seed: u64) -> Self {
        let (name, shared) = EXAMPLES[seed as usize % EXAMPLES.len()];
        let form = ["broken", "fixed"][seed as usize / EXAMPLES.len() % 2];
        let (root, mut files) = (repository().join("examples").join(name), Vec::new());
        let paths: Vec<_> = shared.iter().chain([&form]).map(ToString::to_string).collect();
        for path in &paths {
            collect(&root, path, &mut files);
        }
        files.sort();
        Self { files, paths }
    }

    pub fn inventory(&self) -> Option<&str> {
        let is_inventory =
            |name: &&str| ["/hosts", "/hosts.yaml", "/inventory.ini"].iter().any(|end| name.ends_with(end));
        self.files.iter().map(|(name, _)| name.as_str()).find(is_inventory)
    }

    pub fn project(&self) -> Project {
        self.files.iter().fold(Project::new(), |project, (name, text)| project.file(name, text))
    }

    /// An inventory is named, so that it is read even if a change has made it hard to find.
    pub fn run(&self, project: &Project, command: &[&str]) -> Run {
        let mut args = command.to_vec();
        match self.inventory() {
            Some(inventory) => {
                args.extend(["-i", inventory]);
                args.extend(self.files.iter().map(|(name, _)| name.as_str()).filter(|name| name.ends_with("awx.yaml")));
            }
            None => args.extend(self.paths.iter().map(String::as_str)),
        }
        project.run(&args)
    }
}

fn collect(root: &Path, name: &str, files: &mut Vec<(String, String)>) {
    let Ok(entries) = fs::read_dir(root.join(name)) else {
        return files.push((name.to_owned(), fs::read_to_string(root.join(name)).unwrap()));
    };
    for entry in entries {
        collect(root, &format!("{name}/{}", entry.unwrap().file_name().display()), files);
    }
}

/// The first `usual`, unless NODEFIT_SEEDS asks for others, as in `0..2000`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(asked) = std::env::var("NODEFIT_SEEDS") else { return 0..usual };
    let (first, end) = asked.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}
