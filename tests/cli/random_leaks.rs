//! A marker in every place where people keep a secret, in examples that are then broken at random.

use std::ops::Range;

use fastrand::Rng;

use crate::stories::{OUTPUTS, PASSWORD, STORIES, Story, collect, seeds};
use crate::support::Report;

const MARKER: &str = "zqmarkerqz";

const SECRET: &str = r#"---
apiVersion: v1
kind: Secret
metadata:
  name: OWN
stringData:
  name: @
  scheduler_dsn: "@"
  node_labels: '@'
  pem: |
    @
    @
data: {replicas: @, hostname: "@"}
---
apiVersion: v1
kind: Pod
metadata:
  name: OWN
  annotations: {note: @}
spec:
  nodeSelector: {disk: none}  # @
  initContainers: [{name: flow, env: [{name: DB, value: @}], args: ["--password=@"], resources: {limits: {cpu: 99}}}]
  containers:
    - name: block
      args:
        - --password=@
      env:
        - name: DB
          value: @
"#;

fn plant_in_ini(text: &str) -> String {
    let (mut planted, mut section) = (String::new(), "");
    for line in text.lines() {
        section = if line.starts_with('[') { line } else { section };
        planted += &match line.split_once(' ').unwrap_or((line, "")) {
            _ if line.is_empty() || line.starts_with('[') || section.ends_with(":children]") => line.to_owned(),
            _ if section.ends_with(":vars]") => format!(
                "{line}\ndb_password=@\ndsn='@'\n# @\nproviders=[{{'bindPassword': '@', 'url': 'ldap://me:@%40host'}}]"
            ),
            (host, settings) => format!("{host} ansible_ssh_pass=@ {settings} dsn='@' ansible_become_pass=\"@\" # @"),
        };
        planted += "\n";
    }
    planted
}

fn plant(name: &str, text: &str) -> String {
    let planted = if text.contains(PASSWORD) {
        text.replace(PASSWORD, "@")
    } else if name.ends_with("vault.yml") || name.ends_with(".toml") || name.ends_with("Chart.yaml") {
        return text.to_owned();
    } else if name.ends_with("install-config.yaml") {
        format!(
            "{text}pullSecret: '{{\"auths\": {{\"a\": {{\"auth\": \"@\"}}}}}}'\nsshKey: @\nproxy: {{httpProxy: 'http://me:@%40host'}}\n"
        )
    } else if name.contains("/clusters/") {
        text.replace("    substitute:\n", "    substitute:\n      dsn: @\n") + SECRET
    } else if name.ends_with("values.yaml") {
        format!("dsn: \"@\"\n{text}auth: {{password: @}}\n# @\n")
    } else if name.contains("/templates/") {
        text.replace("image: example", "args: [{{ .Values.dsn }}], image: example") + SECRET
    } else if name.ends_with("/hosts") || name.ends_with(".ini") {
        plant_in_ini(text)
    } else if name.contains("_vars/") {
        format!("dsn: \"@\"\nusers: {{admin: @, dev: '@'}}\n{text}db_password: @\n# @\n")
    } else if name.ends_with("hosts.yaml") {
        text.replace("          node_", "          ansible_password: @\n          node_")
    } else if name.ends_with("kustomization.yaml") {
        // A list of resources that ends the file gets a remote base.
        let base = if text.contains("resources:\n") { "  - https://me:@%40git.example.test/a?token=@\n" } else { "" };
        format!("{text}{base}secretGenerator:\n  - name: OWN\n    literals:\n      - dsn=@\n")
    } else if name.ends_with(".txt") {
        format!("{text}$ export OS_PASSWORD=@\n")
    } else {
        text.replace("\nspec:\n", "\nspec:\n  admin_password: @\n") + SECRET
    };
    // kustomize refuses a second object of one name.
    planted.replace("OWN", &name.replace('/', "-")).replace('@', MARKER).replace("%40", "@")
}

