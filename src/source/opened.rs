//! A file of which only the start has been read, which is enough to tell how to read the rest.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Failure, FileKind, LongJson, SourceFile, limits};

const HEAD_BYTES: usize = 256 << 10;

pub struct Opened {
    name: String,
    /// None for a pipe.
    path: Option<PathBuf>,
    pub head: Vec<u8>,
    rest: Box<dyn Read>,
}

impl Opened {
    /// `-` is standard input.
    pub fn new(path: &Path) -> Result<Self, Failure> {
        let failure = |error| Failure::io(path, &error);
        let (name, mut rest): (_, Box<dyn Read>) = match path == Path::new("-") {
            true => ("<stdin>".to_owned(), Box::new(io::stdin())),
            false => (path.display().to_string(), Box::new(File::open(path).map_err(failure)?)),
        };
        let mut head = Vec::with_capacity(16 << 10);
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(failure)?;
        let path = (path != Path::new("-") && path.is_file()).then(|| path.to_owned());
        Ok(Self { name, path, head, rest })
    }

    pub fn is_long(&self) -> bool {
        self.head.len() == HEAD_BYTES
    }

    pub fn whole(mut self) -> Result<SourceFile, Failure> {
        if self.is_long() {
            let room = limits::FILE_BYTES + 1 - HEAD_BYTES as u64;
            self.rest
                .take(room)
                .read_to_end(&mut self.head)
                .map_err(|error| Failure::io(self.name.as_ref(), &error))?;
        }
        if self.head.len() as u64 > limits::FILE_BYTES {
            let (name, limit) = (self.name, limits::FILE_BYTES >> 20);
            return Err(Failure::new(format!(
                "{name} is over the limit of {limit} MiB a file; only a list in JSON may be larger"
            )));
        }
        let mut file = SourceFile::new(self.name, &self.head, FileKind::Plain);
        file.path = self.path;
        Ok(file)
    }

    pub fn into_json(self) -> LongJson<'static> {
        LongJson::new(self.name, self.head, self.rest)
    }
}
