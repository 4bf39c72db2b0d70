use serde_json::json;

use crate::support::*;

#[test]
fn up_to_3_7_masters_are_unschedulable_and_no_role_is_given() {
    let report = usual("3.7", "").check();
    report.is_clean();
    assert_eq!(
        [report.labels("m1"), report.labels("n1")],
        [json!({"openshift-infra": "apiserver"}), json!({"region": "primary"})]
    );
    assert_eq!([&report.node("m1")["schedulable"], &report.node("n1")["schedulable"]], [false, true]);
    assert_eq!(usual("3.7", "openshift_scheduleable=yes").check().node("m1")["schedulable"], true);
}

#[test]
fn on_3_9_one_term_of_the_infra_selector_withholds_the_compute_role() {
    let nodes = "m1\ni1 openshift_node_labels=\"{'region': 'infra', 'zone': 'a'}\"\nhalf openshift_node_labels=\"{'zone': 'a'}\"\nn1";
    let report =
        Project::with_hosts(&hosts("3.9", "openshift_hosted_infra_selector=region=infra,zone=a", nodes)).check();
    assert_eq!(
        ["m1", "half", "n1"].map(|host| report.labels(host)),
        [json!({MASTER: "true"}), json!({"zone": "a"}), json!({COMPUTE: "true"})]
    );
}