fn planted(mut story: Story) -> Story {
    for (name, text) in &mut story.files {
        *text = plant(name, text);
    }
    story
}

/// One mishap of an editor or a hand, near a marker and never inside one.
fn damage(text: &mut String, random: &mut Rng) {
    let Some((marker, _)) = random.choice(text.match_indices(MARKER).collect::<Vec<_>>()) else { return };
    let near = marker.saturating_sub(70)..(marker + 50).min(text.len());
    let spots: Vec<_> = near.filter(|&at| b" \n\"'{}[]:=,#-".contains(&text.as_bytes()[at])).collect();
    let (at, other) = (spots[random.usize(..spots.len())], spots[random.usize(..spots.len())]);
    let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line_end = text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    match random.u8(..9) {
        // With its only separator gone, a secret would be part of a name, which nothing can tell.
        0 | 1 => text.replace_range(at..=at, " "),
        2 | 3 => text.insert(at, random.choice("\"'{[]}\\\t".chars().collect::<Vec<_>>()).unwrap()),
        4 => {
            let quote = if random.bool() { '"' } else { '\'' };
            text.insert(at.max(other), quote);
            text.insert(at.min(other) + 1, quote);
        }
        5 => text.insert_str(line_start, &" ".repeat(random.usize(1..=4))),
        6 => text.replace_range(line_start..line_end, text[line_start..line_end].trim_start().to_owned().as_str()),
        7 => text.replace_range(line_start..line_end, ""),
        _ => {
            text.insert_str(line_start, ["[nodes:children]\n", "[nodes]\n", "[all:vars]\n", "---\n"][random.usize(..4)])
        }
    }
}

#[derive(Default)]
struct Search {
    leaks: String,
    masked_runs: usize,
    cached_runs: usize,
}

/// Looks for the marker in every output, and in the cache.
fn search(seeds: Range<u64>, story_of: fn(u64) -> Story) -> Search {
    let mut found = Search::default();
    for seed in seeds {
        let (mut story, mut random) = (planted(story_of(seed)), Rng::with_seed(seed));
        let broken = random.usize(..story.files.len());
        damage(&mut story.files[broken].1, &mut random);
        let project = story.project();
        let mut output = OUTPUTS.map(|command| story.run(&project, command)).map(|run| run.out + &run.err).concat();
        found.masked_runs += usize::from(output.contains("***"));
        let mut cached = Vec::new();
        if project.path(".cache").exists() {
            collect(&project.path(""), ".cache", &mut cached);
            found.cached_runs += 1;
        }
        output.extend(cached.into_iter().map(|(_, text)| text));
        if let Some(line) = output.lines().find(|line| line.contains(MARKER)) {
            found.leaks += &format!("seed {seed}: {line}\n");
        }
    }
    found
}

#[test]
fn each_story_is_still_checked_once_its_secrets_are_planted() {
    for seed in 0..STORIES as u64 {
        let story = planted(Story::of(seed));
        assert!(story.files.iter().any(|(_, text)| text.contains(MARKER)), "seed {seed}");
        let report = Report::of(story.run(&story.project(), &["check", "--format=json"]));
        assert!(!report.ids().is_empty() && report.0["nodes"][0].is_object(), "seed {seed}: {:?}", report.findings());
        assert!(!report.0.to_string().contains(MARKER), "seed {seed}");
    }
}

#[test]
fn no_format_prints_a_planted_secret() {
    let Search { leaks, masked_runs, .. } = search(seeds(136), Story::of);
    assert!(leaks.is_empty(), "{leaks}");
    assert!(masked_runs >= 80, "{masked_runs}");
}

#[test]
#[ignore = "needs helm"]
fn no_format_and_no_cache_has_a_secret_planted_in_a_chart() {
    let Search { leaks, cached_runs, .. } = search(seeds(10), Story::of_chart);
    assert!(leaks.is_empty(), "{leaks}");
    assert!(cached_runs >= 3, "{cached_runs}");
}
