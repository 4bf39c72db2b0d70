//! Pods that are never made or never evicted: quotas, LimitRanges, Pod Security, autoscalers and budgets.

use serde_json::{Value, json};

use crate::support::*;

fn check(policies: &str, app: &str) -> Report {
    check_objects(&(two_nodes() + policies), app, &["--complete"])
}

fn in_a_partial_view(policies: &str, app: &str) -> Report {
    check_objects(&(two_nodes() + policies), app, &[])
}

fn quota(spec: &str) -> String {
    object("v1", "ResourceQuota", "{name: budget}", &format!("spec: {{{spec}}}"))
}

fn range(name: &str, limit: &str) -> String {
    object("v1", "LimitRange", &format!("{{name: {name}}}"), &format!("spec: {{limits: [{{{limit}}}]}}"))
}

fn enforcing(level: &str) -> String {
    object(
        "v1",
        "Namespace",
        &format!("{{name: default, labels: {{pod-security.kubernetes.io/enforce: {level}}}}}"),
        "",
    )
}

fn rolling(deployment: String) -> String {
    deployment.replace("Recreate", "RollingUpdate")
}

/// The API server names several faults in no set order.
fn pieces(words: &str) -> Vec<&str> {
    let mut pieces = Vec::from_iter(words.trim_matches(['[', ']']).split(", "));
    pieces.sort();
    pieces
}

/// Each line has generated objects, and what Kubernetes 1.34.3 made of them when they were applied in turn: the pods of
/// each workload, and the refusal of the first that lacked any.
#[test]
fn counts_and_words_are_the_real_api_servers() {
    for line in include_str!("recordings/admission.jsonl").lines() {
        let recorded: Value = serde_json::from_str(line).unwrap();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": recorded["objects"]});
        let report = Project::new().file("all.json", list.to_string()).check_paths(&["all.json", "--complete"]);
        let workloads = recorded["workloads"].as_object().unwrap().iter();
        let counts = Vec::from_iter(workloads.map(|(id, it)| format!("{id} {}/{}", it["placed"], it["wanted"])));
        assert_eq!(report.counts(), counts);
        let Some(message) = recorded["message"].as_str() else {
            assert_eq!(report.verdict(), "pass", "{counts:?}");
            continue;
        };
        let (_, real) = message.split_once(" is forbidden: ").or(message.split_once(" is invalid: ")).unwrap();
        let findings =
            report.0["findings"].as_array().unwrap().iter().filter(|it| it["workload"] == report.stranded()[0]);
        let notes = findings.flat_map(|finding| finding["notes"].as_array().unwrap());
        let ours = Vec::from_iter(notes.filter_map(|note| note.as_str()?.strip_prefix("the API server would say: ")));
        assert!(ours.iter().any(|words| pieces(words) == pieces(real)), "{counts:?}: {real} is not in {ours:?}");
    }
}

#[test]
fn a_quota_says_what_the_whole_namespace_needs_and_needs_no_nodes() {
    let app = quota("hard: {requests.cpu: '1'}")
        + &deployment("web", 3, &requesting("500m"))
        + &deployment("api", 1, &requesting("250m"));
    let report = check("", &app);
    assert_eq!(report.counts(), ["Deployment/default/web 2/3", "Deployment/default/api 0/1"]);
    report.says("exceeded-quota", "the namespace needs 1750m in total, which is 750m over this limit");
    assert_eq!(check("", &app.replace("'1'", "1750m")).verdict(), "pass");
    let alone = Project::new().file("app.yaml", app).check_paths(&["app.yaml"]);
    assert_eq!((alone.verdict(), alone.rules()), ("fail", vec!["exceeded-quota"; 2]));
}

#[test]
fn jobs_that_fit_a_quota_in_turn_are_a_warning() {
    let app = deployment("web", 1, "{}") + &job("work", "parallelism: 3", "");
    assert_eq!(check(&quota("hard: {pods: 2}"), &app).findings(), ["warning exceeded-quota:15"]);
    assert_eq!(check(&quota("hard: {pods: 1}"), &app).findings(), ["error exceeded-quota:15"]);
}

