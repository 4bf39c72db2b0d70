use std::fs;

use serde_json::json;

use crate::support::*;

/// Fixes `app.yaml`, twice, and gives its text.
fn fixed_app(cluster: &str, app: &str) -> String {
    fixed(Project::new().file("nodes.yaml", cluster).file("app.yaml", app), "app.yaml", &["nodes.yaml", "app.yaml"])
}

fn fixed(project: Project, name: &str, args: &[&str]) -> String {
    let texts = [(); 2].map(|()| {
        let run = project.run(&[&["check", "--fix"], args].concat());
        assert!(run.status < 2, "{}", run.err);
        fs::read_to_string(project.path(name)).unwrap()
    });
    assert_eq!(texts[0], texts[1]);
    texts[0].clone()
}

fn labelled() -> String {
    node("a", "disk: fast-ssd, rack: rack1, gpu: 'true', tier: front", "") + &node("b", "tier: frost", "")
}

#[test]
fn a_slip_in_a_manifest_is_mended_in_its_own_manner() {
    let cases = [
        ("nodeSelector: {disk: 'fast-sdd'}  # why", "nodeSelector: {disk: 'fast-ssd'}  # why"),
        ("nodeSelector: {disc: fast-ssd}", "nodeSelector: {disk: fast-ssd}"),
        ("nodeSelector:\n  gpu: true", "nodeSelector:\n  gpu: \"true\""),
        ("nodeselector: {gpu: 'true'}", "nodeSelector: {gpu: 'true'}"),
        ("nodeSelector: disk=fast-ssd", "nodeSelector: {\"disk\": \"fast-ssd\"}"),
        ("hostNetwork: \"true\"", "hostNetwork: true"),
        ("tolerations: [{operator: exists}]", "tolerations: [{operator: Exists}]"),
    ];
    for (broken, mended) in cases {
        let text = |pod| format!("\u{feff}{}", deployment("web", 1, pod).replace('\n', "\r\n"));
        assert_eq!(fixed_app(&labelled(), &text(broken)), text(mended));
    }
}

#[test]
fn a_choice_stays_advice() {
    // Another of a series; two near misses; a mended type that would strand it; a mended slip that still would.
    let cases = [
        "nodeSelector: {rack: rack2}",
        "nodeSelector: {tier: frot}",
        "nodeSelector: {gpu: false}",
        "nodeSelector: {disk: fast-sdd, tier: frost}",
    ];
    for pod in cases {
        let app = deployment("web", 1, pod);
        assert_eq!(check_objects(&labelled(), &app, &[]).0["findings"][0]["fix"], json!([]), "{pod}");
        assert_eq!(fixed_app(&labelled(), &app), app);
    }
}

#[test]
fn an_inventorys_slips_are_mended() {
    let cases = [
        (
            format!("openshift_logging_install_logging=true\nopenshift_logging_es_nodeselector={{\"{INFRA}=true\"}}"),
            format!(
                "openshift_logging_install_logging=true\nopenshift_logging_es_nodeselector={{\"{INFRA}\": \"true\"}}"
            ),
        ),
        (
            format!("openshift_hosted_registry_selector={{\"{INFRA}\": \"true\"}}"),
            format!("openshift_hosted_registry_selector={INFRA}=true"),
        ),
        (
            "openshift_hosted_router_selector='node-role.kubernetes.io/infar=true'".to_owned(),
            format!("openshift_hosted_router_selector='{INFRA}=true'"),
        ),
        (
            format!("openshift_hosted_router_selecter={INFRA}=true"),
            format!("openshift_hosted_router_selector={INFRA}=true"),
        ),
    ];
    for (broken, mended) in cases {
        assert_eq!(fixed(usual("3.11", &broken), "hosts", &["hosts"]), hosts("3.11", &mended, GROUPED));
    }
    let of_nodes = |release, nodes: &str, from, to| {
        let project = Project::with_hosts(&hosts(release, "", &nodes.replace(from, to)));
        assert_eq!(fixed(project, "hosts", &["hosts"]), hosts(release, "", nodes));
    };
    of_nodes("3.11", GROUPED, "config-infra", "config-infar");
    of_nodes("3.9", LABELLED, "'infra'", "'infar'");
}

