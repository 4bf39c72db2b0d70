//! An error needs a proof that no order places every pod; scoring and preemption decide the first order.

use crate::support::*;

const HOST: &str = "kubernetes.io/hostname";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

fn check(cluster: &str, apps: &[String]) -> Report {
    check_objects(cluster, &apps.concat(), &["--complete"])
}

fn many_nodes(count: usize) -> String {
    (0..count).map(|number| node(&format!("n{number:03}"), "zone: east", "")).collect()
}

fn asking(name: &str, replicas: usize, cpu: &str) -> String {
    deployment(name, replicas, &requesting(cpu))
}

#[test]
fn a_bound_names_the_workloads_the_nodes_and_the_figures() {
    let in_east = |name| deployment(name, 2, &format!("nodeSelector: {{zone: east}}\n{}", requesting("600m")));
    let report = check(&two_nodes(), &[in_east("one"), asking("free", 1, "1"), in_east("two")]);
    let proof =
        "Deployment default/one and Deployment default/two can use only a, and request 2400m cpu, where only 2 is free";
    assert_eq!(report.verdict(), "fail");
    report.says("insufficient-resources", proof);
}

#[test]
fn ports_anti_affinity_and_partners_are_proved_on_more_pods_than_a_search_takes() {
    let nodes = many_nodes(400);
    let on_port = |name| deployment(name, 201, "containers: [{ports: [{containerPort: 80, hostPort: 80}]}]");
    check(&nodes, &[on_port("one"), on_port("two")]).says("too-few-nodes", "need host port 80 for 402 pods");

    let apart = |name| {
        deployment(name, 201, &pod_term("podAntiAffinity", "db", HOST))
            .replace("{app: one}", "{app: db}")
            .replace("{app: two}", "{app: db}")
    };
    check(&nodes, &[apart("one"), apart("two")])
        .says("too-few-nodes", "need 402 different values of `kubernetes.io/hostname`");

    let near = format!("nodeSelector: {{zone: west}}\n{}", pod_term("podAffinity", "db", "zone"));
    let apps = [deployment("db", 400, "nodeSelector: {zone: east}"), deployment("web", 1, &near)];
    check(&(nodes + &node("w", "zone: west", "")), &apps)
        .says("unmet-affinity", "near one where the pods that its affinity asks for can run");
}

#[test]
fn a_workload_that_is_short_alone_says_how_far_it_would_get() {
    let report = check(&two_nodes(), &[asking("first", 1, "1"), asking("big", 3, "1500m")]);
    report.says("insufficient-resources", "even with no other workload but DaemonSets, only 2 pods would have a node");
}

#[test]
fn a_resource_is_counted_in_whole_requests_beside_the_daemon_sets() {
    let agent = workload("DaemonSet", "agent", 1, &requesting("100m"));
    let report = check(&many_nodes(400), &[asking("large", 400, "1200m"), asking("small", 1, "1"), agent.clone()]);
    report.says("insufficient-resources", "need 401 × 1 cpu, where there is room for only 400 × 1");
    assert_eq!(check(&many_nodes(400), &[agent, asking("huge", 1, "1950m")]).verdict(), "fail");
}

#[test]
fn a_search_proves_what_no_bound_does() {
    let report = check(&many_nodes(12), &[asking("large", 12, "1200m"), asking("small", 1, "900m")]);
    assert_eq!(report.verdict(), "fail");
    report.says("insufficient-resources", "every way to place Deployment default/large and Deployment default/small");
}

#[test]
fn a_placement_that_only_a_search_finds_is_a_warning() {
    let report = check(&two_nodes(), &[asking("one", 2, "1"), asking("two", 3, "600m")]);
    assert_eq!((report.verdict(), report.rules()), ("pass", vec!["order-dependent"]));
}

#[test]
fn a_search_that_cannot_end_is_a_warning_that_says_so() {
    let report = check(&many_nodes(400), &[asking("large", 400, "1200m"), asking("small", 1, "900m")]);
    assert_eq!(report.verdict(), "pass");
    report.says("insufficient-resources", "the search for one ended before it had tried them all");
}

