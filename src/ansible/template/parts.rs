//! Cuts a template file into its text, its expressions and its statements, as Ansible's `template` module reads it.

use std::ops::Range;

use minijinja::machinery::{Token, parse, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::render::ENVIRONMENT;

pub struct Part {
    pub kind: Kind,
    /// With its delimiters, but without the blanks that those trim.
    pub range: Range<usize>,
    /// The names in a tag, in order. A statement's first is its keyword.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Expression,
    Statement,
}

/// An error is the offset at which the template stops making sense.
pub fn of(template: &str) -> Result<Vec<Part>, usize> {
    let (syntax, start) = syntax_of(template).ok_or(0usize)?;
    let mut parts = Vec::<Part>::new();
    let mut finished = start;
    for token in tokenize(&template[start..], false, syntax) {
        let (token, span) = token.map_err(|_| finished)?;
        let range = start + span.start_offset as usize..start + span.end_offset as usize;
        match token {
            Token::VariableStart | Token::BlockStart => finished = range.start,
            Token::TemplateData(_) | Token::VariableEnd | Token::BlockEnd => finished = range.end,
            _ => {}
        }
        let new = |kind, range| Part { kind, range, words: Vec::new() };
        match (token, parts.last_mut()) {
            (Token::TemplateData(text), _) => {
                // The span of a `raw` block takes in its tags.
                let at = text.as_ptr().addr() - template.as_ptr().addr();
                parts.push(new(Kind::Text, at..at + text.len()));
            }
            (Token::VariableStart, _) => parts.push(new(Kind::Expression, range)),
            (Token::BlockStart, _) => parts.push(new(Kind::Statement, range)),
            (token, Some(tag)) => {
                tag.range.end = range.end;
                if let Token::Ident(word) = token {
                    tag.words.push(word.to_owned());
                }
            }
            (_, None) => return Err(range.start),
        }
    }
    Ok(parts)
}

/// Whether the text of an expression, with its delimiters, parses. One that is left open has the rest of its file.
pub fn parses(expression: &str) -> bool {
    parse(expression, "", SyntaxConfig::default()).is_ok()
}

/// The syntax that a first line such as `#jinja2: lstrip_blocks: True` asks for, and where the template starts.
/// None for a setting that is not known here.
fn syntax_of(template: &str) -> Option<(SyntaxConfig, usize)> {
    let mut syntax = ENVIRONMENT.syntax().to_builder();
    let header = template.split_inclusive('\n').next().filter(|line| line.starts_with("#jinja2:")).unwrap_or_default();
    for setting in header.trim_start_matches("#jinja2:").split(',').filter(|setting| !setting.trim().is_empty()) {
        let (name, value) = setting.split_once(':')?;
        // The value is a Python literal, and to Python any quoted word is true.
        let is_on = !matches!(value.trim(), "False" | "0");
        match name.trim() {
            "trim_blocks" => syntax.trim_blocks(is_on),
            "lstrip_blocks" => syntax.lstrip_blocks(is_on),
            _ => return None,
        };
    }
    Some((syntax.build().ok()?, header.len()))
}
