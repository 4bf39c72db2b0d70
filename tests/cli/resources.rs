//! What holds for any custom resource: versions, mistaken fields, running pods, and having no profile.

use crate::support::*;

const OLD: [&str; 2] = ["StatefulSet/default/x-postgres-13", "Deployment/default/x"];

#[test]
fn the_version_is_the_flags_then_a_kustomizations_then_the_labels() {
    let labelled = awx("{}").replace("name: x", "name: x, labels: {app.kubernetes.io/operator-version: 0.28.0}");
    let database = |lines: &str, args: &[&str]| {
        let project = Project::new()
            .file("k/awx.yaml", &labelled)
            .file("k/kustomization.yaml", format!("resources:\n- awx.yaml\n{lines}"));
        project.check_paths(&[&["k"], args].concat()).ids()[0].rsplit('/').next().unwrap().to_owned()
    };
    let remote = "- github.com/ansible/awx-operator/config/default?ref=0.20.0\n";
    let image = format!(
        "{remote}images: [{{name: example.com/ansible/awx-operator, newTag: 2.13.0}}, {{name: other, newTag: 0.1.0}}]"
    );
    assert_eq!(
        [
            database("", &[]),
            database(remote, &[]),
            database(&image, &[]),
            database(&image, &["--operator-version", "awx=v2.12.2"])
        ],
        ["x-postgres-13", "x-postgres", "x-postgres-15", "x-postgres-13"]
    );
    let run = Project::new().file("awx.yaml", labelled).run(&["check", "awx.yaml", "--operator-version", "tower=1.0"]);
    assert!(run.status == 2 && run.err.contains("no profile is named `tower`"));
}

#[test]
fn a_field_that_the_version_lacks_is_a_warning_and_has_no_effect() {
    let report = check_objects(&workers(), &awx("web_node_selector: 'a: b'"), &["--operator-version", "awx=0.28.0"]);
    assert_eq!(
        (report.findings(), report.with_status(&["fits"])),
        (vec!["warning ignored-field:5".to_owned()], OLD.to_vec())
    );
    report.says("ignored-field", "came with version 2.0.0");
}

#[test]
fn a_misspelt_or_misplaced_field_is_given_its_right_name() {
    let cases = [
        (awx("nodeSelector: {a: b}"), "`node_selector`"),
        (awx("postgres_node_selector: 'a: b'"), "`postgres_selector`"),
        (awx("postgres_toleration: '[]'"), "`postgres_tolerations`"),
        (
            resource(
                "couchbase.com/v2",
                "CouchbaseCluster",
                "servers: [{name: a, size: 1, pod: {nodeSelector: {a: b}}}]",
            ),
            "`spec.nodeSelector`",
        ),
        (resource("postgresql.cnpg.io/v1", "Cluster", "storage: {size: 1Gi, storageClassName: a}"), "`storageClass`"),
        (
            resource("postgresql.cnpg.io/v1", "Cluster", "{storage: {size: 1Gi}, affinity: {podAntiAffinity: {}}}"),
            "`additionalPodAntiAffinity`",
        ),
        (
            resource("operator.openshift.io/v1", "IngressController", "nodePlacement: {nodeSelector: {a: b}}"),
            "matchLabels",
        ),
        (
            resource(
                "ceph.rook.io/v1",
                "CephCluster",
                "placement: {all: {affinity: {nodeAffinity: {}}}}\nmon: {count: 1}",
            ),
            "up a level",
        ),
        (
            resource("ceph.rook.io/v1", "CephCluster", "placement: {tolerations: []}\nmon: {count: 1}"),
            "`all.tolerations`",
        ),
        (
            resource(
                "elasticsearch.k8s.elastic.co/v1",
                "Elasticsearch",
                "nodeSets: [{name: a, count: 1, podTemplate: {spec: {nodeselector: {}}}}]",
            ),
            "`nodeSelector`",
        ),
    ];
    for (resource, meant) in cases {
        let report = check_resource(&resource);
        assert_eq!(report.findings(), ["warning ignored-field:5"]);
        report.says("ignored-field", meant);
    }
    check_resource(&awx("postgres_label_selector: a=b\nservice_type: nodeport")).is_clean();
}

