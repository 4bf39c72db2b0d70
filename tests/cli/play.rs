//! The document that the Ansible collection pipes in. `tests/packages/` has the real Ansible write it.

use serde_json::{Value, json};

use crate::support::*;

const ROUTER: &str = "openshift_hosted_router_selector";
/// Sets the router's selector to `canary=hidden`, and `vault_zone` to `east`, under the password `example`.
const VAULTED_FILE: &str = include_str!("fixtures/variables.vault");

/// Starts as what Ansible makes of `usual("3.11", "")`.
struct Play(Value);

impl Play {
    fn new() -> Self {
        let group =
            |name, hosts: &[&str], children: &[&str]| json!({"name": name, "hosts": hosts, "children": children});
        let play = Self(json!({
            "nodefit_play": 1, "sources": ["hosts"], "parsed_sources": [], "playbook_folder": "playbooks",
            "extra_flags": [], "vault_passwords": [], "ignored_endings": [], "merges_mappings": false,
            "groups": [group("nodes", &[], &[]), group("masters", &["m1"], &[]), group("OSEv3", &[], &["masters", "nodes"])],
            "hosts": [], "variables": [],
        }));
        play.node("m1", "master").node("i1", "infra").node("n1", "compute").node("n2", "compute")
    }

    fn push(&mut self, pointer: &str, item: Value) -> usize {
        let list = self.0.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn add_variable(&mut self, name: &str, value: Value, origin: &str) -> usize {
        self.push("/variables", json!({"name": name, "value": value, "origin": origin, "file": null}))
    }

    fn node(mut self, name: &str, role: &str) -> Self {
        let group = self.add_variable("openshift_node_group_name", json!(format!("node-config-{role}")), "inventory");
        let release = self.add_variable("openshift_release", json!("v3.11"), "inventory");
        self.push("/hosts", json!({"name": name, "variables": [group, release]}));
        self.push("/groups/0/hosts", json!(name));
        self
    }

    /// On every host.
    fn variable(mut self, name: &str, value: Value, origin: &str) -> Self {
        let at = self.add_variable(name, value, origin);
        for host in 0..self.0["hosts"].as_array().unwrap().len() {
            self.push(&format!("/hosts/{host}/variables"), json!(at));
        }
        self
    }

    fn with(mut self, field: &str, value: Value) -> Self {
        self.0[field] = value;
        self
    }

    fn with_password(self) -> Self {
        self.with("vault_passwords", json!([hex::encode("example")]))
    }

    fn run(&self, project: &Project, args: &[&str]) -> Run {
        finish(project.command().args(args).write_stdin(self.0.to_string()))
    }

    fn check(&self, project: &Project) -> Report {
        Report::of(self.run(project, &["check", "-i", "-", "--format=json"]))
    }

    fn every_output(&self, project: &Project) -> String {
        let commands: [&[&str]; 3] = [&["check"], &["check", "--format=json"], &["plan"]];
        commands
            .map(|command| self.run(project, &[command, &["-i", "-"]].concat()))
            .map(|run| run.out + &run.err)
            .concat()
    }
}

#[test]
fn where_ansible_and_the_files_agree_the_report_is_that_of_the_files() {
    let cases = [
        (format!("{ROUTER}=role=edge"), ROUTER, json!("role=edge")),
        (
            "openshift_web_console_nodeselector={'b': '1', 'a': '2'}".into(),
            "openshift_web_console_nodeselector",
            json!({"a": "2", "b": "1"}),
        ),
        (
            "openshift_web_console_nodeselector={'a=b'}".into(),
            "openshift_web_console_nodeselector",
            json!({"__nodefit_set": ["a=b"]}),
        ),
    ];
    for (line, name, value) in cases {
        let project = usual("3.11", &line);
        let (mut played, read) = (Play::new().variable(name, value, "inventory").check(&project), project.check());
        assert_eq!(played.verdict(), "fail");
        played.0["name"] = json!("hosts");
        assert_eq!(played.0, read.0);
    }
}

#[test]
fn ansibles_value_wins_and_is_shown_by_its_name_alone() {
    let broken = usual("3.11", &format!("{ROUTER}=role=edge"));
    Play::new().variable(ROUTER, json!(format!("{COMPUTE}=true")), "task").check(&broken).is_clean();
    assert_eq!(Play::new().check(&broken).findings(), ["warning ignored-variable:2"]);

    let play = Play::new().variable("other", json!("hunter2"), "task").variable(ROUTER, json!("role=late"), "task");
    assert_eq!(play.check(&broken).findings(), ["error no-matching-node:null"]);
    let output = play.every_output(&broken);
    assert!(output.contains(&format!("[the running play:1:1]\n  1 │ {ROUTER}\n")), "{output}");
    assert!(output.contains("late") && !output.contains("hunter2") && !output.contains("nodefit_play"));
}

#[test]
fn a_set_keeps_its_line_whatever_this_ansible_makes_of_it() {
    let name = "openshift_web_console_nodeselector";
    for value in [json!("{'a=b'}"), json!(["a=b"])] {
        let report = Play::new().variable(name, value, "inventory").check(&usual("3.11", &format!("{name}={{'a=b'}}")));
        assert_eq!(report.findings(), ["error malformed-selector:2"]);
    }
}

#[test]
fn ansibles_hosts_win() {
    let without_infra = Project::with_hosts(&hosts("3.11", "", &GROUPED.replace("i1 ", "gone ")));
    let report = Play::new().check(&without_infra);
    report.is_clean();
    let names: Vec<_> = report.0["nodes"].as_array().unwrap().iter().map(|node| &node["host"]).collect();
    assert_eq!(names, ["m1", "i1", "n1", "n2"]);
}

#[test]
fn a_dynamic_source_leaves_nothing_unverified_and_the_files_around_it_keep_their_lines() {
    let project = Project::with_hosts("#!/bin/sh\nexit 1\n");
    Play::new().check(&project).is_clean();
    Play::new().with("sources", json!(["m1,i1,n1,n2"])).check(&project).is_clean();

    let project = project
        .file("group_vars/OSEv3.yml", format!("{ROUTER}: a=b"))
        .file("playbooks/group_vars/OSEv3.yml", format!("{ROUTER}: a=b"))
        .file("extra.yml", format!("{ROUTER}: a=b"))
        .file("included.yml", format!("{ROUTER}: c=d"));
    let file = |play: Play| play.check(&project).finding("no-matching-node")["file"].clone();
    let play = |value: &str, origin| Play::new().variable(ROUTER, json!(value), origin);
    assert_eq!(file(play("a=b", "inventory")), "playbooks/group_vars/OSEv3.yml");
    assert_eq!(file(play("a=b", "extra").with("extra_flags", json!(["@extra.yml"]))), "extra.yml");
    let mut included = play("c=d", "task");
    included.0["variables"][8]["file"] = json!("included.yml");
    assert_eq!(file(included), "included.yml");
}

#[test]
fn a_source_that_ansible_gave_up_on_is_an_error() {
    let project = Project::with_hosts("[nodes\n");
    assert_eq!(Play::new().check(&project).findings(), ["error invalid-inventory:1"]);
    let among_others = Play::new().with("sources", json!(["hosts", "more"]));
    let project = project.file("more", "[nodes]\nm1");
    assert_eq!(among_others.check(&project).findings(), ["error invalid-inventory:1"]);
    Play::new().with("parsed_sources", json!(["hosts"])).check(&project).is_clean();
}

#[test]
fn a_stray_setting_does_not_become_a_host() {
    let project = Project::with_hosts(&hosts("3.11", "", &format!("{GROUPED}\ndb_pass=hunter2")));
    let play = Play::new().node("db_pass=hunter2", "compute");
    assert_eq!(play.check(&project).rules(), ["misread-value"]);
    assert!(!play.every_output(&project).contains("hunter2"));
}

#[test]
fn text_that_ansible_will_not_template_stays_as_it_is() {
    let project = usual("3.11", "");
    let play = |value| Play::new().variable("role", json!(COMPUTE), "task").variable(ROUTER, value, "task");
    play(json!("{{ role }}=true")).check(&project).is_clean();
    assert_eq!(play(json!({"__ansible_unsafe": "{{ role }}=true"})).check(&project).verdict(), "fail");
}

#[test]
fn the_plays_passwords_open_its_vaults() {
    let project = usual("3.11", "").file("group_vars/all.yml", VAULTED_FILE);
    let play = Play::new().with_password().variable(ROUTER, json!("canary=hidden"), "inventory");
    let report = play.check(&project);
    assert_eq!(report.rules(), ["no-matching-node"]);
    assert_eq!(report.finding("no-matching-node")["file"], "group_vars/all.yml");
    assert!(!play.every_output(&project).contains("canary"));

    let envelope = include_str!("fixtures/string.yml").split_once('|').unwrap().1.replace(' ', "");
    let inline = Play::new().variable(ROUTER, json!({"__ansible_vault": envelope.trim()}), "inventory");
    assert_eq!(inline.check(&usual("3.11", "")).with_status(&["unverified"]), ["router"]);
    inline.with_password().check(&usual("3.11", "")).is_clean();
}

#[test]
fn what_may_have_been_made_from_a_vault_is_hidden_and_no_more() {
    const REGISTRY: &str = "openshift_hosted_registry_selector";
    let project = usual("3.11", "").file("group_vars/all.yml", VAULTED_FILE);
    let is_shown = |name, value: &str, origin| {
        let play = Play::new().with_password().variable(name, json!(format!("tell-tale={value}")), origin);
        assert_eq!(play.check(&project).verdict(), "fail");
        play.every_output(&project).contains("tell-tale")
    };
    assert!(is_shown(REGISTRY, "west", "inventory"));
    assert!(!is_shown(REGISTRY, "west", "task"));
    assert!(!is_shown(REGISTRY, "west", "extra"));
    assert!(!is_shown(REGISTRY, "far-east", "inventory"));
    assert!(!is_shown(ROUTER, "west", "inventory"));
}

#[test]
fn a_document_that_cannot_be_used_is_refused_without_a_quote() {
    let (project, piped) = (usual("3.11", ""), ["check", "-i", "-"]);
    let cases = [
        (Play::new().with("nodefit_play", json!(2)).run(&project, &piped), "too old for the collection"),
        (Play::new().with("hosts", json!("hunter2")).run(&project, &piped), "arrived damaged"),
        (Play::new().with("variables", json!([])).run(&project, &piped), "arrived damaged"),
        (Play::new().with("vault_passwords", json!(["hunter2"])).run(&project, &piped), "arrived damaged"),
        (Play::new().run(&project, &["check", "-i", "-", "-i", "hosts"]), "from a lone `-i -`"),
    ];
    for (run, reason) in cases {
        assert!(run.status == 2 && run.err.contains(reason) && !run.err.contains("hunter2"), "{}", run.err);
    }
}

#[test]
fn a_plays_own_inventory_does_not_stop_manifests_from_being_judged() {
    let play = Play::new()
        .with("groups", json!([{"name": "masters", "hosts": ["m1"], "children": []}]))
        .with("hosts", json!([{"name": "m1", "variables": []}]));
    let verdict = |zone: &str| {
        let project = Project::with_hosts("[masters]\nm1\n").file("nodes.yaml", two_nodes());
        let project = project.file("app.yaml", deployment("web", 1, &format!("nodeSelector: {{zone: {zone}}}")));
        let run = play.run(&project, &["check", "-i", "-", "nodes.yaml", "app.yaml", "--format=json"]);
        Report::of(run).verdict().to_owned()
    };
    assert_eq!([verdict("east"), verdict("north")], ["pass", "fail"]);
}

const TARGETS: &str =
    "[targets.ours]\ninventory = ['hosts']\npaths = ['app.yaml']\n[targets.other]\npaths = ['app.yaml']\n";

fn with_targets(ignore: &str) -> Project {
    let app = deployment("web", 1, "nodeSelector: {disk: ssd}");
    usual("3.11", "").file("app.yaml", app).file("nodefit.toml", format!("{TARGETS}{ignore}"))
}

#[test]
fn a_play_takes_the_target_that_has_its_inventory() {
    let report = Play::new().check(&with_targets(""));
    assert_eq!((&report.0["name"], report.stranded()), (&json!("ours"), vec!["Deployment/default/web"]));
    let ignore = "[[ignore]]\nrule = 'no-matching-node'\ntarget = 'ours'\nreason = 'known'\n";
    assert_eq!(Play::new().check(&with_targets(ignore)).rules(), [""; 0]);
    let elsewhere = with_targets("").file("copy", hosts("3.11", "", GROUPED));
    Play::new().with("sources", json!(["copy"])).check(&elsewhere).is_clean();
}

#[test]
fn a_definition_replaces_the_same_object_in_the_files() {
    Play::new().with("definition", json!(deployment("web", 1, "{}"))).check(&with_targets("")).is_clean();
    let redacted = deployment("web", 1, "nodeSelector: {disk: $REDACTED$}");
    assert_eq!(Play::new().with("definition", json!(redacted)).check(&with_targets("")).verdict(), "unverified");
}

#[test]
fn a_target_with_another_or_a_wider_inventory_is_read_from_its_own_files() {
    let targets = "[targets.wide]\ninventory = ['hosts', 'more']\n[targets.other]\ninventory = ['small']\n";
    let project = usual("3.11", "")
        .file("more", "[nodes]\nn3 openshift_node_group_name=node-config-compute\n")
        .file("small", KUBESPRAY)
        .file("nodefit.toml", targets);
    let nodes = |flags: &[&str]| {
        let report = Report::of(Play::new().run(&project, &[&["check", "-i", "-", "--format=json"], flags].concat()));
        (report.0["name"].clone(), report.0["nodes"].as_array().unwrap().len())
    };
    assert_eq!([nodes(&[]), nodes(&["--target=other"])], [(json!("wide"), 5), (json!("other"), 3)]);
}
