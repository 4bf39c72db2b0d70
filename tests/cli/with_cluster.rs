//! An inventory together with the cluster that it describes.

use serde_json::json;

use crate::pending::snapshot;
use crate::support::*;

fn cluster(compute_labels: &str) -> String {
    node("m1", &format!("{MASTER}: 'true'"), "")
        + &node("i1.example.com", &format!("{INFRA}: 'true'"), "")
        + &node("n1", compute_labels, "")
        + &node("n2", compute_labels, "")
}

fn check(variables: &str, nodes: &str, cluster: &str) -> Report {
    Project::with_hosts(&hosts("3.11", variables, nodes))
        .file("cluster.json", snapshot(cluster))
        .check_with(&["cluster.json"])
}

fn compute() -> String {
    format!("{COMPUTE}: 'true'")
}

#[test]
fn a_label_that_only_the_cluster_has_serves_a_component() {
    let report =
        check("openshift_hosted_registry_selector=disk=ssd", GROUPED, &cluster(&format!("disk: ssd, {}", compute())));
    report.is_clean();
    assert_eq!(report.node("i1")["name"], "i1.example.com");
}

#[test]
fn a_label_that_only_the_inventory_has_is_drift_and_serves_nothing() {
    let report = check("", GROUPED, &cluster("other: x"));
    assert_eq!(
        (report.rules(), report.labels("n1")),
        (vec!["no-matching-node", "inventory-drift"], json!({"other": "x"}))
    );
    report.says("inventory-drift", &format!("n1 and n2 do not have {COMPUTE}=true"));
}

#[test]
fn a_new_node_gets_the_installers_labels_and_one_that_is_only_missing_is_doubted() {
    let added = "n3 openshift_node_group_name=node-config-compute";
    let scaled =
        check("", &format!("{GROUPED}\n[OSEv3:children]\nnew_nodes\n[new_nodes]\n{added}"), &cluster("other: x"));
    assert_eq!((scaled.verdict(), scaled.labels("n3")), ("pass", json!({COMPUTE: "true"})));
    let missing = check("", &format!("{GROUPED}\n{added}"), &(cluster("other: x") + &node("x9", "", "")));
    assert_eq!(missing.verdict(), "unverified");
    let drift = missing.0["findings"].to_string();
    assert!(
        drift.contains("n3 is in the inventory, but not in the cluster")
            && drift.contains("x9 is in the cluster, but not"),
        "{drift}"
    );
}

#[test]
fn a_router_that_runs_already_does_not_keep_itself_off_its_node() {
    let router = |owner: &str| {
        let metadata = format!(
            "{{name: r, namespace: default, ownerReferences: [{{kind: ReplicationController, name: {owner}}}]}}"
        );
        let spec =
            "spec: {nodeName: i1.example.com, containers: [{ports: [{hostPort: 80}]}]}\nstatus: {phase: Running}";
        check("", GROUPED, &(cluster(&compute()) + &object("v1", "Pod", &metadata, spec))).stranded().len()
    };
    assert_eq!([router("router-1"), router("haproxy-1")], [0, 1]);
}

#[test]
fn a_kubespray_node_that_exists_has_its_own_taints_and_a_renamed_one_is_not_counted_twice() {
    let check = |names: [&str; 2], replicas| {
        let inventory = Project::with_hosts("[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw");
        let nodes: String = names.map(|name| node(name, "kubernetes.io/os: linux", "")).concat();
        let app = deployment("web", replicas, &pod_term("podAntiAffinity", "web", "kubernetes.io/hostname"));
        let report = inventory
            .file("cluster.json", snapshot(&nodes))
            .file("app.yaml", app)
            .check_with(&["cluster.json", "app.yaml"]);
        report.workload("Deployment/default/web")["status"].clone()
    };
    assert_eq!([check(["c", "w"], 2), check(["ip-1", "ip-2"], 3)], ["fits", "unverified"]);
}
