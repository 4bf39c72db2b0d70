//! Tests of what is shown of a line.

use crate::source::FileKind;
use crate::source::indentation::Indentation;

/// The last line as it is shown, when a finding points at `marked`. An empty one says that the line does not parse.
fn shown(text: &str, marked: &str) -> String {
    let start = text.rfind('\n').map_or(0, |end| end + 1);
    let line = &text[start..];
    let at = line.find(marked).unwrap();
    let mark = at..at + marked.len();
    super::masking(text, &Indentation::of(text), start..text.len(), &[mark], FileKind::Plain).applied_to(line)
}

#[track_caller]
fn assert_shown(cases: &[(&str, &str, &str)]) {
    for (text, marked, expected) in cases {
        assert_eq!(shown(text, marked), *expected);
    }
}

#[test]
fn only_the_setting_at_hand_and_harmless_ones_are_shown() {
    assert_shown(&[
        (
            "n1 ansible_ssh_pass='a b' x=1 ansible_host=10.0.0.1 y=2",
            "y=2",
            "n1 ansible_ssh_pass=*** x=*** ansible_host=10.0.0.1 y=2",
        ),
        ("n[1:3].test pool=8a85f y=2 # root: hunter2", "y=2", "n[1:3].test pool=*** y=2"),
        ("n1 my_labels=\"{'a': 'b', 'c': 'd'}\"", "'a': 'b'", "n1 my_labels=\"{'a': 'b', 'c': 'd'}\""),
        (r#"{"n1": {"pw": "hunter2", "y": "2"}}"#, r#""y": "2""#, r#"{"n1": {"pw": ***, "y": "2"}}"#),
        ("x_selector=a=b # why", "a=b # why", "x_selector=a=b # ***"),
        ("x_selector='a=b c=d'", "'a=b c=d'", "x_selector='a=b c=d'"),
        ("x_modes=['One', 'Two']", "['One', 'Two']", "x_modes=['One', 'Two']"),
    ]);
}

#[test]
fn placement_is_shown_under_any_key() {
    assert_shown(&[
        (
            "status: {allocatable: {cpu: 4, pods: 9, a/gpu: 1}}",
            "cpu: 4",
            "status: {allocatable: {cpu: 4, pods: 9, a/gpu: 1}}",
        ),
        ("nodeSelector:\n  passthrough: gpu", "passthrough: gpu", "  passthrough: gpu"),
        ("labels:\n  env: prod", "env: prod", "  env: prod"),
        ("labels:\n  team-secret: blue", "team-secret: blue", "  team-secret: blue"),
        ("tolerations:\n- {key: a, value: b}", "key: a", "- {key: a, value: b}"),
        ("resources:\n- example.test/a/b?ref=1.0", "example.test/a/b?ref=1.0", "- example.test/a/b?ref=1.0"),
        ("data:\n  config.yaml: |\n    disk: ssd", "disk: ssd", "    disk: ssd"),
    ]);
}

#[test]
fn a_merge_key_and_the_counts_of_a_workload_are_shown() {
    let merged = "  <<: {replicas: 2, strategy: {type: Recreate}, maxUnavailable: 1}";
    assert_shown(&[
        (merged, "replicas: 2", merged),
        ("stringData:\n  <<: {type: a, b: c}", "b: c", "  <<: {type: ***, b: c}"),
    ]);
}

#[test]
fn a_secret_is_hidden_even_where_the_finding_points() {
    let mapping = "{name: a, dsn: b, env: [{name: DB, value: c}], args: [-p, d]}";
    assert_shown(&[
        ("proxy=http://me:p@ss@host/", "proxy=http://me:p@ss@host/", "proxy=http://***@host/"),
        ("- https://host/a?token=b&ref=c", "https://host/a?token=b&ref=c", "- https://host/a?token=***&ref=c"),
        ("db_password = two words", "db_password = two words", "db_password = ***"),
        ("x=[{'bindPassword': 'p', 'a': 1}]", "[{'bindPassword': 'p', 'a': 1}]", "x=[{'bindPassword': ***, 'a': ***}]"),
        (mapping, mapping, "{name: a, dsn: ***, env: [{name: ***, value: ***}], args: [***, ***]}"),
        ("n1 x_labels=\"a=b dsn=c d\" y=2", "x_labels=\"a=b dsn=c d\"", "n1 x_labels=\"a=b dsn=*** y=***"),
        ("node_labels:\n  db_password: a", "db_password: a", "  db_password: ***"),
        ("stringData:\n  name: a", "name", "  name: ***"),
    ]);
}

#[test]
fn of_a_string_with_escaped_lines_only_the_marked_part_is_shown() {
    let values = r#"values: "dsn: a\npassword: b1\nmore: {c: d}\nnodeSelector:\n  disk: sdd\nurl: e\n""#;
    assert_shown(&[
        (values, "disk: sdd", "values: ***disk: sdd***"),
        (values, "sdd", "values: ***sdd***"),
        (values, "b1", "values: ***"),
        (values, "password: b1", "values: ***password: ***"),
        (values, "{c: d}", "values: ***"),
        (values, &values["values: ".len()..], "values: ***"),
        (r#"- "key: a\nlabels: b=c\n""#, "b=c", "- ***b=c***"),
    ]);
}

#[test]
fn a_broken_line_shows_its_keys_and_no_value() {
    assert_shown(&[
        ("ansible_ssh_pass hunter2", "", "ansible_ssh_pass ***"),
        ("hunter2", "", "***"),
        ("'admin': '$apr1$x', 'dev': 'y'}", "", "'admin': ***"),
        ("n1 ansible_ssh_pass=two words", "", "n1 ansible_ssh_pass=*** ***"),
        ("  c2VjcmV0Cg==", "", "  ***"),
        ("  db_labels: \"a\\q\"", "", "  db_labels: ***"),
        ("stringData:\n  a:\ncorrecthorse", "", "***"),
        ("  children:", "", "  children:"),
        ("[nodes: vars]", "", "[nodes: vars]"),
        ("{% if x %}", "", "{% if x %}"),
    ]);
}
