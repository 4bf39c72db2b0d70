//! Variables that the inventory lacks, and the playbook may have.

use crate::support::*;

const PLAYBOOK: &str = "- hosts: all\n  tasks: []\n";

/// Only the variables beside the playbook give the label that the app selects.
fn repository_with_a_playbook() -> Project {
    Project::new()
        .file("inventory/hosts", KUBESPRAY)
        .file("playbooks/site.yml", PLAYBOOK)
        .file("playbooks/group_vars/kube_node.yml", "node_labels: {pool: apps}")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {pool: apps}"))
}

#[test]
fn what_they_would_change_is_unverified_until_someone_says() {
    let project = repository_with_a_playbook();
    let check = |flags: &[&str]| project.check_paths(&[&["-i", "inventory", "app.yaml"], flags].concat());
    let undecided = check(&[]);
    assert_eq!(undecided.with_status(&["unverified"]), ["Deployment/default/web"]);
    undecided.says("unverified", "--playbook-dir playbooks");
    check(&["--playbook-dir", "playbooks"]).is_clean();
    assert_eq!(check(&["--playbook-dir", "inventory"]).verdict(), "fail");
}

#[test]
fn those_that_change_nothing_leave_the_verdict_alone() {
    let project = repository_with_a_playbook().file("playbooks/group_vars/kube_node.yml", "ntp_enabled: true");
    project.check_paths(&["-i", "inventory"]).is_clean();
    assert_eq!(project.check_paths(&["-i", "inventory", "app.yaml"]).verdict(), "fail");
}

#[test]
fn they_outrank_the_inventorys_and_a_change_to_them_checks_the_target() {
    let target = "[targets.a]\ninventory = ['inventory']\npaths = ['app.yaml']\nplaybook-dir = 'playbooks'\n";
    let project = repository_with_a_playbook()
        .file("inventory/group_vars/kube_node.yml", "node_labels: {pool: other}")
        .file("nodefit.toml", target);
    assert_eq!(project.check_paths(&["--changed", "playbooks/group_vars/kube_node.yml"]).verdict(), "pass");
}

#[test]
fn a_label_that_needs_an_undefined_variable_is_no_pass() {
    let project = Project::with_hosts(KUBESPRAY).file("host_vars/w1.yml", "node_labels: {rack: '{{ rack_name }}'}");
    let report = project.check();
    assert_eq!(report.verdict(), "unverified");
    report.says("unverified", "rack_name");
    project.check_with(&["-e", "rack_name=a"]).is_clean();
}

#[test]
fn what_a_listing_redacts_is_unknown() {
    let listing = r#"{"_meta": {"hostvars": {"c": {}, "w": {"node_labels": {"pool": "$REDACTED$"}}}},
        "kube_control_plane": {"hosts": ["c"]}, "etcd": {"hosts": ["c"]}, "kube_node": {"hosts": ["w"]}}"#;
    let app = deployment("web", 1, "nodeSelector: {pool: apps}");
    let report =
        Project::new().file("list.json", listing).file("app.yaml", app).check_paths(&["list.json", "app.yaml"]);
    assert_eq!(report.verdict(), "unverified");
    assert_eq!(report.with_status(&["unverified"]), ["Deployment/default/web"]);
}

#[test]
fn they_are_found_whatever_the_playbook_is_called_and_two_folders_down() {
    for folder in ["playbooks", "ansible/playbooks"] {
        let project = Project::new()
            .file("inventory/hosts", KUBESPRAY)
            .file(&format!("{folder}/hosts.yml"), "- include: other.yml\n")
            .file(&format!("{folder}/tox.ini"), "[tox]\n")
            .file(&format!("{folder}/group_vars/all.yml"), "node_labels: {a: 'b c'}");
        assert_eq!(project.check_paths(&["-i", "inventory"]).verdict(), "unverified", "{folder}");
    }
}
