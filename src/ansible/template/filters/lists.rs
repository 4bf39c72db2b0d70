//! Filters on lists.

use foldhash::{HashSet, HashSetExt};
use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::call::Argument;
use super::each::part_at;
use super::python::{self, Outcome, check_size, identity, invalid, is_unordered, items, members, refuse};
use super::{Call, Table, operators};
use crate::source::limits;

pub const FILTERS: Table = &[
    ("count", length),
    ("difference", |value, call| of_sets(value, call, |in_one, in_other| in_one && !in_other)),
    ("first", |value, call| call.plain(items(value)?.into_iter().next().unwrap_or_default())),
    ("flatten", flatten),
    ("intersect", |value, call| of_sets(value, call, |in_one, in_other| in_one && in_other)),
    ("join", |value, call| {
        let [separator, attribute] = call.bind(["d", "attribute"])?;
        python::join(&parts(items(value)?, attribute)?, &python::text(&separator.or(""))?)
    }),
    ("last", |value, call| call.plain(items(value)?.pop().unwrap_or_default())),
    ("length", length),
    ("list", |value, call| call.plain(like(value, members(value)?))),
    ("max", |value, call| extreme(value, call, true)),
    ("min", |value, call| extreme(value, call, false)),
    ("reverse", |value, call| match value.as_str() {
        Some(text) => call.plain(text.chars().rev().collect::<String>()),
        None => call.plain(items(value)?.into_iter().rev().collect::<Jinja>()),
    }),
    ("sort", |value, call| {
        let [reverse, case_sensitive, attribute] = call.bind(["reverse", "case_sensitive", "attribute"])?;
        Ok(sorted(value, case_sensitive, attribute, reverse.is_true())?.into())
    }),
    ("sum", sum),
    ("union", |value, call| of_sets(value, call, |_, _| true)),
    ("unique", unique),
    ("zip", zip),
];

/// A list made from another has an order only if that one has.
pub fn like(source: &Jinja, items: Vec<Jinja>) -> Jinja {
    if is_unordered(source) { python::unordered(items) } else { items.into() }
}

fn length(value: &Jinja, call: &Call) -> Outcome {
    match value.len() {
        Some(length) => call.plain(length),
        None => call.plain(members(value)?.len()),
    }
}

fn parts(items: Vec<Jinja>, attribute: Argument) -> Outcome<Vec<Jinja>> {
    match attribute.unless_none().0 {
        Some(path) => items.iter().map(|item| part_at(item, path, None)).collect(),
        None => Ok(items),
    }
}

/// Each item as a pair of the key that it is compared by, and itself.
fn keyed(list: &Jinja, case_sensitive: Argument, attribute: Argument) -> Outcome<Vec<(Jinja, Jinja)>> {
    let members = members(list)?;
    let mut keyed = Vec::new();
    let mut first_of_key = foldhash::HashMap::default();
    for (part, item) in parts(members.clone(), attribute)?.into_iter().zip(members) {
        let key = match part.as_str() {
            Some(text) if !case_sensitive.is_true() => text.to_lowercase().into(),
            _ if part.is_undefined() => return refuse(),
            _ => part,
        };
        // Of two that tie, the first wins, and a set has no first.
        if is_unordered(list) && *first_of_key.entry(identity(&key)?).or_insert_with(|| item.clone()) != item {
            return refuse();
        }
        keyed.push((key, item));
    }
    Ok(keyed)
}

pub fn sorted(list: &Jinja, case_sensitive: Argument, attribute: Argument, reverse: bool) -> Outcome<Vec<Jinja>> {
    if attribute.string().is_ok_and(|path| path.contains(',')) {
        return refuse();
    }
    let mut keyed = keyed(list, case_sensitive, attribute)?;
    // Items that tie keep their order, even in reverse.
    if reverse {
        keyed.reverse();
    }
    let mut sorted = python::sorted(keyed)?;
    if reverse {
        sorted.reverse();
    }
    Ok(sorted.into_iter().map(|(_, item)| item).collect())
}

fn extreme(value: &Jinja, call: &Call, is_greatest: bool) -> Outcome {
    let [case_sensitive, attribute] = call.bind(["case_sensitive", "attribute"])?;
    Ok(sorted(value, case_sensitive, attribute, is_greatest)?.into_iter().next().unwrap_or_default())
}

