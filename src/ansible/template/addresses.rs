//! The filters and tests of the collection `ansible.utils` on IP addresses and their ranges.

use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Net};
use minijinja::{Environment, Error, ErrorKind, Value as Jinja};

pub fn add(env: &mut Environment) {
    env.add_filter("ipaddr", ipaddr);
    env.add_test("ipv4", |value: Jinja| value.as_str().is_some_and(|text| matches!(parse(text), Some(IpNet::V4(_)))));
}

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

fn ipaddr(value: Jinja, query: Option<&str>) -> Result<Jinja, Error> {
    let unsupported = || Error::from(ErrorKind::UnknownFilter);
    if value.is_none() {
        return Ok(false.into());
    }
    let text = value.as_str().ok_or_else(unsupported)?;
    let Some(range) = parse(text) else {
        return if is_a_loose_form(text) { Err(unsupported()) } else { Ok(false.into()) };
    };
    Ok(match query.unwrap_or_default() {
        "" if text.contains('/') => range.to_string().into(),
        "" => range.addr().to_string().into(),
        "net" => {
            let is_a_network = range.prefix_len() < range.max_prefix_len() && range.addr() == range.network();
            is_a_network.then(|| range.to_string()).into()
        }
        "network" => range.network().to_string().into(),
        "prefix" => range.prefix_len().into(),
        outer => parse(outer).ok_or_else(unsupported)?.contains(&range).then_some(text).into(),
    })
}
