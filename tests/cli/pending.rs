//! Pending pods, in a dump and in a snapshot.

use serde_json::{Value, json};

use crate::support::*;

/// `owner` is `Kind/name`. A pod that has a node is running, unless `rest` gives a status.
fn pod(name: &str, owner: &str, spec: &str, status: &str) -> String {
    let (kind, owner) = owner.split_once('/').unwrap();
    let labels = format!("{{app: {owner}, pod-template-hash: h}}");
    let metadata = format!(
        "{{name: {name}, namespace: shop, uid: u, labels: {labels}, ownerReferences: [{{kind: {kind}, name: {owner}}}]}}"
    );
    object("v1", "Pod", &metadata, &format!("spec: {{{spec}}}\nstatus: {{{status}}}"))
}

pub fn snapshot(objects: &str) -> String {
    let items: Vec<Value> = objects
        .split("---\n")
        .filter(|text| !text.is_empty())
        .map(|text| serde_yaml::from_str(text).unwrap())
        .collect();
    let listed = ["resourcequotas", "horizontalpodautoscalers.autoscaling", "poddisruptionbudgets.policy"];
    format!(
        "{:#}",
        json!({"apiVersion": "nodefit/v1", "kind": "NodefitSnapshot", "format": 1, "listed": listed, "items": items})
    )
}

fn check(objects: &str, args: &[&str]) -> Report {
    Project::new().file("cluster.json", snapshot(objects)).check_paths(&[&["cluster.json"], args].concat())
}

const PENDING: &str = "phase: Pending";
const RUNNING: &str = "phase: Running";

fn stuck_web() -> String {
    let spec = format!("nodeSelector: {{zone: north}}, {}", requesting("3"));
    two_nodes()
        + &pod("web-h-0", "ReplicaSet/web-h", "nodeName: a", RUNNING)
        + &pod("web-h-1", "ReplicaSet/web-h", &spec, PENDING)
        + &pod("web-h-2", "ReplicaSet/web-h", &spec, PENDING)
}

#[test]
fn an_owners_pods_are_one_finding_with_all_its_causes() {
    let dump = Project::new().file("dump.yaml", stuck_web()).check_paths(&["dump.yaml"]);
    assert_eq!(dump.stranded(), ["Pod/shop/web-h-1", "Pod/shop/web-h-2"]);
    dump.says("no-matching-node", "2 pods of Deployment shop/web have no node to run on");
    let saved = check(&stuck_web(), &[]);
    assert_eq!(saved.counts(), ["Deployment/shop/web 1/3"]);
    for report in [dump, saved] {
        assert_eq!(report.rules(), ["no-matching-node"]);
        report.says("no-matching-node", "lacks the label zone=north and has too little cpu left");
    }
    check(&stuck_web(), &["-n", "other"]).says("unverified", "no workload was found");
}

#[test]
fn others_pending_pods_do_not_fail_a_check_of_files() {
    let report = check_objects(&snapshot(&stuck_web()), &deployment("mine", 1, "{}"), &["--strict"]);
    assert_eq!((report.verdict(), report.counts()), ("pass", vec!["Deployment/default/mine 1/1".to_owned()]));
    report.says("not-read", "2 pods of the cluster are Pending already");
}

#[test]
fn the_new_pod_of_an_update_is_explained_though_the_old_ones_are_enough() {
    let live = deployment("web", 1, "{}").replace("{name: web}", "{name: web, namespace: shop, uid: u}");
    let report = Project::new().file("dump.yaml", stuck_web() + &live).check_paths(&["dump.yaml"]);
    assert_eq!(report.stranded(), ["Pod/shop/web-h-1", "Pod/shop/web-h-2"]);
}

#[test]
fn a_pod_that_only_the_scheduler_refuses_is_unverified() {
    let refused = "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]";
    let verdict = |status| check(&(two_nodes() + &pod("x", "Job/x", "", status)), &[]).verdict().to_owned();
    assert_eq!([verdict(refused), verdict(PENDING)], ["unverified", "pass"]);
}

