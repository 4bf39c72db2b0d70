use crate::support::*;

fn check(example: &str, args: &[&str]) -> Run {
    finish(command(&repository().join("examples").join(example)).arg("check").args(args))
}

#[test]
fn prometheus_selects_a_label_that_no_default_group_has() {
    let run = check("prometheus", &["broken", "--installer-version", "3.11.0-0.16.0"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
}

#[test]
fn prometheus_on_the_last_build_is_refused_and_still_explained() {
    let run = check("prometheus", &["broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
}

#[test]
fn the_cure_from_the_thread_is_a_set() {
    let broken = std::fs::read_to_string(repository().join("examples/prometheus/broken/hosts")).unwrap();
    let project =
        Project::with_hosts(&broken.replace(r#"{"role":"node"}"#, r#"{"node-role.kubernetes.io/compute=true"}"#));
    assert_eq!(project.check_build("3.11.0-0.16.0").findings(), ["error malformed-selector:12"]);
    project.check().says("malformed-selector", r#"write it as {"node-role.kubernetes.io/compute": "true"}"#);
}

#[test]
fn prometheus_fits_once_a_group_has_the_label_but_an_early_build_may_race() {
    let build = |build| Report::of(check("prometheus", &["fixed", "--format", "json", "--installer-version", build]));
    build("3.11.0-0.24.0").is_clean();
    let early = build("3.11.0-0.16.0");
    assert_eq!((early.verdict(), early.findings()), ("pass", vec!["warning installer-bug:12".to_owned()]));
}

#[test]
fn the_service_brokers_default_matches_no_node() {
    let run = check("service-broker", &["broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
}

#[test]
fn the_service_brokers_selector_works_from_3_9_28() {
    let build =
        |build| Report::of(check("service-broker", &["fixed", "--format", "json", "--installer-version", build]));
    build("3.9.28-1").is_clean();
    let early = build("3.9.27-1");
    assert_eq!(early.findings(), ["error installer-bug:14"]);
    early.says("installer-bug", "land on the compute nodes");
    early.says("installer-bug", "3.9.28 or later");
    assert_eq!(early.workload("ansible-service-broker")["selector"], serde_json::json!({COMPUTE: "true"}));
}

#[test]
fn a_volume_with_two_faults_shows_both_at_once() {
    let run = check("database", &["nodes.yaml", "broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("database", &["nodes.yaml", "fixed", "--format", "json"])).is_clean();
}

#[test]
fn a_default_request_takes_the_third_pod_past_the_quota() {
    let broken = Report::of(check("quota", &["nodes.yaml", "broken", "--format", "json"]));
    assert_eq!(broken.findings(), ["error exceeded-quota:16"]);
    assert_eq!(broken.counts(), ["Deployment/shop/web 2/3"]);
    Report::of(check("quota", &["nodes.yaml", "fixed", "--format", "json"])).is_clean();
}

#[test]
fn awx_shows_the_access_mode_and_the_node_name_at_once() {
    let run = check("awx", &["nodes.yaml", "broken", "--operator-version=awx=0.28.0"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("awx", &["nodes.yaml", "fixed", "--operator-version=awx=0.28.0", "--format", "json"])).is_clean();
}

#[test]
fn awxs_access_mode_is_found_without_nodes() {
    let report = Report::of(check("awx", &["broken", "--operator-version=awx=0.28.0", "--format", "json"]));
    assert_eq!(report.stranded(), ["StatefulSet/awx/awx-postgres-13"]);
    report.says("unbound-claim", "offers only ReadWriteMany, not ReadWriteOnce");
}

#[test]
fn couchbase_has_two_nodes_for_three_servers() {
    let run = check("couchbase", &["nodes.yaml", "broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("couchbase", &["nodes.yaml", "fixed", "--format", "json"])).is_clean();
}

#[test]
fn kubesprays_ingress_selects_nodes_whose_taint_it_does_not_tolerate() {
    let run = check("kubespray", &["broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("kubespray", &["fixed", "--format", "json"])).is_clean();
}

#[test]
fn awx_is_checked_against_a_cluster_that_kubespray_has_yet_to_make() {
    let run = check("awx-on-kubespray", &["broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("awx-on-kubespray", &["fixed", "--format", "json"])).is_clean();
}

#[test]
fn openshift_4s_infra_label_is_on_the_machines_and_not_on_their_nodes() {
    let run = check("openshift4", &["broken"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
    Report::of(check("openshift4", &["fixed", "--format", "json"])).is_clean();
}
