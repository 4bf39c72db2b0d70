use serde_json::json;

use crate::support::*;

const HOST: &str = "kubernetes.io/hostname";
const WEB: &str = "Deployment/default/web";

#[test]
fn each_kind_asks_for_its_own_number_of_pods() {
    let template = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{}]}}";
    let plain = template.replace("{matchLabels: {a: b}}", "{a: b}");
    let of_job = "template: {spec: {restartPolicy: Never, containers: [{}]}}";
    let app = [
        object("v1", "Pod", "{name: p}", "spec: {containers: [{}]}"),
        object("v1", "ReplicationController", "{name: rc}", &format!("spec: {{replicas: 2, {plain}}}")),
        object("apps/v1", "ReplicaSet", "{name: rs, namespace: shop}", &format!("spec: {{{template}}}")),
        object("apps/v1", "DaemonSet", "{name: ds}", &format!("spec: {{{template}}}")),
        object("batch/v1", "Job", "{name: job}", &format!("spec: {{parallelism: 9, completions: 3, {of_job}}}")),
        object(
            "batch/v1",
            "CronJob",
            "{name: cron}",
            &format!("spec: {{jobTemplate: {{spec: {{parallelism: 2, {of_job}}}}}}}"),
        ),
        object("apps.openshift.io/v1", "DeploymentConfig", "{name: dc}", &format!("spec: {{replicas: 4, {plain}}}")),
        object("v1", "Secret", "{name: s}", "data: {}"),
        object("longhorn.io/v1beta2", "Node", "{name: not-a-node}", "spec: {}"),
    ];
    let report = check_objects(&two_nodes(), &app.concat(), &["-n", "lab"]);
    let expected = [
        "Pod/lab/p 1/1",
        "ReplicationController/lab/rc 2/2",
        "ReplicaSet/shop/rs 1/1",
        "DaemonSet/lab/ds 2/2",
        "Job/lab/job 3/3",
        "CronJob/lab/cron 2/2",
        "DeploymentConfig/lab/dc 4/4",
    ];
    assert_eq!((report.counts(), report.rules()), (expected.map(String::from).into(), vec!["not-read"]));
}

#[test]
fn every_way_of_saving_a_manifest_reads_alike() {
    let pod =
        |name| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [{}]}});
    let spec = "spec: {containers: [{}]}";
    let yaml = object("v1", "Pod", "{name: p}", spec) + &object("v1", "Pod", "{name: q}", spec);
    let forms = [
        format!("\u{feff}---\n# Source\n---\n{yaml}").replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{:#}\n{:#}\n", pod("p"), pod("q")).into_bytes(),
        json!({"apiVersion": "v1", "items": [pod("p"), pod("q")], "kind": "List"}).to_string().into_bytes(),
        json!({"kind": "PodList", "apiVersion": "v1", "items": [{"metadata": {"name": "p"}}, {"metadata": {"name": "q"}}]}).to_string().into_bytes(),
    ];
    for form in forms {
        let project = Project::new().file("nodes.yaml", two_nodes());
        let report =
            Report::of(finish(project.command().args(["check", "-", "nodes.yaml", "--format=json"]).write_stdin(form)));
        assert_eq!(report.counts(), ["Pod/default/p 1/1", "Pod/default/q 1/1"]);
    }
}

