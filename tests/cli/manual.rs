use std::fs;

use crate::support::*;

#[test]
fn the_readme_shows_real_output() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let sessions: Vec<_> =
        readme.split("```console\n$ ").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (line, shown) = session.split_once('\n').unwrap();
        let args = line.trim_start_matches("cargo run -q --release -- ").trim_start_matches("nodefit ").split(' ');
        assert_eq!(finish(command(repository()).args(args)).out, shown);
    }
}

#[test]
fn every_rule_has_a_page_and_every_page_a_rule() {
    let project = Project::new();
    let list = project.run(&["explain"]).out;
    assert_eq!(list.lines().count(), fs::read_dir(repository().join("docs/rules")).unwrap().count());
    for (name, summary) in list.lines().map(|line| line.split_once(' ').unwrap()) {
        let page = project.run(&["explain", name]).out;
        assert!(
            page.starts_with(&format!("# {name}\n\n{}\n", summary.trim())) && page.contains("## What to do"),
            "{name}"
        );
    }
    let run = project.run(&["explain", "no-matching-nodes"]);
    assert!(run.status == 2 && run.err.contains("the nearest is no-matching-node,"));
}
