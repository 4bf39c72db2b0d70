use serde_json::json;

use crate::support::*;

#[test]
fn each_release_has_its_own_default_components() {
    let brokers = "service-catalog ansible-service-broker template-service-broker apps";
    let cases = [
        ("3.6", "router registry registry-console apps".to_owned()),
        ("3.7", format!("router registry registry-console {brokers}")),
        ("3.9", format!("router registry registry-console web-console {brokers}")),
        ("3.10", format!("router registry registry-console web-console {brokers}")),
        ("3.11", format!("router registry registry-console cluster-monitoring web-console console {brokers}")),
    ];
    for (release, ids) in cases {
        let report = usual(release, "").check();
        report.is_clean();
        assert_eq!(report.ids().join(" "), ids, "{release}");
    }
}

/// Release, the flags that turn it on, its id, and a selector for it that nothing matches.
const OPTIONAL: &[(&str, &str, &str, &str)] = &[
    ("3.6", "openshift_hosted_logging_deploy", "logging-kibana", "openshift_hosted_logging_kibana_nodeselector=a=b"),
    (
        "3.6",
        "openshift_hosted_metrics_deploy",
        "metrics-hawkular",
        "openshift_metrics_hawkular_nodeselector='{\"a\": \"b\"}'",
    ),
    ("3.6", "", "registry", "openshift_registry_selector=a=b"),
    ("3.7", "", "router", "openshift_router_selector=a=b"),
    (
        "3.7",
        "openshift_use_crio openshift_crio_enable_docker_gc",
        "docker-gc",
        "openshift_crio_docker_gc_node_selector={'a': 'b'}",
    ),
    ("3.7", "openshift_hosted_prometheus_deploy", "prometheus", "openshift_prometheus_node_selector={'a': 'b'}"),
    ("3.7", "", "template-service-broker", "template_service_broker_selector={'a': 'b'}"),
    (
        "3.9",
        "openshift_hosted_logging_deploy",
        "logging-es",
        "openshift_hosted_logging_elasticsearch_nodeselector={'a': 'b'}",
    ),
    (
        "3.9",
        "openshift_logging_install_logging openshift_logging_use_ops",
        "logging-es-ops",
        "openshift_logging_es_ops_nodeselector={'a': 'b'}",
    ),
    (
        "3.9",
        "openshift_logging_install_logging openshift_logging_use_ops",
        "logging-kibana-ops",
        "openshift_logging_kibana_ops_nodeselector={'a': 'b'}",
    ),
    (
        "3.9",
        "openshift_logging_install_logging openshift_logging_use_ops",
        "logging-curator-ops",
        "openshift_logging_curator_ops_nodeselector={'a': 'b'}",
    ),
    (
        "3.10",
        "openshift_logging_install_logging",
        "logging-curator",
        "openshift_logging_curator_nodeselector={'a': 'b'}",
    ),
    (
        "3.10",
        "openshift_logging_install_logging openshift_logging_mux_allow_external",
        "logging-mux",
        "openshift_hosted_logging_mux_nodeselector_label=a=b",
    ),
    (
        "3.10",
        "openshift_logging_install_logging openshift_logging_install_eventrouter",
        "logging-eventrouter",
        "openshift_logging_eventrouter_nodeselector={'a': 'b'}",
    ),
    (
        "3.10",
        "openshift_monitoring_deploy",
        "cluster-monitoring",
        "openshift_cluster_monitoring_operator_node_selector={'a': 'b'}",
    ),
    ("3.11", "", "web-console", "openshift_web_console_nodeselector={'a': 'b'}"),
    ("3.11", "", "console", "openshift_console_nodeselector={'a': 'b'}"),
    ("3.11", "", "ansible-service-broker", "ansible_service_broker_node_selector={'a': 'b'}"),
    (
        "3.11",
        "openshift_metrics_install_metrics",
        "metrics-heapster",
        "openshift_metrics_heapster_nodeselector={'a': 'b'}",
    ),
    (
        "3.11",
        "openshift_metrics_install_metrics",
        "metrics-cassandra",
        "openshift_metrics_cassandra_nodeselector={'a': 'b'}",
    ),
    (
        "3.11",
        "openshift_metrics_install_metrics",
        "metrics-schema",
        "openshift_metrics_schema_job_nodeselector={'a': 'b'}",
    ),
    (
        "3.11",
        "openshift_metrics_install_metrics",
        "metrics-server",
        "openshift_metrics_server_node_selector={'a': 'b'}",
    ),
    (
        "3.11",
        "openshift_metrics_install_metrics openshift_metrics_install_hawkular_agent",
        "metrics-agent",
        "openshift_metrics_hawkular_agent_nodeselector={'a': 'b'}",
    ),
    ("3.11", "openshift_descheduler_install", "descheduler", "openshift_descheduler_cronjob_node_selector={'a': 'b'}"),
    (
        "3.11",
        "openshift_cluster_autoscaler_install",
        "cluster-autoscaler",
        "openshift_cluster_autoscaler_node_selector={'a': 'b'}",
    ),
    (
        "3.11",
        "openshift_management_install_management openshift_management_storage_nfs_local_hostname",
        "cfme",
        "openshift_management_nodeselector=['a=b']",
    ),
    ("3.11", "", "apps", "osm_default_node_selector=a=b"),
];

