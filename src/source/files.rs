use std::fs::File;
use std::io::{self, Read};
use std::ops::{Index, Range};
use std::path::Path;
use std::sync::OnceLock;

use super::{Failure, limits};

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
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    pub kind: FileKind,
    pub encoding: &'static encoding_rs::Encoding,
    pub has_undecodable_bytes: bool,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, bytes: &[u8], kind: FileKind) -> Self {
        let (text, encoding, has_undecodable_bytes) = encoding_rs::UTF_8.decode(bytes);
        // Ansible's INI reader trips over the mark, so it stays part of the text.
        let mark = if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
        Self {
            name: name.into(),
            text: [mark, &text].concat(),
            kind,
            encoding,
            has_undecodable_bytes,
            line_starts: OnceLock::new(),
        }
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let mut fill = |reader: &mut dyn Read| reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes);
        let outcome =
            if is_stdin { fill(&mut io::stdin()) } else { File::open(path).and_then(|mut file| fill(&mut file)) };
        match outcome {
            Err(error) => Err(Failure::io(path, &error)),
            Ok(size) if size as u64 > limits::FILE_BYTES => {
                Err(Failure::new(format!("{name} is over the limit of {} MiB a file", limits::FILE_BYTES >> 20)))
            }
            Ok(_) => Ok(Self::new(name, &bytes, FileKind::Plain)),
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line =
                |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            let first = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
            std::iter::once(first).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        })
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

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn position(&self, span: Span) -> (usize, usize) {
        self[span.file].position(span.range().start)
    }

    /// `file:line:column`, or the flag's name.
    pub fn address(&self, span: Span) -> String {
        let file = &self[span.file];
        let (line, column) = self.position(span);
        match file.kind {
            FileKind::Flag => file.name.clone(),
            _ => format!("{}:{line}:{column}", file.name),
        }
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}
