use serde_json::json;

use crate::support::*;

const LABELLED_TABLE: &str = "NAME   STATUS                     ROLES    AGE   VERSION   LABELS
a      Ready                      <none>   9d    v1.34.3   zone=east,node-role.kubernetes.io/worker=
b      Ready,SchedulingDisabled   <none>   9d    v1.34.3   zone=west
";

fn check(table: &str, pod: &str) -> Report {
    check_objects(table, &deployment("web", 1, pod), &[])
}

#[test]
fn labels_are_certain_and_taints_are_not() {
    assert_eq!(check(LABELLED_TABLE, "nodeSelector: {zone: north}").rules(), ["no-matching-node"]);
    assert_eq!(check(LABELLED_TABLE, "nodeSelector: {zone: west}").verdict(), "fail");
    check(LABELLED_TABLE, "nodeSelector: {zone: east}").says("unverified", "a table does not show taints");
    check(
        LABELLED_TABLE,
        &format!("nodeSelector: {{zone: east}}\ntolerations: [{{operator: Exists}}]\n{}", requesting("99")),
    )
    .is_clean();
}

#[test]
fn without_labels_a_selector_is_unverified() {
    let wide = "NAME STATUS ROLES AGE VERSION INTERNAL-IP OS-IMAGE CONTAINER-RUNTIME\na Ready master 1d v1 10.0.0.1 Ubuntu 24.04 LTS containerd://2";
    check(wide, "nodeSelector: {zone: north}\ntolerations: [{operator: Exists}]")
        .says("unverified", "the table does not show labels");
}

#[test]
fn a_table_reads_as_it_is_pasted() {
    let pasted = format!("```\n[me@box ~]$ kubectl get nodes --show-labels\n\n{LABELLED_TABLE}\n[me@box ~]$\n```")
        .replace('\n', " \r\n");
    let report = check(&pasted, "{}");
    assert_eq!(
        [report.0["nodes"][0]["labels"].clone(), report.0["nodes"][1]["schedulable"].clone()],
        [json!({"zone": "east", "node-role.kubernetes.io/worker": ""}), json!(false)]
    );
}

#[test]
fn a_wrapped_row_is_refused_and_strands_nothing() {
    let report = check(&LABELLED_TABLE.replace("zone=east,", "zone=east,\n"), "nodeSelector: {zone: west}");
    assert_eq!((report.findings()[0].as_str(), report.stranded()), ("error invalid-object:2", vec![]));
}

#[test]
fn a_table_ends_at_the_next_command_and_may_have_any_line_end() {
    let pods = "[root@master ~]# kubectl get pods\nNAME READY STATUS RESTARTS AGE\nweb-1 0/1 Pending 0 1d\n";
    for table in [format!("{LABELLED_TABLE}\n{pods}"), LABELLED_TABLE.replace('\n', "\r")] {
        assert_eq!(check(&table, "nodeSelector: {zone: north}").rules(), ["no-matching-node"]);
    }
}

#[test]
fn only_the_nodes_are_read_from_tables_of_several_kinds() {
    let nodes = LABELLED_TABLE.replace("\na ", "\nnode/a ").replace("\nb ", "\nnode/b ");
    let pods = "NAMESPACE NAME READY STATUS RESTARTS AGE\ndefault pod/api 1/1 Running 0 3h\n";
    let events = "LAST SEEN TYPE REASON OBJECT\n1m Normal Pulled pod/api\n";
    let alike = "NAME STATUS AGE VERSION\ncluster.example.com/db Ready 1d 16\n";
    for table in [
        format!("{nodes}\n{pods}"),
        format!("{pods}\nNAMESPACE {nodes}"),
        format!("{nodes}\n{events}\n{alike}").replace('\n', "\r\n"),
    ] {
        let report = check(&table, "nodeName: a\ntolerations: [{operator: Exists}]");
        report.is_clean();
        let names: Vec<_> = report.0["nodes"].as_array().unwrap().iter().map(|node| &node["name"]).collect();
        assert_eq!(names, ["a", "b"]);
    }
}

#[test]
fn a_wrapped_header_is_not_taken_for_another_table() {
    let table = "NAME STATUS ROLES AGE VERSION\r\nOS-IMAGE LABELS\r\na Ready <none> 9d v1.34.3 Debian zone=east\r\n";
    assert_eq!(check(table, "{}").findings()[0], "error invalid-object:2");
}
