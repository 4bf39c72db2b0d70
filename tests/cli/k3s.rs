//! k3s and RKE2: their own files, k3d, and the four Ansible roles.

use serde_json::json;

use crate::support::*;

const ONLY_CRITICAL: &str = "node-taint: [CriticalAddonsOnly=true:NoExecute]\n";
const AGENT: &str = "server: https://192.0.2.1:6443\ntoken: t\nnode-name: a1\n";
const TRAEFIKS_JOBS: [&str; 2] = ["Job/kube-system/helm-install-traefik-crd", "Job/kube-system/helm-install-traefik"];

/// An inventory of k3s-io's role with one server and one agent.
fn k3s_io(variables: &str) -> Project {
    Project::with_hosts("[server]\ns1\n[agent]\na1\n[k3s_cluster:children]\nserver\nagent\n")
        .file("group_vars/all.yml", format!("k3s_version: v1.33.4+k3s1\n{variables}"))
}

fn balancer(name: &str, port: &str, metadata: &str) -> String {
    object(
        "v1",
        "Service",
        &format!("{{name: {name}, {metadata}}}"),
        &format!("spec: {{type: LoadBalancer, ports: [{{{port}}}]}}"),
    )
}

fn k3d(rest: &str) -> Report {
    let file = format!("apiVersion: k3d.io/v1alpha5\nkind: Simple\nmetadata: {{name: dev}}\nagents: 3\n{rest}");
    Project::new().file("k3d.yaml", file).check_paths(&["k3d.yaml"])
}

#[test]
fn a_drop_in_replaces_a_list_unless_its_key_ends_in_a_plus() {
    for (key, site) in [("node-label", None), ("node-label+", Some("north"))] {
        let project = Project::new()
            .file("k3s/config.yaml", "node-name: s1\nnode-label: [site=north]\n")
            .file("k3s/config.yaml.d/10.yaml", format!("{key}: disk=ssd\n"));
        for path in ["k3s/config.yaml", "k3s/config.yaml.d/10.yaml", "."] {
            let report = project.check_paths(&[path]);
            assert_eq!(report.0["nodes"].as_array().unwrap().len(), 1);
            assert_eq!(
                (report.labels("s1")["site"].as_str(), report.labels("s1")["disk"].as_str()),
                (site, Some("ssd"))
            );
        }
    }
}

#[test]
fn a_tainted_server_strands_the_charts_jobs_only_if_no_other_machine_may_come() {
    let project = Project::new().file("s1/k3s/config.yaml", ONLY_CRITICAL);
    let alone = project.check_paths(&["."]);
    assert_eq!((alone.verdict(), alone.with_status(&["unverified"])), ("unverified", TRAEFIKS_JOBS.to_vec()));
    alone.says("untolerated-taint", "others may join it");
    assert_eq!(project.check_paths(&[".", "--complete"]).stranded(), TRAEFIKS_JOBS);

    let project = project.file("a1/k3s/config.yaml", AGENT);
    project.check_paths(&["."]).is_clean();
    let project = project.file("a1/k3s/config.yaml", format!("{AGENT}node-taint: [gpu:NoSchedule]\n"));
    assert_eq!(project.check_paths(&["."]).stranded(), TRAEFIKS_JOBS);
}

#[test]
fn rke2_is_told_by_its_keys_and_has_its_own_charts() {
    let file = "tls-san: [a]\ncni: [multus, cilium]\ndisable: rke2-metrics-server,rke2-snapshot-controller\n";
    let report = Project::new().file("server.yaml", file).check_paths(&["server.yaml"]);
    let charts = ["multus", "cilium", "coredns", "runtimeclasses", "ingress-nginx"];
    let mut ids = Vec::from(charts.map(|chart| format!("Job/kube-system/helm-install-rke2-{chart}")));
    ids.push("DaemonSet/kube-system/rke2-ingress-nginx-controller".to_owned());
    assert_eq!(report.ids(), ids);
}

