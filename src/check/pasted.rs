//! Characters that come with text pasted from a web page, and that no one can see are wrong.

use crate::model::Finding;
use crate::source::Sources;

pub fn remark(sources: &Sources, finding: Finding) -> Finding {
    let Some(span) = finding.span().filter(|_| finding.is_error()) else { return finding };
    let file = &sources[span.file];
    let line = &file.text[file.line_range(sources.position(span).0)];
    let name = |letter: char| match letter {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\u{200b}' | '\u{2060}' => Some("a zero-width space"),
        '“' | '”' | '‘' | '’' => Some("a curly quote"),
        '–' | '—' | '\u{2011}' => Some("a typographic dash"),
        _ => None,
    };
    let setting = line.split(" #").next().unwrap_or(line);
    finding.helps(
        setting.chars().find_map(name).map(|name| format!("the line holds {name}: type it again in plain characters")),
    )
}