#[test]
fn a_value_of_the_wrong_type_is_one_error_at_its_line() {
    let cases = [
        ("node_selector:\n  a: b", 5),
        ("node_selector: a=b", 5),
        ("node_selector: |\n  a: b\n  c: true", 7),
        ("tolerations: |\n  - key: a\n   value: b", 7),
    ];
    for (spec, line) in cases {
        for ending in ["\n", "\r\n"] {
            let report = check_resource(&awx(spec).replace('\n', ending));
            assert_eq!(
                (report.findings(), report.stranded()),
                (vec![format!("error invalid-object:{line}")], vec![]),
                "{spec}"
            );
        }
    }
    assert_eq!(check_resource(&awx("replicas: ${COUNT}")).verdict(), "unverified");
}

#[test]
fn a_resource_with_no_profile_matters_only_if_it_holds_placement() {
    let other = |spec| check_resource(&resource("example.com/v1", "Cluster", spec));
    let (idle, matched, unmatched) = (
        check_resource(&(resource("example.com/v1", "Cluster", "colour: blue") + &deployment("web", 1, ""))),
        other("pods: [{nodeSelector: {kubernetes.io/os: linux}}]"),
        other("pods: [{nodeSelector: {a: b}}]"),
    );
    assert_eq!((idle.verdict(), idle.rules()), ("pass", vec!["not-read"]));
    assert_eq!((matched.verdict(), matched.rules()), ("unverified", vec!["unverified"]));
    assert_eq!((unmatched.verdict(), unmatched.findings()[0].as_str()), ("unverified", "warning no-matching-node:5"));
}

#[test]
fn a_selector_in_a_resource_with_no_profile_is_found_by_its_shape() {
    let term = "{matchExpressions: [{key: KEY, operator: Exists}]}";
    let required = format!("{{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}");
    let shapes = [
        "node_selector: {KEY: linux}".to_owned(),
        "workerNodeSelector: {matchLabels: {KEY: linux}}".to_owned(),
        "nodeSelector: KEY=linux".to_owned(),
        format!("nodeSelector: {term}"),
        format!("nodeSelector: {{nodeSelectorTerms: [{term}]}}"),
        format!("placement: {{nodeSelectorTerms: [{term}]}}"),
        format!("nodeAffinity: {required}"),
        format!("a: [{{template: {{spec: {{affinity: {{nodeAffinity: {required}}}}}}}}}]"),
    ];
    for shape in shapes {
        let check = |key| check_resource(&resource("example.com/v1", "Cluster", &shape.replace("KEY", key)));
        assert_eq!(check("kubernetes.io/os").rules(), ["unverified"], "{shape}");
        let unmet = check("disk");
        assert_eq!((unmet.verdict(), &*unmet.findings()[0]), ("unverified", "warning no-matching-node:5"), "{shape}");
    }
}

#[test]
fn a_resource_with_no_profile_is_warned_of_the_taints_on_the_nodes_that_it_selects() {
    let nodes = object("v1", "Node", "{name: a, labels: {gpu: a}}", "spec: {taints: [{key: gpu, effect: NoSchedule}]}")
        + &two_nodes().replace("name: a", "name: c");
    let check = |spec| check_objects(&nodes, &resource("example.com/v1", "Trainer", spec), &[]);
    assert_eq!(check("worker: {nodeSelector: {gpu: a}}").findings()[0], "warning untolerated-taint:5");
    assert_eq!(check("worker: {nodeSelector: {gpu: a}}\ntolerations: [{operator: Exists}]").rules(), ["unverified"]);
}