#[test]
fn use_that_no_listed_pod_explains_may_be_the_workloads_own() {
    let dumped =
        object("v1", "ResourceQuota", "{name: budget, uid: a}", "spec: {hard: {pods: 3}}\nstatus: {used: {pods: 2}}");
    assert_eq!(in_a_partial_view(&dumped, &deployment("web", 1, "{}")).verdict(), "pass");
    in_a_partial_view(&dumped, &deployment("web", 2, "{}"))
        .says("unverified", "unless the quota has counted this workload already");
    assert_eq!(check(&dumped, &deployment("web", 2, "{}")).counts(), ["Deployment/default/web 1/2"]);
}

fn running(name: &str) -> String {
    let owner = "ownerReferences: [{kind: ReplicaSet, name: web-abc, controller: true}]";
    let metadata = format!("{{name: {name}, uid: {name}, labels: {{app: web, pod-template-hash: abc}}, {owner}}}");
    object("v1", "Pod", &metadata, "spec: {nodeName: a, containers: [{name: app}]}\nstatus: {phase: Running}")
}

#[test]
fn a_manifest_takes_over_its_pods_share_but_a_rolling_update_needs_more() {
    let cluster = quota("hard: {pods: 2}") + &running("one") + &running("two");
    check(&cluster, &deployment("web", 2, "{}")).is_clean();
    assert_eq!(check(&cluster, &deployment("api", 1, "{}")).stranded(), ["Deployment/default/api"]);
    check(&cluster, &rolling(deployment("web", 2, "{}"))).says("stuck-update", "the quota `budget` has no room");
    // With four pods, one may stop first.
    check(&quota("hard: {pods: 4}"), &rolling(deployment("web", 4, "{}"))).is_clean();
}

#[test]
fn a_claim_that_is_refused_strands_its_pods() {
    let spec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 9Gi}}}";
    let app = object("v1", "PersistentVolumeClaim", "{name: data}", spec)
        + &deployment("web", 1, "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
    let bounds = range("r", "type: PersistentVolumeClaim, max: {storage: 5Gi}");
    for (policy, rule) in [(quota("hard: {requests.storage: 5Gi}"), "exceeded-quota"), (bounds, "pod-refused")] {
        let report = in_a_partial_view(&policy, &app);
        assert_eq!((report.rules(), report.stranded()), (vec![rule], vec!["Deployment/default/web"]));
    }
}

#[test]
fn what_an_unlisted_limit_range_could_mend_is_unverified() {
    let policies = [
        quota("hard: {limits.cpu: 1}"),
        quota("hard: {pods: 0}, scopes: [BestEffort]"),
        range("r", "type: Pod, max: {cpu: 1}"),
    ];
    for policy in policies {
        assert_eq!(in_a_partial_view(&policy, &deployment("web", 1, "{}")).verdict(), "unverified", "{policy}");
        assert_eq!(check(&policy, &deployment("web", 1, "{}")).verdict(), "fail", "{policy}");
    }
}

#[test]
fn a_refusal_that_depends_on_the_order_of_two_limit_ranges_is_a_warning() {
    let ranges =
        range("a", "type: Container, default: {cpu: 500m}") + &range("b", "type: Container, default: {cpu: 2}");
    assert_eq!(check(&ranges, &deployment("web", 1, &requesting("1"))).findings(), ["warning pod-refused:10"]);
}

#[test]
fn an_operators_pods_are_never_refused_for_what_is_not_known_of_them() {
    for policy in [enforcing("restricted"), quota("hard: {limits.memory: 100Gi}")] {
        let report = check_objects(&(workers() + &class_of("example.com/csi") + &policy), &awx("{}"), &["--complete"]);
        assert_eq!((report.verdict(), report.stranded()), ("unverified", vec![]), "{policy}");
    }
}

#[test]
fn a_missing_security_context_is_no_error_where_something_may_fill_it_in() {
    let (level, plain) = (enforcing("restricted"), deployment("web", 1, "{}"));
    check(&level, &plain).says("pod-security", "set `runAsNonRoot: true`");
    let openshift = level.clone() + &node("c", "node.openshift.io/os_id: rhcos", "");
    check(&openshift, &plain).says("unverified", "OpenShift may fill them in");
    assert_eq!(check(&openshift, &deployment("web", 1, "hostPID: true")).verdict(), "fail");
    let rules = "spec: {rules: [{mutate: {patchStrategicMerge: {spec: {securityContext: {}}}}}]}";
    check(&(level.clone() + &object("kyverno.io/v1", "ClusterPolicy", "{name: p}", rules)), &plain)
        .says("unverified", "a mutating policy");
    assert_eq!(Project::new().file("app.yaml", level + &plain).check_paths(&["app.yaml"]).verdict(), "unverified");
}

