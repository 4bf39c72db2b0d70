use crate::support::*;

const HOSTS: &str =
    "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw[1:2]\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n";
const DEFAULT_SELECTOR: &str = "kube_apiserver_admission_plugins_podnodeselector_default_node_selector: pool=a
kube_apiserver_enable_admission_plugins: [PodNodeSelector]
kube_apiserver_admission_control_config_file: true
";

fn kubespray(variables: &str) -> Project {
    Project::with_hosts(HOSTS).file("group_vars/all.yml", variables)
}

#[test]
fn the_clusters_default_selector_reaches_every_pod() {
    let project = kubespray(DEFAULT_SELECTOR).file("app.yaml", deployment("web", 1, ""));
    assert!(project.check_with(&["app.yaml"]).stranded().contains(&"Deployment/default/web"));
    // Until 2.27 the API server is not told of the selector.
    project.check_with(&["app.yaml", "--release", "2.26"]).is_clean();

    let report = project.file("group_vars/kube_node.yml", "node_labels: {pool: a}").check();
    assert_eq!(report.stranded(), ["calico-node", "nodelocaldns"]);
    report.says("no-matching-node", "even one that is made for a node without it");
    kubespray(&format!("{DEFAULT_SELECTOR}node_labels: {{pool: a}}")).check().is_clean();
}

#[test]
fn an_early_template_broker_gets_the_project_default() {
    let variables = "osm_default_node_selector=region=primary\nopenshift_enable_service_catalog=true\nansible_service_broker_install=false";
    let project = usual("3.7", variables);
    let report = project.check_build("3.7.14");
    assert_eq!(report.findings(), ["error no-matching-node:2"]);
    report.says("no-matching-node", "remove `osm_default_node_selector`");
    project.check_build("3.7.16").is_clean();
}

fn in_regions(regions: [&str; 2], variables: &str) -> Project {
    let labelled = |host: &str, region: &str| format!("{host} openshift_node_labels=\"{{{region}}}\"\n");
    let nodes = [labelled("m1", "'region': 'infra'"), labelled("a", regions[0]), labelled("b", regions[1])].concat();
    Project::with_hosts(&hosts("3.9", variables, &nodes))
}

#[test]
fn a_services_pods_stay_in_one_region() {
    const TWO: [&str; 2] = ["'region': 'north'", "'region': 'south'"];
    let pods = deployment("web", 2, &pod_term("podAntiAffinity", "web", "kubernetes.io/hostname"));
    let service = |app: &str| object("v1", "Service", "{name: web}", &format!("spec: {{selector: {{app: {app}}}}}"));
    let check = |project: Project, app: &str| project.file("app.yaml", service(app) + &pods).check_with(&["app.yaml"]);

    let report = check(in_regions(TWO, ""), "web");
    assert_eq!(report.findings(), ["error too-few-nodes:15"]);
    report.says("too-few-nodes", "openshift_master_scheduler_predicates");
    check(in_regions(TWO, ""), "other").is_clean();
    check(in_regions(TWO, "openshift_master_scheduler_predicates=[]"), "web").is_clean();
    check(in_regions([TWO[0], TWO[0]], ""), "web").is_clean();
    // A first pod on a node with no region leaves the rest free.
    check(in_regions([TWO[0], "'zone': 'a'"], ""), "web").is_clean();
}

#[test]
fn routers_stay_in_one_region_too() {
    let regions = ["'region': 'north', 'edge': 'y'", "'region': 'south', 'edge': 'y'"];
    let report = in_regions(regions, "openshift_hosted_router_selector=edge=y").check();
    assert_eq!(report.stranded(), ["router"]);
    report.says("unmet-affinity", "all the pods of a Service must be in the same one");
}

#[test]
fn hosts_that_have_the_label_and_are_no_nodes_are_named() {
    let project = Project::with_hosts(&format!("{HOSTS}[db]\nd1\n"))
        .file("group_vars/db.yml", "node_labels: {pool: db}")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {pool: db}"));
    let report = project.check_with(&["app.yaml"]);
    report.says("no-matching-node", "d1 has pool=db, but is in no group that makes nodes");
    report.says("no-matching-node", "list d1 in [kube_node]");

    let nodes = "m1 openshift_node_group_name=node-config-master\nn1 openshift_node_group_name=node-config-compute
[infra]\ni1 openshift_node_group_name=node-config-infra";
    Project::with_hosts(&hosts("3.11", "", nodes)).check().says("no-matching-node", "list i1 in [nodes]");
}

#[test]
fn a_gpu_host_that_is_no_node_is_named() {
    let report = kubespray("nvidia_accelerator_enabled: true\nnvidia_gpu_nodes:\n  - w1\n  - 192.0.2.7\n").check();
    assert_eq!(report.findings(), ["warning ignored-variable:4"]);
    report.says("ignored-variable", "`192.0.2.7` in `nvidia_gpu_nodes` is not a node");
}

#[test]
fn a_taint_that_is_a_mapping_is_shown_as_a_string() {
    for taint in ["{key: a, value: b, effect: NoSchedule}", "{a=b: NoSchedule}"] {
        let report = kubespray(&format!("node_taints: [{taint}]")).check();
        assert_eq!(report.findings(), ["error malformed-label:1"]);
        report.says("malformed-label", r#"write it as "a=b:NoSchedule""#);
    }
}

#[test]
fn a_plan_lists_an_add_on_of_several_parts_once() {
    let plan = kubespray("dashboard_enabled: true").run(&["plan", "-i", "hosts"]).out;
    let rows: Vec<_> = plan.lines().filter(|line| line.starts_with("dashboard")).collect();
    assert!(matches!(rows[..], [row] if row.contains("2 of 2")), "{plan}");
}
