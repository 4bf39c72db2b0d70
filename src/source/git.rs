//! What only git can tell. It is run only when a flag asks.

use std::path::PathBuf;
use std::process::Command;

use super::Failure;

/// The files that the commit in the making deletes or moves away, by their paths from here.
pub fn staged_deletions() -> Result<Vec<PathBuf>, Failure> {
    let failure = |why: &str| Failure::new(format!("cannot ask git for the deleted files: {why}"));
    // A repository's settings can name a program as its file monitor.
    let output = Command::new("git")
        .args(["-c", "core.fsmonitor=false", "diff", "--cached", "--relative"])
        .args(["--name-only", "--no-renames", "--diff-filter=D", "-z"])
        .output()
        .map_err(|error| failure(&error.to_string()))?;
    if !output.status.success() {
        return Err(failure(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(PathBuf::from).collect())
}