#[test]
fn a_check_that_only_some_versions_have_is_an_error_only_on_those() {
    let app = deployment("web", 1, "containers: [{name: app, livenessProbe: {tcpSocket: {host: db, port: 1}}}]");
    let of_version =
        |minor| object("v1", "Node", "{name: c}", &format!("status: {{nodeInfo: {{kubeletVersion: v1.{minor}.0}}}}"));
    assert_eq!(check(&enforcing("baseline"), &app).findings(), ["warning pod-security:10"]);
    assert_eq!(check(&(enforcing("baseline") + &of_version(34)), &app).findings(), ["error pod-security:10"]);
    check(&(enforcing("baseline") + &of_version(33)), &app).is_clean();
}

#[test]
fn a_slip_in_the_level_is_refused_and_a_placeholder_is_unknown() {
    check(&enforcing("Baseline"), &deployment("web", 1, "{}")).says("invalid-object", "did you mean `baseline`?");
    assert_eq!(check(&enforcing("baseline"), &deployment("web", 1, "hostPID: ${HOST}")).verdict(), "unverified");
}

#[test]
fn pods_that_run_and_could_not_be_replaced_are_a_warning_and_fail_a_drill() {
    let dumped = deployment("web", 1, "hostPID: true").replace("{name: web}", "{name: web, uid: d}");
    let project = Project::new().file("dump.yaml", two_nodes() + &enforcing("baseline") + &dumped + &running("one"));
    project.check_paths(&["dump.yaml"]).says("pod-security", "runs, but none of its pods could be replaced");
    let drill = project.run(&["drill", "dump.yaml"]);
    assert!(drill.status == 1 && drill.out.contains("a replacement is refused"), "{}", drill.out);
}

#[test]
fn a_lost_pod_keeps_its_place_in_a_count_of_objects() {
    let drill = |hard: &str| {
        let all = two_nodes() + &quota(&format!("hard: {{{hard}}}")) + &deployment("web", 1, "{}");
        Project::new().file("all.yaml", all).run(&["drill", "all.yaml"])
    };
    assert_eq!(["count/pods: 1", "count/pods: 2", "pods: 1"].map(|hard| drill(hard).status), [1, 0, 0]);
    assert!(drill("pods: 1").out.contains("has stopped counting"));
}

fn autoscaler(min: usize, max: usize) -> String {
    let spec =
        format!("spec: {{scaleTargetRef: {{kind: Deployment, name: web}}, minReplicas: {min}, maxReplicas: {max}}}");
    object("autoscaling/v2", "HorizontalPodAutoscaler", "{name: web}", &spec)
}

#[test]
fn only_an_autoscalers_minimum_must_fit() {
    let with = |replicas, min, max| {
        let report = check(&autoscaler(min, max), &deployment("web", replicas, &requesting("1")));
        format!("{} {}", report.verdict(), report.counts()[0].replace("Deployment/default/web ", ""))
    };
    assert_eq!(
        [with(1, 5, 9), with(1, 2, 90), with(9, 1, 3), with(0, 5, 9), with(6, 2, 9)],
        ["fail 4/5", "pass 2/2", "pass 3/3", "pass 0/0", "pass 4/6"]
    );
    check(&autoscaler(2, 9), &deployment("web", 6, &requesting("1")))
        .says("insufficient-resources", "until an autoscaler");
    assert_eq!(check(&(autoscaler(2, 9) + &quota("hard: {pods: 2}")), &deployment("web", 3, "{}")).verdict(), "pass");
    // Its minimum decides whether an update may stop a pod first.
    check(&autoscaler(4, 9), &rolling(deployment("web", 1, &requesting("1")))).is_clean();
}

#[test]
fn a_manifest_with_no_count_keeps_the_one_that_runs() {
    let cluster = autoscaler(1, 9) + &running("one") + &running("two");
    assert_eq!(
        check(&cluster, &deployment("web", 7, "{}").replace("replicas: 7, ", "")).counts(),
        ["Deployment/default/web 2/2"]
    );
}