#[test]
fn what_the_api_server_refuses_is_an_error_at_its_line() {
    let affinity = |expression| {
        format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{{matchExpressions: [{expression}]}}]}}}}}}"
        )
    };
    let cases = [
        ("nodeSelector: {infra: true}".to_owned(), "`infra` must be a string, not a boolean"),
        ("nodeSelector: {gpu: y}".to_owned(), "not a boolean"),
        ("nodeSelector: {rack: 1e3}".to_owned(), "not a number"),
        ("nodeSelector: {zone: a b}".to_owned(), "cannot hold a blank"),
        ("nodeSelector: [zone]".to_owned(), "must be a mapping, not a list"),
        ("nodeselector: {zone: east}".to_owned(), "did you mean `nodeSelector`?"),
        ("containers: [{nodeSelector: {zone: east}}]".to_owned(), "is on the wrong level"),
        (requesting("1GB"), "`cpu` is not a quantity"),
        ("containers: [{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]".to_owned(), "above its limit"),
        (affinity("{key: zone, operator: in, values: [east]}"), "did you mean `In`?"),
        (affinity("{key: zone, operator: In}"), "`values` must not be empty"),
        (affinity("{key: rack, operator: Gt, values: [5]}"), "not a number"),
        ("tolerations: [{key: a, operator: Exists, value: b}]".to_owned(), "must be empty when"),
        ("tolerations: [{key: a, effect: NoSchedual}]".to_owned(), "must be one of NoSchedule"),
        (
            "topologySpreadConstraints: [{maxSkew: 0, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]".to_owned(),
            "must be from 1",
        ),
        (
            "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}".to_owned(),
            "`topologyKey` is required",
        ),
    ];
    for (pod, text) in cases {
        let report = check_objects(&two_nodes(), &deployment("web", 1, &pod), &[]);
        assert_eq!(report.findings(), ["error invalid-object:10"], "{pod}");
        report.says("invalid-object", text);
    }
}

#[test]
fn a_placeholder_or_another_scheduler_is_unverified() {
    for pod in [
        "nodeSelector: {zone: '${ZONE}'}",
        "schedulerName: volcano\nnodeSelector: {zone: north}",
        "priorityClassName: high",
        "runtimeClassName: kata",
    ] {
        assert_eq!(
            check_objects(&two_nodes(), &deployment("web", 1, pod), &[]).findings(),
            ["note unverified:10"],
            "{pod}"
        );
    }
}

#[test]
fn an_unlisted_class_excuses_no_selector_and_is_an_error_in_a_complete_view() {
    let check = |pod, args| check_objects(&two_nodes(), &deployment("web", 1, pod), args);
    assert_eq!(
        check("priorityClassName: high\nnodeSelector: {zone: north}", &[]).findings(),
        ["error no-matching-node:11"]
    );
    assert_eq!(check("priorityClassName: high", &["--complete"]).findings(), ["error pod-refused:10"]);
    check("priorityClassName: system-node-critical", &["--complete"]).is_clean();
}

#[test]
fn a_shortfall_is_unverified_without_nodes_or_with_an_autoscaler() {
    let app = deployment("web", 1, "nodeSelector: {zone: north}");
    assert_eq!(Project::new().file("app.yaml", &app).check_paths(&["app.yaml"]).verdict(), "unverified");
    check_objects(&node("a", "karpenter.sh/nodepool: default", ""), &app, &["--complete"])
        .says("unverified", "autoscaler");
}

#[test]
fn a_partner_that_is_not_listed_is_unverified_and_one_that_comes_later_is_waited_for() {
    let web = deployment("web", 1, &pod_term("podAffinity", "cache", "zone"));
    assert_eq!(check_objects(&two_nodes(), &web, &[]).findings(), ["note unverified:10"]);
    assert_eq!(check_objects(&two_nodes(), &web, &["--complete"]).findings(), ["error unmet-affinity:10"]);
    check_objects(&two_nodes(), &(web + &deployment("cache", 1, "{}")), &[]).is_clean();
}

#[test]
fn every_cause_on_a_node_is_given_though_the_scheduler_stops_at_the_first() {
    let cluster = node(
        "a",
        "disk: ssd",
        "unschedulable: true, taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]",
    );
    let pod = format!(
        "nodeSelector: {{disk: SSD}}\ntolerations: [{{key: node-role.kubernetes.io/master, operator: Exists}}]\n{}",
        requesting("3")
    );
    let report = check_objects(&cluster, &deployment("web", 1, &pod), &[]);
    assert_eq!(report.workload(WEB)["message"], "0/1 nodes are available: 1 node(s) were unschedulable.");
    for text in [
        "a is unschedulable, has the taint",
        "lacks the label disk=SSD and has too little cpu left",
        "this comes close, but does not tolerate the taint",
    ] {
        report.says("unschedulable-nodes", text);
    }
}

#[test]
fn room_that_is_missing_is_told_from_room_that_is_fragmented() {
    let check = |replicas, cpu| check_objects(&two_nodes(), &deployment("web", replicas, &requesting(cpu)), &[]);
    check(3, "1200m").says(
        "insufficient-resources",
        "cpu is fragmented: a pod needs 1200m, and no node has more than 800m free, though together they have 1600m",
    );
    check(3, "1500m").says(
        "insufficient-resources",
        "there is too little cpu: 1 more pod needs 1500m cpu, and only 1 is free on the usable nodes",
    );
    check(1, "3").says("insufficient-resources", "it needs 3 cpu, and the largest has 2");
}

