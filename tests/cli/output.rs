use crate::support::*;

fn mixed() -> Project {
    let nodes = format!("{GROUPED}\nn3 openshift_node_group_name=node-config-compute openshift_schedulable=false");
    Project::with_hosts(&hosts(
        "3.11",
        "openshift_console_nodeselector={'disk': 'ssd'}\nopenshift_hosted_registry_selector={{ later }}",
        &nodes,
    ))
}

#[test]
fn a_pass_is_one_line() {
    let expected = "pass: hosts: all 10 components fit on 4 nodes (openshift-ansible 3.11 from openshift_release, assuming its last build; node sizes not judged: set nodefit_node_size or pass --facts)\n";
    assert_eq!(usual("3.11", "").run(&["check", "hosts"]).out, expected);
}

#[test]
fn short() {
    insta::assert_snapshot!(mixed().run(&["check", "hosts", "--format", "short"]).out);
}

#[test]
fn json_finding() {
    insta::assert_snapshot!(format!("{:#}", mixed().check().finding("no-matching-node")));
}

#[test]
fn plan() {
    let run = mixed().run(&["plan", "hosts"]);
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.out);
}

#[test]
fn plan_for_one_node() {
    insta::assert_snapshot!(mixed().run(&["plan", "hosts", "--node", "n3"]).out);
    assert_eq!(mixed().run(&["plan", "hosts", "--node", "n9"]).status, 2);
}

#[test]
fn a_long_line_is_cut_to_the_part_at_fault() {
    let padding: String = (0..30).map(|n| format!("{{'name': 'g{n}', 'labels': []}}, ")).collect();
    let groups = format!(
        "openshift_node_groups=[{padding}{{'name': 'g', 'labels': ['{MASTER}=true', '{INFRA}=true', 'zone east']}}, {padding}]"
    );
    let project = Project::with_hosts(&hosts(
        "3.11",
        &groups.replacen("g0", "h", 1).replacen("'g", "'h", 29),
        "m1 openshift_node_group_name=g",
    ));
    insta::assert_snapshot!(project.run(&["check", "hosts"]).out);
}

#[test]
fn colour_is_only_for_terminals_and_users_text_stays_text() {
    let project = Project::with_hosts(&hosts("3.11", "", "m1 openshift_node_group_name=é\x1b[2J"));
    let plain = project.run(&["check", "hosts"]).out;
    assert!(plain.contains(r"there is no node group `é\u{1b}[2J`") && !plain.contains('\x1b'));
    let coloured = project.run(&["check", "hosts", "--color", "always"]).out;
    assert!(coloured.contains("\x1b[31m") && !coloured.contains("\x1b[2J"));
}

#[test]
fn plan_for_manifests() {
    let cluster = two_nodes() + &node("c", "zone: east", "taints: [{key: gpu, effect: NoSchedule}]");
    let app = deployment("big", 1, &requesting("2"))
        + &deployment("east", 1, &format!("nodeSelector: {{zone: east}}\n{}", requesting("1")));
    let project = Project::new().file("all.yaml", cluster + &app);
    insta::assert_snapshot!(
        project.run(&["plan", "all.yaml"]).out + &project.run(&["plan", "all.yaml", "--node", "c"]).out
    );
}

#[test]
fn the_summary_agrees_with_its_counts_and_explains_its_verdict() {
    let (fits, strays) = (|name| deployment(name, 1, "{}"), deployment("stray", 1, "nodeSelector: {zone: north}"));
    let invalid = object("v1", "Namespace", "{name: Shop}", "");
    for (app, expected) in [
        (fits("a"), "1 workload fits on 2 nodes"),
        (fits("a") + &fits("b"), "both workloads fit on 2 nodes"),
        (fits("a") + &fits("b") + &fits("c"), "all 3 workloads fit on 2 nodes"),
        (strays.clone(), "1 workload does not fit on 2 nodes, 1 error"),
        (fits("a") + &strays, "1 of 2 workloads fits on 2 nodes, 1 error"),
        (deployment("a", 1, "schedulerName: other"), "1 workload unverified on 2 nodes"),
        (fits("a") + &invalid, "1 workload fits on 2 nodes, but there is 1 error to mend"),
    ] {
        let summary = format!("{expected} (the cluster may have objects that are not listed)");
        assert_eq!(check_objects(&two_nodes(), &app, &[]).0["summary"], summary);
    }
}

#[test]
fn a_workload_that_fits_at_its_autoscalers_minimum_is_not_told_as_a_failure() {
    let spec = "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 9}";
    let app = deployment("web", 6, &requesting("1"))
        + &object("autoscaling/v2", "HorizontalPodAutoscaler", "{name: web}", spec);
    let printed = Project::new().file("all.yaml", two_nodes() + &app).run(&["check"]).out;
    assert!(
        printed.contains("pass: the current folder: 1 workload fits on 2 nodes in some cases, 1 warning"),
        "{printed}"
    );
}

#[test]
fn a_pod_that_never_starts_on_the_node_that_it_names_is_not_said_to_fit() {
    let claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
    let app = object("v1", "PersistentVolumeClaim", "{name: data}", claim)
        + &deployment("web", 1, "nodeName: a\nvolumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
    let summary = "1 workload does not fit on 2 nodes, 1 error (assuming that all objects are listed)";
    assert_eq!(check_resource(&app).0["summary"], summary);
    assert_eq!(check_resource(&deployment("web", 1, "nodeName: absent")).0["summary"], summary);
}
