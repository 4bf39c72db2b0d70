//! The filters and tests of the collection `ansible.utils` on IP addresses and their ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net};
use minijinja::Value as Jinja;

use super::python::{self, Outcome, invalid, refuse, string};
use super::{Call, Function, Table};

const IPADDR: Function = |value, call| ipaddr(value, call, |_| true);
const IPV4: Function = |value, call| ipaddr(value, call, IpAddr::is_ipv4);
const IPV6: Function = |value, call| ipaddr(value, call, IpAddr::is_ipv6);

pub const FILTERS: Table = &[
    ("ipaddr", IPADDR),
    ("ansible.utils.ipaddr", IPADDR),
    ("ansible.netcommon.ipaddr", IPADDR),
    ("ipv4", IPV4),
    ("ansible.utils.ipv4", IPV4),
    ("ipv6", IPV6),
    ("ansible.utils.ipv6", IPV6),
    ("ansible.utils.ipwrap", ipwrap),
    ("ansible.utils.ipmath", ipmath),
];

pub const TESTS: Table = &[
    ("ansible.utils.ipv4", |value, call| call.plain(is_strictly(value, IpAddr::is_ipv4)?)),
    ("ansible.utils.ipv6", |value, call| call.plain(is_strictly(value, IpAddr::is_ipv6)?)),
    // An installer's check may use the short name, which Ansible does not find.
    (
        "ipv4",
        |value, call| if (call.is_newest)() { refuse() } else { call.plain(is_strictly(value, IpAddr::is_ipv4)?) },
    ),
];

/// An address, alone or with a prefix length or a netmask.
fn parse(text: &str) -> Option<IpNet> {
    if let Ok(address) = text.parse::<IpAddr>() {
        return Some(address.into());
    }
    let (address, mask) = text.split_once('/')?;
    match mask.parse() {
        Ok(mask) => Ipv4Net::with_netmask(address.parse().ok()?, mask).ok().map(IpNet::V4),
        Err(_) => IpNet::new(address.parse().ok()?, mask.parse().ok()?).ok(),
    }
}

/// Some versions of the Python library take `10.1/16`, `010.0.0.1` or a bare number for an address, and others do not.
fn is_a_loose_form(text: &str) -> bool {
    let address = text.split('/').next().unwrap_or(text);
    let parts: Vec<_> = address.split('.').collect();
    let is_padded = |part: &&str| part.len() > 1 && part.starts_with('0');
    parts.iter().all(|part| part.parse::<u128>().is_ok()) && (parts.len() < 4 || parts.iter().any(is_padded))
}

/// The range, or none if the text is surely no address.
fn read(text: &str) -> Outcome<Option<IpNet>> {
    let is_odd_mask = |mask: &str| mask.contains(['.', ':', '+', ' ']);
    match parse(text) {
        Some(range) => Ok(Some(range)),
        None if is_a_loose_form(text.trim()) || text.contains('%') => refuse(),
        None if text.trim() != text && parse(text.trim()).is_some() => refuse(),
        None if text.split_once('/').is_some_and(|(address, mask)| parse(address).is_some() && is_odd_mask(mask)) => {
            refuse()
        }
        None => Ok(None),
    }
}

