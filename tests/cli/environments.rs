//! The example of two environments. `tests/packages/test_three_ways.py` runs it under Ansible and pre-commit.

use serde_json::Value;

use crate::support::*;

/// A copy in which a locked vault may change anything, and with a file for each password.
fn distrusting() -> Project {
    let project = example().file("production.txt", "production-example\n").file("staging.txt", "staging-example\n");
    let settings = std::fs::read_to_string(project.path("nodefit.toml")).unwrap();
    project.file("wrong.txt", "other").file("nodefit.toml", settings.replace("secrets = true", "secrets = false"))
}

fn example() -> Project {
    let project = Project::new();
    let source = repository().join("examples/two-environments");
    assert_eq!(project.shell(&format!("cp -R '{}/.' .", source.display())).status, 0);
    project
}

fn verdicts(project: &Project, flags: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "--format=json"], flags].concat());
    let report: Value = serde_json::from_str(&run.out).expect(&run.err);
    report["targets"].as_array().unwrap().iter().map(|target| target["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn both_pass_without_a_password() {
    assert_eq!(verdicts(&example(), &[]), ["pass", "pass"]);
}

#[test]
fn each_password_opens_its_own_environment() {
    let project = distrusting();
    assert_eq!(verdicts(&project, &[]), ["unverified", "unverified"]);
    assert_eq!(verdicts(&project, &["--vault-id", "production@production.txt"]), ["pass", "unverified"]);
    assert_eq!(verdicts(&project, &["--vault-id", "any@production.txt", "--vault-id=staging.txt"]), ["pass", "pass"]);
}

#[test]
fn a_configured_password_that_is_wrong_or_missing_leaves_its_vault_locked() {
    let project = distrusting().file("passwords/staging", "staging-example");
    assert_eq!(verdicts(&project, &[]), ["unverified", "pass"]);
    assert_eq!(verdicts(&project.file("passwords/production", "other"), &[]), ["unverified", "pass"]);
}

#[test]
fn a_flags_password_that_opens_nothing_is_status_2() {
    let run = distrusting().run(&["check", "--vault-id", "production@wrong.txt"]);
    assert!(run.status == 2 && run.err.contains("wrong.txt does not open"), "{}", run.err);
    let run = distrusting().run(&["check", "--vault-id", "production@prompt"]);
    assert!(run.status == 2 && run.err.contains("does not prompt"), "{}", run.err);
}

#[test]
fn an_ignore_accepts_one_single_point_of_failure_and_no_other() {
    let drill = ["drill", "--target", "production"];
    let accepted = example().run(&drill);
    assert!(accepted.status == 0 && accepted.out.contains("ignored"), "{}", accepted.out);
    let settings = std::fs::read_to_string(example().path("nodefit.toml")).unwrap();
    assert_eq!(example().file("nodefit.toml", settings.replace("awx-postgres-15", "other")).run(&drill).status, 1);
}

#[test]
fn an_inventory_that_is_named_alone_is_told_of_its_target() {
    assert!(example().run(&["check", "-i", "inventory/staging"]).out.contains("--target staging has more to check"));
}

#[test]
fn the_node_that_has_another_value_of_the_label_is_shown() {
    let printed = example().run(&["check", "--target", "production", "-e", "awx_database_disk=nvme"]).out;
    assert!(printed.contains("host_vars/db1.yml:2:3") && printed.contains("db1 has disk=ssd"), "{printed}");
    assert!(printed.contains("each of app1, app2, app3 and db1 lacks the label disk=nvme"), "{printed}");
}
