use serde_json::{Value, json};

use crate::support::*;

fn verdicts(project: &Project, args: &[&str]) -> Value {
    let run = project.run(&[&["check", "--format", "json"], args].concat());
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    report["targets"].as_array().unwrap().iter().map(|target| json!([target["name"], target["verdict"]])).collect()
}

#[test]
fn a_folder_gives_a_target_for_each_of_the_installers_inventories() {
    let (good, bad) = (hosts("3.11", "", GROUPED), hosts("3.11", "osm_default_node_selector=a=b", GROUPED));
    let project = Project::new()
        .file("env/prod.ini", &good)
        .file("env/test.ini", &bad)
        .file("lab/hosts", good.replace("\n[masters]", "\n[masters]\nm1 oops"))
        .file("k3s/hosts", "[masters]\nm1\n[nodes]\nn1")
        .file("README.md", &bad)
        .file("hosts.j2", &bad)
        .file("make-hosts", format!("#!/bin/sh\ncat <<END\n{bad}END"))
        .file("config.yml", format!("data:\n  text: |\n    {}", bad.replace('\n', "\n    ")))
        .file(".gitignore", "build/")
        .file("build/hosts", &bad);
    assert_eq!(
        verdicts(&project, &[]),
        json!([["env/prod.ini", "pass"], ["env/test.ini", "fail"], ["lab/hosts", "fail"]])
    );
}

#[test]
fn the_parts_of_one_inventory_are_checked_together() {
    let project = Project::new()
        .file("inv/1-hosts", format!("[masters]\nm1\n[nodes]\n{GROUPED}"))
        .file("inv/2-vars", "[OSEv3:children]\nmasters\nnodes\n[OSEv3:vars]\nopenshift_release=v3.11");
    assert_eq!(verdicts(&project, &["inv"]), json!([["inv/1-hosts, inv/2-vars", "pass"]]));
    assert_eq!(verdicts(&project, &["-i", "inv"]), json!([["inv", "pass"]]));
    assert_eq!(verdicts(&project.file("ansible.cfg", "[defaults]\ninventory=inv"), &[]), json!([["inv", "pass"]]));
}

#[test]
fn a_named_file_that_ansible_gives_up_on_is_an_error_beside_a_good_one() {
    let report = usual("3.11", "").file("more", "[g]\nh oops").check_with(&["-i", "more"]);
    assert_eq!(report.findings(), ["error invalid-inventory:2"]);
}

#[test]
fn a_dynamic_inventory_is_checked_through_its_listing() {
    let variables = json!({"openshift_node_group_name": {"__ansible_unsafe": "node-config-master-infra"}, "openshift_release": 3.11});
    let listing = json!({"_meta": {"hostvars": {"m1": variables}}, "all": {"children": ["masters", "nodes"]}, "masters": {"hosts": ["m1"]}, "nodes": ["m1"]});
    let report = Report::of(finish(
        Project::new().command().args(["check", "-", "--format=json"]).write_stdin(format!("{listing:#}")),
    ));
    assert_eq!((report.stranded(), report.findings()), (vec!["apps"], vec!["error no-matching-node:5".to_owned()]));
    Project::with_hosts("plugin: aws_ec2")
        .check()
        .says("unverified", "ansible-inventory -i SOURCE --list | nodefit check -");
}

#[test]
fn what_cannot_be_checked_is_status_2() {
    let project = Project::new().file("notes.txt", "nothing here");
    let cases: [(&[&str], &str); 6] = [
        (&["check", "absent"], "cannot read absent"),
        (&["check", "-i", "absent"], "cannot read absent"),
        (&["check", "notes.txt"], "notes.txt does not look like"),
        (&["check"], "nothing to check"),
        (&["check", "--vault-password-file", "absent"], "cannot read absent"),
        (&["check", "--installer-version", "newest"], "expected a version"),
    ];
    for (args, text) in cases {
        let run = project.run(args);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(text), "{args:?}: {}", run.err);
    }
}

#[test]
fn named_nodes_join_the_loose_objects_of_each_folder() {
    let project = Project::new()
        .file("nodes.yaml", two_nodes())
        .file("apps/one/app.yaml", deployment("web", 1, "nodeSelector: {zone: east}"))
        .file("apps/two/app.yml", deployment("web", 1, "nodeSelector: {zone: north}"))
        .file("apps/two/values.yaml", "kind: of nothing")
        .file("apps/chart/Chart.yaml", "apiVersion: v2\nname: chart")
        .file("apps/chart/templates/app.yaml", deployment("web", 1, "nodeSelector: {zone: \"{{ .Values.zone }}\"}"));
    let expected = json!([["apps/one", "pass"], ["apps/two", "fail"], ["apps/chart", "unverified"]]);
    assert_eq!(verdicts(&project, &["apps", "nodes.yaml"]), expected);
    assert_eq!(project.check_paths(&["apps/chart", "nodes.yaml"]).findings(), ["note unverified:2"]);
}