/// The tests take no range that has a host's bits set.
fn is_strictly(value: &Jinja, is_of_version: fn(&IpAddr) -> bool) -> Outcome<bool> {
    let text = python::text(value)?;
    // Python also takes a zone, and a mask of the host's bits.
    if value.is_none() || (parse(&text).is_none() && text.contains(['%', '/'])) {
        return refuse();
    }
    Ok(parse(&text).is_some_and(|range| is_of_version(&range.addr()) && range.addr() == range.network()))
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn moved(address: IpAddr, by: i64) -> Option<IpAddr> {
    let number = number(address).checked_add_signed(by.into())?;
    Some(if address.is_ipv4() {
        Ipv4Addr::from_bits(number.try_into().ok()?).into()
    } else {
        Ipv6Addr::from_bits(number).into()
    })
}

/// The address at an index of the range, which counts from the end if it is negative.
fn nth(range: IpNet, index: i64) -> Option<IpAddr> {
    let address = if index < 0 { moved(range.broadcast(), index + 1) } else { moved(range.network(), index) };
    address.filter(|address| range.contains(address))
}

fn shown(address: IpAddr) -> Outcome<String> {
    match address {
        // Libraries differ on when to write the last 32 bits with dots.
        IpAddr::V6(address) if (0x1_0000..=u32::MAX.into()).contains(&address.to_bits()) => refuse(),
        _ => Ok(address.to_string()),
    }
}

fn ipaddr(value: &Jinja, call: &Call, is_of_version: fn(&IpAddr) -> bool) -> Outcome {
    let [query] = call.bind(["query"])?;
    let query = python::text(&query.or(""))?;
    let answer = |item: &Jinja| {
        if item.is_none() || *item == Jinja::from(false) {
            return Ok(false.into());
        }
        match read(string(item)?)? {
            Some(range) if is_of_version(&range.addr()) => queried(range, string(item)?, &query),
            _ => Ok(false.into()),
        }
    };
    if value.is_none() && (call.is_newest)() {
        return refuse();
    }
    if !python::is_list(value) {
        return answer(value);
    }
    let answers = python::items(value)?.iter().map(answer).collect::<Outcome<Vec<_>>>()?;
    Ok(answers.into_iter().filter(Jinja::is_true).collect())
}

fn queried(range: IpNet, text: &str, query: &str) -> Outcome {
    let (address, prefix) = (range.addr(), range.prefix_len());
    let host_bits = range.max_prefix_len() - prefix;
    let is_first = address == range.network();
    let with_prefix = |address| Ok(Jinja::from(format!("{}/{prefix}", shown(address)?)));
    let alone = |address| shown(address).map(Jinja::from);
    let (none, no) = (Ok(().into()), Ok(false.into()));
    match query {
        "" if text.contains('/') => with_prefix(address),
        "" => alone(address),
        "address" if is_first && host_bits > 1 && address.is_ipv4() => none,
        "address" => alone(address),
        "broadcast" if host_bits > 1 => alone(range.broadcast()),
        "host" if is_first && host_bits > 1 => none,
        "host" => with_prefix(address),
        "net" if is_first && host_bits > 0 => with_prefix(address),
        "broadcast" | "net" => none,
        "netmask" => alone(range.netmask()),
        "network" => alone(range.network()),
        "prefix" => Ok(prefix.into()),
        _ => match query.parse::<i64>() {
            Ok(_) if host_bits == 0 => queried(range, text, ""),
            Ok(index) => nth(range, index).map_or(no, with_prefix),
            Err(_) => Ok(parse(query).ok_or_else(|| invalid(()))?.contains(&range).then_some(text).into()),
        },
    }
}

fn ipwrap(value: &Jinja, call: &Call) -> Outcome {
    let wrapped = |item: &Jinja| match read(string(item)?)? {
        Some(range) if range.addr().is_ipv6() => {
            let prefix = if string(item)?.contains('/') { format!("/{}", range.prefix_len()) } else { String::new() };
            Ok(format!("[{}]{prefix}", shown(range.addr())?).into())
        }
        Some(_) if python::is_list(value) => Ok(item.clone()),
        Some(range) => queried(range, string(item)?, ""),
        None => Ok(item.clone()),
    };
    if python::is_list(value) {
        return call.plain(python::items(value)?.iter().map(wrapped).collect::<Outcome<Vec<_>>>()?);
    }
    call.plain(wrapped(value)?)
}

fn ipmath(value: &Jinja, call: &Call) -> Outcome {
    let [amount] = call.bind(["amount"])?;
    let Some(range) = read(string(value)?)? else { return refuse() };
    Ok(shown(moved(range.addr(), amount.integer()?).ok_or_else(|| invalid(()))?)?.into())
}
