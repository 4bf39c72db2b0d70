use std::io::Write;

use super::{Outcome, Session};
use crate::model::Rule;
use crate::source::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's name, as in error[no-matching-node]
    rule: Option<String>,
}

pub fn run(args: &Args, Session { out, .. }: &mut Session) -> Outcome {
    let Some(name) = &args.rule else {
        for rule in Rule::ALL {
            writeln!(out, "{:<24}{}", rule.name(), rule.summary())?;
        }
        return Ok(false);
    };
    match Rule::ALL.iter().min_by_key(|rule| strsim::osa_distance(rule.name(), name)) {
        Some(rule) if rule.name() == name => out.extend(rule.page().as_bytes()),
        nearest => {
            let nearest = nearest.map_or("", |rule| rule.name());
            return Err(Failure::new(format!(
                "there is no rule {name}; the nearest is {nearest}, and `nodefit explain` lists them all"
            )));
        }
    }
    Ok(false)
}
