use super::inputs::TargetArgs;
use super::{Outcome, Session};
use crate::check::{self, Target, Verdict};
use crate::report::{plan, summary};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: TargetArgs,
    /// Give every reason for this one node, by its name or its name in the inventory
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
}

pub fn run(args: Args, Session { sources, out, width, .. }: &mut Session) -> Outcome {
    let request = args.targets.into_request(&mut sources.disk)?;
    let targets = check::run(sources, &request)?;
    let position = |target: &Target| {
        let name = args.node.as_ref()?;
        target.cluster.nodes.iter().position(|node| node.is_called(name))
    };
    for target in &targets {
        match position(target) {
            Some(node) => plan::write_node(out, sources, target, node, *width)?,
            None if args.node.is_none() || target.basis.is_none() => plan::write(out, sources, target, *width)?,
            None => {}
        }
    }
    if let Some(name) = args.node.as_ref().filter(|_| out.is_empty()) {
        return Err(super::no_such_node(name, &targets));
    }
    summary::write_run(out, &targets, *width)?;
    Ok(targets.iter().any(|target| target.verdict() == Verdict::Fail))
}
