//! Writes files so that each is either as it was or whole, and keeps its owner, mode and links.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::Failure;

/// New text for a file that has been read.
pub struct Rewrite {
    /// The file's name as the user knows it.
    pub name: String,
    pub path: PathBuf,
    /// The byte-order mark that stands before both texts.
    pub mark: &'static str,
    pub old: String,
    pub new: String,
}

/// Writes nothing if any of the files is read-only, or has changed since it was read.
pub fn rewrite_files(rewrites: &[Rewrite]) -> Result<(), Failure> {
    for rewrite in rewrites {
        rewrite.validate().map_err(|fault| stopped(&fault, &[]))?;
    }
    let _signals = HeldSignals::new();
    let mut changed = Vec::new();
    for rewrite in rewrites {
        // An editor may save a file while those before it are written.
        rewrite.validate().map_err(|fault| stopped(&fault, &changed))?;
        rewrite.write().map_err(|fault| stopped(&fault, &changed))?;
        changed.push(rewrite.name.as_str());
    }
    Ok(())
}

fn stopped(fault: &str, changed: &[&str]) -> Failure {
    if changed.is_empty() {
        Failure::new(format!("{fault}; no file was changed"))
    } else {
        Failure::new(format!("{fault}; changed so far: {}", changed.join(", ")))
    }
}

impl Rewrite {
    fn validate(&self) -> Result<(), String> {
        let mut now = Vec::new();
        let mut file = open_to_write(&self.path).map_err(|error| self.fault(&error))?;
        file.read_to_end(&mut now).map_err(|error| self.fault(&error))?;
        if now != [self.mark, &self.old].concat().as_bytes() {
            return Err(format!("{} has changed since it was read", self.name));
        }
        Ok(())
    }

    fn write(&self) -> Result<(), String> {
        write(&self.path, [self.mark, &self.new].concat().as_bytes()).map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &io::Error) -> String {
        format!("cannot write {}: {error}", self.name)
    }
}

/// Makes a file, or replaces its content. A device or a pipe is written to.
pub fn write_file(path: &Path, content: &[u8]) -> Result<(), Failure> {
    let outcome = if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        fs::write(path, content)
    } else {
        let _signals = HeldSignals::new();
        write(path, content)
    };
    outcome.map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))
}

/// Root may write to any file, so the mode is checked too.
fn open_to_write(path: &Path) -> io::Result<File> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    OpenOptions::new().read(true).write(true).open(path)
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = match open_to_write(path) {
        Ok(file) => file,
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        // A link may lead to a file that is yet to be made.
        Err(_) => match path.read_link() {
            Ok(target) => return write(&path.with_file_name(target), content),
            Err(_) => return swap(path, content),
        },
    };
    // `/dev/stdout` may lead to a file that has no name.
    if let Ok(real) = path.canonicalize()
        && can_be_swapped(&real)?
    {
        match swap(&real, content) {
            // The folder takes no new file, or the new one cannot be given to the owner.
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidFilename) => {}
            outcome => return outcome,
        }
    }
    overwrite(&mut file, content)
}

/// Puts a new file in the place of the old one, which even a power cut cannot leave half done.
fn swap(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    atomic_write_file::unix::OpenOptionsExt::preserve_owner(&mut options, true);
    let mut file = options.open(path)?;
    file.write_all(content)?;
    file.commit()
}

/// False if a new file would lose something: a hard link, a mount, or an attribute such as an access list.
#[cfg(unix)]
fn can_be_swapped(path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let file = path.metadata()?;
    let folder = path.with_file_name(".").metadata()?;
    let has_attributes = xattr::list(path).is_ok_and(|mut names| names.any(|name| name != "security.selinux"));
    // Giving a file to its owner clears these.
    let has_set_id_bits = file.mode() & 0o6000 != 0;
    Ok(file.nlink() == 1 && file.dev() == folder.dev() && !has_attributes && !has_set_id_bits)
}

#[cfg(not(unix))]
fn can_be_swapped(_: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Writes into the file itself, and puts its old content back if that fails.
fn overwrite(file: &mut File, content: &[u8]) -> io::Result<()> {
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let outcome = set_content(file, content);
    if outcome.is_err() {
        _ = set_content(file, &old);
    }
    outcome
}

fn set_content(file: &mut File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

/// Blocks Ctrl-C and other signals until it is dropped, so that they cannot end the program in the middle of a write.
#[cfg(unix)]
struct HeldSignals(Option<nix::sys::signal::SigSet>);

#[cfg(unix)]
impl HeldSignals {
    fn new() -> Self {
        use nix::sys::signal::{SigSet, SigmaskHow};
        Self(SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok())
    }
}

#[cfg(unix)]
impl Drop for HeldSignals {
    fn drop(&mut self) {
        if let Some(before) = &self.0 {
            _ = before.thread_set_mask();
        }
    }
}

#[cfg(not(unix))]
struct HeldSignals;

#[cfg(not(unix))]
impl HeldSignals {
    fn new() -> Self {
        Self
    }
}

#[cfg(test)]
#[test]
fn a_file_that_has_changed_since_it_was_read_stops_every_write() {
    let folder = tempfile::tempdir().unwrap();
    let rewrite = |name: &str, now: &str| {
        let path = folder.path().join(name);
        fs::write(&path, now).unwrap();
        Rewrite { name: name.to_owned(), path, mark: "", old: "old".to_owned(), new: "new".to_owned() }
    };
    let failure = rewrite_files(&[rewrite("a", "old"), rewrite("b", "edited")]).unwrap_err();
    assert_eq!(failure.to_string(), "b has changed since it was read; no file was changed");
    assert_eq!(["a", "b"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap()), ["old", "edited"]);
}
