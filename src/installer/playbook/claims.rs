//! The volume claims that a component makes.

use super::pods::equalities;
use super::profile::{ClaimEntry, Component};
use super::settings::Settings;
use super::supply::{self, Known, decided, known, known_if_set, named};
use crate::model::{Claim, Named, Replicas, Terms, Workload, WorkloadId};
use crate::source::Value;

/// More claims than this tell nothing that these do not.
const MOST_CLAIMS: usize = 100;

/// One kind of claim of one component.
pub struct Demand {
    pub workload: WorkloadId,
    /// One for each replica that has its own.
    pub claims: Known<Vec<Claim>>,
    /// False if its pods mount a claim that something else must make.
    pub is_made: bool,
    /// The id of the volume that is made for it.
    pub volume: Option<String>,
    /// It asks to be provisioned, and the user names no class for that.
    pub expects_default_class: bool,
    /// The playbook waits for its pods.
    pub is_awaited: bool,
    pub cures: Vec<String>,
}

pub fn demands(settings: Settings, component: &Component, workload: &Workload) -> Vec<Demand> {
    component.claims.iter().filter_map(|entry| demand(settings, entry, workload)).collect()
}

fn demand(settings: Settings, entry: &ClaimEntry, workload: &Workload) -> Option<Demand> {
    let mut evidence = Vec::new();
    let is_asked = settings.test(&entry.when, &mut evidence);
    if !is_asked.is_possible() || workload.policy.is_hypothetical {
        return None;
    }
    // No line has the claim's name, so it stands at the setting that asks for the claim.
    let asked_at = match evidence.last() {
        Some(setting) => Some(setting.span()),
        None => settings.first_given(&entry.size).and_then(|size| size.span()),
    };
    let name = Value::text(&entry.name, asked_at);
    let name = name.with(settings.filled_in(&name).data);
    let is_made = decided(settings, &entry.made);
    let claims = match is_asked.unknown().or(is_made.clone().err()) {
        Some(why) => Err(why),
        None => claims(settings, entry, workload, &name),
    };
    let holds = |condition: &Option<_>| condition.as_ref().is_some_and(|condition| settings.holds(condition));
    Some(Demand {
        workload: workload.id.clone(),
        claims,
        is_made: is_made.unwrap_or(true),
        volume: entry.volume.clone(),
        expects_default_class: holds(&entry.dynamic) && settings.first_given(&entry.class).is_none(),
        is_awaited: holds(&entry.awaited),
        cures: entry.cures.clone(),
    })
}

fn claims(settings: Settings, entry: &ClaimEntry, workload: &Workload, name: &Value) -> Known<Vec<Claim>> {
    let [size, modes, labels] = [&entry.size, &entry.modes, &entry.labels].map(|source| settings.value_of(source));
    let class = if decided(settings, &entry.keeps_class)? {
        settings.value_of(&entry.class)
    } else {
        settings.profile_value(&entry.class)
    };
    let class = known_if_set(class.as_ref())?;
    let terms = Terms { class: class.as_ref().map(named), ..supply::terms(size.as_ref(), modes.as_ref())? };
    let selector = known_if_set(labels.as_ref())?.as_ref().map(equalities).unwrap_or_default();
    let name = named(&known(name)?);
    let count = match workload.replicas {
        Replicas::Exactly(replicas) if name.name.contains('#') => entry.count.unwrap_or(replicas),
        _ => 1,
    };
    let mut claims = Vec::new();
    for number in entry.first..entry.first + count.min(MOST_CLAIMS) {
        let name = Named { name: name.name.replace('#', &number.to_string()).into(), span: name.span };
        let claim = supply::claim(name, workload.namespace_or_default(), terms.clone());
        claims.push(Claim { selector: selector.clone(), ..claim });
    }
    Ok(claims)
}