fn unique(value: &Jinja, call: &Call) -> Outcome {
    let [case_sensitive, attribute] = call.bind(["case_sensitive", "attribute"])?;
    let mut keyed = keyed(value, case_sensitive, attribute)?;
    if !keyed.iter().all(|(key, _)| python::is_hashable(key)) {
        // Ansible falls back on a filter of its own, which minds case and takes no arguments.
        call.take::<0>()?;
        keyed = keyed.into_iter().map(|(_, item)| (item.clone(), item)).collect();
    }
    let (mut seen, mut kept) = (HashSet::new(), Vec::new());
    for (key, item) in keyed {
        if seen.insert(identity(&key)?) {
            kept.push(item);
        }
    }
    Ok(like(value, kept))
}

/// The distinct items of two lists that `keeps` takes, by which of the two have them.
fn of_sets(one: &Jinja, call: &Call, keeps: fn(bool, bool) -> bool) -> Outcome {
    let other = call.only()?;
    let (left, right) = (members(one)?, members(other)?);
    let identities = |items: &[Jinja]| items.iter().map(identity).collect::<Outcome<HashSet<_>>>();
    let (in_left, in_right) = (identities(&left)?, identities(&right)?);
    let both = [left, right].concat();
    let mut seen = foldhash::HashMap::default();
    let mut kept = Vec::new();
    for item in &both {
        let key = identity(item)?;
        let is_kept = keeps(in_left.contains(&key), in_right.contains(&key));
        match seen.insert(key, item) {
            None if is_kept => kept.push(item.clone()),
            // Which of `1` and `True` a set keeps depends on its size.
            Some(twin) if is_kept && python::is_number(item) && python::text(twin)? != python::text(item)? => {
                return refuse();
            }
            _ => {}
        }
    }
    if both.iter().all(python::is_hashable) {
        return Ok(if kept.len() > 1 && (call.is_newest)() { python::unordered(kept) } else { kept.into() });
    }
    // With a mapping or a list among the items, Ansible makes no set, and keeps their order.
    if python::is_list(one) && python::is_list(other) { Ok(kept.into()) } else { refuse() }
}

fn sum(value: &Jinja, call: &Call) -> Outcome {
    let mut total = Jinja::from(0);
    for term in parts(members(value)?, call.bind(["attribute"])?[0])? {
        // Python's versions differ on how a sum of floats is rounded.
        if python::integer(&term).is_none() {
            return refuse();
        }
        total = operators::add(&total, &term)?;
    }
    Ok(total)
}

fn flatten(value: &Jinja, call: &Call) -> Outcome {
    let levels = call.bind(["levels"])?[0].unless_none().integer_or(i64::MAX)?;
    let (mut flat, mut steps) = (Vec::new(), 0);
    let mut waiting: Vec<_> = members(value)?.into_iter().rev().map(|item| (item, 0)).collect();
    while let Some((item, depth)) = waiting.pop() {
        steps += 1;
        check_size(steps + waiting.len())?;
        match item.kind() {
            ValueKind::Undefined | ValueKind::Plain | ValueKind::Iterable => return refuse(),
            ValueKind::Seq if depth < levels => {
                waiting.extend(items(&item)?.into_iter().rev().map(|inner| (inner, depth + 1)));
            }
            _ if item.is_none() || matches!(item.as_str(), Some("None" | "null")) => {}
            _ => flat.push(item),
        }
    }
    Ok(like(value, flat))
}

fn zip(value: &Jinja, call: &Call) -> Outcome {
    call.bind_named([])?;
    let lists = std::iter::once(value).chain(call.positional).map(items).collect::<Outcome<Vec<_>>>()?;
    let length = lists.iter().map(Vec::len).min().unwrap_or(0);
    Ok((0..length).map(|index| python::tuple(lists.iter().map(|list| list[index].clone()).collect())).collect())
}

pub fn range(_: &Jinja, call: &Call) -> Outcome {
    let [first, second, step] = call.take()?;
    let (start, stop) = if second.0.is_some() { (first.integer()?, second.integer()?) } else { (0, first.integer()?) };
    let step = step.integer_or(1)?;
    let (mut numbers, mut number) = (Vec::new(), start);
    while if step > 0 { number < stop } else { number > stop } {
        numbers.push(number.into());
        number = number.checked_add(step).ok_or_else(|| invalid(()))?;
        if numbers.len() as u64 > limits::TEMPLATE_STEPS / 2 {
            return Err(minijinja::ErrorKind::OutOfFuel.into());
        }
    }
    if step == 0 { refuse() } else { Ok(python::view(numbers)) }
}
