//! What may make pods and was not read is an unverified workload.

use crate::support::*;

fn beside_a_deployment(name: &str, content: &str) -> Project {
    Project::new().file("nodes.yaml", two_nodes()).file("app/web.yaml", deployment("web", 1, "")).file(name, content)
}

fn unverified(project: &Project) -> Vec<String> {
    let report = project.check_paths(&["nodes.yaml", "app"]);
    assert_eq!(report.with_status(&["fits"]), ["Deployment/default/web"]);
    let ids: Vec<_> = report.with_status(&["unverified"]).into_iter().map(str::to_owned).collect();
    assert_eq!(report.verdict(), if ids.is_empty() { "pass" } else { "unverified" });
    ids
}

fn of_resource(version: &str, kind: &str, spec: &str) -> Vec<String> {
    unverified(&beside_a_deployment("app/other.yaml", &resource(version, kind, spec)))
}

#[test]
fn a_kind_that_installs_others_is_unverified() {
    for (version, kind) in [
        ("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
        ("kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
        ("argoproj.io/v1alpha1", "Application"),
        ("operators.coreos.com/v1alpha1", "Subscription"),
    ] {
        assert_eq!(of_resource(version, kind, "a: b"), [format!("{kind}/default/x")]);
    }
}

#[test]
fn an_unknown_kind_is_unverified_only_with_a_sign_of_pods() {
    for sign in [
        "replicas: 2",
        "workers: {minReplicas: 1}",
        "parts: [{resources: {requests: {cpu: 1}}}]",
        "template: {spec: {a: b}}",
        "storage: {storageClassName: fast}",
        "deep: {down: {tolerations: [{key: a}]}}",
    ] {
        assert_eq!(of_resource("example.com/v1", "Thing", sign), ["Thing/default/x"], "{sign}");
    }
    assert_eq!(of_resource("jobs.k8s.io/v1", "Thing", "replicas: 2"), ["Thing/default/x"]);
    assert!(of_resource("example.com/v1", "Thing", "size: large").is_empty());
}

#[test]
fn a_kind_that_is_known_to_make_no_pods_gets_no_word() {
    let pool = resource("projectcalico.org/v3", "IPPool", "nodeSelector: all()");
    let scaler = resource("autoscaling/v2", "HorizontalPodAutoscaler", "maxReplicas: 9");
    check_objects(&two_nodes(), &(pool + &scaler + &deployment("web", 1, "")), &[]).is_clean();
}

#[test]
fn a_shortfall_beside_a_pool_of_karpenters_is_unverified() {
    let app = deployment("web", 1, "nodeSelector: {pool: gpu}") + &resource("karpenter.sh/v1", "NodePool", "a: b");
    check_objects(&two_nodes(), &app, &[]).says("unverified", "the NodePool `x` may add the node");
}

#[test]
fn a_kind_that_the_api_server_lacks_is_the_only_error() {
    let deploy = deployment("web", 1, "").replace("kind: Deployment", "kind: Deploy");
    assert_eq!(check_objects(&two_nodes(), &deploy, &[]).findings(), ["error invalid-object:2"]);
    let nodes = node("a", "", "") + &node("b", "disk: ssd", "").replace("kind: Node", "kind: node");
    let report = check_objects(&nodes, &deployment("web", 1, "nodeSelector: {disk: ssd}"), &[]);
    assert_eq!(report.findings(), ["error invalid-object:8"]);
}

#[test]
fn a_chart_is_one_unverified_workload_and_a_library_is_none() {
    let chart = |kind: &str| {
        beside_a_deployment("app/Chart.yaml", &format!("apiVersion: v2\nname: shop\ntype: {kind}\n"))
            .file("app/values.yaml", "replicas: 2\n")
            .file("app/templates/a.yaml", deployment("a", 1, "{{- if .large }}"))
            .file("app/charts/inner/Chart.yaml", "apiVersion: v2\nname: inner\n")
    };
    assert_eq!(unverified(&chart("application")), ["Chart/default/shop"]);
    assert!(unverified(&chart("library")).is_empty());
    for changed in ["app/values.yaml", "app/templates/a.yaml"] {
        assert_eq!(chart("application").run(&["check", "--strict", "--changed", changed]).status, 1);
    }
}

#[test]
fn a_template_or_half_a_manifest_keeps_its_folder_from_passing() {
    let template = deployment("a", 1, "{% if large %}");
    assert_eq!(unverified(&beside_a_deployment("app/a.yaml.j2", &template)), ["Template/default/app/a.yaml.j2"]);
    assert_eq!(unverified(&beside_a_deployment("app/a.yaml", &template)), ["Template/default/app/a.yaml"]);
    let half = deployment("a", 1, "").replace("apiVersion: apps/v1\n", "");
    assert_eq!(unverified(&beside_a_deployment("app/a.yaml", &half)), ["File/default/app/a.yaml"]);
    let patch = object("apps/v1", "Deployment", "{name: web}", "spec: {replicas: 3}");
    assert_eq!(unverified(&beside_a_deployment("app/a.yaml", &patch)), ["File/default/app/a.yaml"]);
}

#[test]
fn a_remote_base_is_unverified_and_its_credentials_are_not_shown() {
    let address = "https://me:hunter2@git.example.com/queue?token=hunter2";
    let project = beside_a_deployment("app/kustomization.yaml", &format!("resources:\n- web.yaml\n- {address}\n"));
    assert_eq!(unverified(&project), ["RemoteBase/default/git.example.com/queue"]);
    for format in ["human", "json", "sarif"] {
        assert!(!project.run(&["check", "nodes.yaml", "app", "--format", format]).out.contains("hunter2"));
    }
}

#[test]
fn a_remote_component_may_change_every_workload() {
    let kustomization = "resources: [web.yaml]\ncomponents: [https://git.example.com/gpu]\n";
    let report = beside_a_deployment("app/kustomization.yaml", kustomization).check_paths(&["nodes.yaml", "app"]);
    assert!(report.with_status(&["fits"]).is_empty());
}

#[test]
fn a_run_with_no_workload_is_unverified() {
    let project = Project::new().file("nodes.yaml", two_nodes());
    project.check_paths(&["nodes.yaml"]).says("unverified", "no workload was found");
    assert_eq!(project.run(&["check", "--strict", "--changed", "nodes.yaml"]).status, 0);
}

#[test]
fn a_node_with_no_status_proves_no_failure() {
    let label = object("v1", "Node", "{name: a, labels: {disk: ssd}}", "");
    let app = deployment("web", 1, "nodeSelector: {zone: east}");
    assert_eq!(check_objects(&label, &app, &[]).verdict(), "unverified");
    assert_eq!(check_objects(&label, &app, &["--complete"]).verdict(), "fail");
    check_objects(&(two_nodes() + &label), &app, &[]).is_clean();
}
