//! Objects that are given twice, in part, or under a wrong name.

use crate::support::*;

#[test]
fn a_manifest_of_a_node_or_a_namespace_only_adds_to_it() {
    let label = object("v1", "Node", "{name: a, labels: {disk: ssd}}", "");
    let web = |cpu| deployment("web", 1, &format!("nodeSelector: {{zone: east, disk: ssd}}\n{}", requesting(cpu)));
    check_objects(&two_nodes(), &(label.clone() + &web("1")), &[]).is_clean();
    assert_eq!(check_objects(&two_nodes(), &(label + &web("3")), &[]).rules(), ["insufficient-resources"]);

    let dumped =
        object("v1", "Namespace", "{name: default, uid: u, annotations: {openshift.io/node-selector: a=b}}", "");
    let app = object("v1", "Namespace", "{name: default}", "") + &deployment("web", 1, "{}");
    assert_eq!(check_objects(&(two_nodes() + &dumped), &app, &[]).rules(), ["no-matching-node"]);
}

#[test]
fn a_workload_that_another_hides_is_a_warning() {
    let (lost, kept) = (deployment("web", 1, "nodeSelector: {a: b}"), deployment("web", 1, "{}"));
    assert_eq!(check_objects(&two_nodes(), &(lost.clone() + &kept), &[]).findings(), ["warning not-read:3"]);
    assert_eq!(
        check_objects(&two_nodes(), &(lost.replace("---\n", "") + &kept), &[]).findings(),
        ["warning not-read:2"]
    );
}

#[test]
fn a_slip_in_the_kind_or_the_group_is_an_error() {
    let check = |right, wrong| check_objects(&two_nodes(), &deployment("web", 1, "{}").replace(right, wrong), &[]);
    assert_eq!(check("Deployment", "deployment").findings(), ["error invalid-object:2"]);
    assert_eq!(check("apps/v1", "app/v1").findings(), ["error invalid-object:1"]);
    assert_eq!(check("{name: web}", "{}").findings(), ["error invalid-object:3"]);
    assert_eq!(check("apps/v1", "extensions/v1beta1").findings(), ["warning invalid-object:1"]);
}

#[test]
fn a_patch_that_is_found_in_a_folder_is_unverified() {
    let project =
        Project::new().file("repo/scale.yaml", object("apps/v1", "Deployment", "{name: web}", "spec: {replicas: 2}"));
    assert_eq!(project.check_paths(&["repo"]).findings(), ["note unverified:3"]);
    assert_eq!(project.check_paths(&["repo/scale.yaml"]).verdict(), "fail");
}

#[test]
fn a_workload_dumped_to_its_own_file_keeps_its_pods_until_it_is_edited() {
    let owner = "ownerReferences: [{kind: StatefulSet, name: db}]";
    let cluster = node("a", "", "unschedulable: true")
        + &object("v1", "Pod", &format!("{{name: db-0, {owner}}}"), "spec: {nodeName: a}");
    let dumped = |pod| workload("StatefulSet", "db", 1, pod).replace("{name: db}", "{name: db, uid: u}");
    check_objects(&cluster, &dumped("{}"), &[]).is_clean();
    assert_eq!(check_objects(&cluster, &dumped(&requesting("1")), &[]).verdict(), "fail");
}
