//! Several targets: which nodes serve them, and how they are reported together.

use crate::support::*;

const STRANDED: &str = "nodeSelector: {disk: ssd}";

fn with_two_apps() -> Project {
    Project::new().file("apps/a/a.yaml", deployment("a", 1, "")).file("apps/b/b.yaml", deployment("b", 1, STRANDED))
}

fn last_line(run: &Run) -> &str {
    run.out.lines().last().unwrap()
}

#[test]
fn one_clusters_nodes_serve_every_target_in_a_search_and_at_commit() {
    let project = with_two_apps().file("cluster/nodes.yaml", two_nodes());
    let run = project.run(&["check"]);
    assert_eq!(last_line(&run), "fail: 1 target failed, 1 passed; 1 of 2 workloads fits");
    assert!(!run.out.contains(": cluster:"));
    for (changed, status) in [("apps/a/a.yaml", 0), ("apps/b/b.yaml", 1), ("cluster/nodes.yaml", 1)] {
        assert_eq!(project.run(&["check", "--strict", "--changed", changed]).status, status, "{changed}");
    }
}

#[test]
fn an_inventory_serves_the_folders_beside_it() {
    let project = with_two_apps().file("hosts", "[kube_control_plane]\nc\n[kube_node]\nw\n");
    assert_eq!(project.check_with(&["apps/b"]).stranded(), ["Deployment/default/b"]);
    assert_eq!(project.run(&["check", "-i", "hosts", "apps"]).status, 1);
    assert_eq!(project.run(&["check", "--changed", "apps/b/b.yaml"]).status, 1);
}

#[test]
fn with_two_clusters_the_lines_that_are_printed_pair_them() {
    let project = Project::new()
        .file("apps/b.yaml", deployment("b", 1, STRANDED))
        .file("prod/nodes.yaml", node("a", "disk: ssd", ""))
        .file("test/nodes.yaml", two_nodes());
    let run = project.run(&["check"]);
    assert!(last_line(&run).starts_with("unverified"));
    let lines = run.out.lines().filter(|line| line.starts_with("  [") || line.starts_with("  paths"));
    let run = project.file("nodefit.toml", Vec::from_iter(lines).join("\n")).run(&["check"]);
    assert_eq!(last_line(&run), "fail: 1 target failed, 1 passed; 1 of 2 workloads fits");
}

#[test]
fn a_mistake_in_a_base_is_shown_once_with_its_overlays() {
    let project = Project::new()
        .file("base/kustomization.yaml", "resources: [web.yaml]\n")
        .file("base/web.yaml", deployment("web", 1, "nodeSelector: {ssd: true}"))
        .file("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n")
        .file("test/kustomization.yaml", "resources: [../base]\n");
    for (format, mark) in
        [("human", "error["), ("short", "error["), ("github", "::error"), ("sarif", "\"level\": \"error\"")]
    {
        let out = project.run(&["check", "--format", format]).out;
        let errors = out.matches(mark).count();
        assert!(errors == 1 && out.contains("in prod and test"), "{out}");
    }
}

#[test]
fn a_mistake_in_two_files_has_a_line_in_each() {
    let files = |name| deployment(name, 1, STRANDED);
    let project = Project::new().file("nodes.yaml", two_nodes()).file("a.yaml", files("a")).file("b.yaml", files("b"));
    let out = |format| project.run(&["check", "--format", format]).out;
    assert_eq!(out("human").matches("error[").count(), 1);
    assert!(out("short").contains("a.yaml:10:") && out("short").contains("\nb.yaml:10:"));
    assert!(out("github").contains("file=a.yaml,line=10") && out("github").contains("file=b.yaml,line=10"));
}

#[test]
fn an_ignore_comment_stays_with_its_workload() {
    let ignored = deployment("a", 1, &format!("# nodefit: ignore[no-matching-node]\n{STRANDED}"));
    let other = deployment("b", 1, STRANDED);
    for app in [format!("{ignored}{other}"), format!("{other}{ignored}")] {
        let report = check_objects(&two_nodes(), &app, &[]);
        assert_eq!(report.finding("no-matching-node")["workloads"], serde_json::json!(["Deployment/default/b"]));
    }
}

#[test]
fn json_lists_every_place() {
    let app: String = (0..70).map(|number| deployment(&format!("w{number}"), 1, STRANDED)).collect();
    let report = check_objects(&two_nodes(), &app, &[]);
    let related = report.finding("no-matching-node")["related"].as_array().unwrap();
    assert_eq!(related.iter().filter(|place| place["file"] == "app.yaml").count(), 69);
}

#[test]
fn the_notes_of_many_targets_take_a_few_lines() {
    let mut project = with_two_apps().file("roles/role.yaml", resource("cert-manager.io/v1", "Issuer", "a: b"));
    for number in 0..30 {
        project = project.file(&format!("charts/c{number:02}/Chart.yaml"), format!("name: c{number}\n"));
    }
    insta::assert_snapshot!(project.run(&["check"]).out);
}

#[test]
fn a_pattern_stands_for_all_that_it_matches() {
    let project = with_two_apps().file("nodes.yaml", two_nodes());
    let with = |pattern: &str| format!("[targets.all]\npaths = ['nodes.yaml', '{pattern}']\n");
    let project = project.file("nodefit.toml", with("apps/*"));
    assert_eq!(project.check_paths(&[]).ids(), ["Deployment/default/a", "Deployment/default/b"]);
    let run = project.file("nodefit.toml", with("app/*")).run(&["check"]);
    assert_eq!((run.status, run.err.as_str()), (2, "error: nodefit.toml: the pattern app/* matches nothing\n"));
}

#[test]
fn many_warnings_of_hidden_manifests_take_a_few_lines() {
    let mut project = Project::new();
    for number in 0..12 {
        project = project.file(&format!("app{number}/web.yaml"), deployment("web", 1, "").repeat(2));
    }
    let out = project.run(&["check"]).out;
    assert!(out.starts_with("warning[not-read]: findings of this kind concern 12 targets; here is one\n"), "{out}");
    assert_eq!(out.lines().count(), 9);
}