#[test]
fn another_programs_config_is_no_machine() {
    assert_eq!(Project::new().file("labeler.yml", "node-label: ['src/**']\n").run(&["check", "."]).status, 2);
    for text in ["server: https://example.com\ntoken: abc\n", "node-label: {a: b}\n", "disable: [lint]\n"] {
        assert_eq!(Project::new().file("bot/config.yaml", text).run(&["check", "."]).status, 2, "{text}");
    }
}

#[test]
fn flags_add_to_the_file_and_a_fact_leaves_only_its_own_value_unknown() {
    let variables = r#"address: "{{ ansible_facts.eth0.ipv4.address }}"
common: --node-ip={{ address }} --node-label zone={{ ansible_hostname }},disk=ssd
extra_agent_args: >-
  {{ common }} --token {{ k3s_token }}
  {% if groups.server %}--node-taint gpu=yes:NoSchedule{% endif %}
agent_config_yaml: |
  node-ip: {{ address }}
  node-label: [site=north]
k3s_token: abc
"#;
    let report = k3s_io(variables).check();
    report.is_clean();
    let labels = report.labels("a1");
    assert_eq!((&labels["site"], &labels["disk"], labels.get("zone")), (&json!("north"), &json!("ssd"), None));
    assert_eq!(report.node("a1")["taints"], json!(["gpu=yes:NoSchedule"]));
}

#[test]
fn an_unknown_word_among_the_flags_may_be_any_flags() {
    let app = deployment("web", 1, "nodeSelector: {tier: web}");
    for (flags, verdict) in
        [("--node-ip {{ x }}", "fail"), ("--selinux {{ x }}", "unverified"), ("-v 2 {{ x }}", "unverified")]
    {
        let project = k3s_io(&format!("extra_agent_args: {flags}\n")).file("app.yaml", &app);
        assert_eq!(project.check_with(&["app.yaml"]).verdict(), verdict, "{flags}");
    }
}

#[test]
fn a_slip_in_a_string_of_flags_is_mended_there() {
    let project = k3s_io("extra_agent_args: --node-label teir=web --selinux\n")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {tier: web}"));
    assert_eq!(project.run(&["check", "--fix", "-i", "hosts", "app.yaml"]).status, 0);
    let mended = std::fs::read_to_string(project.path("group_vars/all.yml")).unwrap();
    assert!(mended.ends_with("extra_agent_args: --node-label tier=web --selinux\n"), "{mended}");
}

#[test]
fn service_lb_gives_a_port_to_one_service() {
    let check = |variables: &str, services: &str| k3s_io(variables).file("lb.yaml", services).check_with(&["lb.yaml"]);
    let web = balancer("web", "port: 80", "");
    assert_eq!(check("", &web).stranded(), ["DaemonSet/kube-system/svclb-web-default"]);
    for part in ["traefik", "servicelb"] {
        check(&format!("extra_server_args: --disable {part}"), &web).is_clean();
    }
    check("", &balancer("web", "port: 80, protocol: UDP", "")).is_clean();
    check("", &web.replace("type:", "loadBalancerClass: other, type:")).is_clean();

    let moved = "spec: {valuesContent: 'ports: {web: {exposedPort: 8080}}'}";
    let values = object("helm.cattle.io/v1", "HelmChartConfig", "{name: traefik}", moved);
    assert_eq!(check("", &(web + &values)).verdict(), "unverified");
}

#[test]
fn two_pools_of_service_lb_may_share_a_port() {
    let key = "svccontroller.k3s.cattle.io";
    let flags = |pool| format!("--node-label {key}/enablelb=true,{key}/lbpool={pool}");
    let services =
        ["a", "b"].map(|pool| balancer(pool, "port: 53", &format!("labels: {{{key}/lbpool: {pool}}}"))).concat();
    let project = k3s_io(&format!("extra_server_args: {}\nextra_agent_args: {}\n", flags("a"), flags("b")));
    let report = project.file("lb.yaml", services).check_with(&["lb.yaml"]);
    report.is_clean();
    assert_eq!(report.workload("DaemonSet/kube-system/svclb-a-default")["wanted"], 1);
}

