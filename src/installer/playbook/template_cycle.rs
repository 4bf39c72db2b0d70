//! Variables that are defined in terms of themselves.

use crate::ansible::Cycle;
use crate::model::wording::{joined, quoted};
use crate::model::{Finding, Place, Rule, Subject};

pub fn finding(cycle: &Cycle) -> Finding {
    let next = cycle.iter().cycle().skip(1);
    let places =
        cycle.iter().zip(next).map(|(member, next)| Place::new(member.span(), format!("this needs `{}`", next.name)));
    let chain = joined(cycle.iter().chain(cycle.first()).map(|member| quoted(&member.name)), " → ");
    Finding::error(Rule::TemplateCycle, format!("a variable is defined in terms of itself: {chain}"))
        .concerning(Subject::Variable(cycle[0].name.clone()))
        .places(places)
        .stops_at("recursive loop detected in template string")
        .help("a definition replaces the default and cannot build on it: write the value out, or use a variable of another name")
}
