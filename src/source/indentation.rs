//! Which lines of a text are nested under which. It goes by indentation alone, so it works in a broken file too.

/// How deeply a line is nested. A list's item is deeper than a key with the same indentation, since YAML lets the two
/// line up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub indent: usize,
    pub is_list_item: bool,
}

impl Depth {
    pub fn of(line: &str) -> Self {
        let text = line.trim_start();
        Self { indent: line.len() - text.len(), is_list_item: text.starts_with("- ") }
    }
}

/// Whether it is neither blank nor a comment.
pub fn is_significant(line: &str) -> bool {
    let text = line.trim_start();
    !text.is_empty() && !text.starts_with('#')
}

#[derive(Clone, Debug)]
struct Line {
    start: usize,
    end: usize,
    depth: Depth,
    /// The nearest line above that is less deep.
    outer: Option<usize>,
}

/// The significant lines of one text.
#[derive(Clone, Debug)]
pub struct Indentation(Vec<Line>);

impl Indentation {
    pub fn of(text: &str) -> Self {
        let mut lines = Self(Vec::new());
        let mut start = 0;
        for line in text.split(['\n', '\r']) {
            if is_significant(line) {
                let depth = Depth::of(line);
                let outer = lines.less_deep(lines.0.len(), depth);
                lines.0.push(Line { start, end: start + line.len(), depth, outer });
            }
            start += line.len() + 1;
        }
        lines
    }

    /// The last of the first `count` lines that is less deep than `depth`.
    fn less_deep(&self, count: usize, depth: Depth) -> Option<usize> {
        let mut position = count.checked_sub(1)?;
        while self.0[position].depth >= depth {
            position = self.0[position].outer?;
        }
        Some(position)
    }

    /// The lines that `line` is nested under, the nearest first. `before` is the text up to it.
    pub fn enclosing<'a>(&self, before: &'a str, line: &str) -> Vec<&'a str> {
        let count = self.0.partition_point(|earlier| earlier.end <= before.len());
        let mut next = self.less_deep(count, Depth::of(line));
        let mut enclosing = Vec::new();
        while let Some(Line { start, end, outer, .. }) = next.map(|position| &self.0[position]) {
            enclosing.push(&before[*start..*end]);
            next = *outer;
        }
        enclosing
    }
}