#[test]
fn manifests_beside_an_inventory_get_its_nodes_and_its_project_default() {
    let project =
        usual("3.11", "").file("app.yaml", deployment("web", 2, &format!("nodeSelector: {{{INFRA}: 'true'}}")));
    assert_eq!(project.check_paths(&["."]).counts().last().unwrap(), "Deployment/default/web 2/2");
    let elsewhere = project.check_paths(&["hosts", "app.yaml", "-n", "shop"]);
    assert_eq!(elsewhere.stranded(), ["Deployment/shop/web"]);
    elsewhere.says("no-matching-node", "which its project adds from `osm_default_node_selector`");
}

#[test]
fn named_manifests_take_the_nodes_of_a_folder_that_has_no_workloads() {
    let app = deployment("web", 1, "nodeSelector: {disk: none}");
    let project = Project::new().file("cluster/nodes.yaml", two_nodes()).file("app.yaml", app);
    assert_eq!(project.check_paths(&["cluster", "app.yaml"]).stranded(), ["Deployment/default/web"]);
}

#[test]
fn an_inventory_with_no_sign_of_an_installer_is_unverified_and_never_edited() {
    let texts = [
        "[master]\nm\n[node]\nn\n",
        "[masters]\nm\n[nodes]\nn\n",
        "[masters]\nm\n[workers]\nn\n[all:vars]\nopenshift_cluster_name=four\n",
        "[kube_master]\nm\n[kube_node]\nn\n",
        "[masters]\nm\n[workers]\nn\n[k8s_cluster:children]\nmasters\nworkers\n",
    ];
    for text in texts {
        let project = Project::with_hosts(text);
        let report = project.check_with(&["--fix"]);
        assert_eq!((report.verdict(), report.rules(), report.ids()), ("unverified", vec!["unverified"], vec![]));
        report.says("unverified", "openshift-ansible, by [OSEv3], and Kubespray");
        assert_eq!(std::fs::read_to_string(project.path("hosts")).unwrap(), text);
    }
    assert!(Project::with_hosts(texts[1]).check_with(&["--release", "3.9"]).ids().contains(&"router"));
}

#[test]
fn manifests_beside_such_an_inventory_are_judged_on_the_nodes_given() {
    let project = Project::with_hosts("[web]\nw\n").file("nodes.yaml", two_nodes());
    let project = project.file("app.yaml", deployment("web", 1, "nodeSelector: {zone: north}"));
    assert_eq!(project.check_with(&["nodes.yaml", "app.yaml"]).stranded(), ["Deployment/default/web"]);
}

#[test]
fn what_one_target_adds_to_a_shared_cluster_is_not_seen_by_the_others() {
    let addition = object("v1", "Node", "{name: a, labels: {disk: ssd}}", "");
    let app = deployment("web", 1, "nodeSelector: {disk: ssd}");
    let project = Project::new()
        .file("nodes.yaml", two_nodes())
        .file("first/app.yaml", &app)
        .file("labels/app.yaml", addition + &app)
        .file("last/app.yaml", &app);
    assert_eq!(
        verdicts(&project, &["nodes.yaml", "first", "labels", "last"]),
        json!([["first", "fail"], ["labels", "pass"], ["last", "fail"]])
    );
}

#[test]
fn configured_targets_that_name_one_file_of_nodes_are_judged_apart() {
    let app = deployment("web", 1, "nodeSelector: {disk: ssd}");
    let config = "[targets.a]\npaths = ['nodes.yaml', 'app.yaml']\n[targets.b]\npaths = ['labels.yaml', 'nodes.yaml', 'app.yaml']
        [targets.c]\npaths = ['nodes.yaml', 'labels.yaml', 'app.yaml']\n[targets.d]\npaths = ['app.yaml', 'nodes.yaml']";
    let project = Project::new()
        .file("nodefit.toml", config)
        .file("nodes.yaml", two_nodes())
        .file("labels.yaml", object("v1", "Node", "{name: a, labels: {disk: ssd}}", ""))
        .file("app.yaml", &app);
    assert_eq!(verdicts(&project, &[]), json!([["a", "fail"], ["b", "pass"], ["c", "pass"], ["d", "fail"]]));
}
