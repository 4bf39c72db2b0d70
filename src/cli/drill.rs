use super::inputs::TargetArgs;
use super::{Outcome, Session, progress};
use crate::admission::Purpose;
use crate::check::{self, Request, Verdict};
use crate::drill::{self, Choice};
use crate::report;
use crate::source::{Failure, parallel};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: TargetArgs,
    /// Lose this node; several are lost together [default: each node in turn]
    #[arg(long, value_name = "NODE")]
    lose: Vec<String>,
    /// Lose the nodes of each value of this label in turn
    #[arg(long, value_name = "LABEL", conflicts_with = "lose")]
    lose_each: Option<String>,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub fn run(args: Args, Session { sources, out, width, .. }: &mut Session) -> Outcome {
    let request = Request { purpose: Purpose::Drill, ..args.targets.into_request(&mut sources.disk)? };
    let targets = progress::during("checking", || check::run(sources, &request))?;
    let nodes = || targets.iter().flat_map(|target| &target.cluster.nodes);
    if nodes().next().is_none() {
        return Err(Failure::new("there are no nodes to lose; `nodefit check` says why"));
    }
    if let Some(name) = args.lose.iter().find(|name| !nodes().any(|node| node.is_called(name))) {
        return Err(super::no_such_node(name, &targets));
    }
    let choice = match args.lose_each {
        Some(label) => Choice::EachValue(label),
        None if args.lose.is_empty() => Choice::EachNode,
        None => Choice::Nodes(args.lose),
    };
    let losses: Vec<_> = progress::during("trying each loss", || {
        let run = |(number, target)| drill::run(sources, number, target, &choice);
        parallel::map(targets.iter().enumerate().collect(), run).into_iter().flatten().collect()
    });
    if let Choice::EachValue(label) = &choice
        && losses.is_empty()
    {
        return Err(Failure::new(format!("no node is known to have the label {label}")));
    }
    let verdict = drill::verdict(&targets, &losses);
    match args.format {
        Format::Human => report::drill::write(out, &targets, &losses, verdict, *width)?,
        Format::Json => report::drill::write_json(out, &targets, &losses, verdict)?,
    }
    Ok(verdict == Verdict::Fail)
}
