//! `nodefit.toml`.

use std::fs;

use serde_json::{Value, json};

use crate::pending::snapshot;
use crate::support::*;

fn project(config: &str) -> Project {
    Project::new()
        .file("nodefit.toml", config)
        .file("app/web.yaml", deployment("web", 3, &format!("nodeSelector: {{pool: big}}\n{}", requesting("3"))))
}

fn verdicts(project: &Project, args: &[&str]) -> Value {
    let run = project.run(&[&["check", "--format", "json"], args].concat());
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    report["targets"].as_array().unwrap().iter().map(|target| json!([target["name"], target["verdict"]])).collect()
}

#[test]
fn a_config_of_format_1_opens_whole() {
    let text = fs::read_to_string(repository().join("tests/cli/fixtures/config-format-1.toml")).unwrap();
    let project = project(&text)
        .file("cluster.json", snapshot(&two_nodes()))
        .file("cache.yaml", fs::read(repository().join("tests/cli/fixtures/profile-format-1.yaml")).unwrap())
        .file("old/hosts", hosts("3.9", "openshift_hosted_router_selecter=a=b", GROUPED))
        .file("old/extra.yml", "openshift_hosted_registry_selector: disk=ssd");
    assert_eq!(verdicts(&project, &[]), json!([["shop", "pass"], ["bare", "pass"], ["old", "fail"]]));
    assert_eq!(project.check_paths(&["--target", "shop"]).counts(), ["Deployment/shop/web 3/3"]);
    let old = project.check_paths(&["--target", "old"]);
    assert_eq!((old.findings(), old.stranded()), (vec!["error near-miss:2".to_owned()], vec!["registry"]));
    assert!(old.0["summary"].as_str().unwrap().contains("1 ignored finding (openshift-ansible 3.11.98"));
    let config: Value = toml::from_str(&text).unwrap();
    assert_eq!(crate::ci_output::faults(&repository().join("schemas/config.schema.json"), &config), "");
}

#[test]
fn it_is_found_from_a_folder_of_the_repository_and_not_from_outside() {
    let project = project("[targets.all]\npaths = ['app']\ncomplete = true");
    let from_inside = || finish(command(&project.path("app")).arg("check")).status;
    assert_eq!(from_inside(), 0);
    fs::create_dir(project.path(".git")).unwrap();
    assert_eq!(from_inside(), 1);
}

#[test]
fn a_pool_has_its_most_nodes_less_those_that_exist() {
    let check = |most, nodes: &str| {
        let config = format!("[pools.big]\nmax-nodes = {most}\nlabels = {{pool = 'big'}}\nsize = {{cpu = 4}}");
        project(&config).file("app/nodes.yaml", nodes).check_paths(&["app"])
    };
    assert_eq!(
        [check(3, "").counts(), check(2, "").counts()],
        [["Deployment/default/web 3/3"], ["Deployment/default/web 2/3"]]
    );
    assert_eq!(check(2, "").finding("insufficient-resources")["related"][0]["file"], "nodefit.toml");
    let scaled = |labels| node("one", &format!("karpenter.sh/x: x, {labels}"), "");
    assert_eq!(
        [check(3, &scaled("pool: big")).verdict(), check(2, &scaled("pool: other")).verdict()],
        ["fail", "unverified"]
    );
}

#[test]
fn a_pools_zone_is_unknown_until_it_is_given() {
    let check = |labels: &str| {
        let project = Project::new().file(
            "nodefit.toml",
            format!("[pools.p]\nmax-nodes = 2\ntaints = ['a=b:PreferNoSchedule']\nlabels = {{{labels}}}"),
        );
        let app = deployment("web", 2, &pod_term("podAntiAffinity", "web", "topology.kubernetes.io/zone"));
        project.file("app.yaml", app).check_paths(&[]).verdict().to_owned()
    };
    let zones = |zones| check(&format!("'topology.kubernetes.io/zone' = {zones}"));
    assert_eq!([check(""), zones("'a'"), zones("['a', 'b']")], ["unverified", "fail", "pass"]);
}

#[test]
fn an_ignore_covers_only_what_it_names() {
    let verdict = |scope: &str| {
        let project = project(&format!("[[ignore]]\nrule = 'no-matching-node'\nreason = 'soon'\n{scope}"));
        project.file("app/nodes.yaml", two_nodes()).file("other/x", "").check_paths(&[]).verdict().to_owned()
    };
    let scopes = ["", "workload = 'Deployment/default/web'", "path = 'app'", "workload = 'router'", "path = 'other'"];
    assert_eq!(scopes.map(verdict), ["pass", "pass", "pass", "fail", "fail"]);
}

#[test]
fn a_mistake_is_status_2_at_its_line() {
    let cases = [
        ("[targets.a]\npath = ['app']", "2:1: unknown field `path`"),
        ("[targets.a]\nrelease = '3.11'", "1:10: a target needs"),
        ("[targets.a]\npaths = ['app']\nrelease = 'new'", "3:11: expected a release"),
        ("[targets.a]\npaths = ['app']\nextra-vars = 'password=hunter2'", "3:14: this must be a list"),
        ("[rules]\nnear-mis = 'off'", "2:1: unknown variant `near-mis`"),
        ("[rules]\ninvalid-object = 'off'", "2:1: this rule is always an error"),
        ("[[ignore]]\nrule = 'near-miss'", "1:1: missing field `reason`"),
        ("[[ignore]]\nrule = 'near-miss'\nreason = 'x'\ntarget = 'b'", "4:10: there is no target b"),
        ("[pools.p]\nmax-nodes = 9000000", "2:13: this is over the limit"),
        ("[pools.p]\nmax-nodes = 1\nlabels = {gpu = true}", "3:17: a label's value is a string"),
        ("[pools.p]\nmax-nodes = 1\ntaints = ['gpu']", "3:11: a taint is"),
        ("format = 2", "1:10: this nodefit reads format 1"),
    ];
    for (config, message) in cases {
        let run = project(config).run(&["check"]);
        assert!(
            run.status == 2 && run.err.contains(&format!("nodefit.toml:{message}")) && !run.err.contains("hunter2"),
            "{config}: {}",
            run.err
        );
    }
}

#[test]
fn a_slip_in_a_pools_size_is_refused() {
    let run = project("[pools.big]\nmax-nodes = 1\nsize = {cpus = 4}").run(&["check", "app"]);
    assert!(run.status == 2 && run.err.contains("nodefit.toml:3:9: `cpus` is not a resource"), "{}", run.err);
}
