use crate::support::*;

const LOOKUP: &str = "{{ lookup('env', 'X') }}";

#[test]
fn only_what_depends_on_an_unknown_is_unverified() {
    let project = usual(
        "3.11",
        &format!("openshift_hosted_router_selector={{{{ edge }}}}\nunrelated={LOOKUP}\nloop={{{{ loop }}}}"),
    );
    let report = project.check();
    assert_eq!((report.verdict(), report.with_status(&["unverified"])), ("unverified", vec!["router"]));
    assert_eq!(report.findings(), ["note unverified:2"]);
    report.says("unverified", "-e edge=VALUE");
    project.check_with(&["-e", &format!("edge={INFRA}=true")]).is_clean();
}

#[test]
fn a_known_term_that_fails_is_an_error_beside_an_unknown_one() {
    let report =
        usual("3.9", &format!("template_service_broker_selector={{'region': \"{LOOKUP}\", 'a': 'b'}}")).check();
    assert_eq!(report.findings(), ["error no-matching-node:2"]);
}

#[test]
fn an_unknown_label_value_leaves_other_keys_certain() {
    let groups = format!(
        "openshift_node_groups=[{{'name': 'g', 'labels': ['{MASTER}=true', '{INFRA}=true', \"zone={LOOKUP}\"]}}]"
    );
    let check = |selector| {
        Project::with_hosts(&hosts(
            "3.11",
            &format!("{groups}\nosm_default_node_selector={selector}"),
            "m1 openshift_node_group_name=g",
        ))
        .check()
    };
    assert_eq!(
        [check("zone=a").verdict(), check("rack=a").verdict(), check("").verdict()],
        ["unverified", "fail", "pass"]
    );
}

#[test]
fn a_component_that_may_be_off_cannot_fail() {
    let variables = format!(
        "openshift_metrics_heapster_nodeselector={{'a': 'b'}}\nopenshift_metrics_hawkular_nodeselector=a=b\nopenshift_metrics_install_metrics={LOOKUP}"
    );
    let report = usual("3.9", &variables).check();
    assert_eq!(report.findings(), ["warning malformed-selector:3", "warning no-matching-node:2", "note unverified:4"]);
}

#[test]
fn an_unknown_count_matters_only_where_pods_cannot_share_a_node() {
    usual("3.11", &format!("openshift_hosted_registry_replicas={LOOKUP}")).check().is_clean();
    assert_eq!(
        usual("3.11", &format!("openshift_hosted_router_replicas={LOOKUP}")).check().with_status(&["unverified"]),
        ["router"]
    );
}

#[test]
fn a_check_of_the_installers_that_rests_on_an_unknown_is_unverified() {
    let report = usual("3.11", &format!("openshift_logging_storage_kind={LOOKUP}")).check();
    assert_eq!((report.verdict(), report.findings()), ("unverified", vec!["note unverified:2".to_owned()]));
}

#[test]
fn cloud_labels_are_unknown_and_host_names_are_likely() {
    let check = |selector: &str, more: &str| {
        usual("3.9", &format!("openshift_hosted_registry_selector={selector}\n{more}")).check()
    };
    let zone = "failure-domain.beta.kubernetes.io/zone=a";
    assert_eq!(
        [check(zone, "openshift_cloudprovider_kind=aws\nopenshift_clusterid=a").verdict(), check(zone, "").verdict()],
        ["unverified", "fail"]
    );
    assert_eq!(check("kubernetes.io/hostname=i1", "").findings(), ["note assumed-label:2"]);
    assert_eq!(check("kubernetes.io/hostname=other", "").verdict(), "unverified");
    assert_eq!(check("kubernetes.io/hostname=other", "openshift_hostname={{ inventory_hostname }}").verdict(), "fail");
}

#[test]
fn without_hosts_nothing_is_an_error() {
    let report = Project::with_hosts("[OSEv3:children]\nmasters\nnodes\n[masters]\n[nodes]")
        .file(
            "group_vars/OSEv3.yml",
            "openshift_release: v3.11\nopenshift_node_labels: {}\nopenshift_hosted_router_selector: junk",
        )
        .check();
    assert_eq!((report.verdict(), report.with_status(&["unverified"]).len()), ("unverified", 10));
    assert_eq!(Project::with_hosts("").check().verdict(), "unverified");
}

#[test]
fn a_cycle_is_an_error_at_its_line() {
    let report =
        usual("3.11", "openshift_hosted_router_selector={{ a }}\na={{ openshift_hosted_router_selector }}").check();
    assert_eq!(report.findings(), ["error template-cycle:2"]);
    assert_eq!(report.finding("template-cycle")["related"][0]["line"], 3);
}

#[test]
fn a_template_that_reads_a_roles_default_is_unknown_whatever_its_own_default() {
    let report = usual(
        "3.11",
        "openshift_hosted_registry_selector={{ openshift_hosted_router_selector | default('region=infra') }}",
    )
    .check();
    assert_eq!((report.verdict(), report.with_status(&["unverified"])), ("unverified", vec!["registry"]));
}

#[test]
fn a_check_that_may_be_skipped_is_unverified() {
    assert_eq!(
        usual("3.11", &format!("skip_sanity_checks={LOOKUP}\nopenshift_hostname=a")).check().findings(),
        ["note unverified:2"]
    );
}

#[test]
fn a_folder_of_files_that_ansible_skips_says_so() {
    Project::new()
        .file("hosts/a.ini", hosts("3.11", "", GROUPED))
        .file("hosts/b.ini", hosts("3.11", "", GROUPED))
        .check()
        .says("unverified", "it skips those ending in .ini");
}
