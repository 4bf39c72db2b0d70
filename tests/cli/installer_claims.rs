use crate::support::*;

const BROKER: &str = "openshift_deployment_type=origin";
const NFS: &str = "openshift_enable_unsupported_configurations=true\n[nfs]\nm1\n[OSEv3:vars]";
const METRICS: &str = "openshift_metrics_install_metrics=true";
const GLUSTER: &str = "openshift_storage_glusterfs_is_native=false\n[glusterfs]\ng[1:3]\n[OSEv3:vars]";

fn with_etcd(release: &str, variables: &str) -> Project {
    let nodes = if release.starts_with("3.1") { GROUPED } else { LABELLED };
    Project::with_hosts(&hosts(release, variables, &format!("{nodes}\n[etcd]\nm1")))
}

fn check(release: &str, lines: &[&str]) -> Report {
    with_etcd(release, &lines.join("\n")).check()
}

#[test]
fn the_brokers_etcd_warns_until_something_can_bind_it() {
    let report = check("3.9", &[BROKER]);
    assert_eq!((report.verdict(), report.findings()), ("pass", vec!["warning unbound-claim:3".to_owned()]));
    report.says("unbound-claim", "`etcd` of the Ansible service broker");
    for cure in [
        &format!("openshift_hosted_etcd_storage_kind=nfs\n{NFS}"),
        "openshift_cloudprovider_kind=aws\nopenshift_clusterid=a",
        "ansible_service_broker_install=false",
        r#"openshift_persistent_volume_extras=[{"name": "x", "capacity": "1Gi", "access_modes": ["ReadWriteOnce"]}]"#,
    ] {
        check("3.9", &[BROKER, cure]).is_clean();
    }
    check("3.10", &[BROKER]).is_clean();
    check("3.6", &[BROKER]).is_clean();
}

#[test]
fn another_components_volume_and_a_class_that_is_not_the_default_do_not_count() {
    for other in [&format!("openshift_metrics_storage_kind=nfs\n{NFS}"), GLUSTER] {
        assert_eq!(check("3.9", &[BROKER, other]).rules(), ["unbound-claim"], "{other}");
    }
}

#[test]
fn the_registrys_claim_is_an_error_only_where_the_playbook_waits() {
    let lines = ["openshift_hosted_registry_storage_kind=nfs", NFS, "openshift_hosted_registry_storage_storageclass=x"];
    let report = check("3.9", &lines);
    assert_eq!((report.findings(), report.stranded()), (vec!["error unbound-claim:2".to_owned()], vec!["registry"]));
    assert_eq!(
        report.workload("registry")["message"],
        "0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims."
    );
    assert_eq!(check("3.11", &lines).findings(), ["warning unbound-claim:2"]);
    check("3.9", &lines[..2]).is_clean();
    let unmade = check("3.9", &[lines[0], NFS, "openshift_hosted_registry_storage_create_pvc=False"]);
    unmade.says("unbound-claim", "the installer is told not to make");
    let unknown = "openshift_hosted_registry_storage_storageclass={{ lookup('env', 'CLASS') }}";
    assert_eq!(check("3.9", &[lines[0], NFS, unknown]).with_status(&["unverified"]), ["registry"]);
}

#[test]
fn a_dynamic_claim_is_an_error_if_the_only_class_is_not_the_default() {
    let dynamic = "openshift_metrics_cassandra_storage_type=dynamic";
    let report = check("3.11", &[dynamic, METRICS, GLUSTER]);
    assert_eq!(report.stranded(), ["metrics-cassandra"]);
    report.says("unbound-claim", "makes `glusterfs-storage`, but not as the default");
    check("3.11", &[dynamic, METRICS, GLUSTER, "openshift_storage_glusterfs_storageclass_default=true"]).is_clean();
    assert_eq!(check("3.11", &[dynamic, METRICS]).findings(), ["warning unbound-claim:2"]);
    let named = "openshift_metrics_cassandra_pvc_storage_class_name=glusterfs-storage";
    check("3.11", &["openshift_metrics_cassandra_storage_type=pv", METRICS, GLUSTER, named]).is_clean();
}

#[test]
fn a_claim_larger_than_its_own_volume_is_an_error_if_both_sizes_are_set() {
    let lines = ["openshift_metrics_storage_kind=nfs", METRICS, NFS, "openshift_metrics_cassandra_pvc_size=20Gi"];
    assert_eq!(check("3.11", &lines).findings(), ["warning unbound-claim:2"]);
    let sized =
        |size: &str| check("3.11", &[&lines.join("\n"), &format!("openshift_metrics_storage_volume_size={size}")]);
    assert_eq!(sized("15Gi").stranded(), ["metrics-cassandra"]);
    sized("15Gi").says("unbound-claim", "has 15Gi, not 20Gi");
    sized("20Gi").is_clean();
}

#[test]
fn one_volume_serves_one_replica() {
    let report =
        check("3.11", &["openshift_metrics_storage_kind=nfs", METRICS, NFS, "openshift_metrics_cassandra_replicas=2"]);
    assert_eq!(report.verdict(), "pass");
    report.says("unbound-claim", "the claim `metrics-cassandra-2` of Cassandra");
}

#[test]
fn monitoring_claims_for_each_of_its_pods() {
    let stored = "openshift_cluster_monitoring_operator_alertmanager_storage_enabled=true";
    check("3.11", &[stored]).says("unbound-claim", "`alertmanager-main-db-alertmanager-main-2`");
    check("3.11", &[stored, "openshift_cloudprovider_kind=gce\nopenshift_gcp_project=a\nopenshift_gcp_prefix=a"])
        .is_clean();
}

#[test]
fn a_volume_given_with_the_inventory_counts() {
    let volume = object(
        "v1",
        "PersistentVolume",
        "{name: v}",
        "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], nfs: {}}",
    );
    with_etcd("3.9", BROKER).file("volume.yaml", volume).check_with(&["volume.yaml"]).is_clean();
}

#[test]
fn a_claim_written_for_a_pod_that_makes_its_own_is_named() {
    let terms = "accessModes: [ReadWriteOnce], storageClassName: ''";
    let storage = object(
        "v1",
        "PersistentVolume",
        "{name: v}",
        &format!("spec: {{capacity: {{storage: 9Gi}}, nfs: {{}}, {terms}}}"),
    ) + &object(
        "v1",
        "PersistentVolumeClaim",
        "{name: mine}",
        &format!("spec: {{resources: {{requests: {{storage: 9Gi}}}}, {terms}}}"),
    );
    let report = check_objects(&(two_nodes() + &storage), &awx("replicas: 1"), &["--complete"]);
    report.says("unbound-claim", "this pod uses the claim `postgres-15-x-postgres-15-0`, never `mine`");
}
