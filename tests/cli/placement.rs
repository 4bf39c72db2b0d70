use serde_json::json;

use crate::support::*;

fn routers(entries: &[(&str, &str, u16, u16)]) -> String {
    let entry = |(name, selector, port, stats): &(&str, &str, u16, u16)| {
        format!(
            "{{'name': '{name}', 'replicas': 1, 'selector': '{selector}', 'ports': ['{port}:{port}'], 'stats_port': {stats}}}"
        )
    };
    format!("openshift_hosted_routers=[{}]", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
}

#[test]
fn a_second_router_needs_a_second_node_and_a_second_registry_does_not() {
    let report = usual("3.11", "openshift_hosted_router_replicas=2\nopenshift_hosted_registry_replicas=5").check();
    assert_eq!(report.findings(), ["error too-few-nodes:2"]);
    let message = "0/4 nodes are available: 1 node(s) didn't have free ports for the requested pod ports, \
        3 node(s) didn't match Pod's node affinity/selector.";
    let expected = json!({"id": "router", "kind": "DeploymentConfig", "namespace": "default", "name": "router", "selector": {INFRA: "true"},
        "wanted": 2, "placed": 1, "eligible": 1, "status": "partial", "message": message});
    assert_eq!(report.workload("router"), &expected);
    assert_eq!(report.workload("registry")["placed"], 5);
}

#[test]
fn the_default_number_of_routers_counts_cordoned_nodes() {
    let nodes = format!("{GROUPED}\ni2 openshift_node_group_name=node-config-infra openshift_schedulable=false");
    let report = Project::with_hosts(&hosts("3.11", "", &nodes)).check();
    assert_eq!(report.stranded(), ["router"]);
    report.says("too-few-nodes", "i2 is made unschedulable");
    report.says("too-few-nodes", "set `openshift_hosted_router_replicas` to 1");
}

#[test]
fn routers_share_a_node_only_if_they_share_no_port() {
    let check = |stats| {
        usual("3.9", &routers(&[("router", "region=infra", 80, 1936), ("inner", "region=infra", 8080, stats)])).check()
    };
    check(1937).is_clean();
    assert_eq!(check(1936).stranded(), ["router-inner"]);
}

#[test]
fn a_shortfall_that_another_order_avoids_is_a_warning() {
    let report = usual("3.9", &routers(&[("anywhere", "", 80, 0), ("router-pinned", "region=infra", 80, 0)])).check();
    assert_eq!((report.findings(), report.stranded()), (vec!["warning order-dependent:2".to_owned()], vec![]));
}

#[test]
fn elasticsearch_on_host_mounts_needs_a_node_for_each_member() {
    let variables = format!(
        "openshift_logging_es_cluster_size=3\nopenshift_logging_install_logging=true\nopenshift_logging_es_nodeselector={{'{COMPUTE}': 'true'}}
        openshift_logging_elasticsearch_storage_type=hostmount\nopenshift_logging_elasticsearch_hostmount_path=/a"
    );
    let project = usual("3.11", &variables);
    assert_eq!(project.check().findings(), ["error too-few-nodes:2"]);
    project.check().says("too-few-nodes", "an error only from 3.11.116");
    project.check_build("3.11.115").is_clean();
}

#[test]
fn a_daemonset_may_use_a_cordoned_node_unless_the_installer_asserts() {
    let nodes = format!("{LABELLED}\nc1 openshift_node_labels=\"{{'a': 'b'}}\" openshift_schedulable=false");
    let check =
        |release| Project::with_hosts(&hosts(release, "template_service_broker_selector={'a': 'b'}", &nodes)).check();
    check("3.7").is_clean();
    assert_eq!(check("3.9").findings(), ["error unschedulable-nodes:2"]);
    check("3.9").says("unschedulable-nodes", "for Template Service Broker - 'a=b'");
}

#[test]
fn one_key_with_two_values_is_a_conflict_and_makes_no_pod() {
    let variables =
        "openshift_builddefaults_nodeselectors={'region': 'infra'}\nosm_default_node_selector=region=primary";
    let report = usual("3.9", variables).check();
    assert_eq!(report.findings(), ["error selector-conflict:2"]);
    assert_eq!(report.finding("selector-conflict")["related"][0]["line"], 3);
    assert_eq!(report.workload("builds")["message"], json!(null));
}

#[test]
fn one_missing_label_is_one_finding_that_names_each_variable() {
    let report = Project::with_hosts(&hosts("3.11", "", &GROUPED.replace("config-infra", "config-compute"))).check();
    let ids = json!(["router", "registry", "cluster-monitoring", "ansible-service-broker"]);
    assert_eq!((report.rules(), &report.finding("no-matching-node")["workloads"]), (vec!["no-matching-node"], &ids));
    for text in [
        "openshift_node_group_name=node-config-infra",
        "openshift_hosted_router_selector",
        "ansible_service_broker_node_selector",
    ] {
        report.says("no-matching-node", text);
    }
}

#[test]
fn a_slip_in_a_label_is_named_and_its_repair_is_the_first_cure() {
    let report = usual("3.9", "openshift_hosted_router_selector=regoin=infra").check();
    report.says("no-matching-node", "region=infra comes close to regoin=infra");
    report.says("no-matching-node", r#""help":"set `openshift_hosted_router_selector` to region=infra;"#);
}

#[test]
fn a_component_that_labels_its_own_hosts_needs_them_in_nodes() {
    let report = Project::with_hosts(&hosts("3.7", "", &LABELLED.replace("m1\n", ""))).check();
    assert_eq!(report.stranded(), ["service-catalog"]);
    report.says("no-matching-node", "make sure that [nodes] lists the first master");
}
