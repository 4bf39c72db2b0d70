//! Reads Python literals, which give an INI value its type.

use std::ops::Range;
use std::sync::Arc;

use crate::source::{Data, Map, Span, Value, limits};

#[derive(Debug, PartialEq, Eq)]
pub enum NoLiteral {
    /// Ansible keeps it as text.
    Text,
    /// Well-formed, but with a collection as a key or in a set: Python raises what Ansible does not catch.
    Unhashable,
    TooDeep,
}

type Parsed<T> = Result<T, NoLiteral>;

/// `ast.literal_eval`. `locate` gives the place of a range of `text`.
pub fn parse(text: &str, locate: &dyn Fn(Range<usize>) -> Option<Span>) -> Parsed<Value> {
    Reader { text, at: 0, locate, json_words: false, unhashable: false }.whole()
}

/// What Ansible 2.9 does to the text that a template gives: if it looks like data, it becomes data.
pub fn revive(value: &Value) -> Value {
    let Data::Text(text) = &value.data else { return value.clone() };
    let looks_like_data = text.starts_with('[')
        || (text.starts_with('{') && !text.starts_with("{{"))
        || matches!(&**text, "True" | "False");
    if !looks_like_data {
        return value.clone();
    }
    let reader = Reader { text, at: 0, locate: &|_| None, json_words: true, unhashable: false };
    match reader.whole() {
        Ok(data) => data.attributed_to(value),
        Err(_) => value.clone(),
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    locate: &'a dyn Fn(Range<usize>) -> Option<Span>,
    /// Whether `true`, `false` and `null` are known.
    json_words: bool,
    /// Whether a mapping or a set has been met as a key or in a set.
    unhashable: bool,
}

impl<'a> Reader<'a> {
    fn whole(mut self) -> Parsed<Value> {
        // To Python a leading blank is an indentation error.
        if self.text.starts_with([' ', '\t']) {
            return Err(NoLiteral::Text);
        }
        let value = self.tuple_or_value(None, 0)?;
        if self.unhashable { Err(NoLiteral::Unhashable) } else { Ok(value) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            let rest = self.rest().trim_start_matches([' ', '\t', '\n', '\r', '\x0c']);
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('#') {
                return;
            }
            self.at += rest.find('\n').unwrap_or(rest.len());
        }
    }

    /// The next character that is neither blank nor in a comment.
    fn peek(&mut self) -> Option<char> {
        self.skip_blanks_and_comments();
        self.rest().chars().next()
    }

    /// Moves past an ASCII character if it is next. None stands for the end of the text.
    fn eat(&mut self, wanted: Option<char>) -> bool {
        let found = self.peek() == wanted;
        if found && wanted.is_some() {
            self.at += 1;
        }
        found
    }

    /// Moves past what follows an item, and says whether that closes the collection.
    fn closes(&mut self, closer: Option<char>) -> Parsed<bool> {
        let comma = self.eat(Some(','));
        let closed = self.eat(closer);
        if comma || closed { Ok(closed) } else { Err(NoLiteral::Text) }
    }

    fn items(&mut self, first: Value, closer: Option<char>, depth: usize) -> Parsed<Arc<[Value]>> {
        let mut items = vec![first];
        while !self.closes(closer)? {
            items.push(self.value(depth)?);
        }
        Ok(items.into())
    }

    fn tuple_or_value(&mut self, closer: Option<char>, depth: usize) -> Parsed<Value> {
        let start = self.at;
        let first = self.value(depth)?;
        if self.eat(closer) {
            return Ok(first);
        }
        let items = self.items(first, closer, depth)?;
        Ok(Value::new(Data::List(items), (self.locate)(start..self.at)))
    }

    fn value(&mut self, depth: usize) -> Parsed<Value> {
        if depth > limits::NESTING {
            return Err(NoLiteral::TooDeep);
        }
        let first = self.peek().ok_or(NoLiteral::Text)?;
        let start = self.at;
        let data = match first {
            '(' | '[' | '{' => {
                self.at += 1;
                self.collection(first, depth + 1)?
            }
            '+' | '-' => {
                self.at += 1;
                self.skip_blanks_and_comments();
                self.number(first == '-')?
            }
            '0'..='9' | '.' => self.number(false)?,
            _ if self.string_prefix().is_some() => self.strings()?,
            _ => self.word()?,
        };
        Ok(Value::new(data, (self.locate)(start..self.at)))
    }

    fn collection(&mut self, opener: char, depth: usize) -> Parsed<Data> {
        let closer = Some(match opener {
            '(' => ')',
            '[' => ']',
            _ => '}',
        });
        if self.eat(closer) {
            return Ok(if opener == '{' { Data::Map(Arc::default()) } else { Data::List(Arc::default()) });
        }
        if opener == '(' {
            return Ok(self.tuple_or_value(closer, depth)?.data);
        }
        let first = self.value(depth)?;
        if opener == '[' {
            return self.items(first, closer, depth).map(Data::List);
        }
        if self.peek() == Some(':') {
            return self.mapping(first, depth);
        }
        let items = self.items(first, closer, depth)?;
        self.unhashable |= items.iter().any(is_unhashable);
        Ok(Data::Set(items))
    }

    fn mapping(&mut self, mut key: Value, depth: usize) -> Parsed<Data> {
        let mut map = Map::default();
        while self.eat(Some(':')) {
            self.unhashable |= is_unhashable(&key);
            map.insert(key, self.value(depth)?);
            if self.closes(Some('}'))? {
                return Ok(Data::Map(Arc::new(map)));
            }
            key = self.value(depth)?;
        }
        Err(NoLiteral::Text)
    }

    fn word(&mut self) -> Parsed<Data> {
        let word = self.rest().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or("");
        self.at += word.len();
        match word {
            "True" => Ok(Data::Bool(true)),
            "False" => Ok(Data::Bool(false)),
            "None" => Ok(Data::Null),
            "true" if self.json_words => Ok(Data::Bool(true)),
            "false" if self.json_words => Ok(Data::Bool(false)),
            "null" if self.json_words => Ok(Data::Null),
            _ => Err(NoLiteral::Text),
        }
    }

    fn number(&mut self, negative: bool) -> Parsed<Data> {
        let length = number_length(self.rest());
        let token = self.rest()[..length].to_ascii_lowercase();
        self.at += length;
        match unsigned_number(&token).ok_or(NoLiteral::Text)? {
            Data::Int(number) if negative => Ok(Data::Int(-number)),
            Data::Float(number) if negative => Ok(Data::Float(-number)),
            number => Ok(number),
        }
    }

    /// The letters before a string's opening quote, if a string starts here.
    fn string_prefix(&self) -> Option<&'a str> {
        let length = self.rest().bytes().take(3).position(|byte| matches!(byte, b'"' | b'\''))?;
        let prefix = &self.rest()[..length];
        let is_known = ["", "r", "u", "b", "br", "rb"].iter().any(|known| known.eq_ignore_ascii_case(prefix));
        if is_known { Some(prefix) } else { None }
    }

    /// Strings side by side, which Python joins.
    fn strings(&mut self) -> Parsed<Data> {
        let mut joined = String::new();
        let mut end = self.at;
        while let Some(prefix) = self.string_prefix() {
            self.at += prefix.len();
            self.string(prefix.contains(['r', 'R']), &mut joined).ok_or(NoLiteral::Text)?;
            end = self.at;
            self.skip_blanks_and_comments();
        }
        self.at = end;
        Ok(Data::Text(joined.into()))
    }

    fn take(&mut self) -> Option<char> {
        let letter = self.rest().chars().next()?;
        self.at += letter.len_utf8();
        Some(letter)
    }

    fn string(&mut self, raw: bool, out: &mut String) -> Option<()> {
        let quote = ["'''", r#"""""#, "'", "\""].into_iter().find(|quote| self.rest().starts_with(quote))?;
        self.at += quote.len();
        while !self.rest().starts_with(quote) {
            match self.take()? {
                '\\' if raw => out.extend(['\\', self.take()?]),
                '\\' => self.escape(out)?,
                '\n' if quote.len() == 1 => return None,
                letter => out.push(letter),
            }
        }
        self.at += quote.len();
        Some(())
    }

    fn escape(&mut self, out: &mut String) -> Option<()> {
        let octal = self.rest().bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
        if octal > 0 {
            out.push(self.code_point(octal, 8)?);
            return Some(());
        }
        let letter = match self.take()? {
            'x' => self.code_point(2, 16)?,
            'u' => self.code_point(4, 16)?,
            'U' => self.code_point(8, 16)?,
            'N' => return None,
            '\n' => return Some(()),
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            same @ ('\\' | '\'' | '"') => same,
            other => {
                out.push('\\');
                other
            }
        };
        out.push(letter);
        Some(())
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Option<char> {
        let digits = self.rest().get(..length).filter(|digits| digits.chars().all(|digit| digit.is_digit(radix)))?;
        self.at += length;
        Some(char::from_u32(u32::from_str_radix(digits, radix).ok()?).unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

/// A list is left out, since it may have been written as a tuple.
fn is_unhashable(value: &Value) -> bool {
    matches!(value.data, Data::Map(_) | Data::Set(_))
}

/// The length of the run of letters, digits, `_` and `.` that the text starts with, an exponent's sign included.
fn number_length(text: &str) -> usize {
    let mut is_after_e = false;
    for (at, byte) in text.bytes().enumerate() {
        let is_sign_of_exponent = is_after_e && matches!(byte, b'+' | b'-');
        if !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.') || is_sign_of_exponent) {
            return at;
        }
        is_after_e = matches!(byte, b'e' | b'E');
    }
    text.len()
}

fn unsigned_number(token: &str) -> Option<Data> {
    let (radix, body) = match token.as_bytes() {
        [b'0', b'x', ..] => (16, &token[2..]),
        [b'0', b'o', ..] => (8, &token[2..]),
        [b'0', b'b', ..] => (2, &token[2..]),
        [b'0'..=b'9' | b'.', ..] => (10, token),
        _ => return None,
    };
    let is_digit = |letter: char| letter.is_digit(radix);
    for (at, _) in body.match_indices('_') {
        let follows_digit_or_prefix = at == 0 || body[..at].ends_with(is_digit);
        if !follows_digit_or_prefix || !body[at + 1..].starts_with(is_digit) {
            return None;
        }
    }
    let digits = body.replace('_', "");
    if !digits.chars().all(is_digit) {
        return if radix == 10 { digits.parse().ok().map(Data::Float) } else { None };
    }
    let number = i128::from_str_radix(&digits, radix).ok()?;
    let has_leading_zero = radix == 10 && digits.starts_with('0') && number != 0;
    if has_leading_zero { None } else { Some(Data::Int(number)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Result<String, NoLiteral> {
        parse(text, &|_| None).map(|value| serde_json::to_string(&value).unwrap())
    }

    #[test]
    fn literals_are_read() {
        let cases = [
            ("True # why", "true"),
            ("-3.10", "-3.1"),
            ("0x_ff", "255"),
            ("1_0e1", "100.0"),
            ("00", "0"),
            ("22, 23,", "[22,23]"),
            ("(1)", "1"),
            (r#"u'a' "b" r'\n'"#, r#""ab\\n""#),
            (r"'\x41\101\d'", r#""AA\\d""#),
            ("{'a': [None, {1: ()}], 'a': 2}", r#"{"a":2}"#),
            ("{'a=b'}", r#"["a=b"]"#),
        ];
        for (text, expected) in cases {
            assert_eq!(json(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn the_rest_is_text() {
        for text in [
            "",
            "true",
            "0644",
            "1.2.3",
            "1+2",
            "1__0",
            " 1",
            "{a:b}",
            "{'a':true}",
            "'open",
            "{{ x }}",
            "é'",
            "-e",
            "1 2",
        ] {
            assert_eq!(json(text), Err(NoLiteral::Text), "{text}");
        }
    }

    #[test]
    fn a_set_in_a_set_and_deep_nesting_are_told_apart_from_text() {
        assert_eq!(json("{{1}}"), Err(NoLiteral::Unhashable));
        assert_eq!(json(&"[".repeat(500)), Err(NoLiteral::TooDeep));
    }
}