#[test]
fn keda_wakes_a_workload_unless_it_is_paused() {
    let wanted = |annotations: &str, spec: &str| {
        let (metadata, spec) = (
            format!("{{name: web, annotations: {{{annotations}}}}}"),
            format!("spec: {{scaleTargetRef: {{name: web}}, {spec}}}"),
        );
        let report = check(&object("keda.sh/v1alpha1", "ScaledObject", &metadata, &spec), &deployment("web", 0, "{}"));
        report.workload("Deployment/default/web")["wanted"].as_u64().unwrap()
    };
    let paused = ["", "autoscaling.keda.sh/paused: 'true'", "autoscaling.keda.sh/paused-replicas: '2'"];
    assert_eq!((wanted("", ""), paused.map(|it| wanted(it, "minReplicaCount: 3"))), (0, [3, 0, 2]));
}

fn budget(name: &str, bound: &str) -> String {
    object(
        "policy/v1",
        "PodDisruptionBudget",
        &format!("{{name: {name}}}"),
        &format!("spec: {{selector: {{matchLabels: {{app: web}}}}, {bound}}}"),
    )
}

#[test]
fn a_budget_that_never_allows_an_eviction_is_a_warning() {
    let warns =
        |bound, replicas| check(&budget("b", bound), &deployment("web", replicas, "{}")).rules() == ["stuck-drain"];
    for (bound, replicas) in
        [("minAvailable: 1", 1), ("minAvailable: 51%", 2), ("maxUnavailable: 0", 3), ("maxUnavailable: 0%", 3), ("", 2)]
    {
        assert!(warns(bound, replicas), "{bound}");
    }
    for (bound, replicas) in
        [("minAvailable: 1", 2), ("minAvailable: 50%", 2), ("maxUnavailable: 10%", 2), ("minAvailable: 1", 0)]
    {
        assert!(!warns(bound, replicas), "{bound}");
    }
    check(&(budget("b", "minAvailable: 1") + &autoscaler(2, 3)), &deployment("web", 1, "{}")).is_clean();
    check(&budget("b", "maxUnavailable: 0"), &workload("DaemonSet", "web", 1, "{}")).is_clean();
    check(&(budget("a", "maxUnavailable: 1") + &budget("b", "maxUnavailable: 1")), &deployment("web", 2, "{}"))
        .says("stuck-drain", "two budgets");
}

#[test]
fn a_quota_that_is_named_beside_the_nodes_holds_for_a_kustomization() {
    let project = Project::new()
        .file("cluster.yaml", two_nodes() + &quota("hard: {pods: 1}"))
        .file("app/kustomization.yaml", "resources: [web.yaml]\n")
        .file("app/web.yaml", deployment("web", 2, "{}"));
    assert_eq!(project.check_paths(&["cluster.yaml", "app"]).counts(), ["Deployment/default/web 1/2"]);
}

fn with_ephemeral_claim(name: &str, replicas: usize) -> String {
    let claim = "{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}";
    deployment(name, replicas, &format!("volumes: [{{name: e, ephemeral: {{volumeClaimTemplate: {claim}}}}}]"))
}

#[test]
fn an_ephemeral_claim_is_made_after_its_pod_and_goes_with_it() {
    let counts = |hard: &str, app: String| check(&(quota(hard) + &class_of("example.com/disk")), &app).counts();
    // The second pod of `web` is Pending, and still takes its place in `pods`.
    let both = with_ephemeral_claim("web", 2) + &deployment("api", 1, "{}");
    assert_eq!(
        counts("hard: {pods: 2, requests.storage: 10Gi}", both),
        ["Deployment/default/web 1/2", "Deployment/default/api 0/1"]
    );
    // A pod that is refused has no claim.
    let large = with_ephemeral_claim("web", 1)
        .replace("{name: app", "{resources: {requests: {example.com/a: 1}, limits: {example.com/a: 1}}, name: app");
    assert_eq!(
        counts("hard: {requests.example.com/a: 0, requests.storage: 10Gi}", large + &with_ephemeral_claim("api", 1)),
        ["Deployment/default/web 0/1", "Deployment/default/api 1/1"]
    );
    let metadata = "{name: one-e, uid: c, ownerReferences: [{kind: Pod, name: one}]}";
    let claim = object(
        "v1",
        "PersistentVolumeClaim",
        metadata,
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}",
    );
    let cluster = quota("hard: {requests.storage: 10Gi}") + &class_of("example.com/disk") + &running("one") + &claim;
    assert!(check(&cluster, &with_ephemeral_claim("web", 1)).stranded().is_empty());
    assert_eq!(check(&cluster, &with_ephemeral_claim("api", 1)).stranded(), ["Deployment/default/api"]);
}

