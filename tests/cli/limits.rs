use crate::support::*;

/// With 400 MiB of address space, where that can be set.
fn capped(project: &Project, args: &str) -> Run {
    if cfg!(target_os = "linux") {
        project.shell(&format!("ulimit -v 409600; nodefit {args}"))
    } else {
        project.run(&Vec::from_iter(args.split(' ')))
    }
}

#[test]
fn input_past_a_limit_is_refused_at_its_line() {
    let aliases: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let (object, deep) = ("apiVersion: v1\nkind: Pod\n", "[".repeat(5000));
    let long_list = |last: &str| format!(r#"{{"items": [{}{last}]}}"#, " ".repeat(300_000));
    let cases = [
        ("hosts", "[g]\nh[0:99999999999]".to_owned(), "hosts:2:1: the inventory is over the limit of 100000 hosts"),
        ("hosts", "[g]\nh[0:999][0:999]".to_owned(), "hosts:2:1: the inventory is over the limit of 100000 hosts"),
        (
            "hosts",
            format!("[g]\nh[0:90000]{}", "x".repeat(4000)),
            "hosts:2:1: the names of this range are over the limit",
        ),
        ("hosts", format!("[g]\nh a={deep}"), "hosts:2:5: nesting is over the limit"),
        ("hosts", format!("g:\n  vars: {deep}"), "nesting is over the limit"),
        ("hosts", format!("a0: &a0 x\n{aliases}"), "aliases expand past the limit"),
        ("pod.yaml", format!("{object}a0: &a0 x\n{aliases}"), "aliases expand past the limit"),
        (
            "pod.yaml",
            format!("{object}a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(400)),
            "aliases expand past the limit of 1000000 values or 32 MiB",
        ),
        ("pod.yaml", format!("{object}spec: {deep}"), "nesting is over the limit"),
        ("pods.json", long_list(&(deep.clone() + &"]".repeat(5000))), "nesting is over the limit"),
        (
            "all.yaml",
            (0..14).map(|n| deployment(&format!("w{n}"), 150_000, "{}")).collect(),
            "all.yaml:148:8: this is over the limit of 2000000 pods",
        ),
    ];
    for (name, text, message) in cases {
        let run = capped(&Project::new().file(name, text), &format!("check {name}"));
        assert!(run.status == 2 && run.err.contains(message), "{message}: {}{}", run.out, run.err);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_if_named_and_passed_over_if_found() {
    let project = Project::new().file("app.yaml", deployment("web", 1, "{}"));
    std::fs::File::create(project.path("hosts")).unwrap().set_len(1 << 32).unwrap();
    let run = capped(&project, "check hosts");
    assert!(run.status == 2 && run.err.contains("hosts is over the limit of 64 MiB"), "{}", run.err);
    assert_eq!(capped(&project, "check").status, 0);
}

#[test]
fn kustomizations_past_the_limit_are_refused() {
    for (depth, resources) in [(100, "[../#]"), (30, "[../#, ../#/.]")] {
        let file = |project: Project, level: usize| {
            let resources =
                if level == depth { "[]".to_owned() } else { resources.replace('#', &(level + 1).to_string()) };
            project.file(&format!("{level}/kustomization.yaml"), format!("resources: {resources}"))
        };
        let run = capped(&(0..=depth).fold(Project::new(), file), "check 0");
        assert!(run.status == 2 && run.err.contains("over the limit of 10000 kustomizations, 100 deep"), "{}", run.err);
    }
}

/// `pattern` for each number below `count`, with that number in the place of `#`.
pub fn numbered(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}

#[test]
fn a_build_that_multiplies_is_refused() {
    let long = object("v1", "ConfigMap", "{name: long}", &format!("data: {{a: {}}}", "x".repeat(500_000)));
    let web = deployment("web", 1, &format!("containers: [{{args: [{}]}}]", "a$(V), ".repeat(300)));
    let config_maps = numbered(3200, &object("v1", "ConfigMap", "{name: c#}", ""));
    let var = "vars: [{name: V, objref: {apiVersion: v1, kind: ConfigMap, name: long}, fieldref: {fieldPath: data.a}}]";
    let replacement = "replacements: [{source: {name: long, fieldPath: data.a}, \
        targets: [{select: {name: web}, fieldPaths: [spec.template.spec.containers.0.args.*]}]}]";
    let (patch, operation) = ("patches: [{path: p.yaml, target: {name: web}}]", "- {op: add, path: /a#, value: b}\n");
    let cases = [
        (long.clone() + &web, var.to_owned(), String::new(), "the filled-in text over the limit of 128 MiB"),
        (long + &web, replacement.to_owned(), String::new(), "the filled-in text over the limit of 128 MiB"),
        (config_maps.clone(), "patches: [{path: p.yaml}]".to_owned(), config_maps, "limit of 10000000 steps"),
        (
            web.clone(),
            format!("configMapGenerator:\n{}", numbered(3200, "- name: g#\n")),
            String::new(),
            "10000000 steps",
        ),
        (
            web,
            patch.to_owned(),
            numbered(10_001, operation),
            "p.yaml:1:1: this patch is over the limit of 10000 operations",
        ),
    ];
    for (objects, fields, patch, message) in cases {
        let project = Project::new().file("kustomization.yaml", format!("resources: [a.yaml]\n{fields}"));
        let run = capped(&project.file("a.yaml", objects).file("p.yaml", patch), "check kustomization.yaml");
        assert!(run.status == 2 && run.err.contains(message), "{message}: {}{}", run.out, run.err);
    }
}

#[test]
fn aliases_of_a_chart_that_multiply_leave_it_unverified() {
    let dependencies = numbered(300, "- {name: web, alias: a#, repository: 'file://.'}\n");
    let project =
        Project::new().file("web/Chart.yaml", format!("name: web\nversion: 1.0.0\ndependencies:\n{dependencies}"));
    let run = capped(&project, "check --enable-helm web");
    assert!(run.status == 0 && run.out.contains("its chart is over the limit of 64 MiB"), "{}{}", run.out, run.err);
}

#[test]
fn a_template_past_its_limits_is_unknown() {
    let templates = [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{{ 'a=b' * 9999999999 }}",
        "{{ ('a' * 99999999) ~ ('a' * 99999999) ~ ('a' * 99999999) }}",
        "{% set s = namespace(a='a') %}{% for a in range(99) %}{% set s.a = s.a ~ s.a %}{% endfor %}{{ s.a }}",
        "{{ ([1] * 9999999999) | join }}",
        "{{ 'a' | indent(9999999999, true) }}",
        "{{ '%9999999999s' | format('a') }}",
        "{{ ('a' * 999999) | replace('a', 'a' * 999999) }}",
    ];
    for template in templates {
        let run = capped(&usual("3.11", &format!("openshift_hosted_router_selector={template}")), "check hosts");
        assert!(run.status == 0 && run.out.contains("the router is unverified"), "{template}: {}{}", run.out, run.err);
    }
}

#[test]
fn a_count_past_the_limit_is_not_placed() {
    usual("3.11", "openshift_hosted_router_replicas=4000000000")
        .check()
        .says("unverified", "is not a whole number up to 150000");
    let run = Project::new().file("app.yaml", deployment("web", 150_001, "")).run(&["check", "app.yaml"]);
    assert!(
        run.status == 2 && run.err.contains("app.yaml:5:8: this is over the limit of 150000 replicas"),
        "{}",
        run.err
    );
}

#[test]
fn a_chain_of_operators_is_rendered_up_to_the_limit() {
    let check = |expression: String| {
        let selector = format!("openshift_hosted_router_selector={{{{ {expression} }}}}");
        capped(&usual("3.11", &selector), "check hosts")
    };
    let infra = format!("'{INFRA}=true'");
    for link in ["|lower", "~''", " or ''"] {
        let run = check(infra.clone() + &link.repeat(995));
        assert!(run.out.starts_with("pass"), "{link}: {}{}", run.out, run.err);
        for links in [1_001, 50_000] {
            let run = check(infra.clone() + &link.repeat(links));
            assert!(run.status == 0 && run.out.contains("1000 operators"), "{link}: {}{}", run.out, run.err);
        }
    }
}

#[test]
fn all_pools_together_have_a_limit() {
    let pools: String = (0..400).map(|number| format!("[pools.p{number:03}]\nmax-nodes = 5000\n")).collect();
    let project = Project::new().file("nodefit.toml", pools).file("app.yaml", deployment("web", 1, "{}"));
    let run = capped(&project, "check app.yaml");
    let message = "nodefit.toml:42:13: this is over the limit of 100000 nodes in all pools";
    assert!(run.status == 2 && run.err.contains(message), "{}", run.err);
}

#[test]
fn an_object_of_a_list_is_refused_one_byte_past_the_limit() {
    let object = format!(r#"{{"a": "{}"}}"#, "a".repeat((64 << 20) - 8));
    let run = capped(&Project::new().file("all.json", format!(r#"{{"items": [{object}]}}"#)), "check all.json");
    assert!(run.status == 2 && run.err.contains("all.json:1: this is over the limit of 64 MiB"), "{}", run.err);
}

#[test]
fn a_template_that_nests_a_value_in_a_loop_does_not_overflow_the_stack() {
    let template =
        "{% set s = namespace(a=1) %}{% for i in range(20000) %}{% set s.a = [s.a] %}{% endfor %}{{ s.a | length }}";
    let project =
        usual("3.11", "").file("group_vars/OSEv3.yml", format!("openshift_hosted_router_replicas: '{template}'"));
    assert_eq!(project.check().workload("router")["wanted"], 1);
}

#[test]
fn a_config_map_in_a_long_list_is_still_read_by_its_profile() {
    let config_map = |name: &str, text: &str| {
        let metadata = serde_json::json!({"name": name, "namespace": "openshift-monitoring"});
        serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"config.yaml": text}})
    };
    let mut items = vec![config_map("cluster-monitoring-config", "prometheusK8s: {nodeSelector: {disk: ssd}}")];
    items.push(config_map("padding", &"x".repeat(300_000)));
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let project = Project::new().file("nodes.yaml", two_nodes()).file("list.json", list);
    let report = project.check_paths(&["nodes.yaml", "list.json"]);
    assert_eq!(report.workload("StatefulSet/openshift-monitoring/prometheus-k8s")["selector"]["disk"], "ssd");
}