#[test]
fn a_snapshot_is_complete_and_a_field_newer_than_nodefit_is_no_error() {
    let claiming = pod("x", "Job/x", "volumes: [{persistentVolumeClaim: {claimName: gone}}]", PENDING);
    assert_eq!(check(&(two_nodes() + &claiming), &[]).rules(), ["unbound-claim"]);
    let newer = pod("x", "Job/x", "tolerations: [{key: k, operator: Gt, value: '1'}]", PENDING);
    assert_eq!(check(&(two_nodes() + &newer), &[]).rules(), ["unverified"]);
}

#[test]
fn a_pod_that_has_a_node_is_never_an_error() {
    let waiting = "phase: Pending, containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]";
    let report =
        check(&(two_nodes() + &pod("x", "Job/x", "nodeName: a, nodeSelector: {zone: north}", waiting)), &["--strict"]);
    assert_eq!((report.verdict(), &report.finding("waiting-on-node")["severity"]), ("pass", &json!("note")));
    report.says("waiting-on-node", "ImagePullBackOff");
}

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let fixture = repository().join("tests/cli/fixtures/snapshot-format-1.json");
    let app = deployment("ranked", 1, "priorityClassName: high\nruntimeClassName: sandbox");
    let project = Project::new().file("cluster.json", std::fs::read(fixture).unwrap()).file("app.yaml", app);
    let alone = project.check_paths(&["cluster.json"]);
    assert_eq!(alone.counts(), ["StatefulSet/default/db 1/2", "Deployment/default/web 2/3"]);
    assert_eq!(alone.rules(), ["unbound-claim", "too-few-nodes", "not-read", "waiting-on-node", "waiting-on-node"]);
    alone.says("not-read", "ResourceQuotas");
    assert_eq!(alone.0["nodes"][2]["taints"], json!(["gpu=yes:NoSchedule"]));
    let with_files = project.check_paths(&["cluster.json", "app.yaml", "-n", "shop"]);
    let ranked = with_files.workload("Deployment/shop/ranked");
    assert_eq!(
        json!([ranked["selector"], ranked["status"], ranked["eligible"]]),
        json!([{"zone": "east", "kind": "gpu"}, "fits", 1])
    );
}

#[test]
fn a_snapshot_of_a_later_format_is_refused() {
    let run =
        Project::new().file("s.json", snapshot("").replace("\"format\": 1", "\"format\": 2")).run(&["check", "s.json"]);
    assert!(
        run.status == 2 && run.err.contains("s.json:4:13: this nodefit reads snapshots of format 1"),
        "{}",
        run.err
    );
}

#[test]
fn files_that_make_no_pods_are_not_failed_by_others_pending_pods_either() {
    for file in [object("v1", "Namespace", "{name: team}", ""), object("v1", "Service", "{name: web}", "")] {
        assert_eq!(check_objects(&snapshot(&stuck_web()), &file, &[]).rules(), ["not-read", "unverified"]);
    }
}

#[test]
fn a_terminating_pod_is_taken_to_go_unless_its_node_is_down() {
    let leaving = pod("old", "Job/old", &format!("nodeName: a, {}", requesting("2")), RUNNING)
        .replace("uid: u", "uid: u, deletionTimestamp: now");
    let verdict = |ready| {
        let node = node("a", "", "")
            .replace("pods: 110}", &format!("pods: 110}}, conditions: [{{type: Ready, status: '{ready}'}}]"));
        check_objects(&snapshot(&(node + &leaving)), &deployment("new", 1, &requesting("1")), &[]).verdict().to_owned()
    };
    assert_eq!([verdict("True"), verdict("Unknown")], ["pass", "fail"]);
}