#[test]
fn each_component_follows_its_own_selector_and_only_when_it_is_on() {
    for (release, flags, id, selector) in OPTIONAL {
        let flags: String = flags.split_whitespace().map(|flag| format!("{flag}=true\n")).collect();
        let on = usual(release, &flags).check();
        assert_eq!((on.verdict(), &on.workload(id)["status"]), ("pass", &json!("fits")), "{id}");
        let stranded = usual(release, &format!("{selector}\n{flags}")).check();
        assert_eq!((stranded.stranded(), &*stranded.findings()[0]), (vec![*id], "error no-matching-node:2"), "{id}");
        assert_eq!(stranded.workload(id)["selector"], json!({"a": "b"}), "{id}");
        if !flags.is_empty() {
            usual(release, selector).check().is_clean();
        }
    }
}

#[test]
fn only_some_namespaces_inherit_the_project_default() {
    let flags = [
        "metering_install",
        "enable_olm",
        "node_problem_detector_install",
        "autoheal_deploy",
        "monitor_availability_install",
    ];
    let flags: String = flags.map(|flag| format!("openshift_{flag}=true\n")).concat();
    let report = usual("3.11", &format!("{flags}osm_default_node_selector=a=b")).check();
    assert_eq!(report.stranded(), ["monitor-availability", "autoheal", "apps"]);
    assert_eq!(["metering", "olm", "node-problem-detector"].map(|id| report.workload(id)["placed"].clone()), [1, 1, 4]);
    assert_eq!(report.findings().len(), 1);
}

#[test]
fn a_registry_moved_to_an_unlisted_namespace_inherits() {
    let moved = "openshift_hosted_registry_namespace=images";
    assert_eq!(usual("3.11", moved).check().rules(), ["selector-conflict"]);
    usual("3.11", &format!("{moved}\nopenshift_additional_projects={{'images': {{'default_node_selector': ''}}}}"))
        .check()
        .is_clean();
    let replaced = usual("3.11", "openshift_default_projects={'other': {'default_node_selector': ''}}").check();
    assert_eq!(replaced.stranded(), ["router", "registry", "registry-console"]);
}

#[test]
fn an_old_name_wins_over_the_new_but_not_over_an_extra_variable() {
    let project = usual("3.9", "openshift_hosted_metrics_deploy=false\nopenshift_metrics_install_metrics=true");
    assert!(!project.check().ids().contains(&"metrics-heapster"));
    assert!(project.check_with(&["-e", "openshift_metrics_install_metrics=true"]).ids().contains(&"metrics-heapster"));
}

#[test]
fn build_overrides_lie_over_defaults_and_json_replaces_either() {
    let variables = "osm_default_node_selector=\nopenshift_builddefaults_nodeselectors={'a': '1', 'b': '1'}\nopenshift_buildoverrides_nodeselectors={'b': '2'}";
    assert_eq!(usual("3.11", variables).check().workload("builds")["selector"], json!({"a": "1", "b": "2"}));
    let json = r#"openshift_builddefaults_json='{"BuildDefaults": {"configuration": {"nodeSelector": {"c": "3"}}}}'"#;
    assert_eq!(
        usual("3.11", &format!("{variables}\n{json}")).check().workload("builds")["selector"],
        json!({"b": "2", "c": "3"})
    );
}

#[test]
fn grafana_and_the_efs_provisioner_only_warn_where_the_install_leaves_them_out() {
    let grafana = "openshift_grafana_node_selector={'a': 'b'}";
    assert_eq!(usual("3.10", grafana).check().findings(), ["warning no-matching-node:2"]);
    let both = format!("{grafana}\nopenshift_hosted_prometheus_deploy=true\nopenshift_hosted_grafana_deploy=true");
    let report = usual("3.11", &both).check_build("3.11.16");
    assert_eq!(
        (report.stranded(), &report.workload("prometheus-node-exporter")["placed"]),
        (vec!["grafana"], &json!(4))
    );
    let efs =
        usual("3.11", "openshift_provisioners_efs_nodeselector={'a': 'b'}\nopenshift_provisioners_efs=true").check();
    assert_eq!(
        (efs.findings(), efs.ids().contains(&"provisioners-efs")),
        (vec!["warning no-matching-node:2".to_owned()], false)
    );
}

