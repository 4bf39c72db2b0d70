use crate::support::*;

#[test]
fn settings_that_do_nothing_are_warnings() {
    let cases = [
        ("3.6", "openshift_router_selector=a=b", "ignored-variable"),
        ("3.6", "openshift_logging_install_logging=true", "ignored-variable"),
        ("3.7", "ansible_service_broker_node_selector={'a': 'b'}", "ignored-variable"),
        ("3.9", "openshift_node_group_name=node-config-compute", "ignored-variable"),
        ("3.10", "openshift_node_labels={'a': 'b'}", "ignored-variable"),
        ("3.10", "openshift_cluster_monitoring_operator_install=true", "ignored-variable"),
        ("3.11", "template_service_broker_selector=junk", "ignored-variable"),
        ("3.11", "openshift_web_console_node_selector={'a': 'b'}", "near-miss"),
        ("3.11", "openshift_hosted_ruoter_replicas=2", "near-miss"),
        ("3.9", "openshift_node_lables={'a': 'b'}", "near-miss"),
        ("3.11", "openshift_metrics_install_metrics=true # later", "misread-value"),
        ("3.11", "openshift_metrics_install_metrics=y", "misread-value"),
    ];
    for (release, line, rule) in cases {
        let report = usual(release, line).check();
        assert_eq!((report.verdict(), report.findings()), ("pass", vec![format!("warning {rule}:2")]), "{line}");
    }
}

#[test]
fn real_variables_and_the_users_own_are_no_near_misses() {
    let variables =
        "openshift_logging_storage_create_pvc=true\nopenshift_descheduler_node_selectors=a=b\ndefault_selector=a=b
        openshift_hosted_infra_nodeselector=\nopenshift_hosted_router_selector={{ openshift_hosted_infra_nodeselector }}
        openshift_logging_install_logging=${LOGGING}";
    usual("3.11", variables).check().is_clean();
}

#[test]
fn a_slip_in_one_nodes_label_warns_though_others_match() {
    let nodes = format!("{LABELLED}\ni2 openshift_node_labels=\"{{'region': 'Infra'}}\"");
    assert_eq!(Project::with_hosts(&hosts("3.9", "", &nodes)).check().findings(), ["warning near-miss:13"]);
}

#[test]
fn a_selector_that_the_first_master_does_not_see_is_ignored() {
    let report =
        Project::with_hosts(&hosts("3.11", "", &format!("{GROUPED} openshift_hosted_router_selector=a=b"))).check();
    assert_eq!(report.findings(), ["warning ignored-variable:12"]);
}

#[test]
fn an_override_is_reported_only_where_it_causes_the_error() {
    let good = "openshift_hosted_router_selector=region=infra";
    let from_file = usual("3.9", good).file("group_vars/all.yml", "openshift_hosted_router_selector: a=b").check();
    assert_eq!(from_file.findings(), ["error no-matching-node:1", "warning overridden-setting:1"]);
    assert_eq!(from_file.finding("overridden-setting")["related"][0]["line"], 2);
    let listed_again =
        Project::with_hosts(&hosts("3.9", "", &format!("{LABELLED}\ni1 openshift_node_labels={{}}"))).check();
    assert_eq!(listed_again.findings()[1], "warning overridden-setting:13");

    usual("3.9", &format!("openshift_hosted_router_selector=a=b\n{good}")).check().is_clean();
    assert_eq!(
        usual("3.9", "openshift_hosted_router_selector=a=b\nopenshift_hosted_router_selector=c=d").check().rules(),
        ["no-matching-node"]
    );
    assert_eq!(
        usual("3.9", good).check_with(&["-e", "openshift_hosted_router_selector=a=b"]).rules(),
        ["no-matching-node"]
    );
}

#[test]
fn a_comment_above_silences_only_the_rule_that_it_names() {
    let check = |comment: &str| usual("3.11", &format!("{comment}\nopenshift_hosted_router_selector=a=b")).check();
    let silenced = check("# nodefit: ignore[near-miss, no-matching-node] labelled by hand later");
    silenced.is_clean();
    assert!(silenced.0["summary"].as_str().unwrap().contains("1 ignored finding"));
    assert_eq!(check("# nodefit: ignore[near-miss]").verdict(), "fail");
    assert_eq!(check("# nodefit: ignore[no-matching-node]\nother=1").verdict(), "fail");
    let in_yaml = "# nodefit: ignore[no-matching-node]\nopenshift_console_nodeselector:\n  a: b\n";
    usual("3.11", "").file("group_vars/OSEv3.yml", in_yaml).check().is_clean();
}

#[test]
fn strict_fails_on_a_warning_or_a_doubt() {
    for (line, status) in
        [("", 0), ("template_service_broker_selector={}", 1), ("openshift_hosted_router_selector={{ x }}", 1)]
    {
        let project = usual("3.11", line);
        assert_eq!(
            [project.run(&["check", "hosts"]).status, project.run(&["check", "hosts", "--strict"]).status],
            [0, status]
        );
    }
}

#[test]
fn a_misspelt_group_is_named() {
    let report = Project::with_hosts(&hosts("3.11", "", GROUPED).replace("masters", "Masters")).check();
    assert_eq!(report.findings(), ["warning near-miss:7", "note unverified:null"]);
}

#[test]
fn characters_pasted_from_a_web_page_are_named() {
    usual("3.9", "template_service_broker_selector={'region':\u{a0}'infra'}")
        .check()
        .says("malformed-selector", "a no-break space");
    usual("3.9", "openshift_hosted_router_selector=“region=infra”").check().says("malformed-selector", "a curly quote");
}

#[test]
fn an_override_is_found_beneath_another() {
    let lines = ["region=infra", "a=b", "c=d"]
        .map(|selector| format!("openshift_hosted_router_selector={selector}"))
        .join("\n");
    assert_eq!(usual("3.9", &lines).check().finding("overridden-setting")["related"][0]["line"], 2);
}
