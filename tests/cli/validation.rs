//! What the API server refuses. Each rule was tried on kube-apiserver 1.34.3.

use crate::support::*;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const POD: &str = "containers: [{name: app}]";

fn node_of(version: &str) -> String {
    let size = "{cpu: 8, memory: 8Gi, pods: 110, a.io/gpu: 4, hugepages-2Mi: 1Gi}";
    object(
        "v1",
        "Node",
        "{name: a}",
        &format!("status: {{allocatable: {size}, nodeInfo: {{kubeletVersion: '{version}'}}}}"),
    )
}

fn check(app: &str) -> Report {
    check_objects(&node_of("v1.34.3"), app, &["--complete"])
}

#[track_caller]
fn is_refused(app: &str, words: &str) {
    let report = check(app);
    assert_eq!((report.verdict(), report.rules()), ("fail", vec!["invalid-object"]), "{app}");
    report.says("invalid-object", words);
}

fn container(rest: &str) -> String {
    format!("containers: [{{name: app, {rest}}}]")
}

/// `spec` is what stands beside the template, in a flow mapping.
fn controller(version: &str, kind: &str, name: &str, spec: &str, pod: &str) -> String {
    let template = format!("template: {{metadata: {{labels: {{app: web}}}}, spec: {{{pod}}}}}");
    object(version, kind, &format!("{{name: {name}}}"), &format!("spec: {{{template}, {spec}}}"))
}

#[test]
fn a_pods_fields_are_validated() {
    let resources = |text: &str| container(&format!("resources: {{{text}}}"));
    let spread = |rest: &str| format!("{{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, {rest}}}");
    let term = |rest: &str| format!("affinity: {{podAntiAffinity: {{{REQUIRED}: [{{topologyKey: zone, {rest}}}]}}}}");
    let cases = [
        (resources("limits: {a.io/gpu: 0.5}"), "whole number"),
        (resources("requests: {a.io/gpu: 1}"), "with no limit"),
        (resources("requests: {a.io/gpu: 1}, limits: {a.io/gpu: 2}"), "exactly its limit"),
        (resources("limits: {gpu: 1}"), "not a resource"),
        (resources("limits: {hugepages-2Mi: 4Mi}"), "cpu or memory"),
        (resources("limits: {cpu: 1, hugepages-2Mi: 3Mi}"), "whole number of pages"),
        (resources("requests: {cpu: 2}") + "\nresources: {requests: {cpu: 1}}", "below what its containers"),
        ("resources: {limits: {a.io/gpu: 1}}".into(), "as a whole"),
        (container("requests: {cpu: 1}"), "wrong level"),
        ("containers: []".into(), "at least one container"),
        (container("ports: [{containerPort: 8080, hostPort: 80}]") + "\nhostNetwork: true", "must equal"),
        (container("ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 80}]"), "has already"),
        ("tolerations: [{key: dedicated=gpu, operator: Exists}]".into(), "not a valid key"),
        ("tolerations: [{key: dedicated, value: 'gpu:NoSchedule'}]".into(), "not valid"),
        ("nodeName: Worker_1".into(), "not a valid name"),
        (format!("topologySpreadConstraints: [{}]", spread("minDomains: 2")), "only with DoNotSchedule"),
        (format!("topologySpreadConstraints: [{0}, {0}]", spread("")), "another constraint"),
        (format!("affinity: {{nodeAffinity: {{{PREFERRED}: [{{weight: 101}}]}}}}"), "from 1 to 100"),
        (format!("affinity: {{podAffinity: {{{PREFERRED}: [{{weight: 1, topologyKey: zone}}]}}}}"), "not a field"),
        (term("matchLabelKeys: [app]"), "needs a `labelSelector`"),
        (term("matchLabelKeys: [app], labelSelector: {matchLabels: {app: web}}"), "in `labelSelector` too"),
        (term("labelSelector: {matchExpressions: [{key: app, operator: In, values: ['a,b']}]}"), "not valid"),
        ("volumes: [{name: a, emptyDir: {}, persistentVolumeClaim: {claimName: a}}]".into(), "second source"),
        ("volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]".into(), "another volume"),
    ];
    for (pod, words) in cases {
        is_refused(&deployment("web", 1, &pod), words);
    }
    let odd_key = format!("topologySpreadConstraints: [{}]", spread("").replace("zone", "my zone"));
    check(&deployment("web", 1, &odd_key)).is_clean();
    check(&deployment("web", 1, &resources("limits: {a.io/gpu: 1, memory: 1Gi, hugepages-2Mi: 4Mi}"))).is_clean();
}