#[test]
fn one_cause_is_one_finding() {
    let app = ["one", "two"].map(|name| deployment(name, 1, "nodeSelector: {zone: eats}")).concat();
    let report = check_objects(&two_nodes(), &app, &[]);
    assert_eq!(report.findings(), ["error no-matching-node:10"]);
    report.says("no-matching-node", "Deployment default/one and Deployment default/two have no node");
    report.says("no-matching-node", "did you mean zone=east?");
}

#[test]
fn a_shortfall_that_a_retry_cures_is_a_warning_with_the_counts_of_the_first_pass() {
    let pinned = deployment("pinned", 1, &format!("nodeSelector: {{zone: east}}\n{}", requesting("2")));
    let report = check_objects(&two_nodes(), &(deployment("free", 1, &requesting("2")) + &pinned), &[]);
    assert_eq!(
        (report.verdict(), report.rules(), report.stranded()),
        ("pass", vec!["order-dependent"], vec!["Deployment/default/pinned"])
    );
    assert_eq!(
        check_objects(&two_nodes(), &(deployment("free", 2, &requesting("2")) + &pinned), &[]).verdict(),
        "fail"
    );
}

#[test]
fn pods_that_stay_together_may_start_in_the_wrong_zone() {
    let pod = format!("{}\n{}", pod_term("podAffinity", "web", "zone"), requesting("2"));
    let report = check_objects(&(two_nodes() + &node("c", "zone: west", "")), &deployment("web", 2, &pod), &[]);
    assert_eq!((report.rules(), report.counts()), (vec!["order-dependent"], vec![format!("{WEB} 1/2")]));
}

#[test]
fn a_daemonset_without_nodes_and_an_update_without_room_are_warnings() {
    let daemons = check_objects(&two_nodes(), &workload("DaemonSet", "logs", 1, "nodeSelector: {zone: north}"), &[]);
    assert_eq!(daemons.findings(), ["warning no-matching-node:10"]);
    let rolling = |strategy, term: &str| {
        check_objects(&two_nodes(), &deployment("web", 2, term).replace("{type: Recreate}", strategy), &[])
    };
    let apart = pod_term("podAntiAffinity", "web", HOST);
    assert_eq!(rolling("{}", &apart).findings(), ["warning stuck-update:5"]);
    rolling("{rollingUpdate: {maxUnavailable: 50%}}", &apart).is_clean();
    rolling("{}", &apart.replace("topologyKey", "matchLabelKeys: [pod-template-hash], topologyKey")).is_clean();
}

#[test]
fn admission_adds_selectors_tolerations_and_requests() {
    let namespace = |annotation| {
        object(
            "v1",
            "Namespace",
            &format!("{{name: default, annotations: {{{annotation}/node-selector: zone=east}}}}"),
            "",
        )
    };
    let daemons = |annotation| {
        check_objects(&(two_nodes() + &namespace(annotation)), &workload("DaemonSet", "logs", 1, "{}"), &[]).counts()
    };
    assert_eq!(
        [daemons("openshift.io"), daemons("scheduler.alpha.kubernetes.io")],
        [["DaemonSet/default/logs 1/1"], ["DaemonSet/default/logs 1/2"]]
    );
    let conflict = check_objects(
        &(two_nodes() + &namespace("openshift.io")),
        &deployment("web", 1, "nodeSelector: {zone: west}"),
        &[],
    );
    assert_eq!(conflict.findings(), ["error selector-conflict:10"]);

    let limits = object("v1", "LimitRange", "{name: l}", "spec: {limits: [{type: Container, max: {cpu: 1}}]}");
    let class = object(
        "node.k8s.io/v1",
        "RuntimeClass",
        "{name: vm}",
        "overhead: {podFixed: {cpu: 1}}\nscheduling: {tolerations: [{operator: Exists}]}",
    );
    let cluster = node("a", "", "taints: [{key: vm, effect: NoSchedule}]") + &limits + &class;
    assert_eq!(
        check_objects(&cluster, &deployment("web", 2, "runtimeClassName: vm\ncontainers: [{}]"), &[]).counts(),
        [format!("{WEB} 1/2")]
    );
    assert_eq!(
        check_objects(&cluster, &deployment("web", 1, &requesting("2")), &[]).findings(),
        ["error pod-refused:10"]
    );
}