#[test]
fn an_operators_running_pods_are_replaced_and_its_claims_adopted() {
    let cluster = resource(
        "postgresql.cnpg.io/v1",
        "Cluster",
        "instances: 2\nstorage: {size: 1Gi}\nresources: {requests: {cpu: 2}}",
    );
    let running = |(number, node): (usize, &str)| {
        let metadata = format!("{{name: x-{number}, uid: u, ownerReferences: [{{kind: Cluster, name: x}}]}}");
        let claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: v}\nstatus: {phase: Bound}";
        object("v1", "Pod", &metadata, &format!("spec: {{nodeName: {node}, {}}}", requesting("2")))
            + &object("v1", "PersistentVolumeClaim", &metadata, claim)
    };
    let volume = object(
        "v1",
        "PersistentVolume",
        "{name: v}",
        "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {}}",
    );
    let dump = two_nodes() + &volume + &[(1, "a"), (2, "b")].map(running).concat();
    check_objects(&dump, &cluster, &["--complete"]).is_clean();
    assert_eq!(
        check_objects(&dump, &cluster.replace("instances: 2", "instances: 3"), &["--complete"]).verdict(),
        "fail"
    );
    // After a failover the numbers go on.
    assert_eq!(check_objects(&dump.replace("x-2", "x-7"), &cluster, &["--complete"]).verdict(), "unverified");
}

#[test]
fn a_rollouts_running_pods_are_replaced() {
    let pod = |node: &str| {
        let owner = "ownerReferences: [{kind: ReplicaSet, name: x-5d}], labels: {rollouts-pod-template-hash: 5d}";
        let spec = format!("spec: {{nodeName: {node}, {}}}", requesting("2"));
        object("v1", "Pod", &format!("{{name: x-5d-{node}, uid: u, {owner}}}"), &spec)
    };
    let template = format!("{{metadata: {{labels: {{a: b}}}}, spec: {{{}}}}}", requesting("2"));
    let spec =
        format!("replicas: 2\nselector: {{matchLabels: {{a: b}}}}\nstrategy: {{canary: {{}}}}\ntemplate: {template}");
    let rollout = resource("argoproj.io/v1alpha1", "Rollout", &spec);
    assert_eq!(check_objects(&(two_nodes() + &pod("a") + &pod("b")), &rollout, &["--complete"]).verdict(), "pass");
}

#[test]
fn a_resource_is_placed_on_the_nodes_that_the_installer_will_make() {
    let check = |selector: &str| {
        let project = usual("3.11", "").file("awx.yaml", awx(&format!("postgres_selector: '{selector}: \"true\"'")));
        project.check_paths(&["hosts", "awx.yaml"]).stranded().join(" ")
    };
    assert_eq!([check(COMPUTE), check("disk")], ["", "StatefulSet/default/x-postgres-15"]);
}

#[test]
fn some_provisioners_refuse_read_write_many() {
    let claim = |more| {
        object(
            "v1",
            "PersistentVolumeClaim",
            "{name: c}",
            &format!("spec: {{accessModes: [ReadWriteMany], resources: {{requests: {{storage: 1Gi}}}}, {more}}}"),
        )
    };
    let user = deployment("web", 1, "volumes: [{persistentVolumeClaim: {claimName: c}}]");
    let check = |provisioner, app: &str| check_objects(&(two_nodes() + &class_of(provisioner)), app, &[]);
    for app in [claim(""), claim("") + &user] {
        let report = check("rook-ceph.rbd.csi.ceph.com", &app);
        assert_eq!(report.findings(), ["error unbound-claim:4"]);
        report.says("unbound-claim", "rook-ceph.rbd.csi.ceph.com makes no ReadWriteMany");
    }
    let may_work = check("rancher.io/local-path", &(claim("") + &user));
    assert_eq!((may_work.verdict(), may_work.findings()), ("pass", vec!["warning unbound-claim:4".to_owned()]));
    check("ebs.csi.aws.com", &(claim("volumeMode: Block") + &user)).is_clean();
    check("cinder.csi.openstack.org", &(claim("") + &user)).is_clean();
    let volume = object(
        "v1",
        "PersistentVolume",
        "{name: v}",
        "spec: {storageClassName: usual, accessModes: [ReadWriteMany], capacity: {storage: 1Gi}, nfs: {}}",
    );
    check("ebs.csi.aws.com", &(claim("") + &user + &volume)).is_clean();
    assert_eq!(
        check("ebs.csi.aws.com", &awx("projects_persistence: true")).stranded(),
        ["Deployment/default/x-web", "Deployment/default/x-task"]
    );
}