#[test]
fn a_workloads_name_selector_and_strategy_are_validated() {
    let selector = "selector: {matchLabels: {app: web}}";
    let apps = |kind, name, spec: &str| controller("apps/v1", kind, name, spec, POD);
    let job = |name, spec| controller("batch/v1", "Job", name, spec, &format!("restartPolicy: Never, {POD}"));
    let long = "a".repeat(64);
    let cases = [
        (apps("Deployment", "Web", selector), "not a valid name"),
        (apps("StatefulSet", "a.b", selector), "not a valid name"),
        (apps("StatefulSet", &long[..60], selector), "at most 52"),
        (apps("Deployment", "web", ""), "`selector` is required"),
        (apps("DaemonSet", "web", "selector: {}"), "must not be empty"),
        (apps("Deployment", "web", "selector: {matchLabels: {app: shop}}"), "does not match"),
        (
            apps("Deployment", "web", &format!("{selector}, strategy: {{type: Recreate, rollingUpdate: {{}}}}")),
            "Recreate",
        ),
        (
            apps("DaemonSet", "web", &format!("{selector}, updateStrategy: {{rollingUpdate: {{maxSurge: 1}}}}")),
            "must be 0",
        ),
        (controller("apps/v2", "Deployment", "web", selector, POD), "apps/v1"),
        (controller("batch/v1", "Job", "web", "", POD), "required in a Job"),
        (job(&long, ""), "at most 63"),
        (job("web", selector), "made by the API server"),
        (job("web", "parallelism: 2, completionMode: Indexed"), "`completions` is required"),
        (object("v1", "Pod", "{name: web}", ""), "`spec` is required"),
    ];
    for (app, words) in cases {
        is_refused(&app, words);
    }
    check(&(apps("Deployment", "a.b", selector) + &job("web", ""))).is_clean();
}

#[test]
fn the_clusters_objects_are_validated() {
    let claim = |modes: &str, size: &str| {
        let spec = format!("spec: {{accessModes: [{modes}], resources: {{requests: {{storage: {size}}}}}}}");
        object("v1", "PersistentVolumeClaim", "{name: data}", &spec)
    };
    let priority =
        |name: &str, rest| object("scheduling.k8s.io/v1", "PriorityClass", &format!("{{name: {name}}}"), rest);
    let cases = [
        (claim("ReadWriteOnce, ReadWriteOncePod", "1Gi"), "beside another mode"),
        (claim("ReadWriteOnce", "0"), "above 0"),
        (
            object(
                "v1",
                "PersistentVolume",
                "{name: v}",
                "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}}",
            ),
            "source",
        ),
        (object("v1", "StorageClass", "{name: fast}", "provisioner: a.io/b"), "storage.k8s.io/v1"),
        (object("v1", "Node", "{}", ""), "`name` is required"),
        (node("b", "", "taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]"), "another taint"),
        (priority("high", "value: 1000000001"), "at most"),
        (priority("a", "globalDefault: true") + &priority("b", "globalDefault: true"), "only one"),
        (
            object(
                "v1",
                "LimitRange",
                "{name: l}",
                "spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}",
            ),
            "above",
        ),
    ];
    for (objects, words) in cases {
        is_refused(&(objects + &deployment("web", 1, "")), words);
    }
    check(&awx("replicas: 1").replace("{name: x}", "{namespace: x}")).says("invalid-object", "`name` is required");
}

