//! Writing a file so that it is either as it was, or whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Failure;

pub fn replace_file(path: &Path, content: &[u8]) -> Result<(), Failure> {
    write(path, content).map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    // A device or a pipe is to be written to, not replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, content);
    }
    // A link stays a link.
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().prefix(".nodefit").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(content)?;
    new.as_file().sync_all()?;
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}