#[test]
fn preferences_decide_the_first_order() {
    let needs_b = deployment("second", 1, &format!("nodeSelector: {{zone: west}}\n{}", requesting("2")));
    let first = |rules: &str| deployment("first", 1, &format!("{}\n{rules}", requesting("1")));
    check(&two_nodes(), &[first(""), needs_b.clone()]).is_clean();

    let west = "{weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [west]}]}}";
    let drawn = check(
        &two_nodes(),
        &[first(&format!("affinity: {{nodeAffinity: {{{PREFERRED}: [{west}]}}}}")), needs_b.clone()],
    );
    assert_eq!(drawn.rules(), ["order-dependent"]);

    let shunned =
        node("a", "zone: east", "taints: [{key: spare, effect: PreferNoSchedule}]") + &node("b", "zone: west", "");
    assert_eq!(check(&shunned, &[first(""), needs_b.clone()]).rules(), ["order-dependent"]);

    let term = format!(
        "{{weight: 9, podAffinityTerm: {{topologyKey: {HOST}, labelSelector: {{matchLabels: {{app: old}}}}}}}}"
    );
    let cluster = two_nodes() + &running("old", "a", 0, "{}");
    let repelled = first(&format!("affinity: {{podAntiAffinity: {{{PREFERRED}: [{term}]}}}}"));
    assert_eq!(check(&cluster, &[repelled, needs_b]).rules(), ["order-dependent"]);
}

fn classes() -> String {
    let class = |(name, value)| {
        object("scheduling.k8s.io/v1", "PriorityClass", &format!("{{name: {name}}}"), &format!("value: {value}"))
    };
    [("middle", 10), ("high", 100)].map(class).concat()
}

fn running(app: &str, node: &str, priority: i32, requests: &str) -> String {
    let spec = format!(
        "spec: {{nodeName: {node}, priority: {priority}, containers: [{{resources: {{requests: {requests}}}}}]}}"
    );
    object(
        "v1",
        "Pod",
        &format!("{{name: {app}-{node}, labels: {{app: {app}}}}}"),
        &format!("{spec}\nstatus: {{phase: Running}}"),
    )
}

fn of_class(class: &str, name: &str, replicas: usize, pod: &str) -> String {
    deployment(name, replicas, &format!("priorityClassName: {class}\n{pod}"))
}

#[test]
fn the_workload_of_lower_priority_is_left_short_in_either_order() {
    let (filler, vital) = (asking("filler", 4, "1"), of_class("high", "vital", 1, &requesting("2")));
    for apps in [[filler.clone(), vital.clone()], [vital, filler]] {
        let report = check(&(two_nodes() + &classes()), &apps);
        assert_eq!(report.workload("Deployment/default/filler")["placed"], 2);
        assert_eq!(report.workload("Deployment/default/vital")["status"], "fits");
    }
}

#[test]
fn each_level_evicts_only_what_it_outranks() {
    let apps = [of_class("middle", "one", 1, &requesting("2")), of_class("high", "two", 1, &requesting("2"))];
    let full = |on_a, on_b| {
        two_nodes() + &classes() + &running("old", "a", on_a, "{cpu: 2}") + &running("old", "b", on_b, "{cpu: 2}")
    };
    assert_eq!(check(&full(0, 50), &apps).rules(), ["needs-preemption"]);
    let report = check(&full(50, 50), &apps);
    assert_eq!(report.verdict(), "fail");
    assert_eq!(report.finding("needs-preemption")["workload"], "Deployment/default/two");
}

#[test]
fn pods_are_evicted_from_one_node_at_a_time() {
    let apart = [of_class("high", "api", 1, &pod_term("podAntiAffinity", "rival", "zone"))];
    let one_rival = many_nodes(2) + &classes() + &running("rival", "n000", 0, "{}");
    assert_eq!(check(&one_rival, &apart).rules(), ["needs-preemption"]);
    assert_eq!(check(&(one_rival + &running("rival", "n001", 0, "{}")), &apart).verdict(), "fail");
}

#[test]
fn a_daemon_set_that_surges_onto_its_own_port_can_never_finish() {
    let agent = |strategy: &str| {
        let agent = workload("DaemonSet", "agent", 1, "containers: [{ports: [{containerPort: 80, hostPort: 80}]}]");
        check(&two_nodes(), &[agent.replace("strategy: {type: Recreate}", &format!("updateStrategy: {strategy}"))])
    };
    agent("{rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}").says("stuck-update", "can never finish");
    agent("{rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}").is_clean();
    agent("{type: OnDelete}").is_clean();
}