#[test]
fn awxs_selector_becomes_a_string() {
    let app = |bar| awx(&format!("node_selector:{bar} # where\n  kubernetes.io/os: linux"));
    assert_eq!(fixed_app(&workers(), &app("")), app(" |"));
}

#[test]
fn each_example_with_a_plain_fix_passes_after_it() {
    for example in ["awx", "database"] {
        let source = repository().join("examples").join(example);
        let mut project = Project::new().file("nodes.yaml", fs::read(source.join("nodes.yaml")).unwrap());
        for file in fs::read_dir(source.join("broken")).unwrap().flatten() {
            project = project.file(&format!("broken/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
        let run = |flags: &[&str]| project.run(&[&["check", "nodes.yaml", "broken"], flags].concat());
        let diff = run(&["--diff"]);
        insta::assert_snapshot!(format!("diff_of_{example}"), diff.out);
        assert_eq!([diff.status, run(&[]).status, run(&["--fix"]).status, run(&[]).status], [1, 1, 0, 0]);
        assert_eq!(run(&["--diff"]).out, "");
    }
}

#[test]
fn the_reports_offsets_are_the_files_bytes() {
    let app = format!("# café\n{}", deployment("web", 1, "nodeSelector: {disk: fast-sdd}"));
    let start = app.find("fast-sdd").unwrap();
    let edit = json!({"file": "app.yaml", "start": start, "end": start + 8, "text": "fast-ssd"});
    assert_eq!(check_objects(&labelled(), &app, &[]).finding("no-matching-node")["fix"], json!([edit]));
}

#[test]
fn a_dump_a_wide_encoding_and_a_pipe_are_left_alone() {
    let app = deployment("web", 1, "nodeSelector: {disk: fast-sdd}");
    let dumped = app.replace("{name: web}", "{name: web, uid: u}");
    assert_eq!(fixed_app(&labelled(), &dumped), dumped);
    let wide: Vec<u8> = format!("\u{feff}{app}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new().file("nodes.yaml", labelled()).file("app.yaml", &wide);
    assert_eq!(project.run(&["check", "--fix"]).status, 1);
    assert_eq!(fs::read(project.path("app.yaml")).unwrap(), wide);
    let piped = finish(project.command().args(["check", "--fix", "-", "nodes.yaml"]).write_stdin(app));
    assert!(piped.status == 2 && piped.err.contains("a pipe can be read only once"));
}

#[test]
fn a_diff_shows_no_secret() {
    let nodes = GROUPED.replace("config-infra", "config-infar ansible_ssh_pass=hunter2 # root: hunter3");
    let run = Project::with_hosts(&hosts("3.11", "", &nodes)).run(&["check", "hosts", "--diff"]);
    assert!(
        run.out.contains("\n+i1 openshift_node_group_name=node-config-infra ansible_ssh_pass=***\n"),
        "{}",
        run.out
    );
    assert!(!run.out.contains("hunter") && run.err.contains("masked"));
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_a_link_and_the_files_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new()
        .file("nodes.yaml", labelled())
        .script("real", &deployment("web", 1, "nodeSelector: {gpu: true}"));
    symlink("real", project.path("app.yaml")).unwrap();
    assert_eq!(project.run(&["check", "--fix", "nodes.yaml", "app.yaml"]).status, 0);
    assert!(project.path("app.yaml").is_symlink());
    assert_eq!(project.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn a_volumes_modes_grow_inside_an_inventorys_list() {
    let metrics = |modes| {
        format!(
            "openshift_metrics_install_metrics=true\nopenshift_metrics_storage_kind=nfs\n\
             openshift_enable_unsupported_configurations=true\nopenshift_metrics_cassandra_pvc_access=['ReadWriteOnce']\n\
             openshift_metrics_storage_access_modes=[{modes}]"
        )
    };
    let mended = hosts("3.11", &metrics("'ReadWriteMany', 'ReadWriteOnce'"), GROUPED);
    assert_eq!(fixed(usual("3.11", &metrics("'ReadWriteMany'")), "hosts", &["hosts"]), mended);
}

#[test]
fn a_name_that_is_like_another_is_left() {
    let cluster = node("a", "pool: cpu-pool, type: m5.large, env: prod", "");
    for label in ["pool: gpu-pool", "type: m5.xlarge", "env: prod2"] {
        let app = deployment("web", 1, &format!("nodeSelector: {{{label}}}"));
        assert_eq!(fixed_app(&cluster, &app), app);
    }
}

#[test]
fn a_slip_made_in_two_selectors_does_not_relabel_the_host() {
    let selectors = |word| {
        format!("openshift_hosted_router_selector='region={word}'\nopenshift_hosted_registry_selector='region={word}'")
    };
    let project = Project::with_hosts(&hosts("3.9", &selectors("infar"), LABELLED));
    assert_eq!(fixed(project, "hosts", &["hosts"]), hosts("3.9", &selectors("infra"), LABELLED));
}

#[test]
fn labels_and_taints_of_the_wrong_type_are_rewritten() {
    let project = Project::with_hosts(&hosts("3.9", "", &LABELLED.replacen("{'region': 'infra'}", "region=infra", 1)));
    assert_ne!(fs::read_to_string(project.path("hosts")).unwrap(), hosts("3.9", "", LABELLED));
    assert_eq!(fixed(project, "hosts", &["hosts"]), hosts("3.9", "", LABELLED));
    let project = Project::with_hosts("[kube_control_plane]\nc\n[kube_node]\nw\n")
        .file("host_vars/w.yml", "node_labels: disk=ssd\nnode_taints: a=b:PreferNoSchedule\n");
    let mended = "node_labels: {\"disk\": \"ssd\"}\nnode_taints: [\"a=b:PreferNoSchedule\"]\n";
    assert_eq!(fixed(project, "host_vars/w.yml", &["hosts"]), mended);
}

const KUBESPRAY: &str = "[kube_control_plane]\nc\n[kube_node]\nw\n";

#[test]
fn a_fix_loses_no_key_and_edits_no_shared_value() {
    let pods = [
        "nodeSelector: {disk: nvme, Disk: fast-ssd}",
        "nodeSelector: {<<: {disk: nvme}, Disk: fast-ssd}",
        "nodeSelector:\nnodeselector: {disk: fast-ssd}",
        "nodeSelector: {disk: &disk Fast-SSD}\nhostname: *disk",
        "nodeSelector: &where {disk: Fast-SSD}\ncontainers: [{env: [*where]}]",
    ];
    for pod in pods {
        let app = deployment("web", 1, pod);
        assert_eq!(fixed_app(&labelled(), &app), app);
    }
    let unused = |disk| deployment("web", 1, &format!("nodeSelector: &where {{disk: {disk}}}"));
    assert_eq!(fixed_app(&labelled(), &unused("Fast-SSD")), unused("fast-ssd"));
    let text = hosts("3.9", "openshift_hosted_router_selector='region=edge,Region=infra'", LABELLED);
    assert_eq!(fixed(Project::with_hosts(&text), "hosts", &["hosts"]), text);
}

#[test]
fn a_variable_is_renamed_only_if_nothing_else_changes() {
    let after = |variables: &str, (name, other): (&str, &str)| {
        let project = Project::with_hosts(KUBESPRAY).file("host_vars/w.yml", variables).file(name, other);
        fixed(project, "host_vars/w.yml", &["hosts"])
    };
    let (slip, nothing) = ("node_lables: {a: b}", ("notes", "# node_lables"));
    assert_eq!(after(slip, nothing), "node_labels: {a: b}");
    assert_eq!(after(slip, ("roles/x/tasks/main.yml", "- debug: {var: node_lables}")), slip);
    assert_eq!(after(slip, (".hidden/x.j2", "{{ node_lables }}")), slip);
    assert_eq!(after(slip, ("group_vars/all.yml", "node_labels: {c: d, e: f}")), slip);
    for kept in ["_node_taints: []", "node_taints_: []", "xnode_taints: []", "node_label: {a: b}\nnode_lables: {c: d}"]
    {
        assert_eq!(after(kept, nothing), kept);
    }
}

#[test]
fn a_group_is_renamed_only_if_nothing_refers_to_it() {
    let right = format!("{KUBESPRAY}[etcd]\nc\n");
    let text = right.replace("kube_node", "kube_nodes");
    let after =
        |text: &str, name: &str, other: &str| fixed(Project::with_hosts(text).file(name, other), "hosts", &["hosts"]);
    assert_eq!(after(&text, "notes", ""), right);
    assert_eq!(after(&text, "group_vars/kube_nodes/a.yml", "a: 1"), text);
    assert_eq!(after(&text, "site.yml", "- hosts: kube_nodes"), text);
    let with_variables = text + "[kube_nodes:vars]\na=1\n";
    assert_eq!(after(&with_variables, "notes", ""), with_variables);
}

fn two_overlays() -> Project {
    Project::new()
        .file("base/kustomization.yaml", "resources: [web.yaml]")
        .file("base/web.yaml", deployment("web", 1, "nodeSelector: {pool: Apps}"))
        .file("stage/kustomization.yaml", "resources: [../base]")
        .file("prod/kustomization.yaml", "resources: [../base]")
        .file("stage.yaml", node("a", "pool: apps", ""))
}

#[test]
fn a_fix_is_proved_on_the_targets_that_were_not_asked_for() {
    let targets = "[targets.stage]\npaths = ['stage.yaml', 'stage']\n[targets.prod]\npaths = ['prod.yaml', 'prod']";
    for (label, status) in [("pool: Apps", 1), ("pool: apps", 0)] {
        let project = two_overlays().file("nodefit.toml", targets).file("prod.yaml", node("b", label, ""));
        let run = project.run(&["check", "--target", "stage", "--fix"]);
        assert_eq!((run.status, run.out.contains("it would make prod worse")), (status, status == 1), "{}", run.out);
    }
    let run = two_overlays().run(&["check", "stage.yaml", "stage", "--fix"]);
    assert!(run.status == 1 && run.out.contains("prod uses the file too, and its nodes are not known"), "{}", run.out);
    let quoted = two_overlays().file("base/web.yaml", deployment("web", 1, "hostNetwork: 'true'"));
    assert_eq!(quoted.run(&["check", "stage.yaml", "stage", "--fix"]).status, 0);
}

#[cfg(unix)]
#[test]
fn a_fix_is_proved_on_an_inventory_that_links_to_the_file() {
    let selector = "metrics_server_enabled: true\nmetrics_server_nodeselector: {pool: Apps}";
    let inventory = |pool| KUBESPRAY.replace("\nw", &format!("\nw node_labels=\"{{'pool': '{pool}'}}\""));
    for link in [std::os::unix::fs::symlink, fs::hard_link] {
        let project = Project::new().file("stage/hosts", inventory("apps")).file("stage/group_vars/all.yml", selector);
        let project = project.file("prod/hosts", inventory("Apps")).file("prod/group_vars/x", "");
        link(project.path("stage/group_vars/all.yml"), project.path("prod/group_vars/all.yml")).unwrap();
        assert_eq!(fixed(project, "stage/group_vars/all.yml", &["-i", "stage/hosts"]), selector);
    }
}

#[test]
fn many_fixes_that_fail_do_not_starve_those_that_hold() {
    let labels = Vec::from_iter((0..80).map(|number| format!("disk{number}: ssd")));
    let app = |small: &str| {
        let workload = |number: usize| {
            let (value, cpu) = if number % 4 == 3 { (small, "1m") } else { ("SSD", "100") };
            deployment(
                &format!("w{number}"),
                1,
                &format!("nodeSelector: {{disk{number}: {value}}}\n{}", requesting(cpu)),
            )
        };
        String::from_iter((0..80).map(workload))
    };
    assert_eq!(fixed_app(&node("a", &labels.join(", "), ""), &app("SSD")), app("ssd"));
}

#[test]
fn a_cure_selects_no_accident_and_no_infra_node() {
    let selector = "metrics_server_enabled: true\nmetrics_server_nodeselector: {pool: edge}";
    let project =
        Project::with_hosts(KUBESPRAY).file("group_vars/all", selector).file("host_vars/w", "node_labels:\n  pool:");
    let finding = project.check().finding("no-matching-node").clone();
    assert!(!finding["help"].as_str().unwrap().contains("None"), "{finding}");
    assert_eq!(json!([finding["related"][1]["file"], finding["related"][1]["line"]]), json!(["host_vars/w", 2]));
    let nodes = GROUPED.replace("n[1:2]", "n1").replace("i1", "i[1:3]");
    let report = Project::with_hosts(&hosts("3.11", "osm_default_node_selector=region=primary", &nodes)).check();
    report.says("no-matching-node", &format!("set `osm_default_node_selector` to {COMPUTE}=true"));
}

fn with_misspelt_labels() -> Project {
    Project::with_hosts(KUBESPRAY).file("host_vars/w", "node_lables: {disk: ssd}\n")
}

#[test]
fn a_variable_that_a_comment_or_a_vault_may_read_keeps_its_name() {
    assert_eq!(fixed(with_misspelt_labels(), "host_vars/w", &["-i", "hosts"]), "node_labels: {disk: ssd}\n");
    for text in ["# {{ node_lables }}", "$ANSIBLE_VAULT;1.1;AES256\n3031"] {
        let project = with_misspelt_labels().file("site.yml", text);
        assert_eq!(fixed(project, "host_vars/w", &["-i", "hosts"]), "node_lables: {disk: ssd}\n");
    }
}

#[cfg(unix)]
#[test]
fn a_variable_that_a_linked_role_reads_keeps_its_name() {
    let (project, shared) = (with_misspelt_labels(), Project::new().file("roles/a.yml", "a: '{{ node_lables }}'"));
    std::os::unix::fs::symlink(shared.path("roles"), project.path("roles")).unwrap();
    assert_eq!(fixed(project, "host_vars/w", &["-i", "hosts"]), "node_lables: {disk: ssd}\n");
}

#[test]
fn a_variable_of_the_users_own_keeps_its_type() {
    let variables = "mine: disk=ssd\nnode_labels: '{{ mine }}'\n";
    let project = Project::with_hosts(KUBESPRAY).file("host_vars/w", variables);
    assert_eq!(fixed(project, "host_vars/w", &["-i", "hosts"]), variables);
}

#[test]
fn each_file_that_one_fix_edits_is_named() {
    let app = |name| deployment(name, 1, "hostNetwork: 'true'");
    let run = Project::new().file("a.yaml", app("a")).file("b.yaml", app("b")).run(&["check", "--fix"]);
    assert!(run.err.contains("fixed: a.yaml:") && run.err.contains("fixed: b.yaml:"), "{}", run.err);
    assert!(run.err.contains("changed `'true'` to `true` (the finding was: `hostNetwork` must be"), "{}", run.err);
}

#[test]
fn one_group_or_one_variable_is_no_evidence_of_an_installer() {
    let of_k3s = "[kube_control_plane]\nm\n[kube_nodes]\nn\n[all:vars]\nk3s_version=v1.30\n";
    let with_a_client = "[masters]\nm\n[nodes]\nn\n[all:vars]\nopenshift_client_version=4.14\n";
    for text in [of_k3s, with_a_client] {
        assert_eq!(Project::with_hosts(text).check().verdict(), "unverified");
        assert_eq!(fixed(Project::with_hosts(text), "hosts", &["-i", "hosts"]), text);
    }
}