#[test]
fn a_refusal_that_depends_on_the_version_is_an_error_only_if_the_nodes_say_so() {
    let old = controller("extensions/v1beta1", "Deployment", "web", "", POD);
    let findings = |version, app: &str| check_objects(&node_of(version), app, &[]).findings();
    assert_eq!(findings("v1.16.0", &old), ["error invalid-object:1"]);
    assert_eq!(findings("", &old), ["warning invalid-object:1"]);
    assert_eq!(findings("v1.11.0+d4cacc0", &old), [""; 0]);
    assert_eq!(findings("v1.8.0", &deployment("web", 1, "")), ["error invalid-object:1"]);
    let openshift = usual("3.11", "").file("app.yaml", &old).check_with(&["app.yaml"]);
    assert!(!openshift.rules().contains(&"invalid-object"));

    let affinity = |terms: &str| {
        deployment("web", 1, &format!("affinity: {{nodeAffinity: {{{REQUIRED}: {{nodeSelectorTerms: [{terms}]}}}}}}"))
    };
    let negative = "{matchExpressions: [{key: age, operator: Gt, values: ['-1']}]}";
    let with_another = affinity(&format!("{negative}, {{matchExpressions: [{{key: age, operator: DoesNotExist}}]}}"));
    assert_eq!(findings("", &affinity(negative)), ["error invalid-object:10"]);
    assert_eq!(findings("v1.32.0", &with_another), ["error invalid-object:10"]);
    assert_eq!(findings("v1.31.0", &with_another), [""; 0]);
}

#[test]
fn what_may_yet_be_completed_or_comes_from_a_cluster_is_not_refused() {
    let no_selector = controller("apps/v1", "Deployment", "web", "", POD);
    let project = Project::new().file("nodes.yaml", node_of("v1.34.3")).file("app/web.yaml", &no_selector);
    assert_eq!(project.check_paths(&["nodes.yaml", "app"]).verdict(), "unverified");
    let project = project.file("app/kustomization.yaml", "resources: [web.yaml]\ncommonLabels: {app: web}");
    project.check_paths(&["nodes.yaml", "app"]).is_clean();

    check(&no_selector.replace("{name: web}", "{name: web, uid: a}")).is_clean();
    check(&deployment("web", 1, "").replace("{name: web}", "{name: '${APP}'}")).is_clean();
}

#[test]
fn admission_refuses_what_only_a_class_may_set() {
    let class = object("scheduling.k8s.io/v1", "PriorityClass", "{name: high}", "value: 9\npreemptionPolicy: Never");
    for pod in ["priority: 9", "preemptionPolicy: Never", "overhead: {cpu: 1}", "priority: 8\npriorityClassName: high"]
    {
        assert_eq!(check(&(deployment("web", 1, pod) + &class)).findings(), ["error pod-refused:10"], "{pod}");
    }
    check(&(deployment("web", 1, "priority: 9\npreemptionPolicy: Never\npriorityClassName: high") + &class)).is_clean();
    // A default class that is not listed may have that value.
    assert_eq!(check_objects(&node_of(""), &deployment("web", 1, "priority: 9"), &[]).verdict(), "unverified");
}

#[test]
fn a_pod_is_validated_once_it_has_its_defaults() {
    let pages = object(
        "v1",
        "Pod",
        "{name: a}",
        &format!("spec: {{{}}}", container("resources: {limits: {hugepages-2Mi: 2Mi}}")),
    );
    let range = object("v1", "LimitRange", "{name: l}", "spec: {limits: [{type: Container, default: {cpu: 2}}]}");
    assert_eq!(check(&pages).rules(), ["pod-refused"]);
    check(&(pages + &range)).is_clean();
    let pod_level = deployment("web", 1, "resources: {limits: {cpu: 1}}");
    check(&pod_level).is_clean();
    check(&(pod_level + &range)).says("pod-refused", "below what its containers request");
}
