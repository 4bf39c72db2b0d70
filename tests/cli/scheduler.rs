//! Seeded cases: against what kube-scheduler 1.34.3 did with them, against a plain engine, and against themselves.

use serde_json::{Value, json};

use crate::cases::{case, scaled_case, tight_case};
use crate::plain_engine;
use crate::support::*;

fn check(case: &Value) -> Report {
    let list = |part: &str| json!({"apiVersion": "v1", "kind": "List", "items": case[part]}).to_string();
    check_objects(&list("cluster"), &list("workloads"), &["--complete"])
}

fn fields(report: &Report, names: &[&str]) -> Value {
    report
        .ids()
        .into_iter()
        .map(|id| names.iter().map(|name| report.workload(id)[name].clone()).collect::<Value>())
        .collect()
}

#[test]
fn counts_and_messages_are_the_real_schedulers() {
    for line in include_str!("fixtures/recorded.jsonl").lines() {
        let recorded: Value = serde_json::from_str(line).unwrap();
        let report = check(&case(recorded["seed"].as_u64().unwrap()));
        assert_eq!(
            fields(&report, &["wanted", "placed", "message"]),
            recorded["expected"],
            "seed {}",
            recorded["seed"]
        );
    }
}

/// `filled` is in how many of three runs the scheduler placed every pod.
#[test]
fn what_the_scheduler_fills_is_no_error_and_what_it_never_does_is_no_clean_pass() {
    for line in include_str!("recordings/filled.jsonl").lines() {
        let recorded: Value = serde_json::from_str(line).unwrap();
        let generate = if recorded["tight"] == true { tight_case } else { case };
        let report = check(&generate(recorded["seed"].as_u64().unwrap()));
        if recorded["filled"] == 0 {
            assert!(!report.stranded().is_empty() && !report.rules().is_empty(), "{line}");
        } else {
            assert_ne!(report.verdict(), "fail", "{line}");
        }
    }
}

#[test]
fn the_engine_agrees_with_a_plain_one() {
    for case in (1000..1500).map(case).chain((0..60).map(|seed| scaled_case(seed, 5))) {
        assert_eq!(
            fields(&check(&case), &["wanted", "placed"]),
            json!(plain_engine::schedule(&case)),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn an_error_is_given_just_where_brute_force_finds_no_placement() {
    let (mut errors, mut warnings) = (0, 0);
    let small = (6000..6200).map(case).chain((6200..6400).map(|seed| scaled_case(seed, 2)));
    for case in small.chain((6400..6700).map(tight_case)) {
        let Some(has_a_placement) = plain_engine::has_a_placement(&case, 7) else { continue };
        let report = check(&case);
        assert_eq!(report.verdict() == "fail", !has_a_placement, "{}", case["name"]);
        errors += usize::from(!has_a_placement);
        warnings += usize::from(report.rules().contains(&"order-dependent"));
    }
    assert!(errors > 100 && warnings > 10, "{errors} errors, {warnings} warnings");
}

#[test]
fn drill_agrees_with_a_plain_one() {
    let (mut moved, mut stranded) = (0, 0);
    for case in (4000..4120).map(|seed| scaled_case(seed, 1 + seed as usize % 3)) {
        let objects = ["cluster", "workloads"].map(|part| case[part].as_array().unwrap().clone()).concat();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
        let run = Project::new().file("all.json", list).run(&["drill", "all.json", "--complete", "--format", "json"]);
        let report: Value = serde_json::from_str(&run.out).unwrap();
        let counts = |loss: &Value| {
            let hits = loss["workloads"].as_array().unwrap().iter();
            hits.map(|hit| ["before", "after"].map(|field| hit[field].as_u64().unwrap() as usize)).collect()
        };
        let losses: Vec<Vec<_>> = report["losses"].as_array().unwrap().iter().map(counts).collect();
        assert_eq!(losses, plain_engine::drill(&case), "{}", case["name"]);
        moved += run.out.matches("moves after").count();
        stranded += run.out.matches("a replacement has no node").count();
    }
    assert!(moved > 50 && stranded > 20, "{moved} moved, {stranded} stranded");
}

#[test]
fn the_order_of_the_nodes_changes_no_verdict() {
    for seed in 2000..2150 {
        let (original, mut shuffled) = (case(seed), case(seed));
        fastrand::Rng::with_seed(seed).shuffle(shuffled["cluster"].as_array_mut().unwrap());
        let outcome = |report: Report| (report.verdict().to_owned(), fields(&report, &["placed", "status", "message"]));
        assert_eq!(outcome(check(&original)), outcome(check(&shuffled)), "seed {seed}");
    }
}

#[test]
fn a_toleration_never_lowers_eligible_unless_a_spread_honours_taints() {
    let mut raised = 0;
    for mut case in (3000..3200).map(case) {
        let eligible =
            |case: &Value| fields(&check(case), &["eligible"]).as_array().unwrap().last().unwrap()[0].as_u64();
        let before = eligible(&case);
        let pod = &mut case["workloads"].as_array_mut().unwrap().last_mut().unwrap()["spec"]["template"]["spec"];
        if pod["topologySpreadConstraints"][0]["nodeTaintsPolicy"] == "Honor" {
            continue;
        }
        pod["tolerations"] = pod["tolerations"]
            .as_array()
            .into_iter()
            .flatten()
            .cloned()
            .chain([json!({"key": "team", "operator": "Exists"})])
            .collect();
        let after = eligible(&case);
        assert!(after >= before, "{}", case["name"]);
        raised += usize::from(after > before);
    }
    assert!(raised > 10);
}

/// The tolerated node becomes a domain, and an empty one.
#[test]
fn with_such_a_spread_it_can() {
    let cordoned = node("b", "", "unschedulable: true, taints: [{key: team, effect: NoSchedule}]");
    let running =
        object("v1", "Pod", "{name: old, labels: {app: web}}", "spec: {nodeName: a}\nstatus: {phase: Running}");
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, \
        nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: web}}}]";
    let eligible = |tolerations| {
        let app = deployment("web", 1, &format!("{spread}\ntolerations: {tolerations}"));
        fields(&check_objects(&(node("a", "", "") + &cordoned + &running), &app, &[]), &["eligible"])
    };
    assert_eq!([eligible("[]"), eligible("[{key: team, operator: Exists}]")], [json!([[1]]), json!([[0]])]);
}
