//! `check --since`.

use crate::support::*;

/// Has an old error in `old`, and one of its two nodes free.
fn committed() -> Project {
    let project = Project::new()
        .file("nodes.yaml", two_nodes())
        .file("app/old.yaml", deployment("old", 1, "nodeSelector: {zone: north}"))
        .file("app/a.yaml", deployment("a", 0, &requesting("2")))
        .file("app/z.yaml", deployment("z", 1, &requesting("2")));
    commit(&project);
    project
}

fn commit(project: &Project) {
    let run =
        project.shell("git init -q . && git add -A && git -c user.name=a -c user.email=a@example.com commit -q -m a");
    assert_eq!(run.status, 0, "{}", run.err);
}

fn since(project: &Project) -> Report {
    project.check_paths(&["--since", "HEAD", "."])
}

#[test]
#[ignore = "needs git"]
fn an_old_finding_is_left_out_wherever_its_line_has_gone() {
    let project = committed();
    let run = project.run(&["check", "--since", "HEAD", "--strict"]);
    assert!(run.status == 0 && run.out.contains("1 finding from HEAD is not shown"), "{}", run.out);
    std::fs::remove_file(project.path("app/old.yaml")).unwrap();
    let moved =
        project.file("app/moved.yaml", format!("# Moved\n{}", deployment("old", 1, "nodeSelector:   {zone: north}")));
    since(&moved).is_clean();
    assert_eq!(moved.shell("mv app shop; git status --porcelain").out.lines().count(), 4);
    since(&moved).is_clean();
}

#[test]
#[ignore = "needs git"]
fn a_new_or_larger_shortfall_fails() {
    for (file, name) in [("app/new.yaml", "new"), ("app/old.yaml", "old")] {
        let report = since(&committed().file(file, deployment(name, 2, "nodeSelector: {zone: north}")));
        assert_eq!((report.verdict(), &report.finding("no-matching-node")["file"]), ("fail", &file.into()));
    }
}

#[test]
#[ignore = "needs git"]
fn a_shortfall_is_blamed_on_the_file_that_changed() {
    let report = since(&committed().file("app/a.yaml", deployment("a", 2, &requesting("2"))));
    assert!(report.stranded().contains(&"Deployment/default/z"));
    assert_eq!(report.finding("insufficient-resources")["file"], "app/a.yaml");
}

#[test]
#[ignore = "needs git"]
fn another_order_of_rivals_is_nothing_new() {
    let [big, small] = [deployment("a", 2, &requesting("2")), deployment("z", 1, &requesting("2"))];
    let project = committed().file("app/a.yaml", &big);
    commit(&project);
    since(&project.file("app/a.yaml", small).file("app/z.yaml", big)).is_clean();
}

#[test]
#[ignore = "needs git"]
fn one_shortfall_does_not_excuse_another() {
    let project = committed().file("app/a.yaml", deployment("a", 1, &requesting("9")));
    commit(&project);
    let elsewhere = format!("nodeSelector: {{zone: east}}\n{}", requesting("2"));
    let project =
        project.file("app/a.yaml", deployment("a", 1, &elsewhere)).file("app/z.yaml", deployment("z", 1, &elsewhere));
    assert_eq!(since(&project).verdict(), "fail");
}

#[test]
#[ignore = "needs git"]
fn a_targets_paths_may_move() {
    let config = |folder: &str| format!("[targets.shop]\npaths = ['nodes.yaml', '{folder}']");
    let project = committed().file("nodefit.toml", config("app"));
    commit(&project);
    project.shell("mv app shop");
    project.file("nodefit.toml", config("shop")).check_paths(&["--since", "HEAD"]).is_clean();
}

#[test]
#[ignore = "needs git"]
fn it_runs_no_filter_and_names_a_revision_that_is_not_there() {
    let project = committed().file(".gitattributes", "* filter=a");
    project.shell("git config filter.a.clean 'touch ran'; git config filter.a.smudge 'touch ran'; touch app/*");
    since(&project).is_clean();
    assert!(!project.path("ran").exists());
    let run = project.run(&["check", "--since", "absent"]);
    assert!(run.status == 2 && run.err.contains("cannot read the revision absent"), "{}", run.err);
}

#[test]
#[ignore = "needs git"]
fn a_new_error_still_fails_in_a_file_that_a_fix_has_rewritten() {
    let slip = deployment("slip", 1, "nodeSelector: {zone: easst}");
    let project = committed().file("app/z.yaml", slip + &deployment("new", 1, "nodeSelector: {zone: north}"));
    let report = project.check_paths(&["--fix", "--since", "HEAD", "."]);
    assert!(std::fs::read_to_string(project.path("app/z.yaml")).unwrap().contains("zone: east"));
    assert_eq!((report.verdict(), &report.finding("no-matching-node")["file"]), ("fail", &"app/z.yaml".into()));
}
