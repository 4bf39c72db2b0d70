//! The formats that programs read, against their schemas.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::*;

pub fn faults(schema: &Path, instance: &Value) -> String {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    let index = compiler.compile(schema.to_str().unwrap(), &mut schemas).unwrap();
    schemas.validate(instance, index).err().map(|error| format!("{error:#}")).unwrap_or_default()
}

/// The crate serde-sarif carries OASIS's schema.
fn sarif_schema() -> PathBuf {
    let args = ["metadata", "--format-version", "1", "--locked", "--offline", "--filter-platform", "host-tuple"];
    let metadata: Value =
        serde_json::from_str(&finish(Command::new(env!("CARGO")).current_dir(repository()).args(args)).out).unwrap();
    let package =
        metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "serde-sarif").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json")
}

/// Errors with and without a line or a fix, a warning and a note, under awkward names.
fn awkward(command: &str, format: &str) -> Run {
    let app = deployment("\"\\n::stop-commands::w%0A[a](b){0}\"", 1, "nodeSelector: {zone: eats}")
        .replace("{labels: {app:", "{annotations: {app:")
        + &deployment("web", 1, "priorityClassName: high");
    Project::new()
        .file("a b,c:#é.yaml", two_nodes() + &app)
        .file("inventory/hosts", hosts("3.9", "openshift_hosted_router_selecter=a=b", "m1"))
        .run(&[command, ".", "--format", format, "-e", "openshift_hosted_registry_selector=x"])
}

#[test]
fn sarif_is_valid_and_users_text_stays_text() {
    let log: Value = serde_json::from_str(&awkward("check", "sarif").out).unwrap();
    assert_eq!(faults(&sarif_schema(), &log), "");
    let first = &log["runs"][0]["results"][0];
    let place = &first["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([first["ruleId"], first["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]]),
        json!(["no-matching-node", "error", "a%20b%2Cc%3A%23%C3%A9.yaml", 22])
    );
    assert!(first["message"]["text"].as_str().unwrap().contains(r"\n::stop-commands::w%0A\[a\](b){{0}} has no node"));
    assert_eq!(first["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "east");
    assert_ne!(faults(&sarif_schema(), &json!({"version": "2.1.0", "runs": [{}]})), "");
}

#[test]
fn json_is_valid() {
    for (command, name) in [("check", "report"), ("drill", "drill")] {
        let (schema, report) = (repository().join(format!("schemas/{name}.schema.json")), awkward(command, "json").out);
        assert_eq!(faults(&schema, &serde_json::from_str(&report).unwrap()), "");
        assert_ne!(faults(&schema, &serde_json::from_str(&report.replace("\"verdict\"", "\"x\"")).unwrap()), "");
    }
}

#[test]
fn each_finding_is_one_workflow_command_the_gravest_first() {
    let run = awkward("check", "github");
    let commands: Vec<_> = run.out.lines().take_while(|line| line.starts_with("::")).collect();
    assert!(
        commands[0].starts_with(
            "::error file=a b%2Cc%3A#é.yaml,line=22,col=22,title=no-matching-node::Deployment default/\\n::stop-commands::w%250A"
        ),
        "{}",
        commands[0]
    );
    let mut levels: Vec<_> = commands.iter().map(|line| line.split(' ').next().unwrap()).collect();
    levels.dedup();
    assert_eq!((run.status, levels), (1, vec!["::error", "::warning", "::notice"]));
    assert!(run.out.lines().skip(commands.len()).all(|line| line.starts_with("nodefit: ")));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Project::new().run(&["completions", shell]).out.contains("installer-version"));
    }
}
