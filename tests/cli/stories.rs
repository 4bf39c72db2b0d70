//! The examples as files in memory, for the seeded tests to change.

use std::fs;
use std::path::Path;

use crate::support::*;

/// Each command that prints a report, in each format.
pub const OUTPUTS: [&[&str]; 10] = [
    &["check"],
    &["check", "--format=short"],
    &["check", "--format=json"],
    &["check", "--format=sarif"],
    &["check", "--format=github"],
    &["check", "--diff"],
    &["plan"],
    &["plan", "--format=html"],
    &["drill"],
    &["drill", "--format=json"],
];

/// Stands in the installers' files wherever they hold a secret.
pub const PASSWORD: &str = "hunter2";

/// Each example, with the paths to check and those that they lead to. `#` is the folder of its form.
const EXAMPLES: [(&str, &[&str], &[&str]); 14] = [
    ("awx", &["nodes.yaml", "#"], &[]),
    ("awx-on-kubespray", &["#"], &[]),
    ("couchbase", &["nodes.yaml", "#"], &[]),
    ("database", &["nodes.yaml", "#"], &[]),
    ("gitops", &["#/nodes/production.yaml", "#/clusters/production"], &["#/apps"]),
    ("gitops", &["#/nodes/staging.yaml", "#/clusters/staging"], &["#/apps"]),
    ("kubespray", &["#"], &[]),
    ("openshift4", &["#"], &[]),
    ("prometheus", &["#"], &[]),
    ("quota", &["nodes.yaml", "#"], &[]),
    ("service-broker", &["#"], &[]),
    ("starlingx", &["manifest.yaml", "#"], &[]),
    ("two-environments", &["inventory/production", "templates"], &["nodefit.toml"]),
    ("two-environments", &["inventory/staging", "templates"], &["nodefit.toml"]),
];

/// Installers' files that no example has. Each gives a node `disk=solid`.
const INSTALLERS: [(&str, &str); 3] = [
    (
        "kind.yaml",
        r#"kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
containerdConfigPatches:
  - auth = "hunter2"
nodes:
  - role: control-plane
    kubeadmConfigPatches:
      - "kind: InitConfiguration\ncertificateKey: hunter2\nnodeRegistration:\n  kubeletExtraArgs:\n    node-labels: disk=solid\n"
"#,
    ),
    (
        "kubeadm.yaml",
        r#"apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
certificateKey: hunter2
bootstrapTokens: [{token: hunter2}]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {token: hunter2}}
nodeRegistration:
  name: w1
  kubeletExtraArgs: [{name: node-labels, value: disk=solid}, {name: provider-id, value: hunter2}]
"#,
    ),
    (
        "talconfig.yaml",
        r#"clusterName: lab
talosVersion: v1.12.6
endpoint: https://192.0.2.1:6443
nodes:
  - {hostname: cp1, ipAddress: 192.0.2.1, controlPlane: true}
  - hostname: w1
    ipAddress: 192.0.2.2
    patches:
      - "machine:\n  ca:\n    key: hunter2\n  nodeLabels:\n    disk: solid\n"
      - |
        machine:
          registries: {config: {example.test: {auth: {auth: hunter2}}}}
"#,
    ),
];

pub const STORIES: usize = EXAMPLES.len() + INSTALLERS.len();

pub struct Story {
    /// Each name with its text.
    pub files: Vec<(String, String)>,
    /// What to check.
    pub paths: Vec<String>,
}

impl Story {
    /// Each example and installer in turn, broken and fixed.
    pub fn of(seed: u64) -> Self {
        let (number, is_broken) = (seed as usize % STORIES, (seed as usize / STORIES).is_multiple_of(2));
        if let Some((name, paths, others)) = EXAMPLES.get(number) {
            return Self::of_example(name, paths, others, is_broken);
        }
        let (name, text) = INSTALLERS[number - EXAMPLES.len()];
        let app =
            deployment("web", 1, if is_broken { "nodeSelector: {disk: soldi}" } else { "nodeSelector: {disk: solid}" });
        let files = vec![("app.yaml".to_owned(), app), (name.to_owned(), text.to_owned())];
        Self { paths: files.iter().map(|(name, _)| name.clone()).collect(), files }
    }

    /// The example that needs helm.
    pub fn of_chart(seed: u64) -> Self {
        let mut story = Self::of_example("helm", &["nodes.yaml", "#"], &[], seed.is_multiple_of(2));
        story.paths.push("--enable-helm".to_owned());
        story
    }

    fn of_example(name: &str, paths: &[&str], others: &[&str], is_broken: bool) -> Self {
        let in_form = |path: &&str| path.replace('#', if is_broken { "broken" } else { "fixed" });
        let (root, mut files) = (repository().join("examples").join(name), Vec::new());
        for path in paths.iter().chain(others).map(in_form) {
            collect(&root, &path, &mut files);
        }
        // Flux's paths start at the repository's root.
        for (_, text) in &mut files {
            *text = text.replace(&format!("./examples/{name}/"), "./");
        }
        files.sort();
        Self { files, paths: paths.iter().map(in_form).collect() }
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
                args.extend(self.files.iter().map(|(name, _)| name.as_str()).filter(|name| name.contains("awx.yaml")));
            }
            None => args.extend(self.paths.iter().map(String::as_str)),
        }
        finish(project.command().env("PATH", std::env::var_os("PATH").unwrap()).args(args))
    }
}

pub fn collect(root: &Path, name: &str, files: &mut Vec<(String, String)>) {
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
