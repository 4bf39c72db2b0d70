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
    gives(&alone(object("v1", "Pod", "{name: p}", "spec: {containers: [{}]}")), &[], "fail", &["a: p 0/1 null"]);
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
    gives(&(two_nodes() + &pod), &[], "fail", &["b: db 0/1 null"]);
    gives(&(two_nodes() + &object("v1", "Pod", "{name: bare, uid: u}", "spec: {nodeName: b}")), &[], "unverified", &[]);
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

fn class(provisioner: &str) -> String {
    let rest = format!("provisioner: {provisioner}\nvolumeBindingMode: WaitForFirstConsumer");
    object("storage.k8s.io/v1", "StorageClass", "{name: disks}", &rest)
}

fn claim_spec(mode: &str) -> String {
    format!("spec: {{storageClassName: disks, accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}")
}

#[test]
fn a_replacement_gets_an_ephemeral_volume_of_its_own() {
    let volume = |node: &str| {
        let term = format!("{{matchExpressions: [{{key: {HOST}, operator: In, values: [{node}]}}]}}");
        let spec = format!(
            "spec: {{storageClassName: disks, capacity: {{storage: 1Gi}}, accessModes: [ReadWriteOnce], local: {{}}, \
             nodeAffinity: {{required: {{nodeSelectorTerms: [{term}]}}}}}}"
        );
        object("v1", "PersistentVolume", &format!("{{name: {node}}}"), &spec)
    };
    let pod =
        format!("volumes: [{{name: v, ephemeral: {{volumeClaimTemplate: {{{}}}}}}}]", claim_spec("ReadWriteOnce"));
    let objects = two_nodes() + &class("kubernetes.io/no-provisioner") + &deployment("web", 1, &pod) + &volume("a");
    gives(&objects, &[], "fail", &["a: web 0/1 null"]);
    let printed = Project::new().file("all.yaml", &objects).run(&["drill", "--complete"]).out;
    assert!(printed.contains("b has no volume for the claim of the ephemeral volume `v`"), "{printed}");
    gives(&(objects + &volume("b")), &[], "pass", &["a: web 1/1 300"]);
}

