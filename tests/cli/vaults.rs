//! What a vaulted file of variables leaves uncertain while it is locked.

use serde_json::json;

use crate::support::*;

const LOCKED: &str = include_str!("fixtures/variables.vault");
const KUBESPRAY: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw1\nw2\n[bastion]\nb\n";
const ROUTER: &str = "openshift_hosted_router_selector";

#[test]
fn a_locked_file_is_one_note_that_names_both_ways_out() {
    let project = usual("3.11", "").file("group_vars/all/vault", LOCKED).file("group_vars/nodes", LOCKED);
    let report = project.check();
    assert_eq!((report.verdict(), report.rules()), ("unverified", vec!["locked-vault"]));
    assert_eq!(report.with_status(&["unverified"]), report.ids());
    report.says("locked-vault", "--vault-password-file");
    report.says("locked-vault", "vaults-hold-only-secrets = true");
    assert!(project.run(&["drill", "hosts"]).out.contains("unverified: "));
}

#[test]
fn an_error_that_the_vault_could_undo_is_a_warning_with_no_fix() {
    let project = usual("3.11", &format!("{ROUTER}=node-role.kubernetes.io/infar=true"));
    assert_ne!(project.check().finding("no-matching-node")["fix"], json!([]));
    let report = project.file("group_vars/all.yml", LOCKED).check();
    assert_eq!(report.findings(), ["warning no-matching-node:2", "note locked-vault:1"]);
    assert_eq!(report.finding("no-matching-node")["fix"], json!([]));
    assert_eq!(report.workload("router")["status"], "unverified");
}

#[test]
fn what_outranks_the_vault_stays_an_error() {
    let malformed = "node_labels: {a: 'b c'}";
    let verdict = |vault: &str, variables: &str| {
        Project::with_hosts(KUBESPRAY).file(vault, LOCKED).file(variables, malformed).check().verdict().to_owned()
    };
    assert_eq!(verdict("group_vars/all.yml", "host_vars/w1.yml"), "fail");
    assert_eq!(verdict("host_vars/w2.yml", "host_vars/w1.yml"), "fail");
    assert_eq!(verdict("host_vars/w1/a.yml", "host_vars/w1/b.yml"), "fail");
    assert_eq!(verdict("host_vars/w1/b.yml", "host_vars/w1/a.yml"), "unverified");
    assert_eq!(verdict("group_vars/kube_node.yml", "group_vars/all.yml"), "fail", "the control plane has it too");
    assert_eq!(verdict("group_vars/k8s_cluster.yml", "group_vars/all.yml"), "unverified");
    let project = Project::with_hosts(KUBESPRAY).file("vault.yml", LOCKED).file("host_vars/w1.yml", malformed);
    assert_eq!(project.check_with(&["-e", "@vault.yml"]).verdict(), "unverified");
}

#[test]
fn a_vault_reaches_only_its_own_hosts() {
    Project::with_hosts(KUBESPRAY).file("host_vars/b.yml", LOCKED).check().is_clean();
    let app = deployment("any", 1, "{}") + &deployment("gpu", 1, "nodeSelector: {pool: gpu}");
    let project = Project::with_hosts(KUBESPRAY).file("host_vars/w1.yml", LOCKED).file("app.yaml", app);
    let report = project.check_with(&["app.yaml"]);
    assert_eq!(report.workload("Deployment/default/any")["status"], "fits");
    assert_eq!(report.workload("Deployment/default/gpu")["status"], "unverified");
    assert_eq!(report.rules(), ["no-matching-node", "locked-vault"]);
}

#[test]
fn a_vault_is_not_supposed_to_switch_assertions_off() {
    let project = Project::with_hosts(&KUBESPRAY.replace("[etcd]\nc", "[etcd]\nc\nw1")).file("group_vars/all", LOCKED);
    assert_eq!(project.check().findings()[0], "error installer-check:3");
    let project = usual("3.11", "openshift_hostname=a").file("group_vars/all", LOCKED);
    assert_eq!(project.check().findings()[0], "error installer-check:2");
}
