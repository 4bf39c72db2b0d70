//! What `--fix` and `--diff` do to files, and to files that may not be read.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;

use crate::support::*;

const NOBODY: u32 = 65534;

fn app(name: &str, zone: &str) -> String {
    deployment(name, 1, &format!("nodeSelector: {{zone: {zone}}}\ncontainers: [{{name: main, image: app}}]"))
}

fn two_slips() -> Project {
    Project::new().file("nodes.yaml", two_nodes()).file("a.yaml", app("a", "eats")).file("b.yaml", app("b", "eats"))
}

fn text(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
}

fn is_root(project: &Project) -> bool {
    project.path("").metadata().unwrap().uid() == 0
}

/// No mode keeps root out, so root runs it as another user, from a copy that this user can reach.
fn run_unprivileged(project: &Project, args: &[&str]) -> Run {
    if !is_root(project) {
        return project.run(args);
    }
    let copy = Project::new();
    // A file that this process has open for writing could not be run while another test starts a program.
    assert_eq!(copy.shell(r#"cp "$0" nodefit && chmod 755 . nodefit"#).status, 0);
    set_mode(project, "", 0o755);
    let mut command = std::process::Command::new(copy.path("nodefit"));
    command.uid(NOBODY).gid(NOBODY).current_dir(project.path("")).env_clear().args(args);
    finish(&mut command.into())
}

#[test]
fn a_fix_keeps_the_owner_and_a_hard_link() {
    let project = two_slips().file("elsewhere/x", "");
    fs::hard_link(project.path("a.yaml"), project.path("elsewhere/twin")).unwrap();
    if is_root(&project) {
        chown(project.path("b.yaml"), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    set_mode(&project, "b.yaml", 0o640);
    let state = || project.path("b.yaml").metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = state();
    assert_eq!(project.run(&["check", "--fix", "nodes.yaml", "a.yaml", "b.yaml"]).status, 0);
    assert_eq!((text(&project, "elsewhere/twin"), text(&project, "b.yaml")), (app("a", "east"), app("b", "east")));
    assert_eq!(state(), before);
}

#[test]
fn a_file_of_another_user_in_a_closed_folder_is_written_in_place() {
    let project = Project::new().file("nodes.yaml", two_nodes()).file("closed/a.yaml", app("a", "eats"));
    set_mode(&project, "closed/a.yaml", 0o666);
    set_mode(&project, "closed", 0o555);
    let run = run_unprivileged(&project, &["check", "--fix", "nodes.yaml", "closed/a.yaml"]);
    set_mode(&project, "closed", 0o755);
    assert_eq!((run.status, text(&project, "closed/a.yaml")), (0, app("a", "east")), "{}", run.err);
}

#[test]
fn a_read_only_file_stops_every_write() {
    let project = two_slips();
    set_mode(&project, "b.yaml", 0o444);
    let run = project.run(&["check", "--fix"]);
    assert_eq!((run.status, &*run.err), (2, "error: cannot write b.yaml: it is read-only; no file was changed\n"));
    assert_eq!((text(&project, "a.yaml"), text(&project, "b.yaml")), (app("a", "eats"), app("b", "eats")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_fails_part_way_names_what_it_changed_and_leaves_the_rest_whole() {
    let long = deployment("b", 1, "hostNetwork: 'true'") + &"# padding\n".repeat(400);
    for has_a_twin in [false, true] {
        let project = two_slips().file("b.yaml", &long);
        let (before, twin) = (text(&project, "b.yaml"), Project::new());
        if has_a_twin {
            fs::hard_link(project.path("b.yaml"), twin.path("twin")).unwrap();
        }
        let run = project.shell("trap '' XFSZ; ulimit -f 2; nodefit check --fix");
        assert!(run.status == 2 && run.err.ends_with("changed so far: a.yaml\n"), "{}", run.err);
        assert_eq!((text(&project, "a.yaml"), text(&project, "b.yaml")), (app("a", "east"), before));
        assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_in_the_middle_of_a_write_leaves_no_stray_file() {
    let project = two_slips();
    assert!(project.shell("ulimit -c 0; ulimit -f 0; nodefit check --fix").status > 128);
    assert_eq!((text(&project, "a.yaml"), fs::read_dir(project.path("")).unwrap().count()), (app("a", "eats"), 3));
}

#[test]
fn variables_that_may_not_be_read_are_status_2() {
    for (folder, mode) in
        [("group_vars", 0o000), ("group_vars", 0o444), ("group_vars/all", 0o444), ("host_vars", 0o000)]
    {
        let project = usual("3.11", "").file("group_vars/all/a.yml", "a: 1").file("host_vars/m1.yml", "a: 1");
        set_mode(&project, folder, mode);
        let run = run_unprivileged(&project, &["check", "-i", "hosts"]);
        set_mode(&project, folder, 0o755);
        assert!(run.status == 2 && run.err.contains(&format!("cannot read {folder}")), "{folder}: {}", run.err);
    }
}

#[test]
#[ignore = "needs patch and git: see the README"]
fn a_diff_applies_whatever_the_files_name() {
    let names = ["plain.yaml", "a b.yaml", "tab\there.yaml", "é \"q\" \\.yaml", "new\nline.yaml", "-x/a b /c.yaml"];
    for tool in ["patch -p0", "patch -p1", "git apply"] {
        let mut project = Project::new().file("nodes.yaml", two_nodes()).file("real/linked", app("linked", "eats"));
        symlink("real/linked", project.path("link.yaml")).unwrap();
        let content = |index: usize, zone| {
            let text = app(&format!("w{index}"), zone);
            if index.is_multiple_of(2) { text } else { text.replace('\n', "\r\n") }
        };
        for (index, name) in names.iter().enumerate() {
            project = project.file(name, content(index, "eats"));
        }
        let paths = names.map(|name| project.path(name).display().to_string());
        let diff = finish(project.command().args(["check", "--diff", "nodes.yaml", "link.yaml"]).args(paths));
        assert_eq!(diff.err, "");
        let project = project.file("fixes", diff.out);
        let applied = project.shell(&format!("{tool} < fixes"));
        assert_eq!(applied.status, 0, "{tool}: {}{}", applied.out, applied.err);
        assert_eq!(
            names.map(|name| text(&project, name)).to_vec(),
            Vec::from_iter((0..6).map(|index| content(index, "east")))
        );
        assert_eq!(text(&project, "link.yaml"), app("linked", "east"));
    }
}

#[test]
fn a_diff_leaves_out_a_line_of_context_that_may_be_secret() {
    let project = usual("3.11", &format!("openshift_hosted_router_selecter={INFRA}=true\ndsn=hunter2"));
    let run = project.run(&["check", "hosts", "--diff"]);
    assert!(run.out.contains("@@ -2,1 +2,1 @@") && !run.out.contains("dsn") && run.err.contains("--unidiff-zero"));
}
