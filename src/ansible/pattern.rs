//! Expands host patterns such as `node[01:03].example.com:2222`.

use std::net::Ipv6Addr;

use crate::source::{Failure, Problem, Refusal, Span, limits};

pub struct Hosts {
    pub names: Vec<String>,
    pub port: Option<i128>,
}

impl Hosts {
    pub(super) fn one(name: String) -> Self {
        Self { names: vec![name], port: None }
    }
}

pub fn expand(pattern: &str, span: Span) -> Result<Hosts, Problem> {
    let (address, port) = match split_port(pattern) {
        Some((address, port)) => (address, Some(port)),
        None => (pattern, None),
    };
    let mut names = vec![String::new()];
    let mut rest = address;
    while let Some((head, after)) = rest.split_once('[') {
        let Some((range, tail)) = after.split_once(']') else {
            return Err(Refusal::new(span, "a host range has no closing `]`").into());
        };
        let members = range_members(range).map_err(|message| Refusal::new(span, message))?;
        check_limits(&names, &members, rest, span)?;
        names = names.iter().flat_map(|name| members.iter().map(move |each| format!("{name}{head}{each}"))).collect();
        rest = tail;
    }
    for name in &mut names {
        name.push_str(rest);
    }
    Ok(Hosts { names, port })
}

/// Fails if joining each name so far to each member of a range, and to the `rest` of the pattern, would make too much.
fn check_limits(names: &[String], members: &[String], rest: &str, span: Span) -> Result<(), Failure> {
    let count = names.len() * members.len();
    if count > limits::HOSTS {
        return Err(too_many_hosts(span));
    }
    let length = names.first().map_or(0, String::len) + members.last().map_or(0, String::len) + rest.len();
    if count * length > limits::RANGE_BYTES {
        let message = format!("the names of this range are over the limit of {} MiB", limits::RANGE_BYTES >> 20);
        return Err(Failure::at(span, message));
    }
    Ok(())
}

pub fn too_many_hosts(span: Span) -> Failure {
    Failure::at(span, format!("the inventory is over the limit of {} hosts", limits::HOSTS))
}

/// A port is split off only from something that Ansible takes for an address.
fn split_port(pattern: &str) -> Option<(&str, i128)> {
    let (address, port) = pattern.rsplit_once(':')?;
    if !port.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let port = port.parse().ok()?;
    let in_brackets = address.strip_prefix('[').and_then(|inner| inner.strip_suffix(']'));
    let address = in_brackets.unwrap_or(address);
    let sample = without_ranges(address)?;
    let is_ipv6 = in_brackets.is_some() && sample.parse::<Ipv6Addr>().is_ok();
    if is_ipv6 || is_host_name(&sample) { Some((address, port)) } else { None }
}

/// The address with a digit in place of each well-formed range.
fn without_ranges(address: &str) -> Option<String> {
    let mut parts = address.split('[');
    let mut sample = parts.next()?.to_owned();
    for part in parts {
        let (range, tail) = part.split_once(']')?;
        if !range.contains(':') || range.split(':').any(str::is_empty) {
            return None;
        }
        sample = format!("{sample}1{tail}");
    }
    Some(sample)
}

fn is_host_name(name: &str) -> bool {
    name.split('.').all(|label| {
        label.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'))
            && !label.starts_with('-')
            && label.ends_with(char::is_alphanumeric)
    })
}

/// The numbers or letters of `begin:end` or `begin:end:step`, or why Ansible refuses the range.
fn range_members(range: &str) -> Result<Vec<String>, &'static str> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let (begin, end, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [begin, end] => (begin, end, "1"),
        [begin, end, step] => (begin, end, step),
        _ => return Err("a host range must be [begin:end] or [begin:end:step]"),
    };
    let begin = if begin.is_empty() { "0" } else { begin };
    if end.is_empty() {
        return Err("a host range needs an end");
    }
    let width = if begin.starts_with('0') { begin.len() } else { 1 };
    if width > 1 && width != end.len() {
        return Err("a host range that begins with a zero needs an end of the same length");
    }
    let Ok(step @ 1..) = step.parse::<usize>() else {
        return Err("a host range's step must be a number above 0");
    };
    if let (Some(first), Some(last)) = (LETTERS.find(begin), LETTERS.find(end)) {
        if first > last {
            return Err("a host range runs backwards");
        }
        return Ok(LETTERS[first..=last].chars().step_by(step).map(String::from).collect());
    }
    let (Ok(first), Ok(last)) = (begin.parse::<u64>(), end.parse::<u64>()) else {
        return Err("a host range must run between two numbers or two letters");
    };
    Ok((first..=last).step_by(step).take(limits::HOSTS + 1).map(|number| format!("{number:0width$}")).collect())
}
