//! The fixtures were made by `ansible-vault`, with the password `example`.

use crate::stories::OUTPUTS;
use crate::support::*;

/// Sets `openshift_hosted_router_selector: canary=hidden`, `vault_zone: east` and `db_password: hunter2`.
const VAULTED_FILE: &str = include_str!("fixtures/variables.vault");
/// Gives the router the compute role's selector.
const VAULTED_STRING: &str = include_str!("fixtures/string.yml");

const PASSWORD: [&str; 2] = ["--vault-password-file", "password"];

/// Everything that `check`, `plan` and `drill` can print.
fn every_output(project: &Project, args: &[&str]) -> String {
    OUTPUTS
        .iter()
        .chain([&["plan", "--node=m1"].as_slice()])
        .map(|command| project.run(&[*command, &["-i", "hosts"], args].concat()))
        .map(|run| without_markup(&run.out) + &run.err)
        .collect()
}

/// The HTML page's own markup has words that these tests plant as secrets.
fn without_markup(output: &str) -> String {
    let Some((_, rest)) = output.split_once("<main>") else { return output.to_owned() };
    regex_lite::Regex::new("(?s)</main>.*|<[^>]*>").unwrap().replace_all(rest, "").into_owned()
}

#[test]
fn a_vaulted_string_is_unknown_until_its_password_is_given() {
    let project =
        usual("3.11", "").file("group_vars/all.yml", VAULTED_STRING).file("password", "example\n").file("wrong", "x");
    assert_eq!(project.check().with_status(&["unverified"]), ["router"]);
    project.check_with(&["--vault-password-file", "wrong"]).says("unverified", "is vaulted with another password");
    assert_eq!(project.check_with(&PASSWORD).workload("router")["placed"], 2);
    let from_environment = finish(project.command().env("ANSIBLE_VAULT_PASSWORD_FILE", "password").args([
        "check",
        "hosts",
        "--format=json",
    ]));
    Report::of(from_environment).is_clean();
    project.file("ansible.cfg", "[defaults]\nvault_password_file=password").check().is_clean();
}

#[test]
fn a_vault_of_secrets_still_may_set_what_others_refer_to() {
    let project = |variables| {
        let project = usual("3.11", variables).file("nodefit.toml", "vaults-hold-only-secrets = true");
        project.file("group_vars/all/vault", VAULTED_FILE).file("group_vars/nodes", VAULTED_FILE)
    };
    project("").check().is_clean();
    assert_eq!(project("osm_default_node_selector=a=b").check().stranded(), ["apps"]);
    assert_eq!(
        project("osm_default_node_selector={{ vault_zone | default('a=b') }}").check().with_status(&["unverified"]),
        ["apps"]
    );
    assert_eq!(project("").run(&["inventory", "-i", "hosts"]).status, 1);
    assert_eq!(project("").file("password", "wrong").run(&["check", "hosts", PASSWORD[0], PASSWORD[1]]).status, 2);
}

#[test]
fn decrypted_values_are_checked_and_only_the_inventory_command_prints_them() {
    let project = usual("3.11", "osm_default_node_selector=zone={{ vault_zone }}")
        .file("group_vars/all", VAULTED_FILE)
        .file("password", "example");
    assert_eq!(project.check_with(&PASSWORD).stranded(), ["router", "apps"]);
    let output = every_output(&project, &PASSWORD);
    assert!(output.contains("group_vars/all:1:"));
    assert!(["canary", "hidden", "east", "hunter2"].iter().all(|secret| !output.contains(secret)), "{output}");
    assert!(project.run(&["inventory", "-i", "hosts", PASSWORD[0], PASSWORD[1]]).out.contains("hunter2"));
}

#[cfg(unix)]
#[test]
fn no_script_is_ever_run() {
    let script = "#!/bin/sh\n: > ran\necho example";
    let project = usual("3.11", "")
        .file("group_vars/all.yml", VAULTED_STRING)
        .script("password", script)
        .script("cloud.sh", script);
    project.check_with(&PASSWORD).says("unverified", "password is executable");
    project.check_with(&["-i", "cloud.sh"]).says("unverified", "cloud.sh is a program, which nodefit never runs");
    assert!(!project.path("ran").exists());
}

