use serde_json::Value;

use crate::support::*;

const HOST: &str = "kubernetes.io/hostname";

/// The verdict, and `lost: name after/before wait` for each workload that is hit.
fn drill(objects: &str, args: &[&str]) -> (String, Vec<String>) {
    let run =
        Project::new().file("all.yaml", objects).run(&[&["drill", "all.yaml", "--format", "json"], args].concat());
    let report: Value = serde_json::from_str(&run.out).expect(&run.err);
    assert_eq!(run.status, i32::from(report["verdict"] == "fail"));
    let mut lines = Vec::new();
    for loss in report["losses"].as_array().unwrap() {
        for hit in loss["workloads"].as_array().unwrap() {
            let name = hit["id"].as_str().unwrap().rsplit('/').next().unwrap();
            let line = format!("{}: {name} {}/{} {}", loss["lost"], hit["after"], hit["before"], hit["wait_seconds"]);
            lines.push(line.replace(['"', '[', ']'], ""));
        }
    }
    (report["verdict"].as_str().unwrap().to_owned(), lines)
}

#[track_caller]
fn gives(objects: &str, args: &[&str], verdict: &str, lines: &[&str]) {
    let (got, hits) = drill(objects, args);
    assert_eq!((&*got, Vec::from_iter(hits.iter().map(String::as_str))), (verdict, lines.to_vec()));
}

#[test]
fn only_some_controllers_replace_a_pod() {
    let alone = |app: String| two_nodes() + &app;
    gives(&alone(deployment("web", 1, "{}")), &[], "pass", &["a: web 1/1 300"]);
    gives(&alone(workload("StatefulSet", "db", 1, "{}")), &[], "fail", &["a: db 0/1 null"]);
    gives(&alone(object("v1", "Pod", "{name: p}", "spec: {}")), &[], "fail", &["a: p 0/1 null"]);
    gives(&alone(workload("DaemonSet", "agent", 1, "{}")), &[], "pass", &[]);
    let database = resource("postgresql.cnpg.io/v1", "Cluster", "storage: {size: 1Gi}");
    gives(&(workers() + &database), &[], "unverified", &["a: x 0/1 null"]);
}

#[test]
fn the_toleration_of_unreachable_sets_the_wait() {
    let web =
        |toleration| two_nodes() + &deployment("web", 1, &format!("tolerations: [{{operator: Exists, {toleration}}}]"));
    gives(
        &web("key: node.kubernetes.io/unreachable, effect: NoExecute, tolerationSeconds: 30"),
        &[],
        "pass",
        &["a: web 1/1 30"],
    );
    gives(&web("key: node.kubernetes.io/not-ready"), &[], "pass", &["a: web 1/1 300"]);
    gives(&web(""), &[], "fail", &["a: web 0/1 null"]);
}

#[test]
fn a_terminating_pod_still_closes_its_zone() {
    let nodes = node("a", "zone: east", "") + &node("b", "zone: east", "");
    let web = |topology| nodes.clone() + &deployment("web", 1, &pod_term("podAntiAffinity", "web", topology));
    gives(&web("zone"), &[], "fail", &["a: web 0/1 null"]);
    gives(&web(HOST), &[], "pass", &["a: web 1/1 300"]);
}

#[test]
fn a_lost_zone_is_still_a_spread_domain() {
    let web = |policy| {
        let rule = format!(
            "{{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: {policy}, labelSelector: {{matchLabels: {{app: web}}}}}}"
        );
        two_nodes()
            + &node("c", "zone: west", "")
            + &deployment("web", 2, &format!("topologySpreadConstraints: [{rule}]"))
    };
    gives(&web("Ignore"), &["--lose-each", "zone"], "pass", &["a: web 1/2 null", "b,c: web 1/2 null"]);
    gives(&web("Honor"), &["--lose-each", "zone"], "pass", &["a: web 2/2 300", "b,c: web 2/2 300"]);
}

#[test]
fn running_pods_say_where_a_workload_is() {
    let pod =
        object("v1", "Pod", "{name: db-0, ownerReferences: [{kind: StatefulSet, name: db}]}", "spec: {nodeName: b}");
    let dumped = workload("StatefulSet", "db", 1, "{}").replace("{name: db}", "{name: db, uid: u}");
    gives(&(two_nodes() + &pod + &dumped), &[], "fail", &["b: db 0/1 null"]);
    gives(&(two_nodes() + &pod), &[], "unverified", &[]);
}

#[test]
fn a_large_outage_is_not_counted_on_to_evict() {
    let nodes = ["a", "b", "c", "d"].map(|name| node(name, "", "")).concat() + &deployment("web", 1, "{}");
    gives(&nodes, &["--lose", "a", "--lose", "b"], "pass", &["a,b: web 1/1 300"]);
    gives(&nodes, &["--lose", "a", "--lose", "b", "--lose", "c"], "unverified", &["a,b,c: web 0/1 null"]);
}

#[test]
fn an_unknown_node_or_label_is_status_2() {
    let project = Project::new().file("all.yaml", two_nodes());
    for (flag, message) in [("--lose", "there is no node rack"), ("--lose-each", "the label rack")] {
        let run = project.run(&["drill", "all.yaml", flag, "rack"]);
        assert!(run.status == 2 && run.err.contains(message), "{}", run.err);
    }
}

#[test]
fn an_inventory_with_one_infra_node() {
    let run = usual("3.11", "").run(&["drill", "-i", "hosts", "--lose", "i1"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
}
