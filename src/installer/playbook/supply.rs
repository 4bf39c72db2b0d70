//! The volumes and storage classes that an inventory has the installer make.

use std::sync::Arc;

use super::claims::Demand;
use super::pods::{equalities, unknown_or_secret_part};
use super::profile::{ClassEntry, Condition, VolumeEntry};
use super::settings::Settings;
use crate::ansible::literal;
use crate::model::{At, Claim, Named, Phase, StorageClass, Terms, Truth, Volume};
use crate::source::{Text, Unknown, Value};

pub type Known<T> = Result<T, Arc<Unknown>>;

/// The claims of the components, and the storage that the installer makes.
pub struct PlannedStorage {
    pub demands: Vec<Demand>,
    pub supply: Supply,
}

#[derive(Default)]
pub struct Supply {
    pub classes: Vec<StorageClass>,
    pub default_class: Option<Text>,
    /// Each with the id by which one component's claim names it.
    pub own_volumes: Vec<(String, Volume)>,
    /// Those that the user lists, for whatever needs them.
    pub extra_volumes: Vec<Volume>,
    pub extra_claims: Vec<Claim>,
    /// Why there may be more.
    pub more_storage: Option<Arc<Unknown>>,
}

impl Supply {
    pub(super) fn of(settings: Settings) -> Self {
        let storage = &settings.profile.storage;
        let mut supply = Self::default();
        let mut unknowns = Vec::new();
        for entry in &storage.classes {
            unknowns.extend(supply.add_class(settings, entry).err());
        }
        for entry in &storage.volumes {
            unknowns.extend(supply.add_volume(settings, entry).err());
        }
        match extras(settings.value_of(&storage.extra_volumes)) {
            Ok(volumes) => supply.extra_volumes = volumes,
            Err(why) => unknowns.push(why),
        }
        // The user lists claims in the same form as volumes.
        match extras(settings.value_of(&storage.extra_claims)) {
            Ok(listed) => {
                supply.extra_claims =
                    listed.into_iter().map(|one| claim(one.name, "default".into(), one.terms)).collect();
            }
            Err(why) => unknowns.push(why),
        }
        if let Some(reason) = settings.pick(&storage.unknown) {
            unknowns.push(Arc::new(Unknown::new(reason, None)));
        }
        Self { more_storage: unknowns.into_iter().next(), ..supply }
    }

    fn add_class(&mut self, settings: Settings, entry: &ClassEntry) -> Known<()> {
        if !decided(settings, &entry.when)? {
            return Ok(());
        }
        let Some(names) = known_if_set(settings.value_of(&entry.name).as_ref())? else { return Ok(()) };
        let is_default = settings.flag(entry.default_if.as_ref().and_then(|name| settings.get(name)), &mut Vec::new());
        for name in names.items_or_itself().iter().map(named) {
            if is_default.is_certain() {
                self.default_class = Some(name.name.clone());
            }
            self.classes.push(StorageClass {
                has_csi_driver: false,
                name,
                provisioner: Named { name: entry.provisioner.as_str().into(), span: None },
                waits_for_a_pod: entry.waits_for_a_pod,
                allowed_topologies: Vec::new(),
                publishes_capacity: false,
            });
        }
        is_default.unknown().map_or(Ok(()), Err)
    }

    fn add_volume(&mut self, settings: Settings, entry: &VolumeEntry) -> Known<()> {
        if decided(settings, &entry.when)? {
            let terms = terms(settings.value_of(&entry.size).as_ref(), settings.value_of(&entry.modes).as_ref())?;
            let name = named(&known(&settings.filled_in(&Value::text(&entry.name, None)))?);
            self.own_volumes.push((entry.id.clone(), volume(name, terms, None)));
        }
        Ok(())
    }
}

pub(super) fn decided(settings: Settings, condition: &Condition) -> Known<bool> {
    match settings.test(condition, &mut Vec::new()) {
        Truth::Yes => Ok(true),
        Truth::No => Ok(false),
        Truth::Maybe(why) => Err(why),
    }
}

/// The data that a value spells, if all of it is known.
pub(super) fn known(value: &Value) -> Known<Value> {
    match unknown_or_secret_part(value) {
        Some(why) => Err(why),
        None => Ok(literal::revive(value)),
    }
}

pub(super) fn known_if_set(value: Option<&Value>) -> Known<Option<Value>> {
    value.map(known).transpose()
}

pub(super) fn named(value: &Value) -> Named {
    Named { name: value.python_str().into(), span: value.span }
}

/// With no modes, ReadWriteOnce.
pub(super) fn terms(size: Option<&Value>, modes: Option<&Value>) -> Known<Terms> {
    const MODES: [&str; 3] = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"];
    let size = known_if_set(size)?;
    let modes = known_if_set(modes)?;
    let size_at = size.as_ref().and_then(|size| size.span);
    let modes_at = modes.as_ref().and_then(|modes| modes.span);
    let size = size.and_then(|size| size.python_str().parse().ok());
    let size = size.ok_or_else(|| Unknown::new("the size of a volume or a claim is not a quantity", size_at))?;
    let written = modes.map_or_else(|| MODES[0].to_owned(), |modes| modes.python_str());
    let modes = MODES.into_iter().filter(|mode| written.contains(mode)).collect();
    Ok(Terms {
        size: At { value: size, span: size_at },
        access_modes: At { value: modes, span: modes_at },
        ..Terms::default()
    })
}

pub(super) fn claim(name: Named, namespace: Text, terms: Terms) -> Claim {
    Claim {
        name,
        namespace,
        uid: None,
        terms,
        selector: Vec::new(),
        has_selector: At::default(),
        volume_name: None,
        selected_node: None,
        is_bound: false,
        is_ephemeral: false,
        known_by_volume: None,
        arrives_before: 0,
        is_unverified: false,
    }
}

fn volume(name: Named, terms: Terms, labels: Option<&Value>) -> Volume {
    let pairs = labels.into_iter().flat_map(equalities);
    let mut labels: Vec<_> = pairs.map(|pair| (pair.key, pair.values.concat().into())).collect();
    labels.sort();
    Volume {
        name,
        labels,
        terms,
        claim_ref: None,
        phase: Phase::Available,
        node_affinity: Vec::new(),
        csi_driver: None,
    }
}

/// A list of `{name, capacity, access_modes, labels}`.
fn extras(list: Option<Value>) -> Known<Vec<Volume>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let list = literal::revive(list.known()?);
    let items = list.as_list().ok_or_else(|| Unknown::new("the extra volumes or claims are not a list", list.span))?;
    let read = |item: &Value| {
        let name = named(&known(item.get("name").unwrap_or(item))?);
        let labels = known_if_set(item.get("labels"))?;
        Ok(volume(name, terms(item.get("capacity"), item.get("access_modes"))?, labels.as_ref()))
    };
    items.iter().map(read).collect()
}
