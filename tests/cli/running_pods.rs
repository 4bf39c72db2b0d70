use crate::support::*;

fn owned(kind: &str, name: &str, owner: (&str, &str), labels: &str, rest: &str) -> String {
    let metadata = format!(
        "{{name: {name}, uid: {name}, labels: {{{labels}}}, ownerReferences: [{{kind: {}, name: {}, controller: true}}]}}",
        owner.0, owner.1
    );
    object(if kind == "Pod" { "v1" } else { "apps/v1" }, kind, &metadata, rest)
}

/// Two nodes, each filled by a pod of the ReplicaSet `web-abc`.
fn full_cluster() -> String {
    let pod = |node: &str| {
        owned(
            "Pod",
            &format!("web-abc-{node}"),
            ("ReplicaSet", "web-abc"),
            "app: web, pod-template-hash: abc",
            &format!("spec: {{nodeName: {node}, {}}}", requesting("2")),
        )
    };
    two_nodes() + &pod("a") + &pod("b")
}

fn replica_set(deployment: &str) -> String {
    owned("ReplicaSet", "web-abc", ("Deployment", deployment), "", "spec: {replicas: 2, template: {}}")
}

#[test]
fn a_manifest_replaces_the_pods_that_it_owns_whatever_their_labels() {
    let check = |cluster: String| check_objects(&cluster, &deployment("web", 2, &requesting("2")), &[]).counts();
    assert_eq!(check(full_cluster() + &replica_set("web")), ["Deployment/default/web 2/2"]);
    assert_eq!(check(full_cluster()), ["Deployment/default/web 2/2"]);
    assert_eq!(check(full_cluster() + &replica_set("other")), ["Deployment/default/web 0/2"]);
}

#[test]
fn a_pod_that_is_only_named_like_the_workload_is_a_cause_of_its_own() {
    let avoiding = |app| pod_term("podAntiAffinity", app, "kubernetes.io/hostname");
    let pod = |app: &str, spec: &str| {
        let rest = format!("spec: {{nodeName: a, {spec}}}");
        owned("Pod", &format!("{app}-0"), ("StatefulSet", app), &format!("app: {app}"), &rest)
    };
    let cluster = node("a", "", "") + &pod("db", "") + &pod("webhook", &avoiding("web"));
    let report = check_objects(&cluster, &deployment("web", 1, &avoiding("db")), &[]);
    report.says("too-few-nodes", "already runs a pod with app=db");
    report.says("too-few-nodes", "narrow the anti-affinity of webhook-0");
}

#[test]
fn an_update_starts_beside_the_old_pods() {
    let smaller = deployment("web", 2, &requesting("500m")).replace("{type: Recreate}", "{}");
    assert_eq!(check_objects(&full_cluster(), &smaller, &[]).rules(), ["stuck-update"]);
    check_objects(&two_nodes(), &smaller, &[]).is_clean();
}

#[test]
fn a_workload_in_a_dump_keeps_its_pods_and_one_saved_apart_does_not() {
    let live = |replicas| {
        deployment("web", replicas, "nodeSelector: {zone: north}").replace("{name: web}", "{name: web, uid: u}")
    };
    let dump = |replicas| {
        Project::new()
            .file("dump.yaml", full_cluster() + &replica_set("web") + &live(replicas))
            .check_paths(&["dump.yaml"])
            .counts()
    };
    assert_eq!([dump(2), dump(3)], [["Deployment/default/web 2/2"], ["Deployment/default/web 2/3"]]);
    assert_eq!(check_objects(&full_cluster(), &live(2), &[]).counts(), ["Deployment/default/web 0/2"]);
}

#[test]
fn a_pending_pod_is_tried_again_once_the_rest_is_in() {
    let pending = owned(
        "Pod",
        "stuck",
        ("Job", "gone"),
        "",
        &format!("spec: {{{}}}\nstatus: {{phase: Pending}}", pod_term("podAffinity", "cache", "zone")),
    );
    let report = check_objects(&(two_nodes() + &pending), &deployment("cache", 1, "{}"), &["--complete"]);
    assert_eq!(report.counts(), ["Deployment/default/cache 1/1", "Pod/default/stuck 1/1"]);
}

#[test]
fn preemption_turns_an_error_into_a_warning() {
    let check = |policy| {
        let class = object(
            "scheduling.k8s.io/v1",
            "PriorityClass",
            "{name: high}",
            &format!("value: 10\npreemptionPolicy: {policy}"),
        );
        check_objects(
            &(full_cluster() + &class),
            &deployment("urgent", 1, &format!("{}\npriorityClassName: high", requesting("1"))),
            &[],
        )
        .findings()
    };
    assert_eq!(
        [check("PreemptLowerPriority"), check("Never")],
        [["warning needs-preemption:10"], ["error insufficient-resources:10"]]
    );
}