#[test]
fn a_dumped_workloads_pending_pod_counts_as_admission_left_it() {
    let live = deployment("web", 1, "{}").replace("{name: web}", "{name: web, namespace: shop, uid: u}");
    let dump = two_nodes() + &live + &pod("web-h-1", "ReplicaSet/web-h", &requesting("50"), PENDING);
    assert_eq!(Project::new().file("dump.yaml", dump).check_paths(&[]).counts(), ["Deployment/shop/web 0/1"]);
}

#[test]
fn a_pod_that_waits_for_its_provisioner_is_not_passed() {
    let claim = object(
        "v1",
        "PersistentVolumeClaim",
        "{name: data, namespace: shop}",
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
    );
    let waiting = pod("x", "Job/x", "volumes: [{persistentVolumeClaim: {claimName: data}}]", PENDING);
    check(&(workers() + &claim + &waiting), &[]).says("unverified", "it waits for a volume for the claim `data`");
}

#[test]
fn a_stuck_update_is_named_with_the_anti_affinity_that_holds_it() {
    let apart = pod_term("podAntiAffinity", "web", "kubernetes.io/hostname");
    let member = |name: &str, hash: &str, spec: &str, status| {
        pod(name, &format!("ReplicaSet/web-{hash}"), &format!("{spec}{apart}"), status)
            .replace(&format!("app: web-{hash}, pod-template-hash: h"), &format!("app: web, pod-template-hash: {hash}"))
    };
    let cluster = node("a", "", "")
        + &node("b", "", "unschedulable: true")
        + &member("old", "h1", "nodeName: a, ", RUNNING)
        + &member("new", "h2", "", PENDING);
    check(&cluster, &[]).says("too-few-nodes", "the new pod of a rolling update");
}

#[test]
fn a_daemon_sets_finding_has_the_cause_on_each_node() {
    let daemon = |node: &str| {
        let term = format!("{{matchFields: [{{key: metadata.name, operator: In, values: [{node}]}}]}}");
        let affinity = format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}}}"
        );
        pod(
            node,
            "DaemonSet/agent",
            &format!("{affinity}, containers: [{{ports: [{{hostPort: 80}}], resources: {{requests: {{cpu: 1}}}}}}]"),
            PENDING,
        )
    };
    let others = pod("port", "Job/p", "nodeName: a, containers: [{ports: [{hostPort: 80}]}]", RUNNING)
        + &pod("big", "Job/b", &format!("nodeName: b, {}", requesting("2")), RUNNING);
    let report = check(&(two_nodes() + &others + &daemon("a") + &daemon("b")), &[]);
    report.says("too-few-nodes", "a has the host port 80 taken");
    report.says("too-few-nodes", "b has too little cpu left");
}

#[test]
fn a_namespaces_selector_that_its_pods_lack_is_unverified() {
    let namespace = object(
        "v1",
        "Namespace",
        "{name: shop, annotations: {scheduler.alpha.kubernetes.io/node-selector: zone=north}}",
        "",
    );
    let verdict = |pods: &str| {
        check_objects(&snapshot(&(two_nodes() + &namespace + pods)), &deployment("web", 1, "{}"), &["-n", "shop"])
            .verdict()
            .to_owned()
    };
    assert_eq!([verdict(""), verdict(&pod("x", "Job/x", "nodeName: a", RUNNING))], ["fail", "unverified"]);
}

#[test]
fn without_the_namespaces_a_term_that_selects_them_is_unverified() {
    let near = pod_term("podAffinity", "x", "zone")
        .replace("topologyKey", "namespaceSelector: {matchLabels: {team: a}}, topologyKey");
    let cluster = snapshot(&(two_nodes() + &pod("x", "Job/x", "nodeName: a", RUNNING)))
        .replace("\"format\": 1", "\"format\": 1, \"forbidden\": [\"namespaces\"]");
    check_objects(&cluster, &deployment("web", 1, &near), &[]).says("unverified", "the permission to list namespaces");
}