#[test]
fn secrets_on_and_beside_the_lines_shown_are_masked() {
    let variables = "oreg_auth_password=hunter2\nopenshift_hosted_router_selector=a=b\nopenshift_hosted_registry_selector={{ oreg_auth_password }}";
    let nodes = GROUPED.replace("m1 ", "m1 ansible_ssh_pass='hunter2 x' oddly_named=hunter2 ") + " # hunter2";
    let output = every_output(
        &Project::with_hosts(&hosts("3.11", variables, &nodes)),
        &["-e", "osm_default_node_selector=c=d token=hunter2"],
    );
    assert!(
        output.contains("m1 ansible_ssh_pass=*** oddly_named=*** openshift_node_group_name=node-config-master"),
        "{output}"
    );
    assert!(!output.contains("hunter2"), "{output}");
}

#[test]
fn a_refusal_quotes_no_secret() {
    let texts = [
        "[g]\nh ansible_ssh_pass=one hunter2",
        "[g]\nh ansible_ssh_pass='hunter2",
        "[g]\n[g:vars]\nansible_ssh_pass hunter2",
        "[g]\n[g:vars]\nusers={'a': 'b',\n'admin': 'hunter2'}",
        "[g]\npassword=hunter2[",
        "g:\n  vars:\n    password: hunter2: x",
        "g:\n  vars:\n    password: !hunter2",
        "g:\n  vars:\n    password: *hunter2",
    ];
    for text in texts {
        let output = every_output(&Project::with_hosts(text), &[]);
        assert!(output.contains("invalid-inventory") && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_setting_among_the_hosts_is_an_error_and_no_node() {
    let project = Project::with_hosts(&hosts("3.9", "", &format!("{LABELLED}\nrhsub_pass=hunter2")));
    let report = project.check();
    assert_eq!(
        (report.findings(), report.0["nodes"].as_array().unwrap().len()),
        (vec!["error misread-value:13".to_owned()], 4)
    );
    assert!(!every_output(&project, &[]).contains("hunter2"));
}

#[test]
fn a_secret_in_a_flag_hides_only_itself() {
    let run = usual("3.11", "").run(&["check", "hosts", "-e", "token=hunter2 osm_default_node_selector=a=b"]);
    assert!(run.out.contains("token=*** osm_default_node_selector=a=b"), "{}", run.out);
}

#[test]
fn taints_are_shown_beside_a_masked_password() {
    let worker = r#"w node_labels='{"a": "b"}' ansible_password=hunter2 node_taints='["c=d:NoSchedule"]'"#;
    let project = Project::with_hosts(&format!("[kube_control_plane]\nc\n[kube_node]\n{worker}\n"))
        .file("app.yaml", deployment("web", 1, "nodeSelector: {a: b}"));
    let out = project.run(&["check", "hosts", "app.yaml"]).out;
    assert!(out.contains(r#"ansible_password=*** node_taints='["c=d:NoSchedule"]'"#), "{out}");
}

#[test]
fn a_remote_base_is_shown_without_its_credentials() {
    let base = "resources:\n- https://me:hunter2@git.example.test/base?ref=v1&token=hunter2\n";
    let out = Project::new().file("kustomization.yaml", base).run(&["check"]).out;
    assert!(out.contains("- https://***@git.example.test/base?ref=v1&token=***"), "{out}");
}

#[test]
fn an_address_is_hidden_whole_if_its_credentials_cannot_be_told_apart() {
    for address in
        ["https://me:hunter2#x@h.test/a", "https://me:hunter2/?x@h.test/a", "https://h.test/a?token=x@hunter2"]
    {
        let project = Project::new().file("kustomization.yaml", format!("resources:\n- '{address}'\n"));
        let out = project.run(&["check"]).out;
        assert!(out.contains("the remote resource *** is unverified") && !out.contains("hunter2"), "{out}");
    }
}

#[test]
fn a_password_among_the_labels_is_not_printed() {
    let project = Project::with_hosts("[kube_control_plane]\nc\n[kube_node]\nw\n")
        .file("host_vars/w.yml", "node_labels:\n  passthrough: gpu\n  ansible_password: hunter2\n");
    assert_eq!(project.check().node("w")["labels"]["passthrough"], "gpu");
    assert!(!every_output(&project, &[]).contains("hunter2"));
}

#[test]
fn an_address_that_is_given_for_a_file_is_shown_without_its_login() {
    for flags in [&[][..], &["-i"], &["--config"], &["--profile"]] {
        let run = Project::new().run(&[&["check"], flags, &["https://me:hunter2@example.com/app.yaml"]].concat());
        assert_eq!(run.status, 2);
        assert!(run.err.contains("example.com/app.yaml") && !run.err.contains("hunter2"), "{}", run.err);
    }
}
