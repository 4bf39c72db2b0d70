use super::inputs::TargetArgs;
use super::{Outcome, Session};
use crate::check::{self, Target, Verdict};
use crate::model::Node;
use crate::model::wording::listed;
use crate::report::plan;
use crate::source::Failure;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: TargetArgs,
    /// Give every reason for this one node, by its name or its name in the inventory
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
}

pub fn run(args: Args, Session { sources, out, width }: &mut Session) -> Outcome {
    let targets = check::run(sources, &args.targets.into_request()?)?;
    let position = |target: &Target| {
        let name = args.node.as_ref()?;
        target.cluster.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(name) || node.title() == name)
    };
    for target in &targets {
        match position(target) {
            Some(node) => plan::write_node(out, sources, target, node, *width)?,
            None if args.node.is_none() || target.basis.is_none() => plan::write(out, sources, target, *width)?,
            None => {}
        }
    }
    if let Some(name) = args.node.as_ref().filter(|_| out.is_empty()) {
        let nodes = listed(targets.iter().flat_map(|target| &target.cluster.nodes).map(Node::title), 5);
        return Err(Failure::new(format!(
            "there is no node {name} (nodes: {})",
            if nodes.is_empty() { "none" } else { &nodes }
        )));
    }
    Ok(targets.iter().any(|target| target.verdict() == Verdict::Fail))
}
