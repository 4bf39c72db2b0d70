use crate::support::*;

const HOSTS: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw[1:2]\n";

fn asking(requests: &str) -> String {
    deployment("web", 1, &format!("containers: [{{resources: {{requests: {{{requests}}}}}}}]"))
}

fn sized(size: &str, requests: &str) -> Project {
    let variables = format!("nodefit_node_size: {size}\n");
    Project::with_hosts(HOSTS).file("group_vars/kube_node.yml", variables).file("app.yaml", asking(requests))
}

fn facts(cpus: usize) -> String {
    format!(
        r#"{{"ansible_processor_vcpus": {cpus}, "ansible_memtotal_mb": 7800, "ansible_env": {{"TOKEN": "hunter2"}}}}"#
    )
}

fn with_facts(project: Project, prefix: &str, text: &str) -> Project {
    project.file(&format!("facts/{prefix}w1"), text).file(&format!("facts/{prefix}w2"), text)
}

#[test]
fn a_pod_beyond_the_machines_is_an_error_and_one_beyond_what_is_left_a_warning() {
    let check = |requests: &str| sized("{cpu: 4, memory: 8Gi}", requests).check_with(&["app.yaml"]);
    check("memory: 2Gi").is_clean();
    let report = check("memory: 9Gi");
    assert_eq!(report.findings(), ["error insufficient-resources:10"]);
    report.says("insufficient-resources", "group_vars/kube_node.yml");

    // The installer's own pods leave this much of a machine, but not of what the kubelet offers.
    let report = check("memory: 7950Mi");
    assert_eq!(report.findings(), ["warning insufficient-resources:10"]);
    report.says("insufficient-resources", "once resources are reserved for the system");
}

#[test]
fn a_resource_that_a_size_leaves_out_is_not_judged() {
    sized("{cpu: 4}", "memory: 900Gi, ephemeral-storage: 1Ti").check_with(&["app.yaml"]).is_clean();
    let report = sized("{ephemeral-storage: 10Gi}", "ephemeral-storage: 1Ti").check_with(&["app.yaml"]);
    assert_eq!(report.verdict(), "fail");
}

#[test]
fn a_size_that_cannot_be_meant_stops_the_run_at_its_line() {
    let cases = [
        ("large", "must be a mapping"),
        ("{cpus: 4}", "`cpus` is not a resource"),
        ("{memory: 16GB}", "not a quantity"),
        ("{memory: 16384}", "add a unit"),
    ];
    for (size, words) in cases {
        let run = sized(size, "cpu: 1").run(&["check", "-i", "hosts"]);
        assert_eq!(run.status, 2, "{size}");
        assert!(run.err.contains(words) && run.err.contains("kube_node.yml:1"), "{}", run.err);
    }
}

#[test]
fn facts_are_read_in_each_form_that_ansible_saves_them_and_only_if_asked_for() {
    let tree = format!(r#"{{"ansible_facts": {}, "changed": false}}"#, facts(2));
    let newer_cache = serde_json::json!({"__payload__": facts(2)}).to_string();
    for (prefix, text) in [("", tree), ("", facts(2)), ("s1_", newer_cache)] {
        let project = with_facts(Project::with_hosts(HOSTS).file("app.yaml", asking("cpu: 3")), prefix, &text);
        project.check_with(&["app.yaml"]).is_clean();
        let run = project.run(&["check", "-i", "hosts", "app.yaml", "--facts", "facts"]);
        assert_eq!(run.status, 1, "{text}");
        assert!(run.out.contains("ansible_processor_vcpus: 2") && !run.out.contains("hunter2"), "{}", run.out);
    }
}

#[test]
fn a_node_outranks_the_variable_and_the_variable_the_facts() {
    let project = with_facts(sized("{cpu: 8}", "cpu: 3"), "", &facts(2));
    project.check_with(&["app.yaml", "--facts", "facts"]).is_clean();
    let project = project.file("nodes.yaml", node("w1", "", "") + &node("w2", "", ""));
    assert_eq!(project.check_with(&["app.yaml", "nodes.yaml"]).stranded(), ["Deployment/default/web"]);
}

#[test]
fn a_target_can_name_its_facts() {
    let config = "[targets.a]\ninventory = ['hosts']\npaths = ['app.yaml']\nfacts = 'facts'\n";
    let project = Project::with_hosts(HOSTS).file("app.yaml", asking("cpu: 3")).file("nodefit.toml", config);
    assert_eq!(with_facts(project, "", &facts(2)).check_paths(&[]).verdict(), "fail");
}

#[test]
fn facts_that_are_missing_or_damaged_are_named() {
    let project = Project::with_hosts(HOSTS).file("other/x", facts(2)).file("damaged/w1", "{\n\"a\": hunter2}");
    assert_eq!(project.check_with(&["--facts", "other"]).findings(), ["warning not-read:null"]);
    for (folder, words) in [("absent", "no folder of facts at absent"), ("damaged", "damaged/w1:2:")] {
        let run = project.run(&["check", "-i", "hosts", "--facts", folder]);
        assert!(run.status == 2 && run.err.contains(words) && !run.err.contains("hunter2"), "{}", run.err);
    }
}

#[test]
fn hosts_with_a_pools_labels_count_towards_its_most_nodes() {
    let check = |most: usize| {
        let config = format!(
            "[targets.a]\ninventory = ['hosts']\n[pools.p]\ntargets = ['a']\nmax-nodes = {most}\nlabels = {{pool = 'p'}}\n"
        );
        let project = Project::with_hosts(HOSTS).file("group_vars/kube_node.yml", "node_labels: {pool: p}");
        project.file("nodefit.toml", config).check_paths(&[]).0["nodes"].as_array().unwrap().len()
    };
    assert_eq!([check(2), check(5)], [3, 6]);
}

#[test]
fn a_shortfall_says_how_many_more_nodes_would_be_enough() {
    let report = check_objects(&two_nodes(), &deployment("web", 9, &requesting("1")), &[]);
    report.says("insufficient-resources", "3 more nodes like a would be enough");
    let apart = |topology| deployment("web", 3, &pod_term("podAntiAffinity", "web", topology));
    check_objects(&two_nodes(), &apart("kubernetes.io/hostname"), &[]).says("too-few-nodes", "1 more node like a");

    // No copy of a node brings a further zone, or a larger node.
    for app in [apart("zone"), deployment("web", 1, &requesting("3"))] {
        let report = check_objects(&two_nodes(), &app, &[]);
        assert!(report.verdict() == "fail" && !report.0.to_string().contains("would be enough"));
    }
}

#[test]
fn each_further_node_runs_the_daemons_too() {
    let app = workload("DaemonSet", "agent", 1, &requesting("1")) + &deployment("web", 6, &requesting("1"));
    check_objects(&two_nodes(), &app, &[]).says("insufficient-resources", "4 more nodes like a");
}

#[test]
fn a_size_that_lacks_a_resource_says_so() {
    let size = "nodefit_node_size: {cpu: 4, memory: \"{{ lookup('env', 'M') }}\"}";
    let out = Project::with_hosts(KUBESPRAY).file("group_vars/all.yml", size).run(&["check", "-i", "hosts"]).out;
    assert!(out.contains("memory of 3 nodes not judged"), "{out}");
}
