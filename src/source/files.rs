//! The text of the files that have been read, and places in it.

use std::ops::{Index, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::indentation::Indentation;
use super::parallel::Memo;
use super::{Disk, DiskId, Failure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// Of the first file that was read.
    pub(super) const START: Self = Self { file: FileId(0), start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        // `limits::FILE_BYTES` keeps offsets within 32 bits.
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The place of a slice of the file's text.
    pub fn of(file: FileId, text: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Self::new(file, start..start + part.len())
    }

    /// A place that covers no text, for where the text might be a secret.
    pub fn point(file: FileId, offset: usize) -> Self {
        Self::new(file, offset..offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn start(self) -> Self {
        Self { end: self.start, ..self }
    }

    pub fn through(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Plain,
    /// What `kubectl get nodes` prints, which holds no secret.
    Table,
    /// The text of a command-line flag.
    Flag,
    /// The plain text of a vaulted file, which is never shown.
    Decrypted,
    /// A file inside an archive.
    Packed,
    /// What a template comes to. Findings are moved from it to the template.
    Filled,
    /// An object of the live cluster, cut down to what holds no secret.
    Cluster,
}

impl FileKind {
    /// Whether a user can open it at a line.
    pub fn is_file(self) -> bool {
        !matches!(self, Self::Flag | Self::Cluster)
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    /// Where it was read from, if that is a file that can be read again.
    pub path: Option<PathBuf>,
    pub(super) id: Option<DiskId>,
    /// Without a byte-order mark.
    pub text: String,
    /// The byte-order mark of UTF-8, if the file starts with one, and otherwise empty.
    pub mark: &'static str,
    pub kind: FileKind,
    pub encoding: &'static encoding_rs::Encoding,
    pub has_undecodable_bytes: bool,
    /// If the text is only a part of the file: the lines before it, and the characters before it on its first line.
    pub skipped: (usize, usize),
    line_starts: OnceLock<Vec<usize>>,
    indentation: OnceLock<Indentation>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, bytes: &[u8], kind: FileKind) -> Self {
        let (text, encoding, has_undecodable_bytes) = encoding_rs::UTF_8.decode(bytes);
        Self {
            name: name.into(),
            path: None,
            id: None,
            text: text.into_owned(),
            mark: byte_order_mark(bytes),
            kind,
            encoding,
            has_undecodable_bytes,
            skipped: (0, 0),
            line_starts: OnceLock::new(),
            indentation: OnceLock::new(),
        }
    }

    pub fn into_table(self) -> Self {
        Self { kind: FileKind::Table, ..self }
    }

    pub fn into_object_of_the_cluster(self, name: String) -> Self {
        Self { name, kind: FileKind::Cluster, skipped: (0, 0), ..self }
    }

    /// None unless it is a plain file that is held whole.
    pub fn disk_id(&self) -> Option<DiskId> {
        if self.kind == FileKind::Plain && self.skipped == (0, 0) { self.id } else { None }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = vec![0];
            for (at, &byte) in bytes.iter().enumerate() {
                if byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                    starts.push(at + 1);
                }
            }
            starts
        })
    }

    pub fn indentation(&self) -> &Indentation {
        self.indentation.get_or_init(|| Indentation::of(&self.text))
    }

    /// Line and column, counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset).max(1);
        let column = self.text.get(starts[line - 1]..offset).map_or(0, |text| text.chars().count());
        (line, column + 1)
    }

    /// The bytes of a line, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[line - 1];
        let end = starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

pub(super) fn byte_order_mark(bytes: &[u8]) -> &'static str {
    const MARK: &str = "\u{feff}";
    if bytes.starts_with(MARK.as_bytes()) { MARK } else { "" }
}

/// The files of one run. Each thread has a handle of its own on them.
#[derive(Debug, Default)]
pub struct Sources {
    files: Arc<boxcar::Vec<SourceFile>>,
    /// Those that came through this handle.
    own: Vec<FileId>,
    read_once: Memo<PathBuf, FileId>,
    has_a_directive: Arc<AtomicBool>,
    pub disk: Disk,
}

impl Sources {
    pub fn on(disk: Disk) -> Self {
        Self { disk, ..Self::default() }
    }

    /// Another handle on the same files.
    pub fn handle(&self) -> Self {
        Self {
            files: self.files.clone(),
            own: Vec::new(),
            read_once: self.read_once.clone(),
            has_a_directive: self.has_a_directive.clone(),
            disk: self.disk.clone(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|(_, file)| file)
    }

    /// Whether any file may have a comment for nodefit.
    pub fn has_a_directive(&self) -> bool {
        self.has_a_directive.load(Ordering::Relaxed)
    }

    /// The files that were added through this handle.
    pub fn own_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.own.iter().map(|&file| &self[file])
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(&mut self, path: &Path) -> Result<FileId, Failure> {
        let file = self.disk.read(path)?;
        Ok(self.add(file))
    }

    /// Gives every handle the same file, under its name without links, so that its places do not depend on who came first.
    pub fn read_once(&mut self, path: &Path) -> Result<FileId, Failure> {
        let path = self.disk.without_links(path);
        if let Some(known) = self.read_once.get(&path) {
            return Ok(known);
        }
        let file = self.read(&path)?;
        Ok(self.read_once.keep(path, file))
    }

    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.add_with(|_| file)
    }

    /// For a file that is named after what it holds, which is read with its id.
    pub fn add_with(&mut self, file: impl FnOnce(FileId) -> SourceFile) -> FileId {
        let id = FileId(self.files.push_with(|position| file(FileId(position as u32))) as u32);
        self.own.push(id);
        if self[id].text.contains("nodefit:") {
            self.has_a_directive.store(true, Ordering::Relaxed);
        }
        id
    }

    /// Line and column within the text that is held.
    pub fn position(&self, span: Span) -> (usize, usize) {
        self[span.file].position(span.range().start)
    }

    /// Line and column in the user's file.
    pub fn location(&self, span: Span) -> (usize, usize) {
        let (line, column) = self.position(span);
        let (lines_before, columns_before) = self[span.file].skipped;
        let column = if line == 1 { columns_before + column } else { column };
        (lines_before + line, column)
    }

    /// `file:line:column`, or the name of the flag or the object.
    pub fn address(&self, span: Span) -> String {
        let file = &self[span.file];
        let (line, column) = self.location(span);
        if file.kind.is_file() { format!("{}:{line}:{column}", file.name) } else { file.name.clone() }
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}
