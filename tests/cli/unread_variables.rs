use crate::support::*;

const HOSTS: &str =
    "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw1\nw2 ansible_host=10.0.0.2\n[edge_nodes]\nw2\n[spare]\n";
const SETTING: &str = "metrics_server_enabled: true\n";
const LABEL: &str = "node_labels: {pool: edge}\n";
const SELECTOR: &str = "metrics_server_enabled: true\nmetrics_server_nodeselector: {pool: edge}\n";

fn cluster() -> Project {
    Project::with_hosts(HOSTS).file("group_vars/k8s_cluster/network.yml", "kube_network_plugin: calico\n")
}

#[test]
fn a_file_that_ansible_does_not_read_is_a_warning_with_its_cure() {
    for (path, why, cure) in [
        ("group_vars/k8s-cluster/addons.yml", "no group is called `k8s-cluster`", "after the group `k8s_cluster`"),
        ("group_vars/workers.yml", "no group is called `workers`", "or add that group"),
        ("group_vars/w1.yml", "no group is called `w1`", "since `w1` is a host"),
        ("host_vars/w2.example.com", "no host is called `w2.example.com`", "after the host `w2`"),
        ("host_vars/10.0.0.2.yml", "no host is called `10.0.0.2`", "after the host `w2`"),
        ("group_vars/k8s_cluster.yml", "k8s_cluster hides it", "move what is in"),
        ("group_vars/all.ini", "because of its ending", "in .yml"),
        ("group_vars/k8s_cluster/addons.yml.txt", "because of its ending", "in .yml"),
        ("groups_vars/all.yml", "its folder is not called `group_vars`", "into `group_vars`"),
    ] {
        let report = cluster().file(path, SETTING).check();
        assert_eq!(report.findings(), ["warning ignored-variable:1"], "{path}");
        report.says("ignored-variable", why);
        report.says("ignored-variable", cure);
    }
}

#[test]
fn a_file_that_loses_nothing_is_passed_over() {
    for (path, text) in [
        ("group_vars/spare.yml", SETTING),
        ("group_vars/calico_rr.yml", LABEL),
        ("group_vars/bastion.yml", LABEL),
        ("host_vars/localhost", SETTING),
        ("host_vars/w1.yml.bak", LABEL),
        ("group_vars/k8s_cluster/addons.yml.example", SETTING),
        ("group_vars/k8s_cluster_old/addons.yml", SETTING),
        ("group_vars/databases.yml", "postgres_port: 5432"),
        ("group_vars/databases.yml", "{ broken"),
        ("group_vars/k8s-cluster.yml", "kube_network_plugin: calico"),
    ] {
        assert_eq!(cluster().file(path, text).check().findings(), [""; 0], "{path}");
    }
}

#[test]
fn a_file_that_something_else_reads_is_passed_over() {
    let project = || cluster().file("host_vars/s2.yml", LABEL).file("group_vars/os_Debian.yml", LABEL);
    assert_eq!(project().check().rules().len(), 2);
    project().file("staging.ini", "[os_Debian]\ns[1:3]\n").check().is_clean();
    project().file("aws_ec2.yml", "plugin: aws_ec2\n").check().is_clean();
    let playbook = "- vars_files: [host_vars/s2.yml]\n  tasks:\n  - group_by: key=os_{{ ansible_os_family }}\n";
    project().file("site.yml", playbook).check().is_clean();
    cluster().file("group_vars/more.yml", SETTING).check_with(&["-e", "@group_vars/more.yml"]).is_clean();
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_read_is_passed_over() {
    let project = cluster();
    std::os::unix::fs::symlink("k8s_cluster", project.path("group_vars/cluster")).unwrap();
    project.check().is_clean();
}

#[test]
fn an_error_names_the_file_only_if_reading_it_would_help() {
    let project = || cluster().file("group_vars/k8s_cluster/addons.yml", SELECTOR);
    for path in ["group_vars/edge-nodes.yml", "group_vars/ingress.yml", "host_vars/W2.yml"] {
        let report = project().file(path, LABEL).check();
        report.says("no-matching-node", "this would match, but Ansible does not read the file");
        report.says("no-matching-node", path.rsplit('/').next().unwrap());
    }
    let report = project().file("group_vars/edge-nodes.yml", "node_labels: {pool: other}").check();
    assert!(!report.finding("no-matching-node").to_string().contains("edge-nodes"));
}

#[test]
fn no_line_of_an_unknown_setting_is_shown() {
    let project = cluster()
        .file("group_vars/k8s-cluster.yml", "kube_thing: hunter2\n")
        .file("group_vars/all.ini", "kube_other=hunter2\nkube_token: hunter2=\n[");
    assert_eq!(project.check().findings(), ["warning ignored-variable:2", "warning ignored-variable:1"]);
    let printed = project.run(&["check", "-i", "hosts"]).out;
    assert!(printed.contains("`kube_thing` has no effect there") && !printed.contains("hunter2"), "{printed}");
}