#[test]
fn dumped_nodes_show_k3s_by_their_annotation() {
    let dump = |arguments: &str| {
        let metadata = format!(
            "{{name: s1, uid: u, labels: {{kubernetes.io/os: linux}}, annotations: {{k3s.io/node-args: '{arguments}'}}}}"
        );
        object("v1", "Node", &metadata, "status: {allocatable: {pods: 9}}")
    };
    let web = balancer("web", "port: 443", "") + &deployment("web", 1, "{}");
    assert_eq!(check_objects(&dump(r#"["server"]"#), &web, &[]).verdict(), "fail");
    check_objects(&dump(r#"["server", "--disable", "servicelb"]"#), &web, &[]).is_clean();

    let chart = object("helm.cattle.io/v1", "HelmChart", "{name: db}", "spec: {chart: db}");
    let tainted = dump(r#"["server"]"#)
        .replace("status:", "spec: {taints: [{key: CriticalAddonsOnly, effect: NoExecute}]}\nstatus:");
    assert_eq!(check_objects(&tainted, &chart, &[]).stranded(), ["Job/default/helm-install-db"]);
}

#[test]
fn techno_tims_metallb_needs_a_node_with_no_taint() {
    let project = |variables: &str| {
        let common = "k3s_version: v1.30.2+k3s2\nflannel_iface: eth0\nextra_server_args: --disable traefik --node-taint node-role.kubernetes.io/master=true:NoSchedule\n";
        Project::with_hosts("[master]\nm1\n").file("group_vars/all.yml", format!("{common}{variables}"))
    };
    assert_eq!(project("").check().stranded(), ["Deployment/metallb-system/controller"]);
    assert_eq!(project("cilium_bgp: true").check().verdict(), "fail");
    project("cilium_bgp: true\ncilium_iface: eth0").check().is_clean();
    project("kube_vip_lb_ip_range: 192.0.2.8-192.0.2.9").check().is_clean();
}

#[test]
fn lablabs_is_told_by_a_variable_and_heeds_renamed_groups() {
    let hosts = "[cp]\ns1\n[workers]\na1\n[k8s_cluster:children]\ncp\nworkers\n";
    assert_eq!(Project::with_hosts(hosts).check().verdict(), "unverified");
    let variables =
        "rke2_servers_group_name: cp\nk8s_node_label: [a=b]\nrke2_agent_options: ['node-taint: [gpu:NoSchedule]']\n";
    let report = Project::with_hosts(hosts).file("group_vars/all.yml", variables).check();
    report.is_clean();
    assert_eq!((&report.labels("s1")["a"], &report.node("a1")["taints"]), (&json!("b"), &json!(["gpu=:NoSchedule"])));
}

#[test]
fn rancher_federals_lists_are_joined_with_the_clusters_last() {
    let report = Project::with_hosts("[rke2_servers]\ns1\n")
        .file("group_vars/all.yml", "cluster_rke2_config: {node-label: [site=north], node-name: first}\n")
        .file("host_vars/s1.yml", "host_rke2_config: {node-label: [site=south, disk=ssd], node-name: second}\n")
        .check();
    assert_eq!((&report.labels("s1")["site"], &report.labels("s1")["disk"]), (&json!("north"), &json!("ssd")));
    assert_eq!(report.node("s1")["name"], "second");
}

#[test]
fn a_roles_hosts_have_sizes_and_a_locked_vault_leaves_no_sure_error() {
    let project = k3s_io("nodefit_node_size: {cpu: 2}\n").file("app.yaml", deployment("web", 1, &requesting("3")));
    assert_eq!(project.check_with(&["app.yaml"]).rules(), ["insufficient-resources"]);
    let project = k3s_io("")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {a: b}"))
        .file("group_vars/agent.yml", include_str!("fixtures/variables.vault"));
    assert_eq!(project.check_with(&["app.yaml"]).verdict(), "unverified");
}

#[test]
fn k3ds_filters_pick_nodes_as_its_own_do() {
    let labelled = |filters: &str| {
        let report = k3d(&format!("options: {{k3s: {{nodeLabels: [{{label: a=b, nodeFilters: {filters}}}]}}}}"));
        let nodes = report.0["nodes"].as_array().unwrap().iter().filter(|node| node["labels"]["a"] == "b");
        (
            report.verdict().to_owned(),
            nodes.map(|node| node["name"].as_str().unwrap().replace("k3d-dev-", "")).collect::<Vec<_>>().join(" "),
        )
    };
    for (filters, nodes) in [
        ("['agent:0,2']", "agent-0 agent-2"),
        ("['agents:1-', 'server:*']", "server-0 agent-1 agent-2"),
        ("['agent:-1']", "agent-0 agent-1"),
        ("['agent[1:2]']", "agent-1 agent-2"),
        ("[all]", "server-0 agent-0 agent-1 agent-2"),
        ("[loadbalancer]", ""),
    ] {
        assert_eq!(labelled(filters), ("pass".to_owned(), nodes.to_owned()), "{filters}");
    }
    for refused in ["['agent:3']", "[agent]", "['agent:2-1']", "['worker:*']", "[]"] {
        assert_eq!(labelled(refused).0, "fail", "{refused}");
    }
}

#[test]
fn k3ds_variables_leave_unknown_only_what_they_give() {
    let report =
        k3d("image: $IMAGE\noptions: {k3s: {extraArgs: [{arg: '--tls-san=${HOST}', nodeFilters: ['server:*']}]}}");
    report.is_clean();
    assert_eq!(k3d("servers: $COUNT").verdict(), "unverified");
    k3d("options: {k3s: {nodeLabels: [{label: a=b, nodeFilters: ['agent:${INDEX}']}]}}").is_clean();
    let file = "apiVersion: k3d.io/v1alpha5\nkind: Simple\nagents: $COUNT\n";
    Project::new().file("k3d.yaml", file).check_paths(&["."]).is_clean();
}

#[test]
fn an_agents_file_needs_only_its_server_and_token() {
    let agent = "server: https://192.0.2.1:6443\ntoken-file: /token\ndisable-apiserver-lb: true\n";
    let report = Project::new().file("config.yaml", ONLY_CRITICAL).file("second.yaml", agent).check_paths(&["."]);
    report.is_clean();
    assert_eq!(report.0["nodes"][1]["labels"].get("node-role.kubernetes.io/control-plane"), None);
}

#[test]
fn what_a_play_sets_leaves_a_shortfall_unverified() {
    let project = Project::with_hosts("[masters]\nm1 rke2_ha_mode=false\n")
        .file("app.yaml", deployment("web", 1, "nodeSelector: {tier: web}"));
    assert_eq!(project.check_with(&["app.yaml"]).verdict(), "fail");
    let project = project.file("playbooks/site.yml", "- hosts: all\n  vars:\n    k8s_node_label: [tier=web]\n");
    project.check_with(&["app.yaml"]).says("unverified", "site.yml sets `k8s_node_label`");
}

#[test]
fn the_hook_notices_a_machines_file_that_has_gone() {
    let project = Project::new()
        .file("s1/k3s/config.yaml", ONLY_CRITICAL)
        .file("a1/k3s/config.yaml", format!("{AGENT}{ONLY_CRITICAL}"));
    assert_eq!(project.run(&["check", "--changed", "a2/k3s/config.yaml"]).status, 1);
}

#[test]
fn an_unknown_argument_of_the_kubelet_may_give_labels() {
    let verdict = |argument: &str| {
        Project::new()
            .file("k3s/config.yaml", format!("node-name: s1\nkubelet-arg: ['{argument}']\n"))
            .file("app.yaml", deployment("web", 1, "nodeSelector: {tier: web}"))
            .check_paths(&["--complete", "k3s/config.yaml", "app.yaml"])
            .verdict()
            .to_owned()
    };
    let arguments = ["${EXTRA}", "${NAME}=tier=web", "max-pods=${PODS}", "node-labels=tier=web"];
    assert_eq!(arguments.map(verdict), ["unverified", "unverified", "fail", "pass"]);
}
