//! A run of the pipeline into all its findings.

use std::sync::Arc;

use super::blame::{self, Variants};
use super::inventory::Reading;
use super::pipeline::{Analysis, Pipeline};
use super::what_if;
use crate::explain::Ignores;
use crate::installer::{Context, NodeSource, Plan};
use crate::rules;
use crate::source::{Failure, Unknown};

/// Runs the pipeline, and explains its result. Also gives what that rests on, as `Target::basis` has it.
pub fn analyse(
    pipeline: &Pipeline,
    reading: &Reading,
    ignores: &dyn Ignores,
) -> Result<(Analysis, Option<String>), Failure> {
    match reading {
        Reading::Unusable { basis } => {
            let of_objects = pipeline.run(None)?.of_objects;
            Ok((Analysis { of_objects, ..Analysis::default() }, basis.clone()))
        }
        Reading::NoInstaller(resolver) => match resolver.as_ref().and_then(|it| it.inventory.more_hosts()) {
            Some(why) => plainly(pipeline, Some(&UnknownHosts(Arc::new(why.clone()))), ignores),
            None => plainly(pipeline, None, ignores),
        },
        Reading::Role(playbook) => plainly(pipeline, Some(playbook), ignores),
        Reading::Playbook(playbook, version) => {
            let variants = Variants { pipeline, playbook };
            let mut analysis = pipeline.run(Some(&**playbook))?;
            analysis.explain(Some(ignores));
            what_if::more_nodes::add_counts(&mut analysis);
            analysis.findings.extend(what_if::reserved::findings(&analysis));
            blame::versions::point_at_the_release(version, &mut analysis);
            blame::versions::name_other_versions(variants, version, &mut analysis)?;
            blame::overrides::explain(variants, &mut analysis)?;
            blame::unread_files::explain(variants, &mut analysis);
            analysis.findings.extend(playbook.ineffective_settings());
            analysis.findings.extend(rules::advice(analysis.scene()));
            Ok((analysis, Some(version.describe(playbook.installer))))
        }
    }
}

/// For a source of nodes that has no variants to try.
fn plainly(
    pipeline: &Pipeline,
    installer: Option<&dyn NodeSource>,
    ignores: &dyn Ignores,
) -> Result<(Analysis, Option<String>), Failure> {
    let mut analysis = pipeline.run(installer)?;
    analysis.explain(Some(ignores));
    what_if::more_nodes::add_counts(&mut analysis);
    analysis.findings.extend(rules::advice(analysis.scene()));
    let is_complete = analysis.cluster.is_complete && pipeline.contents.coverage.forbidden.is_empty();
    let view = if is_complete {
        "assuming that all objects are listed"
    } else {
        "the cluster may have objects that are not listed"
    };
    let basis = analysis.basis.take().unwrap_or_else(|| view.to_owned());
    Ok((analysis, Some(basis)))
}

/// The hosts of an inventory that a script or a plugin gives.
struct UnknownHosts(Arc<Unknown>);

impl NodeSource for UnknownHosts {
    fn plan(&self, _: &Context) -> Result<Plan, Failure> {
        Ok(Plan { more_nodes: Some(self.0.clone()), ..Plan::default() })
    }
}
