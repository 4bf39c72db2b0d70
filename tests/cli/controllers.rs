//! The labels and counts that controllers give their pods, and what the API server fills in.

use crate::support::*;

const HOST: &str = "kubernetes.io/hostname";
const INDEX: &str = "batch.kubernetes.io/job-completion-index";

fn term(kind: &str, selector: &str, rest: &str) -> String {
    let term = format!("{{labelSelector: {{matchLabels: {{{selector}}}}}, topologyKey: {HOST}, {rest}}}");
    format!("affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}")
}

/// Keeps a pod from those with its own value of the key.
fn apart_by(key: &str) -> String {
    term("podAntiAffinity", "", &format!("matchLabelKeys: [{key}]"))
}

fn counts(app: &str) -> Vec<String> {
    let counts = check_objects(&two_nodes(), app, &["--complete"]).counts();
    counts.iter().map(|count| count.rsplit_once("default/").unwrap().1.to_owned()).collect()
}

#[test]
fn each_workload_has_a_hash_or_a_uid_of_its_own() {
    let pod = apart_by("pod-template-hash");
    assert_eq!(counts(&(deployment("blue", 2, &pod) + &deployment("green", 3, &pod))), ["blue 2/2", "green 2/3"]);
    let pod = term("podAntiAffinity", "", "mismatchLabelKeys: [pod-template-hash]");
    assert_eq!(counts(&(deployment("blue", 2, &pod) + &deployment("green", 1, &pod))), ["blue 2/2", "green 0/1"]);
    for key in ["controller-uid", "batch.kubernetes.io/controller-uid"] {
        let pod = apart_by(key);
        assert_eq!(counts(&(job("a", "parallelism: 2", &pod) + &job("b", "parallelism: 2", &pod))), ["a 2/2", "b 2/2"]);
    }
}

#[test]
fn a_dumped_workload_has_the_hash_of_its_pods() {
    let dumped = deployment("web", 3, &apart_by("pod-template-hash")).replace("{name: web}", "{name: web, uid: w}");
    let pod = |node: &str| {
        let owner = "ownerReferences: [{kind: ReplicaSet, name: web-abc}]";
        let metadata = format!("{{name: web-abc-{node}, uid: {node}, labels: {{pod-template-hash: abc}}, {owner}}}");
        object("v1", "Pod", &metadata, &format!("spec: {{nodeName: {node}}}"))
    };
    assert_eq!(counts(&(dumped + &pod("a") + &pod("b"))), ["web 2/3"]);
}

#[test]
fn pods_are_told_apart_by_their_indexes() {
    let shard = |name| workload("StatefulSet", name, 3, &apart_by("apps.kubernetes.io/pod-index"));
    assert_eq!(counts(&(shard("a") + &shard("b"))), ["a 3/3", "b 3/3"]);
    assert_eq!(counts(&(shard("a") + &shard("b") + &shard("c")))[2], "c 0/3");
    let indexed = "parallelism: 3, completions: 5, completionMode: Indexed";
    assert_eq!(counts(&job("mpi", indexed, &apart_by(INDEX))), ["mpi 3/3"]);

    let near = |label: String| deployment("near", 1, &term("podAffinity", &label, ""));
    let verdict = |app: String| check_objects(&two_nodes(), &app, &["--complete"]).verdict().to_owned();
    for (index, expected) in [(1, "pass"), (4, "unverified"), (5, "fail")] {
        assert_eq!(verdict(job("mpi", indexed, "") + &near(format!("{INDEX}: '{index}'"))), expected);
    }
    for (pod, expected) in [("db-1", "pass"), ("db-2", "fail")] {
        let label = format!("statefulset.kubernetes.io/pod-name: {pod}");
        assert_eq!(verdict(workload("StatefulSet", "db", 2, "") + &near(label)), expected);
    }
}

#[test]
fn a_job_wants_only_the_pods_that_are_left_to_run() {
    let with_status = |spec, status: &str| job("etl", spec, "").replace("---", &format!("status: {{{status}}}\n---"));
    assert_eq!(counts(&with_status("parallelism: 3, completions: 3", "succeeded: 2")), ["etl 1/1"]);
    assert_eq!(counts(&with_status("parallelism: 3", "succeeded: 1, active: 2")), ["etl 2/2"]);
}

#[test]
fn a_pod_that_is_being_resized_counts_with_its_larger_request() {
    let cases = [("500m", "2", "", "0/1"), ("2", "500m", "", "0/1"), ("9", "500m", "Infeasible", "1/1")];
    for (asked, held, reason, count) in cases {
        let spec =
            format!("spec: {{nodeName: a, containers: [{{name: c, resources: {{requests: {{cpu: {asked}}}}}}}]}}");
        let status = format!(
            "status: {{phase: Running, conditions: [{{type: PodResizePending, reason: '{reason}'}}], \
             containerStatuses: [{{name: c, resources: {{requests: {{cpu: {held}}}}}}}]}}"
        );
        let cluster = node("a", "", "") + &object("v1", "Pod", "{name: big}", &format!("{spec}\n{status}"));
        let report = check_objects(&cluster, &deployment("web", 1, &requesting("1")), &[]);
        assert_eq!(report.counts(), [format!("Deployment/default/web {count}")]);
    }
}

#[test]
fn a_toleration_of_the_same_key_keeps_the_default_out() {
    let cluster = node("a", "", "taints: [{key: node.kubernetes.io/not-ready, effect: NoExecute}]");
    let verdict = |pod| check_objects(&cluster, &deployment("web", 1, pod), &[]).verdict().to_owned();
    assert_eq!(verdict(""), "pass");
    assert_eq!(verdict("tolerations: [{key: node.kubernetes.io/not-ready, value: 'true'}]"), "fail");
}

#[test]
fn a_pods_own_limit_of_huge_pages_is_its_request() {
    let cluster = node("a", "", "").replace("pods: 110", "pods: 110, hugepages-2Mi: 8Mi");
    let limits = |pages| format!("resources: {{limits: {{memory: 1Gi, hugepages-2Mi: {pages}}}}}");
    let pod = format!("{}\ncontainers: [{{{}}}]", limits("16Mi"), limits("2Mi"));
    assert_eq!(check_objects(&cluster, &deployment("db", 1, &pod), &[]).rules(), ["insufficient-resources"]);
}