#[test]
fn a_volume_that_is_not_made_yet_may_not_follow() {
    let web = |mode| {
        let claim = object("v1", "PersistentVolumeClaim", "{name: data}", &claim_spec(mode));
        let app = deployment("web", 1, "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
        two_nodes() + &class("example.com/disks") + &claim + &app
    };
    gives(&web("ReadWriteOnce"), &[], "unverified", &["a: web 0/1 null"]);
    gives(&web("ReadWriteMany"), &[], "pass", &["a: web 1/1 300"]);
}

#[test]
fn a_move_to_a_node_that_may_not_suit_is_unverified() {
    let table = "NAME STATUS ROLES AGE VERSION\nb Ready <none> 1d v1.34.3\n";
    let objects = node("a", "disk: ssd", "") + &deployment("web", 1, "nodeSelector: {disk: ssd}");
    let project = Project::new().file("all.yaml", objects).file("b.txt", table);
    let run = project.run(&["drill", "all.yaml", "b.txt", "--lose", "a"]);
    assert!(run.out.contains("may move after 300 s") && run.out.contains("unverified: "), "{}", run.out);
}

#[test]
fn a_replacement_that_may_preempt_is_not_a_failure() {
    let objects = |priority: i32| {
        let class = object("scheduling.k8s.io/v1", "PriorityClass", "{name: own}", &format!("value: {priority}"));
        let web = deployment("web", 1, &(requesting("2") + "\npriorityClassName: own"));
        two_nodes() + &class + &web + &deployment("batch", 1, &requesting("2"))
    };
    gives(&objects(10), &["--lose", "a"], "unverified", &["a: web 0/1 null"]);
    gives(&objects(0), &["--lose", "a"], "fail", &["a: web 0/1 null"]);
}

#[test]
fn a_replacement_that_tolerates_a_lost_node_does_not_stay_there() {
    let key = "key: node.kubernetes.io/unreachable, operator: Exists";
    let pod = format!("tolerations: [{{{key}, effect: NoSchedule}}]");
    let busy = object("v1", "Pod", "{name: p}", &format!("spec: {{nodeName: b, {}}}", requesting("1")));
    gives(&(two_nodes() + &busy + &deployment("web", 1, &pod)), &["--lose", "a"], "pass", &["a: web 1/1 300"]);
}

#[test]
fn a_pod_on_a_node_that_is_down_already_is_not_left() {
    let nodes =
        node("a", "", "") + &node("b", "", "taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]");
    let pods = [("db-0", "a"), ("db-1", "b")].map(|(name, node)| {
        let metadata = format!("{{name: {name}, ownerReferences: [{{kind: StatefulSet, name: db}}]}}");
        object("v1", "Pod", &metadata, &format!("spec: {{nodeName: {node}}}"))
    });
    let dumped = workload("StatefulSet", "db", 2, "{}").replace("{name: db}", "{name: db, uid: u}");
    gives(&(nodes + &pods.concat() + &dumped), &["--lose", "a"], "fail", &["a: db 0/2 null"]);
}

#[test]
fn evictions_are_held_back_only_in_the_zone_that_is_mostly_down() {
    let zones = ["a", "b", "c", "d", "e", "f"].into_iter().zip(["x", "x", "x", "x", "y", "y"]);
    let nodes =
        String::from_iter(zones.map(|(name, zone)| node(name, &format!("topology.kubernetes.io/zone: {zone}"), "")));
    let web = deployment("web", 1, "nodeSelector: {topology.kubernetes.io/zone: 'y'}");
    let lost = ["--lose", "a", "--lose", "b", "--lose", "c", "--lose", "e"];
    gives(&(nodes.replace("zone: y", "zone: 'y'") + &web), &lost, "pass", &["a,b,c,e: web 1/1 300"]);
}

#[test]
fn many_losses_are_summed_up_by_workload() {
    let nodes = String::from_iter((10..40).map(|number| node(&format!("n{number}"), "", "")));
    let apps = [
        deployment("web", 60, "{}"),
        deployment("proxy", 30, &pod_term("podAntiAffinity", "proxy", HOST)),
        workload("StatefulSet", "db", 1, "{}"),
    ];
    insta::assert_snapshot!(Project::new().file("all.yaml", nodes + &apps.concat()).run(&["drill", "all.yaml"]).out);
}

#[test]
fn a_fault_before_any_loss_keeps_the_drill_from_passing() {
    let fine = two_nodes() + &deployment("api", 1, "{}");
    let stranded = fine.clone() + &deployment("web", 1, "nodeSelector: {disk: nvme}");
    gives(&stranded, &[], "fail", &["a: api 1/1 300"]);
    let printed = Project::new().file("all.yaml", stranded).run(&["drill", "all.yaml"]).out;
    assert!(printed.contains("fail: 1 workload has no pod before any loss, and neither loss"), "{printed}");

    gives(&(fine.clone() + &deployment("idle", 0, "{}")), &[], "pass", &["a: api 1/1 300"]);
    assert_eq!(drill(&(fine + &deployment("web", 1, "tolerations: [foo]")), &[]).0, "unverified");
}

#[test]
fn a_jobs_pod_is_replaced_only_as_its_policies_allow() {
    let cases = [
        ("backoffLimit: 1", "pass", "a: etl 2/2 300"),
        ("backoffLimit: 0", "fail", "a: etl 0/2 null"),
        ("podReplacementPolicy: Failed, backoffLimit: 0", "pass", "a: etl 1/2 null"),
        ("podFailurePolicy: {rules: []}", "pass", "a: etl 1/2 null"),
        ("completionMode: Indexed, backoffLimitPerIndex: 0", "pass", "a: etl 1/2 null"),
        ("completionMode: Indexed, backoffLimitPerIndex: 0, maxFailedIndexes: 0", "fail", "a: etl 0/2 null"),
    ];
    for (spec, verdict, line) in cases {
        let job = job("etl", &format!("parallelism: 2, completions: 2, {spec}"), "");
        gives(&(two_nodes() + &job), &["--lose", "a"], verdict, &[line]);
    }
}

#[test]
fn a_job_that_is_listed_without_its_template_keeps_its_retries() {
    let owner = object("batch/v1", "Job", "{name: etl, uid: j}", "spec: {backoffLimit: 2}\nstatus: {failed: 2}");
    let pod =
        object("v1", "Pod", "{name: etl-x, uid: p, ownerReferences: [{kind: Job, name: etl}]}", "spec: {nodeName: a}");
    gives(&(two_nodes() + &owner + &pod), &["--lose", "a"], "fail", &["a: etl 0/1 null"]);
}

#[test]
fn a_toleration_with_a_value_gets_its_pod_evicted_at_once() {
    let app = deployment("web", 1, "tolerations: [{key: node.kubernetes.io/unreachable, value: 'true'}]");
    gives(&(two_nodes() + &app), &["--lose", "a"], "pass", &["a: web 1/1 0"]);
}
