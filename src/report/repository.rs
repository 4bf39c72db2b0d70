//! Names files as GitHub knows them, for annotations and for SARIF.

use std::path::{MAIN_SEPARATOR, Path};

use crate::source::{Disk, Sources, Span};

/// The path from the current folder, without links, since GitHub shows nothing in a file that is reached through one. A
/// file outside that folder keeps its name. None for what is no file, such as standard input.
pub fn path_of(disk: &Disk, path: &Path) -> Option<String> {
    if !disk.is_file(path) {
        return None;
    }
    let real = disk.resolve(path);
    let shown = real.strip_prefix(disk.current_folder()).unwrap_or(path);
    Some(shown.to_string_lossy().trim_start_matches("./").replace(MAIN_SEPARATOR, "/"))
}

pub fn file_of(sources: &Sources, span: Span) -> Option<String> {
    let file = &sources[span.file];
    if !file.kind.is_file() {
        return None;
    }
    path_of(&sources.disk, file.path.as_deref().unwrap_or(Path::new(&file.name)))
}
