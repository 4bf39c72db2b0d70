//! Takes one target from its files to its findings.

use std::sync::Arc;

use super::candidate::Candidate;
use super::contents::Contents;
use super::inventory::{self, Reading, Setup};
use super::pipeline::{Analysis, Pipeline};
use super::silence::Ignores;
use super::target::Recipe;
use super::{Reader, Request, Target, analyse, blame, configured, grouping, pasted, templates};
use crate::ansible::{HostId, Resolver};
use crate::config::Config;
use crate::explain::Ignores as _;
use crate::installer::Pools;
use crate::model::Finding;
use crate::operator::Operators;
use crate::render::helm::Helm;
use crate::render::jinja::Filled;
use crate::source::{Failure, Sources};
use crate::{kube, live};

/// What the targets of one request share.
pub struct Checker<'a> {
    pub request: &'a Arc<Request>,
    pub config: &'a Arc<Config>,
    pub operators: &'a Operators,
    pub helm: Option<Arc<Helm>>,
}

/// A target's objects, ready for the pipeline.
struct Prepared {
    contents: Contents,
    templates: Vec<Filled>,
}

impl Checker<'_> {
    pub fn check(&self, sources: &Sources, mut candidate: Candidate) -> Result<Target, Failure> {
        let sources = &mut sources.handle();
        let setup = Setup::of(&sources.disk, self.request, &candidate)?;
        let inventories = candidate.inventories();
        let contents = std::mem::take(&mut candidate.contents);
        let (own_files, parts, dumps) = (contents.files.clone(), contents.parts.clone(), contents.dumped_files());

        let renders = contents.renders.clone();

        let mut with_playbooks = Vec::new();
        for folder in setup.undecided_folders(&sources.disk, self.request, &candidate) {
            with_playbooks.push((folder, contents.clone()));
        }
        let (mut analysis, basis) = self.analyse(sources, &setup, &candidate, contents)?;
        for (folder, contents) in with_playbooks {
            let setup = setup.with_playbook_dir(&folder);
            let (with_them, _) = self.analyse(sources, &setup, &candidate, contents)?;
            blame::playbook_variables::weaken(sources, &mut analysis, &with_them, &folder);
        }

        let mut findings = [analysis.of_objects, analysis.findings].concat();
        // A chart that another installs has its values in what that one renders, so it is traced first.
        for render in renders.iter().rev() {
            render.point_at_the_values(sources, &mut findings);
        }
        for finding in &mut findings {
            if let Some(file) = &candidate.paired_with
                && finding.is_error()
                && !finding.workloads.is_empty()
            {
                finding.help.push(format!(
                    "if this is not meant for the cluster of {file}, give it a target of its own in nodefit.toml"
                ));
            }
            // To edit a dump would be to hide the fault, and leave the cluster as it is.
            finding.suggestions.retain(|suggestion| !dumps.contains(&suggestion.span.file));
        }
        let (findings, silenced) = self.as_reported(sources, findings);
        let mut files = inventories.clone();
        files.extend(sources.own_files().filter_map(|file| file.path.clone()));
        files.extend(own_files);
        if self.request.target.is_none() && self.request.paths.is_empty() && !self.request.inventories.is_empty() {
            let target = configured::target_with(&sources.disk, self.config, &inventories);
            candidate.remark = target.map(|name| format!("--target {name} has more to check")).or(candidate.remark);
        }
        Ok(Target {
            name: candidate.name(),
            basis,
            remark: candidate.remark,
            files,
            cluster: analysis.cluster,
            workloads: analysis.workloads,
            placements: analysis.placements,
            findings,
            silenced,
            recipe: Recipe {
                request: self.request.clone(),
                config: self.config.clone(),
                inventories,
                is_certain: candidate.is_certain,
                parts,
                helm: self.helm.clone(),
            },
        })
    }

    /// Reads the inventory, and judges the contents with it. Also gives what that rests on, as `Target::basis` has it.
    fn analyse(
        &self,
        sources: &mut Sources,
        setup: &Setup,
        candidate: &Candidate,
        contents: Contents,
    ) -> Result<(Analysis, Option<String>), Failure> {
        let mut of_inventory = Vec::new();
        let reading = inventory::read(sources, self.request, setup, candidate, &contents, &mut of_inventory)?;
        let distrusting = reading.distrusting_vaults().filter(|_| !self.request.vaults_hold_only_secrets);
        // Without templates, a locked vault changes no object.
        let mut with_unknowns = None;
        if let Some(distrusting) = &distrusting
            && !contents.templates.is_empty()
        {
            with_unknowns = Some(self.prepare(sources, contents.clone(), distrusting.variables())?);
        }
        let prepared = self.prepare(sources, contents, reading.variables())?;

        let ignores = Ignores { sources, config: self.config, target: self.request.target.as_deref() };
        let (mut analysis, basis) = analyse::analyse(&self.pipeline(sources, &prepared, &reading), &reading, &ignores)?;
        if let Some(distrusting) = &distrusting
            && let Some((resolver, _)) = distrusting.variables()
        {
            let pipeline = self.pipeline(sources, with_unknowns.as_ref().unwrap_or(&prepared), &reading);
            blame::vaults::weaken(&mut analysis, pipeline.run(distrusting.installer())?, resolver);
        }
        analysis.findings.splice(..0, of_inventory);
        for finding in analysis.of_objects.iter_mut().chain(&mut analysis.findings) {
            for template in &prepared.templates {
                template.point_at_the_source(finding);
            }
        }
        Ok((analysis, basis))
    }

    fn prepare(
        &self,
        sources: &mut Sources,
        mut contents: Contents,
        variables: Option<(&Arc<Resolver>, HostId)>,
    ) -> Result<Prepared, Failure> {
        let mut reader = Reader::new(sources, self.operators, None);
        let templates = templates::replace_stand_ins(&mut reader, &mut contents, variables)?;
        contents.take_in_shapers();
        contents.stop_sharing_if_it_adds_to_nodes();
        let objects = &mut contents.objects.list;
        if self.request.definition.is_some() {
            templates::drop_what_the_definition_replaces(sources, objects);
        }
        live::parse_the_rest(sources, objects);
        *objects = kube::with_additions_applied(std::mem::take(objects));
        Ok(Prepared { contents, templates })
    }

    fn pipeline<'a>(&'a self, sources: &'a Sources, prepared: &'a Prepared, reading: &Reading) -> Pipeline<'a> {
        let has_playbook = reading.installer().is_some();
        let mut pools = Vec::new();
        if has_playbook || !prepared.contents.is_empty() {
            pools = self.config.pools(self.request.target.as_deref(), has_playbook);
        }
        let Self { request, operators, .. } = self;
        Pipeline { sources, request, operators, contents: &prepared.contents, pools: Pools(pools) }
    }

    /// The findings at the levels that the user has set, and those that the user has silenced.
    fn as_reported(&self, sources: &Sources, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>) {
        let ignores = Ignores { sources, config: self.config, target: self.request.target.as_deref() };
        let mut kept = Vec::new();
        let mut silenced = Vec::new();
        for mut finding in findings {
            finding.severity = self.config.severity(&finding);
            if ignores.cover(&finding) {
                silenced.push(finding);
            } else {
                kept.push(pasted::remark(sources, finding));
            }
        }
        (grouping::grouped(kept), grouping::grouped(silenced))
    }
}