#[test]
fn fluentds_label_comes_too_late_for_elasticsearch_but_not_for_a_pod_that_waits() {
    let selects = |variable: &str| {
        usual(
            "3.10",
            &format!("{variable}={{'logging-infra-fluentd': 'true'}}\nopenshift_logging_install_logging=true"),
        )
        .check()
    };
    selects("openshift_logging_es_nodeselector").says("no-matching-node", "only later, with Fluentd");
    usual(
        "3.10",
        "openshift_hosted_registry_selector=logging-infra-fluentd=true\nopenshift_logging_install_logging=true",
    )
    .check()
    .is_clean();
}

#[test]
fn fluentd_relabels_every_node_unless_its_hosts_are_listed() {
    let variables = "openshift_logging_fluentd_nodeselector={'region': 'infra'}\nopenshift_logging_install_logging=true\nosm_default_node_selector=region=primary";
    let report = usual("3.9", variables).check();
    assert_eq!((report.stranded(), report.rules()), (vec!["apps"], vec!["no-matching-node", "overwritten-label"]));
    report.says("no-matching-node", "Fluentd has replaced region=primary with region=infra");
    usual("3.9", &format!("{variables}\nopenshift_logging_fluentd_hosts=['i1']")).check().is_clean();
    assert_eq!(
        usual("3.9", "openshift_logging_install_logging=true\nopenshift_logging_fluentd_hosts=[]").check().stranded(),
        ["logging-fluentd"]
    );
}

#[test]
fn glusterfs_labels_its_hosts_and_needs_each_of_them() {
    let check = |variables| {
        Project::with_hosts(&hosts("3.11", variables, &format!("{GROUPED}\n[glusterfs_registry]\ni1\nn[1:2]"))).check()
    };
    assert_eq!(
        check("openshift_storage_glusterfs_registry_name=r").labels("i1"),
        json!({INFRA: "true", "glusterfs": "r-host"})
    );
    let inheriting = check("openshift_storage_glusterfs_use_default_selector=true");
    assert_eq!(
        (inheriting.stranded(), &inheriting.workload("glusterfs-registry")["placed"]),
        (vec!["glusterfs-registry"], &json!(2))
    );
}

#[test]
fn on_3_10_the_monitoring_selector_is_only_asserted() {
    assert_eq!(
        usual("3.10", "openshift_monitoring_deploy=true").check().workload("cluster-monitoring")["selector"],
        json!({})
    );
}

#[test]
fn a_cure_names_the_setting_that_is_in_force() {
    let json = r#"openshift_builddefaults_json='{"BuildDefaults": {"configuration": {"nodeSelector": {"c": "3"}}}}'"#;
    usual("3.11", json)
        .check()
        .says("no-matching-node", "set `openshift_builddefaults_json.BuildDefaults.configuration.nodeSelector`");
    let relabelled = "openshift_logging_fluentd_nodeselector={'region': 'infra'}\nopenshift_logging_install_logging=true\nosm_default_node_selector=region=primary";
    usual("3.9", relabelled).check().says("no-matching-node", "give Fluentd a label key of its own");
    usual("3.11", "")
        .check_with(&["-e", r#"openshift_console_nodeselector={"a":"b"}"#])
        .says("malformed-selector", "always gives a string, so pass JSON");
}

#[test]
fn a_label_that_one_glusterfs_takes_from_the_other_has_a_line() {
    let nodes = format!("{GROUPED}\n[glusterfs]\nm1\nn[1:2]\n[glusterfs_registry]\ni1\nn[1:2]");
    assert_eq!(Project::with_hosts(&hosts("3.11", "", &nodes)).check().findings(), ["warning overwritten-label:12"]);
}

#[test]
fn glusterfs_points_at_the_flag_that_gives_it_the_default_selector() {
    let variables = "openshift_storage_glusterfs_use_default_selector=true\nosm_default_node_selector=region=infra";
    let report =
        Project::with_hosts(&hosts("3.9", variables, &format!("{LABELLED}\ng[1:3]\n[glusterfs]\ng[1:3]"))).check();
    report.says("selector-conflict", "this gives its project the default selector");
    let help = report.finding("selector-conflict")["help"].as_str().unwrap();
    assert!(help.starts_with("set `openshift_storage_glusterfs_use_default_selector` to false"), "{help}");
    assert!(!help.contains("glusterfs_nodeselector"), "{help}");
}

#[test]
fn a_retired_label_leads_to_the_role_that_took_its_place() {
    let report = usual("3.11", r#"openshift_web_console_nodeselector={"region": "infra"}"#).check();
    report.says("no-matching-node", &format!(r#"to {{"{INFRA}": "true"}}"#));
}
