//! What goes wrong around nodefit, and not in the files.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

fn with_a_slip() -> Project {
    Project::new().file("nodes.yaml", two_nodes()).file("app.yaml", deployment("web", 1, "nodeSelector: {zone: eats}"))
}

#[test]
fn a_link_loop_ends_cleanly() {
    let project =
        usual("3.11", "").file("group_vars/all/a.yml", "a: 1").file("app/kustomization.yaml", "resources: [again]");
    for (target, link) in [(".", "here"), ("self", "self"), (".", "app/again")] {
        symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(project.run(&["check", "hosts"]).status, 0);
    assert!(project.run(&["check"]).out.contains("this kustomization includes itself"));
    let named = project.run(&["check", "self"]);
    assert!(named.status == 2 && named.err.contains("cannot read self"), "{}", named.err);
    symlink("..", project.path("group_vars/all/up")).unwrap();
    let looped = project.run(&["check", "hosts"]);
    assert!(looped.status == 2 && looped.err.contains("loop"), "{}", looped.err);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    // No mode keeps root out, but nobody can read a folder as a file.
    let project = usual("3.11", "").file("folder/x", "");
    for args in
        [["-e", "@folder"], ["--profile", "folder"], ["--config", "folder"], ["--vault-password-file", "folder"]]
    {
        let run = project.run(&[&["check", "hosts"], &args[..]].concat());
        assert!(run.status == 2 && run.err.contains("cannot read folder"), "{args:?}: {}", run.err);
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let project = Project::with_hosts(&hosts("3.11", "", &GROUPED.replace("n[1:2]", "n[1:3000]")));
    let run = project.shell("{ nodefit check hosts --format json; echo $? >&2; } | head -c 1");
    assert_eq!((&*run.out, &*run.err), ("{", "0\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_loses_nothing() {
    let project = with_a_slip();
    let before = fs::read(project.path("app.yaml")).unwrap();
    let run = project.shell("trap '' XFSZ; ulimit -f 0; nodefit check --fix");
    assert!(run.status == 2 && run.err.contains("cannot write app.yaml") && !run.err.contains("fixed"), "{}", run.err);
    assert_eq!(
        (fs::read(project.path("app.yaml")).unwrap(), fs::read_dir(project.path("")).unwrap().count()),
        (before, 2)
    );
    let report = project.shell("nodefit check > /dev/full");
    assert!(report.status == 2 && report.err.contains("cannot write the output"), "{}", report.err);
}

#[test]
fn no_control_character_is_printed_raw() {
    let wild = "\\e]0;x\\a\\x9b\\x7f\\u202e";
    let named = |text: String| {
        text.replace("{name: web}", &format!("{{name: \"w{wild}\"}}"))
            .replace("{name: a,", &format!("{{name: \"a{wild}\","))
    };
    let project = Project::new()
        .file(
            "a\u{1b}[2J\u{9b}.yaml",
            named(two_nodes() + &deployment("web", 1, "nodeSelector: {zone: eats}") + &deployment("up", 2, "{}")),
        )
        .file("hosts.yml", format!("all:\n  hosts:\n    \"h{wild}\": {{a: \"{wild}\"}}"));
    let commands = ["plan", "drill", "drill --format json", "check --diff", "inventory -i hosts.yml"].map(String::from);
    for command in ["human", "short", "json", "sarif", "github"]
        .map(|format| format!("check --format {format}"))
        .into_iter()
        .chain(commands)
    {
        let run = project.run(&Vec::from_iter(command.split(' ').chain(["--color", "always"])));
        let styles = regex_lite::Regex::new("\u{1b}\\[[0-9;]*m").unwrap();
        let text = styles.replace_all(&(run.out + &run.err), "").into_owned();
        assert!(
            run.status < 2
                && !text.contains(|letter: char| (letter.is_control() && letter != '\n') || letter == '\u{202e}'),
            "{command}: {text:?}"
        );
    }
}
