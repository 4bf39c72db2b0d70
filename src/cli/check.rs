use std::path::Path;

use super::inputs::TargetArgs;
use super::{Content, Outcome, Session, complain, progress};
use crate::check::{self, Target, Verdict};
use crate::fix::{self, Mended};
use crate::model::Severity;
use crate::report::{diff, github, human, json, sarif, short};
use crate::source::{Disk, Failure, git, rewrite_files};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    targets: TargetArgs,
    /// Take the paths as files that have changed, and check the targets that they belong to, if any
    #[arg(long)]
    changed: bool,
    /// With --changed, ask git for the files that the staged commit deletes or moves, and take those too
    #[arg(long, requires = "changed")]
    deleted: bool,
    /// Report only what is new since this git revision
    #[arg(long, value_name = "REF", conflicts_with = "diff")]
    since: Option<String>,
    /// How to print the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Exit with 1 on a warning, or on anything unverified, too
    #[arg(long)]
    strict: bool,
    /// Make the fixes that are proved, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print those fixes as a diff in the place of the report, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "format"])]
    diff: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Short,
    Json,
    Sarif,
    Github,
    /// For the collection's plugin: the JSON, then the readable report.
    #[value(hide = true)]
    Module,
}

pub fn run(args: Args, Session { sources, out, width, content }: &mut Session) -> Outcome {
    let mut request = args.targets.into_request(&mut sources.disk)?;
    if args.deleted {
        request.paths.extend(git::staged_deletions()?);
    }
    if args.changed {
        request.changed = Some(std::mem::take(&mut request.paths));
    }
    if args.since.is_some() && request.paths.iter().any(|path| path == Path::new("-")) {
        sources.disk.keep_stdin()?;
    }
    let mut targets = progress::during("checking", || check::run(sources, &request))?;
    // What was unverified in the earlier revision still is, but has lost its note.
    let is_unverified = |target: &Target| {
        target.verdict() == Verdict::Unverified && (args.since.is_none() || !target.findings.is_empty())
    };
    let is_short_of_a_pass = |target: &Target| is_unverified(target) || target.count(Severity::Warning) > 0;
    let fails = |targets: &[Target]| {
        targets.iter().any(|target| target.verdict() == Verdict::Fail || (args.strict && is_short_of_a_pass(target)))
    };
    if args.fix || args.diff || matches!(args.format, Format::Human | Format::Json | Format::Sarif | Format::Module) {
        progress::during("trying fixes", || fix::prove(sources, &request, &mut targets));
    }
    if args.fix || args.diff {
        if !fix::can_prove(sources, &request) {
            return Err(Failure::new(
                "nodefit tests a fix by checking again, and a pipe can be read only once: save the input as a file",
            ));
        }
        let has_failed = fails(&targets);
        let Mended { sources: mended, targets: left, rewrites, fixed } =
            progress::during("making fixes", || fix::mend(std::mem::take(sources), &request, targets))?;
        (*sources, targets) = (mended, left);
        if args.diff {
            *content = Content::Diff;
            if let Some(note) = diff::write(out, &sources.disk, &rewrites)? {
                complain(note);
            }
            return Ok(has_failed);
        }
        rewrite_files(&rewrites)?;
        // What the disk remembers of those files holds no longer.
        sources.disk = Disk::default();
        // Targets that share a file have the same fix.
        for finding in indexmap::IndexSet::<_>::from_iter(fixed) {
            complain(&format!("fixed: {finding}"));
        }
    }
    if let Some(revision) = &args.since {
        progress::during("checking the earlier revision", || {
            check::keep_what_is_new(sources, &request, revision, &mut targets)
        })?;
    }
    match args.format {
        Format::Human => human::write(out, sources, &targets, *width)?,
        Format::Short => short::write(out, sources, &targets, None)?,
        Format::Json => json::write(out, sources, &targets)?,
        Format::Module => {
            json::write(out, sources, &targets)?;
            human::write(out, sources, &targets, *width)?;
        }
        Format::Sarif => sarif::write(out, sources, &targets)?,
        Format::Github => {
            *content = Content::Annotations;
            github::write(out, sources, &targets)?;
        }
    }
    // The process is about to end, so freeing them would only cost time.
    Ok(fails(targets.leak()))
}
