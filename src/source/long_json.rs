//! A long JSON file a value at a time, so that it is never in memory whole.

use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Failure, FileKind, SourceFile, limits};

const CHUNK: usize = 1 << 20;

pub struct LongJson<'a> {
    pub name: String,
    rest: Box<dyn Read + 'a>,
    is_exhausted: bool,
    buffer: Vec<u8>,
    at: usize,
    /// Lines, and characters of the last one, before `counted_to`.
    skipped: (usize, usize),
    counted_to: usize,
}

impl<'a> LongJson<'a> {
    pub fn new(name: String, head: Vec<u8>, rest: Box<dyn Read + 'a>) -> Self {
        Self { name, rest, is_exhausted: false, buffer: head, at: 0, skipped: (0, 0), counted_to: 0 }
    }

    fn count_lines(&mut self) {
        let passed = &self.buffer[self.counted_to..self.at];
        let last_line = passed.rsplit(|&byte| byte == b'\n').next().unwrap_or(passed);
        let before = if last_line.len() == passed.len() { self.skipped.1 } else { 0 };
        self.skipped = (self.skipped.0 + bytecount::count(passed, b'\n'), before + bytecount::num_chars(last_line));
        self.counted_to = self.at;
    }

    fn refill(&mut self) -> Result<(), Failure> {
        self.count_lines();
        self.buffer.drain(..self.at);
        (self.at, self.counted_to) = (0, 0);
        if self.buffer.len() as u64 > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            return Err(Failure::new(format!(
                "{}:{}: this is over the limit of {limit} MiB an object",
                self.name,
                self.skipped.0 + 1
            )));
        }
        let wanted = CHUNK.max(self.buffer.len());
        let read = self.rest.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        self.is_exhausted = read.map_err(|error| Failure::io(self.name.as_ref(), &error))? < wanted;
        Ok(())
    }

    /// The next byte that is not a blank.
    pub fn peek(&mut self) -> Result<Option<u8>, Failure> {
        loop {
            self.at = self.buffer.len() - self.buffer[self.at..].trim_ascii_start().len();
            if self.is_exhausted || self.buffer.len() - self.at > CHUNK / 16 {
                return Ok(self.buffer.get(self.at).copied());
            }
            self.refill()?;
        }
    }

    pub fn take(&mut self, mark: u8) -> Result<bool, Failure> {
        let is_next = self.peek()? == Some(mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    /// What is at hand from here on.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// The next value with its length, if it is at hand whole and has that shape.
    pub fn glance<'b, T: Deserialize<'b>>(&'b self) -> Option<(T, usize)> {
        let mut values = serde_json::Deserializer::from_slice(self.ahead()).into_iter();
        Some((values.next()?.ok()?, values.byte_offset()))
    }

    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    /// The next value as a file of its own, which knows where it stood. None if it is not JSON, and then the fault is next.
    pub fn excerpt(&mut self) -> Result<Option<SourceFile>, Failure> {
        self.peek()?;
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.ahead()).into_iter::<IgnoredAny>();
            match values.next() {
                Some(Ok(_)) => return Ok(Some(self.cut(values.byte_offset()))),
                Some(Err(error)) if error.is_eof() && !self.is_exhausted => self.refill()?,
                Some(Err(error)) => {
                    let lines =
                        self.ahead().split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
                    let before = lines.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
                    self.at = (self.at + before).min(self.buffer.len());
                    return Ok(None);
                }
                None => return Ok(None),
            }
        }
    }

    pub fn cut(&mut self, length: usize) -> SourceFile {
        self.count_lines();
        let mut file = SourceFile::new(&self.name, &self.ahead()[..length], FileKind::Plain);
        file.skipped = self.skipped;
        self.at += length;
        file
    }
}