#[test]
fn a_lone_host_is_a_compute_node_from_3_9_23() {
    let project = Project::with_hosts(&hosts("3.9", "", r#"m1 openshift_node_labels="{'region': 'infra'}""#));
    project.check_build("3.9.23").is_clean();
    assert_eq!(project.check_build("3.9.22").stranded(), ["ansible-service-broker", "apps"]);
}

#[test]
fn node_labels_win_over_the_kubelets_and_are_written_as_python_does() {
    let variables = "openshift_node_kubelet_args={'node-labels': ['a=1,b=1']}\nopenshift_node_labels=\"{'b': True}\"";
    assert_eq!(
        Project::with_hosts(&hosts("3.7", variables, "m1\nn1")).check().labels("n1"),
        json!({"a": "1", "b": "True"})
    );
}

#[test]
fn malformed_node_labels_are_one_error_and_strand_nothing() {
    for written in ["{region:infra}", "region=infra", "\"{'region': 'a b'}\""] {
        let nodes = LABELLED.replace("\"{'region': 'primary'}\"", written);
        assert_eq!(
            Project::with_hosts(&hosts("3.9", "", &nodes)).check().findings(),
            ["error malformed-label:12"],
            "{written}"
        );
    }
}

#[test]
fn node_groups_give_every_label_from_3_10() {
    let nodes = "m1 openshift_node_group_name=node-config-all-in-one-crio";
    let project = Project::with_hosts(&hosts("3.10", "openshift_crio_docker_gc_node_selector={'rt': 'x'}", nodes));
    assert_eq!(project.check().labels("m1"), json!({MASTER: "true", INFRA: "true", COMPUTE: "true", "rt": "x"}));
    assert_eq!(project.check_build("3.10.49").rules(), ["unknown-node-group"]);
}

#[test]
fn a_missing_or_misspelt_group_is_an_error_that_strands_nothing() {
    let misspelt = Project::with_hosts(&hosts("3.11", "", &GROUPED.replace("config-infra", "config-infar"))).check();
    assert_eq!((misspelt.findings(), misspelt.stranded()), (vec!["error unknown-node-group:11".to_owned()], vec![]));
    misspelt.says("unknown-node-group", "did you mean `node-config-infra`?");
    Project::with_hosts(&hosts("3.11", "", &format!("{GROUPED}\nbare")))
        .check()
        .says("unknown-node-group", "bare has no `openshift_node_group_name`");
}

#[test]
fn node_groups_are_checked_as_the_installer_does() {
    let roles = format!("{{'name': 'g', 'labels': ['{MASTER}=true', '{INFRA}=true', '{COMPUTE}=true']}}");
    let check = |groups: String| {
        Project::with_hosts(&hosts(
            "3.11",
            &format!("openshift_node_groups={groups}"),
            "m1 openshift_node_group_name=g",
        ))
        .check()
    };
    check(format!("[{roles}, {{'name': 'unused', 'labels': ['no equals']}}]")).is_clean();
    let cases = [
        (format!("\"[{roles}]\""), "must be a list of node groups"),
        (format!("[{roles}, {roles}]"), "is defined twice"),
        (format!("[{roles}, {{'name': 'h'}}]"), "has no `labels`"),
        (format!("[{roles}, {{'name': 'h', 'labels': 'a=b'}}]"), "write the labels as ['a=b']"),
        (format!("[{}]", roles.replace("', 'node-role", ",node-role")), "joined to other labels, it does not count"),
    ];
    for (groups, text) in cases {
        check(groups).says("installer-check", text);
    }
    assert_eq!(check(format!("[{}]", roles.replace("']", "', 'oops']"))).findings(), ["error malformed-label:2"]);
}

#[test]
fn a_scale_up_adds_nodes_and_checks_only_their_groups() {
    let nodes = format!(
        "{}\n[new_nodes]\nfresh openshift_node_group_name=node-config-compute",
        GROUPED.replace("n[1:2] openshift_node_group_name=node-config-compute", "old")
    );
    let report = Project::with_hosts(&hosts("3.11", "", &nodes)).check();
    report.is_clean();
    assert_eq!(report.labels("fresh"), json!({COMPUTE: "true"}));
}

#[test]
fn a_node_is_named_in_lower_case_by_its_override_or_short_on_gce() {
    assert_eq!(
        usual("3.9", "openshift_hostname={{ inventory_hostname }}.Example.com").check().node("i1")["name"],
        "i1.example.com"
    );
    let on_gce = Project::with_hosts(&hosts("3.9", "openshift_cloudprovider_kind=gce", "m1\nn.c.internal")).check();
    assert_eq!(on_gce.node("n.c.internal")["labels"]["kubernetes.io/hostname"], "n");
}

#[test]
fn masters_and_storage_hosts_must_be_nodes() {
    let without_master = hosts("3.11", "", "x openshift_node_group_name=node-config-all-in-one");
    assert_eq!(Project::with_hosts(&without_master).check().findings(), ["error host-not-a-node:8"]);
    let storage =
        |variables| Project::with_hosts(&hosts("3.11", variables, &format!("{GROUPED}\n[glusterfs]\nn[1:3]"))).check();
    storage("").says("host-not-a-node", "n3 is in [glusterfs], but not in [nodes]");
    storage("openshift_storage_glusterfs_is_native=false").is_clean();
}

#[test]
fn the_release_is_told_from_the_first_hint_that_gives_one() {
    let summary = |variables: &str, nodes, args: &[&str]| {
        let text = hosts("X", variables, nodes);
        Project::with_hosts(&text).check_with(args).0["summary"]
            .as_str()
            .unwrap()
            .split(['(', ';'])
            .nth(1)
            .unwrap()
            .to_owned()
    };
    let cases = [
        (
            summary("openshift_image_tag=latest\nopenshift_pkg_version=-3.7.2", LABELLED, &[]),
            "3.7 from openshift_pkg_version, assuming its last build",
        ),
        (
            summary("openshift_pkg_version=-3.10", GROUPED, &[]),
            "3.10 from openshift_pkg_version, assuming its last build",
        ),
        (summary("", GROUPED, &[]), "3.11 guessed from its node groups, assuming its last build"),
        (summary("", LABELLED, &[]), "3.9 guessed because it has no node groups, assuming its last build"),
        (summary("openshift_image_tag=v3.7.1", LABELLED, &["--release", "3.6"]), "3.6, assuming its last build"),
        (
            summary("", LABELLED, &["--installer-version", "openshift-ansible-3.9.14-1.git.3.c62bc34.el7.noarch"]),
            "3.9.14-1",
        ),
    ];
    for (got, expected) in cases {
        assert_eq!(got, format!("openshift-ansible {expected}"));
    }
}

#[test]
fn a_release_that_nodefit_does_not_know_is_not_judged() {
    let project = usual("3.5", "");
    assert_eq!((project.check().verdict(), project.check().rules()), ("unverified", vec!["unverified"]));
    assert_eq!(project.run(&["check", "hosts", "--release", "4.1"]).status, 2);
}

#[test]
fn up_to_3_9_the_service_catalog_needs_the_first_master_as_a_node() {
    let variables = "openshift_web_console_install=false\nopenshift_service_catalog_nodeselector={'region': 'infra'}";
    let check = |more: &str| {
        Project::with_hosts(&hosts("3.9", &format!("{variables}\n{more}"), &LABELLED.replace("m1\n", ""))).check()
    };
    assert_eq!(check("").findings(), ["error host-not-a-node:10"]);
    check("openshift_enable_service_catalog=false").is_clean();
}
