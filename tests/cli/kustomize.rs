use serde_json::{Value, json};

use crate::support::*;

/// A base whose `web` matches no node and whose `api` fits, under an overlay.
fn overlay(kustomization: &str) -> Project {
    Project::new()
        .file("nodes.yaml", two_nodes())
        .file("repo/base/kustomization.yaml", "resources: [web.yaml, api.yaml]")
        .file("repo/base/web.yaml", deployment("web", 1, "nodeSelector: {zone: north}"))
        .file("repo/base/api.yaml", deployment("api", 1, "{}"))
        .file("repo/prod/kustomization.yaml", format!("resources:\n- ../base\n{kustomization}"))
}

fn check(project: &Project) -> Report {
    project.check_paths(&["repo", "nodes.yaml"])
}

#[test]
fn each_overlay_is_a_target_and_findings_point_into_the_base() {
    let project = overlay("namespace: prod\nnamePrefix: p-\nreplicas: [{name: api, count: 3}]")
        .file("repo/test/kustomization.yml", "bases: [../base]");
    let report: Value =
        serde_json::from_str(&project.run(&["check", "repo", "nodes.yaml", "--format=json"]).out).unwrap();
    assert_eq!(
        report["targets"].as_array().unwrap().iter().map(|target| target["name"].clone()).collect::<Value>(),
        json!(["repo/prod", "repo/test"])
    );
    let prod = check(&project);
    assert_eq!(prod.counts(), ["Deployment/prod/p-web 0/1", "Deployment/prod/p-api 3/3"]);
    assert_eq!(prod.finding("no-matching-node")["file"], "repo/base/web.yaml");
}

#[test]
fn only_what_a_patch_may_change_is_unverified() {
    let merge = |pod| {
        overlay("patches: [{path: patch.yaml}]").file(
            "repo/prod/patch.yaml",
            object("apps/v1", "Deployment", "{name: web}", &format!("spec: {{template: {{spec: {pod}}}}}")),
        )
    };
    let report = check(&merge("{nodeSelector: {zone: east}}"));
    assert_eq!(
        (report.with_status(&["unverified"]), report.rules()),
        (vec!["Deployment/default/web"], vec!["unverified"])
    );
    report.says("unverified", "kustomize build");
    assert_eq!(check(&merge("{containers: [{name: a, image: b}]}")).rules(), ["no-matching-node"]);

    let operation = |path| {
        check(&overlay(&format!("patches:\n- target: {{name: 'w.*'}}\n  patch: |\n    - {{op: remove, path: {path}}}")))
            .verdict()
            .to_owned()
    };
    assert_eq!(
        [operation("/spec/template/spec/nodeSelector"), operation("/spec/template/spec/containers/0/env")],
        ["unverified", "fail"]
    );
}

#[test]
fn a_component_patches_what_includes_it() {
    let component = "kind: Component\npatches: [{target: {kind: Deployment}, patch: '{spec: {replicas: 2}}'}]";
    let report = check(&overlay("components: [../ha]").file("repo/ha/kustomization.yaml", component));
    assert_eq!(report.with_status(&["unverified"]).len(), 2);
}

#[test]
fn a_remote_base_is_unverified_and_keeps_the_view_partial() {
    let project = overlay("- https://me:hunter2@example.com/repo?ref=v1")
        .file("repo/base/web.yaml", deployment("web", 1, "priorityClassName: theirs"));
    assert_eq!(
        project.check_paths(&["repo", "nodes.yaml", "--complete"]).findings(),
        ["note unverified:10", "note unverified:3"]
    );
    assert!(!project.run(&["check", "repo"]).out.contains("hunter2"));
}

#[test]
fn a_missing_resource_or_a_loop_is_an_error_at_its_line() {
    for entry in ["- absent.yaml", "- ."] {
        assert_eq!(overlay(entry).check_paths(&["repo/prod", "nodes.yaml"]).findings()[0], "error invalid-object:3");
    }
}

#[test]
fn a_loop_of_two_is_found_from_the_folder_above() {
    let project = Project::new()
        .file("repo/a/kustomization.yaml", "resources: [../b]")
        .file("repo/b/kustomization.yaml", "resources: [../a]");
    assert_eq!(project.check_paths(&["repo"]).findings(), ["error invalid-object:1"]);
}

#[test]
fn a_count_that_is_out_of_range_is_not_passed_over() {
    let run = |count: &str| {
        overlay(&format!("replicas: [{{name: web, count: {count}}}]")).run(&["check", "repo", "nodes.yaml"])
    };
    assert_eq!(["-1", "many", "5000000000"].map(|count| run(count).status != 0), [true; 3]);
}
