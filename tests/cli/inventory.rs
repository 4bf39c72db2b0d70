use serde_json::{Value, json};

use crate::support::*;

fn listing(project: &Project, args: &[&str]) -> Value {
    let run = project.run(&[&["inventory"], args].concat());
    assert_eq!(run.status, 0, "{}", run.err);
    serde_json::from_str(&run.out).unwrap()
}

fn of_hosts(text: &str) -> Value {
    listing(&Project::with_hosts(text), &["-i", "hosts"])
}

#[test]
fn host_lines_lose_a_layer_of_quotes_and_vars_sections_do_not() {
    let lines = [r#"a="7""#, r#"b="{'k': 'v'}""#, "c={'k':'v'}", "d=true", "e=x#y"];
    let on_line = of_hosts(&format!("h {}", lines.join(" ")));
    assert_eq!(on_line["hostvars"]["h"], json!({"a": 7, "b": {"k": "v"}, "c": "{k:v}", "d": "true", "e": "x"}));
    let in_section = of_hosts(&format!("h\n[all:vars]\n{}", lines.join("\n")));
    assert_eq!(
        in_section["hostvars"]["h"],
        json!({"a": "7", "b": "{'k': 'v'}", "c": {"k": "v"}, "d": "true", "e": "x#y"})
    );
}

#[test]
fn ranges_and_ports() {
    let got = of_hosts("[g]\nw[08:10:2]-[y:A]\nq[2:1]\ndb:2200\n[fd00::1]:22\nfd00::2\nx:ssh\ndb:1\n");
    let names = ["db", "fd00::1", "fd00::2", "w08-A", "w08-y", "w08-z", "w10-A", "w10-y", "w10-z", "x:ssh"];
    assert_eq!(got["groups"]["g"], json!(names));
    assert_eq!([&got["hostvars"]["db"], &got["hostvars"]["fd00::2"]], [&json!({"ansible_port": 2200}), &json!({})]);
}

#[test]
fn precedence_runs_from_all_through_depth_and_priority_to_extra_variables() {
    let text = "[top:children]\nz\ny\n[z]\nh line=host\n[y]\nh\n[all:vars]\ndepth=all\n[top:vars]\ndepth=top\nansible_group_priority=9
        [z:vars]\ndepth=z\nrank=z\nfile=z\n[y:vars]\nrank=y\nansible_group_priority=2";
    let project = Project::with_hosts(text)
        .file("group_vars/all.yml", "{file: all, line: all, group: all}")
        .file("group_vars/top/a.yml", "{group: a, own: top}")
        .file("group_vars/top/b", "group: b")
        .file("group_vars/top.yml", "group: never read")
        .file("group_vars/absent.yml", "{{ never opened")
        .file("host_vars/h.json", r#"{"own": 1e1, "extra": 0}"#);
    let expected =
        json!({"depth": "z", "rank": "y", "file": "all", "line": "host", "group": "b", "own": 10.0, "extra": "1"});
    assert_eq!(listing(&project, &["-i", "hosts", "-e", "extra=1"])["hostvars"]["h"], expected);
}

#[test]
fn extra_variables_in_three_forms() {
    let project = Project::with_hosts("h").file("more.yml", "c: [1]");
    let got = listing(
        &project,
        &["-i", "hosts", "-e", "a='x y' t={{ u | d }} c=0", "-e", r#"{"b": true}"#, "-e", "@more.yml"],
    );
    assert_eq!(got["hostvars"]["h"], json!({"a": "x y", "t": "{{ u | d }}", "b": true, "c": [1]}));
    assert_eq!(project.run(&["inventory", "-i", "hosts", "-e", "{broken"]).status, 2);
}

#[test]
fn yaml_with_merges_tags_and_a_string_for_a_mapping() {
    let text = "all:\n  vars:\n    one: &one {a: 1, b: 1}\n    two: {b: 2, <<: *one}\n    raw: !unsafe '{{ x }}'\n    none:\n  children:\n    g: {hosts: h}\n";
    let got = of_hosts(text);
    assert_eq!(got["groups"], json!({"all": ["h"], "g": ["h"]}));
    let expected =
        json!({"one": {"a": 1, "b": 1}, "two": {"a": 1, "b": 2}, "raw": {"__ansible_unsafe": "{{ x }}"}, "none": null});
    assert_eq!(got["hostvars"]["h"], expected);
}

#[test]
fn a_folder_is_read_in_order_and_survives_one_broken_file() {
    let project = Project::new()
        .file("inv/1", "[g]\nh k=1\nbroken word\nlost")
        .file("inv/2.yml", "g: {hosts: {h: {k: 2}}}")
        .file("inv/3.ini", "skipped")
        .file("inv/group_vars/g", "j: 3");
    assert_eq!(listing(&project, &["-i", "inv"])["hostvars"], json!({"h": {"j": 3, "k": 2}}));
    assert!(project.run(&["inventory", "-i", "inv"]).err.starts_with("inv/1:3:8: warning:"));
}

#[test]
fn ansible_cfg_names_the_inventory_and_can_merge_mappings() {
    let project = Project::new()
        .file("ansible.cfg", "[defaults]\ninventory = a/hosts, b/hosts ; both\nhash_behaviour=merge\n")
        .file("a/hosts", "h\n[all:vars]\nm={'a': 1}")
        .file("b/hosts", "[g]\nh m=\"{'b': 2}\"");
    assert_eq!(listing(&project, &[])["hostvars"]["h"], json!({"m": {"a": 1, "b": 2}}));
}

#[test]
fn line_ends_and_stray_bytes_change_nothing() {
    let clean = of_hosts("[g]\nh a=1\n[g:vars]\nb=2\n");
    assert_eq!(of_hosts("[g] \r\n\th\ta=1\r\n\r\n[g:vars]\rb = 2"), clean);
    assert_eq!(
        listing(&Project::new().file("hosts", b"# caf\xe9\n[g]\nh a=1\n[g:vars]\nb=2"), &["-i", "hosts"]),
        clean
    );
}

#[test]
fn what_ansible_refuses_is_status_1_at_its_line() {
    let utf16: Vec<u8> = "\u{feff}[g]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 15] = [
        (b"[g]\nh a={'k': 'v'}", "hosts:2:11: error: each word"),
        (b"[g]\nh a='open", "hosts:2:5: error: this quote"),
        (b"[g]\n[g:vars]\nno equals", "hosts:3:1: error: a line in"),
        (b"[g]\n[g: vars]", "hosts:2:1: error: this is not a valid section"),
        (b"[g]\n[g:var]", "hosts:2:4: error: a section's suffix"),
        (b"[p:children]\nlost", "hosts:2:1: error: the group `lost`"),
        (b"[g]\n[G:vars]", "hosts:2:2: error: the group `G`"),
        (b"[a:children]\nb\n[b:children]\na", "hosts:4:1: error: the group `a` would be its own ancestor"),
        (b"[g]\nh[01:100]", "hosts:2:1: error: a host range that begins with a zero"),
        (b"\xef\xbb\xbf[g]", "hosts:1:1: error: Ansible reads the byte-order mark"),
        (&utf16, "hosts:1:1: error: the file is saved as UTF-16LE"),
        (b"g:\n  hosts:\n    - h", "hosts:2:3: error: `hosts` must be a mapping"),
        (b"g:\n  vars:\n    a: {{ b }}", "hosts:3:8: error: a mapping's key"),
        (b"g:\n  vars:\n    a: =", "hosts:3:8: error: Ansible cannot read this value"),
        (b"g:\n  hosts: h\n---\ng:", "hosts:3:1: error: a second YAML document"),
    ];
    for (text, start) in cases {
        let project = Project::new().file("hosts", text);
        let run = project.run(&["inventory", "-i", "hosts"]);
        assert!(run.status == 1 && run.err.starts_with(start), "{start}: {}", run.err);
        assert_eq!(project.check().findings(), [format!("error invalid-inventory:{}", &start[6..7])]);
    }
}

#[test]
fn a_file_of_variables_must_be_yaml() {
    let run = Project::with_hosts("h").file("group_vars/all", "# note\na=b").run(&["inventory", "-i", "hosts"]);
    assert!(run.err.starts_with("group_vars/all:2:1: error: a file of variables must hold a mapping"), "{}", run.err);
}

#[test]
fn a_folder_whose_ini_files_ansible_skips_says_so() {
    let project = Project::new().file("hosts/a.ini", hosts("3.11", "", GROUPED)).file("hosts/empty.txt", "");
    assert_eq!(project.check().findings(), ["note ignored-variable:1"]);

    let report = project.file("hosts/main", hosts("3.11", "", GROUPED)).check();
    assert_eq!(report.findings(), ["warning ignored-variable:1"]);
    report.says("ignored-variable", "a.ini, as it does every .ini file in a folder");
}