#[test]
fn a_resource_wins_over_what_its_operator_has_made_in_either_order() {
    let made = workload("StatefulSet", "x-server", 1, "{}")
        .replace("{name: x-server}", "{name: x-server, ownerReferences: [{kind: RabbitmqCluster, name: x}]}");
    let wanted = resource("rabbitmq.com/v1beta1", "RabbitmqCluster", "resources: {requests: {memory: 99Gi}}");
    for app in [made.clone() + &wanted, wanted + &made] {
        assert_eq!(check_resource(&app).counts(), ["StatefulSet/default/x-server 0/1"]);
    }
}

#[test]
fn a_kustomization_may_generate_what_a_profile_reads() {
    let kustomization = "resources: [awx.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\nsecretGenerator: [{name: db, literals: [type=unmanaged]}]\n\
        configMapGenerator: [{name: cluster-monitoring-config, namespace: openshift-monitoring, files: [config.yaml]}]";
    let project = Project::new()
        .file("nodes.yaml", workers())
        .file("k/kustomization.yaml", kustomization)
        .file("k/awx.yaml", awx("postgres_configuration_secret: db"))
        .file("k/config.yaml", "thanosQuerier:\n  nodeSelector:\n    a: b\n");
    let report = project.check_paths(&["k", "nodes.yaml"]);
    assert_eq!(report.findings(), ["error no-matching-node:3"]);
    assert_eq!(report.finding("no-matching-node")["file"], "k/config.yaml");
}

#[test]
fn resources_of_one_kind_and_name_in_two_groups_are_two() {
    let database = resource("postgresql.cnpg.io/v1", "Cluster", "storage: {size: 1Gi}");
    let report = check_resource(&(database + &resource("example.com/v1", "Cluster", "{}")));
    assert_eq!((report.ids(), report.rules()), (vec!["PodGroup/default/x"], vec!["not-read"]));
}

#[test]
fn a_named_secret_serves_the_resources_in_a_folder() {
    let project = Project::new()
        .file("app/awx.yaml", awx("postgres_configuration_secret: db"))
        .file("cluster.yaml", workers() + &object("v1", "Secret", "{name: db}", "stringData: {type: unmanaged}"));
    project.check_paths(&["app", "cluster.yaml"]).is_clean();
}

#[test]
fn a_slip_in_a_profiled_kind_is_an_error() {
    let report = check_resource(&awx("{}").replace("AWX", "awx"));
    assert_eq!(report.findings(), ["error invalid-object:2"]);
    assert_eq!(check_resource(&awx("{}").replace("AWX", "AWXBackup")).rules(), ["not-read", "unverified"]);
}

#[test]
fn a_job_that_can_run_in_waves_is_no_error() {
    let job = |parallelism: usize, cpu| {
        let spec = format!(
            "spec: {{parallelism: {parallelism}, template: {{spec: {{restartPolicy: Never, {}}}}}}}",
            requesting(cpu)
        );
        object("batch/v1", "Job", "{name: j}", &spec)
    };
    let check = |app: String| check_objects(&node("a", "", ""), &app, &[]);
    let waves = check(job(5, "1"));
    assert_eq!((waves.verdict(), waves.rules()), ("pass", vec!["order-dependent"]));
    assert_eq!(waves.counts(), ["Job/default/j 2/5"]);
    assert_eq!(check(job(5, "1") + &deployment("web", 1, &requesting("1"))).verdict(), "pass");
    assert_eq!(check(job(5, "3")).rules(), ["insufficient-resources"]);
    assert_eq!(check(deployment("web", 2, &requesting("1")) + &job(5, "1")).rules(), ["insufficient-resources"]);
}

#[test]
fn a_sibling_of_a_profiled_kind_is_no_slip() {
    let report = check_resource(&resource("operator.victoriametrics.com/v1", "VLSingle", "replicaCount: 1"));
    assert_eq!(report.rules(), ["unverified"]);
}

#[test]
fn a_device_that_no_node_has_is_not_said_to_have_run_out() {
    let pod = "containers: [{name: app, resources: {limits: {example.com/gpu: 1}}}]";
    let report = check_objects(&two_nodes(), &deployment("web", 1, pod), &["--complete"]);
    report.says("insufficient-resources", "each of a and b has no example.com/gpu");
    report.says("insufficient-resources", "install the device plugin for example.com/gpu");
}
