//! Long JSON lists, which are read an item at a time.

use serde_json::{Value, json};

use crate::support::*;

/// Two nodes of 1,000 cores, 1,999 pods of one core each, and last a pod that wants `cpu`.
fn items(cpu: &str) -> Vec<Value> {
    let node = |name| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": {"allocatable": {"cpu": "1000", "pods": "2000"}}});
    let pod = |number: usize| {
        let is_last = number == 1999;
        json!({"apiVersion": "v1", "kind": "Pod",
               "metadata": {"name": format!("p{number}"), "uid": number.to_string(), "ownerReferences": [{"kind": "Job", "name": "é"}]},
               "spec": {"nodeName": (!is_last).then_some(["a", "b"][number % 2]),
                        "containers": [{"env": [{"name": "A", "value": "x".repeat(900)}], "resources": {"requests": {"cpu": if is_last { cpu } else { "1" }}}}]},
               "status": {"phase": if is_last { "Pending" } else { "Running" }}})
    };
    ["a", "b"].map(node).into_iter().chain((0..2000).map(pod)).collect()
}

fn list(cpu: &str) -> Value {
    json!({"apiVersion": "v1", "items": items(cpu), "kind": "List", "metadata": {"resourceVersion": ""}})
}

fn check(text: &str) -> Report {
    Project::new().file("dump.json", text).check_paths(&["dump.json"])
}

fn position(text: &str, part: &str) -> Value {
    let before = &text[..text.find(part).unwrap()];
    json!([before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1])
}

#[test]
fn every_pod_takes_its_room_and_a_finding_has_its_true_place() {
    assert_eq!(check(&format!("{:#}", list("1"))).counts(), ["Pod/default/p1999 1/1"]);
    let pretty = format!("{:#}", list("7"));
    for (text, part) in [
        (pretty.replace('\n', "\r\n"), "\"cpu\": \"7\""),
        (pretty, "\"cpu\": \"7\""),
        (list("7").to_string(), "\"cpu\":\"7\""),
    ] {
        let report = check(&text);
        let finding = report.finding("insufficient-resources");
        assert_eq!(json!([finding["line"], finding["column"]]), position(&text, part));
    }
}

#[test]
fn lists_may_follow_each_other_and_name_their_kind_last() {
    let mut pods = items("7").split_off(2);
    pods.iter_mut().for_each(|pod| pod.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion"));
    let nodes = json!({"kind": "NodeList", "apiVersion": "v1", "items": items("1")[..2]});
    let text = format!("\u{feff}{:#}\n{nodes}", json!({"apiVersion": "v1", "items": pods, "kind": "PodList"}));
    assert_eq!(check(&text).counts(), ["Pod/default/p1999 0/1"]);
}

#[test]
fn a_broken_list_is_an_error_at_its_line() {
    let whole = format!("{:#}", list("7"));
    let broken = whole.replace("\"p1500\"", "p1500");
    let report = check(&broken);
    let finding = report.finding("invalid-object");
    assert_eq!(json!([finding["line"], finding["column"]]), position(&broken, "p1500"));
    check(&whole[..whole.len() / 2]).says("invalid-object", "JSON");
}