fn live_quota(hard: &str, used: &str) -> String {
    object(
        "v1",
        "ResourceQuota",
        "{name: budget, uid: q}",
        &format!("spec: {{hard: {{{hard}}}}}\nstatus: {{used: {{{used}}}}}"),
    )
}

#[test]
fn what_is_applied_again_is_not_counted_twice() {
    let spec = "spec: {nodeName: a, containers: [{name: app, image: app}]}";
    let live = object("v1", "Pod", "{name: p, uid: p}", &format!("{spec}\nstatus: {{phase: Running}}"));
    check(&(live_quota("pods: 1", "pods: 1") + &live), &object("v1", "Pod", "{name: p}", spec)).is_clean();

    let owner = object("apps/v1", "Deployment", "{name: web, uid: d}", "");
    let full = live_quota("count/deployments.apps: 1", "count/deployments.apps: 1");
    check(&(full + &owner + &running("one")), &deployment("web", 1, "{}")).is_clean();

    let finished = live_quota("count/pods: 1", "count/pods: 1");
    let again = job("j", "completions: 1", "hostPID: false");
    assert_eq!(check(&finished, &again).rules(), ["exceeded-quota"]);
    assert_eq!(
        check(&(finished + &object("batch/v1", "Job", "{name: j, uid: j}", "")), &again).verdict(),
        "unverified"
    );
}

#[test]
fn a_quota_that_is_applied_again_keeps_what_the_cluster_has_counted() {
    let app = quota("hard: {count/pods: 3}") + &deployment("web", 2, "{}");
    assert_eq!(check(&live_quota("count/pods: 3", "count/pods: 2"), &app).counts(), ["Deployment/default/web 1/2"]);
}

#[test]
fn a_lowered_quota_ends_no_pod_but_replaces_none() {
    let cluster = two_nodes()
        + &quota("hard: {pods: 1}")
        + &running("one")
        + &running("two").replace("nodeName: a", "nodeName: b");
    let project = Project::new().file("dump.yaml", cluster).file("app.yaml", deployment("web", 2, "{}"));
    let report = project.check_paths(&["dump.yaml", "app.yaml"]);
    report.says("exceeded-quota", "runs, but its pods could not all be replaced");
    assert_eq!(report.verdict(), "pass");
    let drill = project.run(&["drill", "dump.yaml", "app.yaml"]).out;
    assert!(drill.contains("has no room for it even without the lost pod"), "{drill}");
}

#[test]
fn a_jobs_finished_pods_stay_in_a_count_of_objects() {
    let report = |hard: &str, spec| check(&quota(&format!("hard: {{{hard}}}")), &job("j", spec, "hostPID: false"));
    report("count/pods: 2", "completions: 5").says("exceeded-quota", "stalls after 2 of its 5 completions");
    report("count/pods: 5", "completions: 5").is_clean();
    report("pods: 1", "completions: 5").is_clean();
    assert_eq!(report("count/pods: 1", "completions: 2, parallelism: 2").verdict(), "fail");
    assert_eq!(report("pods: 1", "completions: 2, parallelism: 2").verdict(), "pass");
}

#[test]
fn a_dumped_controller_that_was_refused_a_pod_is_unverified_unless_the_cause_is_found() {
    let status = "status: {conditions: [{type: ReplicaFailure, status: 'True'}]}\nspec:";
    let dumped = deployment("web", 1, "hostPID: true")
        .replace("{name: web}", "{name: web, uid: d}")
        .replacen("spec:", status, 1);
    check("", &dumped).says("unverified", "has not been able to make all its pods");
    assert_eq!(check(&enforcing("baseline"), &dumped).rules(), ["pod-security"]);
}

