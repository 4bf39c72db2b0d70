//! Reads a long JSON file a value at a time, so that it is never in memory whole.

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
    /// The offset in `buffer` of the next byte to read.
    at: usize,
    /// The offset in `buffer` up to which lines and columns have been counted.
    counted_to: usize,
    lines_before: usize,
    columns_before: usize,
}

impl<'a> LongJson<'a> {
    pub fn new(name: String, head: Vec<u8>, rest: Box<dyn Read + 'a>) -> Self {
        Self { name, rest, is_exhausted: false, buffer: head, at: 0, counted_to: 0, lines_before: 0, columns_before: 0 }
    }

    fn count_lines(&mut self) {
        let passed = &self.buffer[self.counted_to..self.at];
        match passed.iter().rposition(|&byte| byte == b'\n') {
            Some(last_line_end) => {
                self.lines_before += bytecount::count(passed, b'\n');
                self.columns_before = bytecount::num_chars(&passed[last_line_end + 1..]);
            }
            None => self.columns_before += bytecount::num_chars(passed),
        }
        self.counted_to = self.at;
    }

    /// Drops what has been read from the buffer, and reads more.
    fn refill(&mut self) -> Result<(), Failure> {
        self.count_lines();
        self.buffer.drain(..self.at);
        self.at = 0;
        self.counted_to = 0;
        let room = (limits::FILE_BYTES as usize).saturating_sub(self.buffer.len());
        if room == 0 {
            let limit = limits::FILE_BYTES >> 20;
            let line = self.lines_before + 1;
            return Err(Failure::new(format!("{}:{line}: this is over the limit of {limit} MiB an object", self.name)));
        }
        let wanted = CHUNK.max(self.buffer.len()).min(room);
        let read = self.rest.by_ref().take(wanted as u64).read_to_end(&mut self.buffer);
        let length = read.map_err(|error| Failure::io(self.name.as_ref(), &error))?;
        self.is_exhausted = length < wanted;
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

    /// Moves past the next byte if it is `mark`.
    pub fn take(&mut self, mark: u8) -> Result<bool, Failure> {
        let is_next = self.peek()? == Some(mark);
        if is_next {
            self.at += 1;
        }
        Ok(is_next)
    }

    /// The unread bytes that are in the buffer.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// The next value with its length, if all of it is in the buffer and it reads as a `T`. Does not move past it.
    pub fn glance<'b, T: Deserialize<'b>>(&'b self) -> Option<(T, usize)> {
        let mut values = serde_json::Deserializer::from_slice(self.ahead()).into_iter();
        Some((values.next()?.ok()?, values.byte_offset()))
    }

    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    /// Takes the next value as a file of its own. If it is not JSON, moves to the fault and gives None.
    pub fn excerpt(&mut self) -> Result<Option<SourceFile>, Failure> {
        self.peek()?;
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.ahead()).into_iter::<IgnoredAny>();
            match values.next() {
                Some(Ok(_)) => return Ok(Some(self.cut(values.byte_offset()))),
                Some(Err(error)) if error.is_eof() && !self.is_exhausted => self.refill()?,
                Some(Err(error)) => {
                    self.skip_to_fault(&error);
                    return Ok(None);
                }
                None => return Ok(None),
            }
        }
    }

    fn skip_to_fault(&mut self, error: &serde_json::Error) {
        let lines_above = self.ahead().split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
        let offset = lines_above.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
        self.at = (self.at + offset).min(self.buffer.len());
    }

    /// Takes the next bytes as a file of their own, which knows where they stood.
    pub fn cut(&mut self, length: usize) -> SourceFile {
        self.count_lines();
        let mut file = SourceFile::new(&self.name, &self.ahead()[..length], FileKind::Plain);
        file.skipped = (self.lines_before, self.columns_before);
        self.at += length;
        file
    }
}
