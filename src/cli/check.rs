use super::inputs::TargetArgs;
use super::{Outcome, Session};
use crate::check::{self, Target, Verdict};
use crate::model::Severity;
use crate::report::{human, json, short};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: TargetArgs,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Exit with 1 on a warning, or on anything unverified, too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Short,
    Json,
}

pub fn run(args: Args, Session { sources, out, width }: &mut Session) -> Outcome {
    let targets = check::run(sources, &args.targets.into_request()?)?;
    match args.format {
        Format::Human => human::write(out, sources, &targets, *width)?,
        Format::Short => short::write(out, sources, &targets)?,
        Format::Json => json::write(out, sources, &targets)?,
    }
    let has_doubts = |target: &Target| target.verdict() == Verdict::Unverified || target.count(Severity::Warning) > 0;
    Ok(targets.iter().any(|target| target.verdict() == Verdict::Fail || (args.strict && has_doubts(target))))
}