#[test]
fn an_autoscalers_minimum_has_the_limit_of_a_count() {
    let all = autoscaler(2_000_000_000, 2_000_000_000) + &deployment("web", 1, "{}");
    let run = Project::new().file("all.yaml", all).run(&["check", "all.yaml"]);
    assert!(run.status == 2 && run.err.contains("over the limit of 150000 replicas"), "{}", run.err);
}

#[test]
fn a_finding_names_a_workload_once_though_its_pods_differ() {
    let first_pod = budget("a", "minAvailable: 0").replace("app: web", "statefulset.kubernetes.io/pod-name: web-0");
    let of_unlisted_class = workload("StatefulSet", "web", 2, "priorityClassName: high");
    let report = in_a_partial_view(&first_pod, &of_unlisted_class);
    let note = report.finding("unverified");
    assert_eq!(
        note["message"],
        "StatefulSet default/web is unverified, because the PriorityClass `high` is not listed"
    );
    assert_eq!(note["workloads"], json!(["StatefulSet/default/web"]));

    let report = check(&(first_pod + &budget("b", "maxUnavailable: 0")), &workload("StatefulSet", "web", 2, "{}"));
    report.says("stuck-drain", "`b` never lets");
    assert_eq!(report.finding("stuck-drain")["workloads"], json!(["StatefulSet/default/web"]));
}

#[test]
fn a_budget_may_select_a_daemon_set_or_one_pod_by_its_name() {
    let selecting = |name, selector, bound| budget(name, bound).replace("{matchLabels: {app: web}}", selector);
    let both = deployment("web", 2, "{}") + &workload("DaemonSet", "agent", 1, "{}");
    check(&selecting("b", "{}", "maxUnavailable: 1"), &both).says("stuck-drain", "the pods of a DaemonSet");
    check(&selecting("b", "{}", "minAvailable: 1"), &both).is_clean();

    let set = workload("StatefulSet", "web", 2, "{}");
    let first = "{matchLabels: {statefulset.kubernetes.io/pod-name: web-0}}";
    let second = "{matchLabels: {statefulset.kubernetes.io/pod-name: web-1}}";
    assert_eq!(check(&selecting("a", first, "maxUnavailable: 0"), &set).rules(), ["stuck-drain"]);
    check(&(selecting("a", first, "minAvailable: 0") + &selecting("b", second, "minAvailable: 0")), &set).is_clean();
}

#[test]
fn running_pods_keep_their_share_from_what_is_applied_before_them() {
    let cluster = quota("hard: {pods: 2}") + &running("one") + &running("two");
    let app = deployment("api", 1, "{}") + &deployment("web", 2, "{}");
    assert_eq!(check(&cluster, &app).counts(), ["Deployment/default/api 0/1", "Deployment/default/web 2/2"]);
    // Pods that ask for something else are new pods.
    let large = running("one").replace("{name: app}", "{name: app, resources: {requests: {cpu: 2}}}");
    let smaller = deployment("web", 1, &requesting("1500m"));
    assert_eq!(check(&(quota("hard: {requests.cpu: 1}") + &large), &smaller).stranded(), ["Deployment/default/web"]);
}

#[test]
fn a_hook_is_made_again_though_the_cluster_has_it() {
    let cluster = quota("hard: {pods: 0}") + &object("batch/v1", "Job", "{name: j, uid: j}", "");
    let hook = job("j", "completions: 1", "hostPID: false")
        .replace("{name: j}", "{name: j, annotations: {helm.sh/hook: post-install}}");
    assert_eq!(check(&cluster, &hook).verdict(), "fail");
}

#[test]
fn a_daemon_set_that_names_a_node_takes_one_pod_of_a_quota() {
    let report = check(&quota("hard: {pods: 1}"), &workload("DaemonSet", "agent", 1, "nodeName: a"));
    assert_eq!(report.counts(), ["DaemonSet/default/agent 1/1"]);
    report.is_clean();
}

#[test]
fn a_daemon_set_takes_a_quota_for_the_nodes_that_only_its_namespace_rules_out() {
    let annotations = "{scheduler.alpha.kubernetes.io/node-selector: zone=east}";
    let namespace = object("v1", "Namespace", &format!("{{name: default, annotations: {annotations}}}"), "");
    let report = check(&(quota("hard: {pods: 1}") + &namespace), &workload("DaemonSet", "agent", 1, "{}"));
    assert!(report.rules().contains(&"exceeded-quota"), "{:?}", report.rules());
}
