//! Which `ansible.cfg` belongs to an inventory, and how it is read.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// The label that the app selects is there only if mappings merge.
fn needs_merging(folder: &str) -> Project {
    Project::new()
        .file(&format!("{folder}inventory/hosts"), KUBESPRAY)
        .file(&format!("{folder}inventory/group_vars/all.yml"), "node_labels: {pool: apps}")
        .file(&format!("{folder}inventory/group_vars/kube_node.yml"), "node_labels: {disk: ssd}")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {pool: apps}"))
}

fn verdict(project: &Project, inventory: &str) -> String {
    project.check_paths(&["-i", inventory, "app.yaml"]).verdict().to_owned()
}

#[test]
fn it_is_read_as_pythons_parser_reads_it() {
    let with = |text: &str| verdict(&needs_merging("").file("ansible.cfg", text), "inventory");
    for text in [
        "[defaults]\nHash_Behaviour = merge\n",
        "[defaults]\n  forks = 5\n  hash_behaviour: merge\n",
        "[defaults]\r\nhash_behaviour = merge\t; on purpose\r\n",
        "[defaults] ; see [other]\nhash_behaviour = merge\n",
        "[DEFAULT]\nhash_behaviour = merge\n[defaults]\n",
    ] {
        assert_eq!(with(text), "pass", "{text}");
    }
    for text in ["[Defaults]\nhash_behaviour = merge\n", "[defaults]\nforks = 5\n  hash_behaviour = merge\n"] {
        assert_eq!(with(text), "fail", "{text}");
    }
}

#[test]
fn what_ansible_refuses_is_named_with_its_line() {
    for (text, fault) in [("forks = 5\n", "line 1 stands before any"), ("[defaults]\n\nforks\n", "line 3 has no `=`")] {
        let run = needs_merging("").file("ansible.cfg", text).run(&["check", "-i", "inventory"]);
        assert!(run.status == 2 && run.err.contains("ansible.cfg") && run.err.contains(fault), "{}", run.err);
    }
}

#[test]
fn a_path_may_name_the_current_folder_and_the_environment() {
    for path in ["{{CWD}}/inventory", "$PLACE/hosts", "${PLACE}"] {
        let project = needs_merging("").file("ansible.cfg", format!("[defaults]\ninventory = {path}\n"));
        let run = finish(project.command().env("PLACE", "inventory").args(["check", "--format=json"]));
        assert_eq!(Report::of(run).verdict(), "pass", "{path}");
    }
}

#[test]
fn the_files_that_it_hides_are_not_read() {
    let project = || needs_merging("").file("inventory/artifacts/admin.conf", "[etcd]\nanother\n");
    assert_eq!(project().check_paths(&["-i", "inventory"]).verdict(), "fail");
    for text in [
        "[inventory]\nignore_patterns = artifacts, credentials\n",
        "[defaults]\ninventory_ignore_patterns = ^art\n",
        "[inventory]\nignore_extensions = .conf\n",
    ] {
        project().file("ansible.cfg", text).check_paths(&["-i", "inventory"]).is_clean();
    }
}

#[test]
fn an_inventory_in_a_subfolder_takes_that_folders_settings() {
    let merging = "[defaults]\nhash_behaviour = merge\n";
    assert_eq!(verdict(&needs_merging("ops/").file("ops/ansible.cfg", merging), "ops/inventory"), "pass");
    assert_eq!(verdict(&needs_merging("ops/").file("other/ansible.cfg", merging), "ops/inventory"), "fail");
    let names_it = format!("{merging}inventory = ../inventory\n");
    assert_eq!(verdict(&needs_merging("ops/").file("ops/playbooks/ansible.cfg", names_it), "ops/inventory"), "pass");
    let nearer = needs_merging("ops/").file("ansible.cfg", merging).file("ops/ansible.cfg", "[defaults]\n");
    assert_eq!(verdict(&nearer, "ops/inventory"), "fail");
}

#[test]
fn one_in_a_folder_that_all_may_write_to_is_passed_over() {
    let project = needs_merging("").file("ansible.cfg", "[defaults]\nhash_behaviour = merge\n");
    fs::set_permissions(project.path(""), fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(verdict(&project, "inventory"), "fail");
}
