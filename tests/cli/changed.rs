//! `check --changed`, as a hook runs it.

use crate::pending::snapshot;
use crate::support::*;

fn repository_of_broken_things() -> Project {
    let stranded = deployment("web", 1, "nodeSelector: {zone: north}");
    Project::new()
        .file("prod/hosts", hosts("3.11", "", GROUPED))
        .file("prod/group_vars/OSEv3/main.yml", "openshift_hosted_router_selector: a=b")
        .file("prod/playbook.yml", "- hosts: all")
        .file("base/web.yaml", &stranded)
        .file("base/kustomization.yaml", "resources: [web.yaml]")
        .file("overlay/kustomization.yaml", "resources: [../base, nodes.yaml]")
        .file("overlay/nodes.yaml", two_nodes())
        .file("loose/web.yaml", &stranded)
        .file("loose/volume.yaml", class_of("x"))
        .file("argo/app.yaml", resource("argoproj.io/v1alpha1", "Application", "project: x"))
        .file("chart/Chart.yaml", "name: x")
        .file("chart/templates/web.yaml", stranded.replace("north", "{{ .Values.zone }}"))
        .file("notes.yaml", "a: [")
        .file("cluster.json", snapshot(&two_nodes()))
}

/// The names of the targets that are checked.
fn checked(project: &Project, files: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "--changed", "--format", "short"], files].concat());
    assert_eq!((run.status, &*run.err), (i32::from(run.out.contains("fail: ")), ""));
    let summaries = run
        .out
        .lines()
        .filter(|line| ["pass: ", "fail: ", "unverified: "].iter().any(|verdict| line.starts_with(verdict)));
    // The whole verdict names no target.
    summaries.filter_map(|line| Some(line.split_once(": ")?.1.split_once(": ")?.0.to_owned())).collect()
}

#[test]
fn a_file_brings_the_targets_that_it_belongs_to() {
    let project = repository_of_broken_things();
    let cases = [
        ("prod/group_vars/OSEv3/main.yml", "prod/hosts"),
        ("./prod/host_vars/gone.yml", "prod/hosts"),
        ("base/web.yaml", "overlay"),
        ("loose/volume.yaml", "loose"),
        ("loose/gone.yaml", "loose"),
        ("argo/app.yaml", "argo"),
        ("chart/templates/web.yaml", "chart"),
    ];
    for (file, target) in cases {
        assert_eq!(checked(&project, &[file]), [target], "{file}");
    }
    assert_eq!(
        checked(&project.file("nodefit.toml", ""), &["nodefit.toml"]),
        ["overlay", "argo", "loose", "prod/hosts", "chart"]
    );
}

#[test]
fn other_files_are_passed_over_in_silence() {
    let run = repository_of_broken_things().run(&["check", "--changed", "prod/playbook.yml", "notes.yaml"]);
    assert_eq!((run.status, run.out + &run.err), (0, String::new()));
}

#[test]
fn with_targets_in_the_config_only_those_count() {
    let config = "[targets.east]\npaths = ['loose']\nsnapshot = 'cluster.json'\n[targets.west]\npaths = ['base']\nsnapshot = 'cluster.json'";
    let project = repository_of_broken_things().file("nodefit.toml", config);
    assert_eq!(checked(&project, &["cluster.json"]), ["east", "west"]);
    assert_eq!(checked(&project, &["base/web.yaml", "prod/playbook.yml"]), ["west"]);
}
