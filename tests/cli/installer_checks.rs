use crate::support::*;

/// Release, a setting that the installer refuses, and a further one with which it does not.
const REFUSED: &[(&str, &str, &str)] = &[
    ("3.9", "ansible_service_broker_remove=true", "ansible_service_broker_install=false"),
    ("3.9", "template_service_broker_remove=true", "template_service_broker_install=false"),
    ("3.10", "openshift_hostname=x", "skip_sanity_checks=false"),
    ("3.11", "openshift_node_kubelet_args={}", "skip_sanity_checks=1"),
    ("3.11", "openshift_hosted_logging_deploy=false", "skip_sanity_checks=1"),
    ("3.11", "openshift_hosted_grafana_deploy=true", "openshift_enable_unsupported_configurations=true"),
    ("3.11", "openshift_additional_projects=\"{'a': {'default_node_selector': ''}}\"", "skip_sanity_checks=1"),
    ("3.11", "openshift_logging_install_logging=true", "openshift_logging_es_nodeselector={}"),
    ("3.7", "openshift_metrics_storage_kind=dynamic", "openshift_cloudprovider_kind=aws\nopenshift_clusterid=a"),
    ("3.9", "openshift_logging_storage_kind=dynamic", "dynamic_volumes_check=false"),
    (
        "3.9",
        "openshift_hosted_registry_storage_kind=glusterfs",
        "openshift_hosted_registry_storage_glusterfs_ips=['192.0.2.1']",
    ),
    (
        "3.10",
        "openshift_hosted_registry_storage_kind=nfs\nopenshift_hosted_registry_storage_host=h",
        "openshift_enable_unsupported_configurations=true",
    ),
    ("3.11", "openshift_hosted_registry_storage_kind=nfs", "openshift_hosted_registry_storage_host=h"),
    ("3.9", "openshift_hosted_etcd_storage_kind=hostpath", "openshift_hosted_etcd_storage_create_pv=False"),
    ("3.11", "openshift_management_install_management=true", "openshift_management_storage_class=preconfigured"),
    (
        "3.11",
        "openshift_management_storage_class=cloudprovider\nopenshift_management_install_management=true",
        "openshift_cloudprovider_kind=azure",
    ),
    (
        "3.11",
        "openshift_management_storage_class=nfs_external\nopenshift_management_install_management=true",
        "openshift_management_storage_nfs_external_hostname=h",
    ),
];

#[test]
fn each_check_fires_at_its_line_and_can_be_satisfied() {
    for (release, refused, cure) in REFUSED {
        assert_eq!(usual(release, refused).check().findings(), ["error installer-check:2"], "{refused}");
        assert_eq!(usual(release, &format!("{refused}\n{cure}")).check().verdict(), "pass", "{cure}");
    }
}

#[test]
fn an_error_that_rests_on_the_assumed_build_names_the_first_that_refuses() {
    let project = usual("3.11", "openshift_node_labels={'a': 'b'}");
    project.check().says("installer-check", "an error only from 3.11.74: name yours with --installer-version");
    assert_eq!(project.check_build("3.11.73").findings(), ["warning ignored-variable:2"]);
    assert!(!project.check_build("3.11.74").finding("installer-check").to_string().contains("assumed"));
    assert!(
        !usual("3.11", "openshift_hosted_router_selector=a=b").check().0["findings"].to_string().contains("assumed")
    );
}

#[test]
fn an_error_that_rests_on_a_guessed_release_says_so() {
    let text = hosts("X", "openshift_hosted_registry_storage_kind=nfs", &format!("{LABELLED}\n[nfs]\nm1"));
    Project::with_hosts(&text.replace("openshift_release=vX", ""))
        .check()
        .says("installer-check", "release 3.9 is a guess, and on 3.6 and 3.7 this is not an error");
}

#[test]
fn masters_must_be_schedulable_and_have_one_name_between_them() {
    let cordoned = Project::with_hosts(&hosts("3.9", "", &LABELLED.replacen("m1", "m1 openshift_schedulable=no", 1)));
    assert_eq!(cordoned.check().rules(), ["installer-check", "unschedulable-nodes"]);
    assert_eq!(cordoned.check_build("3.9.29").rules(), ["unschedulable-nodes"]);
    let two = |variables| Project::with_hosts(&hosts("3.11", variables, &format!("{GROUPED}\n[masters]\nn1"))).check();
    two("").says("installer-check", "openshift_master_cluster_hostname");
    two("openshift_master_cluster_hostname={{ lookup('env', 'LB') }}").is_clean();
}

#[test]
fn glusterfs_needs_three_hosts() {
    Project::with_hosts(&hosts("3.11", "", &format!("{GROUPED}\n[glusterfs]\nn[1:2]")))
        .check()
        .says("installer-check", "at least three");
}

#[test]
fn cloudforms_on_3_9_needs_its_selector_written_out() {
    let on = "openshift_management_install_management=true\nopenshift_management_storage_nfs_local_hostname=h";
    assert_eq!(usual("3.9", on).check().findings(), ["error installer-bug:2"]);
    usual("3.9", on).check_build("3.9.40").is_clean();
    usual("3.9", &format!("{on}\nopenshift_management_nodeselector=region=infra")).check().is_clean();
}
