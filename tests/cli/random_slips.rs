//! `--fix` and the printed cures, on the examples with slips made at random.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;

use fastrand::Rng;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::stories::{Story, seeds};
use crate::support::*;

/// Mistypes one word on a line that bears on placement, or takes the quotes off it.
fn add_slip(story: &mut Story, random: &mut Rng) {
    let relevant = Regex::new("(?i)selector|label|taint|node|role|values|class|modes|disk|ingress|tier|true").unwrap();
    let words = Regex::new(r#""true"|[A-Za-z]{4,}"#).unwrap();
    let inputs = story.files.iter_mut().filter(|(name, _)| name != "nodefit.toml");
    let (_, text) = random.choice(Vec::from_iter(inputs)).unwrap();
    let mut spots = Vec::new();
    for line in text.lines().filter(|line| relevant.is_match(line)) {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        spots.extend(words.find_iter(line).map(|word| start + word.start()..start + word.end()));
    }
    let Some(spot) = random.choice(spots) else { return };
    let mut word = text[spot.clone()].trim_matches('"').as_bytes().to_vec();
    let at = random.usize(..word.len() - 1);
    match random.u8(..6) {
        _ if text[spot.clone()].starts_with('"') => {}
        0 | 1 => word.swap(at, at + 1),
        2 => word[0] ^= b'a' ^ b'A',
        3 => _ = word.remove(at),
        4 => word.insert(at, word[at]),
        _ => word[at] = random.lowercase() as u8,
    }
    text.replace_range(spot, std::str::from_utf8(&word).unwrap());
}

fn with_slips(mut story: Story, seed: u64) -> Story {
    let mut random = Rng::with_seed(seed);
    for _ in 0..random.usize(1..=2) {
        add_slip(&mut story, &mut random);
    }
    story
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
fn assert_no_worse(before: &Value, after: &Value, seed: u64) {
    // One error may stand for several workloads, and come apart when one of them changes.
    let errors = |target| -> usize {
        let errors = items(target, "findings").iter().filter(|finding| finding["severity"] == "error");
        errors.map(|error| items(error, "workloads").len().max(1)).sum()
    };
    // A target with nothing to place is left out once its last finding is gone.
    let is_left = |target: &Value| items(after, "targets").iter().any(|left| left["name"] == target["name"]);
    assert!(items(before, "targets").iter().all(|it| is_left(it) || items(it, "workloads").is_empty()), "seed {seed}");
    for after in items(after, "targets") {
        let before = items(before, "targets").iter().find(|target| target["name"] == after["name"]);
        let before = before.unwrap_or_else(|| panic!("seed {seed}"));
        assert!(errors(after) <= errors(before), "seed {seed}");
        for old in items(before, "workloads").iter().filter(|old| old["status"] != "unverified") {
            let Some(new) = items(after, "workloads").iter().find(|new| new["id"] == old["id"]) else { continue };
            let has_as_many = new["status"] == "fits" || new["placed"].as_u64() >= old["placed"].as_u64();
            assert!(has_as_many && (old["status"] != "fits" || new["status"] == "fits"), "seed {seed}: {old} to {new}");
        }
    }
}

/// The path of each value in it, with that value last.
fn leaves(value: &Value, path: Vec<String>, found: &mut BTreeSet<Vec<String>>) {
    let with = |step: &str| [path.clone(), vec![step.to_owned()]].concat();
    match value {
        Value::Object(map) => map.iter().for_each(|(key, part)| leaves(part, with(key), found)),
        Value::Array(parts) => parts.iter().for_each(|part| leaves(part, path.clone(), found)),
        _ => _ = found.insert(with(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))),
    }
}

fn inventory_values(story: &Story, project: &Project) -> BTreeSet<Vec<String>> {
    let mut found = BTreeSet::new();
    if let Some(inventory) = story.inventory() {
        let listing = project.run(&["inventory", "-i", inventory]).out;
        leaves(&serde_json::from_str(&listing).unwrap_or_default(), Vec::new(), &mut found);
    }
    found
}

#[test]
fn a_fix_makes_nothing_worse_changes_only_what_it_reports_and_is_then_done() {
    let fixed_runs = check_fixes(seeds(170), Story::of);
    assert!(fixed_runs >= 30, "{fixed_runs}");
}

#[test]
#[ignore = "needs helm"]
fn a_fix_to_a_chart_makes_nothing_worse() {
    // Few slips in so small a chart have a fix, so each story starts with one that does.
    let with_a_capital = |seed| {
        let mut story = Story::of_chart(seed);
        for (_, text) in &mut story.files {
            *text = text.replace("nodeSelector: {pool: data}", "nodeSelector: {pool: Data}");
        }
        story
    };
    assert!(check_fixes(seeds(10), with_a_capital) >= 1);
}

/// Gives the number of runs that fixed something.
fn check_fixes(seeds: Range<u64>, story_of: fn(u64) -> Story) -> usize {
    let mut fixed_runs = 0;
    for seed in seeds {
        let story = with_slips(story_of(seed), seed);
        let project = story.project();
        let report =
            || serde_json::from_str(&story.run(&project, &["check", "--format=json"]).out).unwrap_or(Value::Null);
        let texts =
            || Vec::from_iter(story.files.iter().map(|(name, _)| fs::read_to_string(project.path(name)).unwrap()));
        let (before, old_texts, old_values) = (report(), texts(), inventory_values(&story, &project));
        let said = story.run(&project, &["check", "--fix"]).err;
        let new_texts = texts();
        assert_eq!(said.contains("fixed: "), new_texts != old_texts, "seed {seed}");
        if new_texts == old_texts {
            continue;
        }
        fixed_runs += 1;
        assert_no_worse(&before, &report(), seed);

        let (mut edited_lines, reported) = (String::new(), format!("{before}{said}"));
        for ((name, old), new) in story.files.iter().zip(&new_texts).filter(|((_, old), new)| old != *new) {
            assert!(reported.contains(&format!("\"file\":\"{name}\"")) || said.contains(name), "seed {seed}: {name}");
            edited_lines.extend(old.lines().filter(|line| !new.lines().any(|kept| kept == *line)));
        }
        let new_values = inventory_values(&story, &project);
        assert!(new_values.len() >= old_values.len(), "seed {seed}");
        for lost in old_values.difference(&new_values) {
            // The second step is a group, or else a host with its variable after it.
            let mut steps = lost.iter().skip(if lost[0] == "groups" { 1 } else { 2 });
            assert!(steps.any(|step| edited_lines.contains(step) && reported.contains(step)), "seed {seed}: {lost:?}");
        }

        assert!(!story.run(&project, &["check", "--fix"]).err.contains("fixed: "), "seed {seed}");
        assert_eq!(texts(), new_texts, "seed {seed}");
    }
    fixed_runs
}

#[test]
fn a_selector_that_is_printed_as_the_cure_works() {
    let cure = Regex::new(r"set `(\w+)` to (\{[^}]*\}|\S+=[^\s;]*)(;|$)").unwrap();
    let mut tried = 0;
    for (seed, story) in seeds(238)
        .map(|seed| (seed, with_slips(Story::of(seed), seed)))
        .filter(|(_, story)| story.inventory().is_some())
    {
        let project = story.project();
        let report = |flags: &[&str]| Report::of(story.run(&project, &[&["check", "--format=json"], flags].concat()));
        for finding in items(&report(&[]).0, "findings").iter().filter(|finding| items(finding, "workloads").len() == 1)
        {
            let Some(parts) = cure.captures(finding["help"].as_str().unwrap_or_default()) else { continue };
            let value = serde_json::from_str(&parts[2]).unwrap_or_else(|_| json!(&parts[2]));
            let cured = report(&["-e", &json!({&parts[1]: value}).to_string()]);
            assert!(!cured.stranded().contains(&finding["workload"].as_str().unwrap()), "seed {seed}: {}", &parts[0]);
            tried += 1;
        }
    }
    assert!(tried >= 10, "{tried}");
}