#[test]
fn an_init_container_adds_to_the_sidecars_before_it() {
    let [init, sidecar] =
        ["", "restartPolicy: Always, "].map(|policy| format!("{{{policy}resources: {{requests: {{cpu: 1}}}}}}"));
    let placed = |first: &str, second: &str| {
        check_objects(&node("a", "", ""), &deployment("web", 2, &format!("initContainers: [{first}, {second}]")), &[])
            .counts()
    };
    assert_eq!([placed(&sidecar, &init), placed(&init, &sidecar)], [[format!("{WEB} 1/2")], [format!("{WEB} 2/2")]]);
}

#[test]
fn a_pod_that_names_its_node_answers_only_to_the_kubelet() {
    let cluster = node("worker", "", "unschedulable: true");
    let check = |pod: &str| check_objects(&cluster, &deployment("web", 1, pod), &[]);
    check("nodeName: worker").is_clean();
    check("nodeName: wroker").says("pod-refused", "did you mean `worker`?");
    check(&format!("nodeName: worker\n{}", requesting("3"))).says("pod-refused", "too little cpu");
}

#[test]
fn a_comment_silences_a_finding_in_a_manifest() {
    check_objects(
        &two_nodes(),
        &deployment("web", 1, "# nodefit: ignore[no-matching-node]\nnodeSelector:\n  zone: north"),
        &[],
    )
    .is_clean();
}

#[test]
fn jobs_that_run_at_other_times_are_not_added_up() {
    let pod = |cpu| format!("template: {{spec: {{restartPolicy: Never, {}}}}}", requesting(cpu));
    let cron = |name, cpu| {
        object(
            "batch/v1",
            "CronJob",
            &format!("{{name: {name}}}"),
            &format!("spec: {{jobTemplate: {{spec: {{{}}}}}}}", pod(cpu)),
        )
    };
    let hook = object(
        "batch/v1",
        "Job",
        "{name: j, annotations: {helm.sh/hook: pre-install}}",
        &format!("spec: {{{}}}", pod("2")),
    );
    let rules = |app: String| check_objects(&node("a", "", ""), &app, &[]).rules().join(" ");
    assert_eq!(rules(cron("a", "2") + &cron("b", "2")), "order-dependent");
    assert_eq!(rules(hook + &deployment("web", 1, &requesting("2"))), "order-dependent");
    assert_eq!(rules(deployment("web", 1, &requesting("1")) + &cron("a", "2")), "insufficient-resources");
}

#[test]
fn a_bad_operator_is_refused_even_in_a_preference() {
    let term = "{weight: 1, preference: {matchExpressions: [{key: a, operator: in, values: [b]}]}}";
    let pod = format!("affinity: {{nodeAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
    assert_eq!(check_objects(&two_nodes(), &deployment("web", 1, &pod), &[]).findings(), ["error invalid-object:10"]);
}

#[test]
fn preempting_with_an_unknown_priority_is_unverified() {
    let running = object("v1", "Pod", "{name: old, uid: u}", &format!("spec: {{nodeName: a, {}}}", requesting("2")));
    let app = deployment("web", 1, &format!("priorityClassName: high\n{}", requesting("1")));
    assert_eq!(check_objects(&(node("a", "", "") + &running), &app, &[]).rules(), ["unverified"]);
}

#[test]
fn a_line_that_does_not_parse_shows_no_name() {
    let secret = object("v1", "Secret", "{name: s}", "stringData:\n  name: hunter2: x");
    let run = Project::new().file("secret.yaml", secret).run(&["check", "secret.yaml"]);
    assert!(run.status == 1 && !run.out.contains("hunter2"), "{}", run.out);
}

#[test]
fn an_affinity_without_its_wrapper_is_on_the_wrong_level() {
    check_objects(&two_nodes(), &deployment("web", 1, "nodeAffinity: {}"), &[])
        .says("invalid-object", "under `affinity`");
}
