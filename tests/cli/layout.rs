//! The rules of `docs/architecture.md` on which folder may use what.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const FOLDERS: [&str; 18] = [
    "source",
    "model",
    "config",
    "ansible",
    "kube",
    "render",
    "installer",
    "operator",
    "live",
    "admission",
    "placement",
    "explain",
    "rules",
    "check",
    "fix",
    "drill",
    "report",
    "cli",
];

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The folder's files, each with its code but for the tests.
fn code_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(code_in(&path));
        } else if !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            files.push((path, code.lines().map(with_whole_paths).collect()));
        }
    }
    files
}

/// `use crate::{a, b}` as `crate::a crate::b`.
fn with_whole_paths(line: &str) -> String {
    match line.strip_prefix("use crate::{") {
        Some(names) => format!("crate::{}\n", names.replace(", ", " crate::")),
        None => format!("{line}\n"),
    }
}

fn files_with(folder: &str, words: &[impl AsRef<str>]) -> Vec<String> {
    let mut found = Vec::new();
    for (path, code) in code_in(&src().join(folder)) {
        for word in words.iter().map(AsRef::as_ref).filter(|word| code.contains(word)) {
            found.push(format!("{} has {word}", path.display()));
        }
    }
    found
}

#[test]
fn every_folder_has_its_place() {
    for path in fs::read_dir(src()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        assert!(FOLDERS.iter().any(|folder| path.ends_with(folder)), "{}", path.display());
    }
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let mut faults = Vec::new();
    for (position, folder) in FOLDERS.iter().enumerate() {
        let below: Vec<_> = FOLDERS[position + 1..].iter().map(|other| format!("crate::{other}")).collect();
        faults.extend(files_with(folder, &below));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_engine_never_asks_where_anything_came_from() {
    assert_eq!(files_with("placement", &[".origin", "is_of_a_chart", ".exists()"]), [""; 0]);
}

#[test]
fn only_source_touches_the_disk() {
    let calls = ["std::fs", "fs::", "File::open", "File::create", ".canonicalize()", ".read_dir()", ".metadata()"];
    let faults: Vec<_> = FOLDERS[1..].iter().flat_map(|folder| files_with(folder, &calls)).collect();
    assert_eq!(faults, [""; 0]);
}
