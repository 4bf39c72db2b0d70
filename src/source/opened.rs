//! A file of which only the start has been read, which is enough to tell how to read the rest.

use std::io::Read;
use std::path::PathBuf;

use super::files::byte_order_mark;
use super::{DiskId, Failure, FileKind, LongJson, SourceFile, limits};

const HEAD_BYTES: usize = 256 << 10;

pub struct Opened {
    name: String,
    /// None for a pipe.
    stored_at: Option<(PathBuf, DiskId)>,
    head: Vec<u8>,
    rest: Box<dyn Read>,
}

impl Opened {
    pub(super) fn new(
        name: String,
        stored_at: Option<(PathBuf, DiskId)>,
        mut rest: Box<dyn Read>,
    ) -> Result<Self, Failure> {
        let mut head = Vec::with_capacity(16 << 10);
        rest.by_ref()
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut head)
            .map_err(|error| Failure::io(name.as_ref(), &error))?;
        Ok(Self { name, stored_at, head, rest })
    }

    pub fn is_long(&self) -> bool {
        self.head.len() == HEAD_BYTES
    }

    /// By git's rule, a zero byte near the start. Text in UTF-16 has those too, and a byte-order mark.
    pub fn is_binary(&self) -> bool {
        self.head.iter().take(8000).any(|&byte| byte == 0) && encoding_rs::Encoding::for_bom(&self.head).is_none()
    }

    /// The first bytes, after any byte-order mark of UTF-8.
    pub fn head(&self) -> &[u8] {
        &self.head[byte_order_mark(&self.head).len()..]
    }

    pub fn whole(mut self) -> Result<SourceFile, Failure> {
        if self.is_long() {
            let most = limits::FILE_BYTES + 1 - HEAD_BYTES as u64;
            self.rest
                .take(most)
                .read_to_end(&mut self.head)
                .map_err(|error| Failure::io(self.name.as_ref(), &error))?;
        }
        if self.head.len() as u64 > limits::FILE_BYTES {
            let name = self.name;
            let limit = limits::FILE_BYTES >> 20;
            return Err(Failure::new(format!(
                "{name} is over the limit of {limit} MiB a file; only a list in JSON may be larger"
            )));
        }
        let mut file = SourceFile::new(self.name, &self.head, FileKind::Plain);
        if let Some((path, id)) = self.stored_at {
            file.path = Some(path);
            file.id = Some(id);
        }
        Ok(file)
    }

    pub fn into_json(self) -> LongJson<'static> {
        let head = self.head().to_vec();
        LongJson::new(self.name, head, self.rest)
    }
}