#[test]
fn a_workload_that_fits_may_still_be_the_one_to_preempt() {
    let cluster = two_nodes() + &classes() + &running("old", "a", 0, "{cpu: 2}");
    let report = check(&cluster, &[asking("plain", 1, "2"), of_class("high", "vital", 1, &requesting("2"))]);
    assert_eq!((report.verdict(), report.rules()), ("pass", vec!["needs-preemption"]));
}

#[test]
fn a_named_node_that_another_pod_only_happens_to_fill_is_a_warning() {
    let named = |node| deployment("named", 1, &format!("nodeName: {node}\n{}", requesting("2")));
    assert_eq!(check(&two_nodes(), &[asking("free", 1, "2"), named("a")]).verdict(), "pass");
    assert_eq!(check(&two_nodes(), &[asking("free", 2, "2"), named("a")]).verdict(), "fail");
}

#[test]
fn a_terminating_pod_is_only_in_the_way_for_now() {
    let going = running("old", "a", 0, "{cpu: 2}")
        .replace("{name: old-a,", "{deletionTimestamp: '2026-01-01T00:00:00Z', name: old-a,");
    let report = check(&(two_nodes() + &going), &[asking("new", 2, "2")]);
    assert_eq!((report.verdict(), report.rules()), ("pass", vec!["order-dependent"]));
}

const CLAIM: &str = "{accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 5Gi}}}";

fn local_class(mode: &str) -> String {
    let fields = format!("provisioner: kubernetes.io/no-provisioner\nvolumeBindingMode: {mode}");
    object("storage.k8s.io/v1", "StorageClass", "{name: local}", &fields)
}

fn volume_on(node: &str, size: &str) -> String {
    let term = format!("{{matchExpressions: [{{key: {HOST}, operator: In, values: [{node}]}}]}}");
    let spec = format!(
        "spec: {{capacity: {{storage: {size}}}, accessModes: [ReadWriteOnce], storageClassName: local, local: {{path: /mnt}}, \
         nodeAffinity: {{required: {{nodeSelectorTerms: [{term}]}}}}}}"
    );
    object("v1", "PersistentVolume", &format!("{{name: {node}-{}}}", size.to_lowercase()), &spec)
}

#[test]
fn a_choice_between_equal_volumes_is_not_certain() {
    let claim = object("v1", "PersistentVolumeClaim", "{name: data}", &format!("spec: {CLAIM}"));
    let app = deployment(
        "db",
        1,
        "nodeSelector: {zone: west}\nvolumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
    );
    let verdict = |size_on_b| {
        let cluster = two_nodes() + &local_class("Immediate") + &volume_on("a", "5Gi") + &volume_on("b", size_on_b);
        check(&cluster, &[claim.clone(), app.clone()]).verdict().to_owned()
    };
    assert_eq!([verdict("5Gi"), verdict("9Gi")], ["pass", "fail"]);
}

#[test]
fn claims_are_counted_against_the_volumes_that_could_serve_them() {
    let volumes: String = (0..30).map(|number| volume_on(&format!("n{number:03}"), "5Gi")).collect();
    let useless = volume_on("n000", "1Gi") + &volume_on("gone", "5Gi");
    let templates = format!("  volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {CLAIM}}}]\n  template:");
    let set = |name, replicas| workload("StatefulSet", name, replicas, "").replace("  template:", &templates);
    let cluster = many_nodes(30) + &local_class("WaitForFirstConsumer") + &volumes + &useless;
    let report = check(&cluster, &[set("one", 16), set("two", 15)]);
    assert_eq!(report.verdict(), "fail");
    report.says("unbound-claim", "than the 30 that could serve them");
}

#[test]
fn a_pools_idle_nodes_may_never_come_to_upset_a_spread() {
    let spread = format!(
        "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {HOST}, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}}}]"
    );
    let verdict = |more: &str| {
        let project = Project::new()
            .file(
                "nodefit.toml",
                "[pools.gpu]\nmax-nodes = 1\nlabels = { pool = 'gpu' }\ntaints = ['gpu=true:NoSchedule']\n",
            )
            .file("all.yaml", two_nodes() + more + &deployment("web", 4, &spread));
        project.check_paths(&["all.yaml"]).verdict().to_owned()
    };
    let trainer = deployment("trainer", 1, "nodeSelector: {pool: gpu}\ntolerations: [{operator: Exists}]");
    assert_eq!([verdict(""), verdict(&trainer)], ["pass", "fail"]);
}
