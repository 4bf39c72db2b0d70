//! Host patterns: `node[01:03].example.com:2222`.

use std::net::Ipv6Addr;

use crate::source::{Failure, Problem, Refusal, Span, limits};

pub struct Hosts {
    pub names: Vec<String>,
    pub port: Option<i128>,
}

pub fn expand(pattern: &str, span: Span) -> Result<Hosts, Problem> {
    let (address, port) = split_port(pattern).map_or((pattern, None), |(address, port)| (address, Some(port)));
    let mut names = vec![String::new()];
    let mut rest = address;
    while let Some((head, after)) = rest.split_once('[') {
        let (range, tail) =
            after.split_once(']').ok_or_else(|| Refusal::new(span, "a host range has no closing `]`"))?;
        let steps = steps(range, span)?;
        if names.len() * steps.len() > limits::HOSTS {
            return Err(too_many_hosts(span).into());
        }
        if names.len()
            * steps.len()
            * (names.first().map_or(0, String::len) + rest.len() + steps.last().map_or(0, String::len))
            > limits::RANGE_BYTES
        {
            let message = format!("the names of this range are over the limit of {} MiB", limits::RANGE_BYTES >> 20);
            return Err(Failure::at(span, message).into());
        }
        names = names.iter().flat_map(|name| steps.iter().map(move |step| format!("{name}{head}{step}"))).collect();
        rest = tail;
    }
    names.iter_mut().for_each(|name| name.push_str(rest));
    Ok(Hosts { names, port })
}

pub fn too_many_hosts(span: Span) -> Failure {
    Failure::at(span, format!("the inventory is over the limit of {} hosts", limits::HOSTS))
}

/// A port is split off only from something that Ansible takes for an address.
fn split_port(pattern: &str) -> Option<(&str, i128)> {
    let (address, port) = pattern.rsplit_once(':')?;
    let port = port.bytes().all(|digit| digit.is_ascii_digit()).then(|| port.parse().ok())??;
    if let Some(inner) = address.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
        let sample = without_ranges(inner)?;
        return (is_host_name(&sample) || sample.parse::<Ipv6Addr>().is_ok()).then_some((inner, port));
    }
    is_host_name(&without_ranges(address)?).then_some((address, port))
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

fn steps(range: &str, span: Span) -> Result<Vec<String>, Problem> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let refuse = |message: &str| Problem::from(Refusal::new(span, message));
    let (begin, end, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [begin, end] => (begin, end, "1"),
        [begin, end, step] => (begin, end, step),
        _ => return Err(refuse("a host range must be [begin:end] or [begin:end:step]")),
    };
    let begin = if begin.is_empty() { "0" } else { begin };
    if end.is_empty() {
        return Err(refuse("a host range needs an end"));
    }
    let width = if begin.starts_with('0') { begin.len() } else { 1 };
    if width > 1 && width != end.len() {
        return Err(refuse("a host range that begins with a zero needs an end of the same length"));
    }
    let step = step
        .parse()
        .ok()
        .filter(|&step: &usize| step > 0)
        .ok_or_else(|| refuse("a host range's step must be a number above 0"))?;
    if let (Some(first), Some(last)) = (LETTERS.find(begin), LETTERS.find(end)) {
        let letters =
            LETTERS.get(first..=last).filter(|_| first <= last).ok_or_else(|| refuse("a host range runs backwards"))?;
        return Ok(letters.chars().step_by(step).map(String::from).collect());
    }
    let (Ok(first), Ok(last)) = (begin.parse::<u64>(), end.parse::<u64>()) else {
        return Err(refuse("a host range must run between two numbers or two letters"));
    };
    Ok((first..=last).step_by(step).take(limits::HOSTS + 1).map(|number| format!("{number:0width$}")).collect())
}
