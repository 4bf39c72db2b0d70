//! The steps of one kustomization, in kustomize's order.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fields::Tables;
use super::file::{Strictness, is_component, kustomization_in};
use super::gathered::Gathered;
use super::loader::{self, Folder, Loader};
use super::resource::Resource;
use super::{Boundary, Options, built_in, generators, transformers, vars};
use crate::render::Pin;
use crate::render::remote::RemoteBase;
use crate::source::parallel::Memo;
use crate::source::{Failure, Problem, Refusal, Span, Value, limits};

/// Each base that has been built, by its folder, the options and the place of the `openapi` that it was under.
pub type Bases = Memo<(PathBuf, Options, Option<Span>), Arc<Gathered>>;

pub struct Builder<'a> {
    loader: Loader<'a>,
    /// The real folders of the kustomizations being built, outermost first.
    open: Vec<PathBuf>,
}

impl<'a> Builder<'a> {
    pub fn new(loader: Loader<'a>) -> Self {
        Self { loader, open: Vec::new() }
    }

    pub fn build(&mut self, folder: &Path, kustomization: &Value) -> Result<Gathered, Problem> {
        let folder = Folder { shown: folder.to_owned(), real: self.loader.sources.disk.resolve(folder) };
        let mut gathered = Gathered::default();
        self.apply(&folder, kustomization, &mut gathered)?;
        Ok(gathered)
    }

    /// Adds a kustomization's resources to what is gathered, and then changes the whole of that.
    fn apply(&mut self, folder: &Folder, kustomization: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
        gathered.kustomizations += 1;
        self.open.push(folder.real.clone());
        self.read_schema(folder, kustomization, gathered)?;
        self.add_resources(folder, &[kustomization.list("resources"), kustomization.list("bases")].concat(), gathered)?;
        for entry in kustomization.list("configurations") {
            if let Some(configuration) = self.settings(folder, entry, gathered)? {
                gathered.tables.add(&Tables::read(&configuration)?);
            }
        }
        gathered.tables.add_defaults();
        generators::of_kustomization(&mut self.loader, folder, kustomization, gathered)?;
        for entry in kustomization.list("generators") {
            let plugins = self.plugins(folder, entry)?;
            gathered.count_steps(&plugins.values(), gathered.resources.len() + plugins.resources.len())?;
            built_in::generate(&mut self.loader, folder, entry, &plugins, gathered)?;
        }
        for entry in kustomization.list("components") {
            self.add_component(folder, entry, gathered)?;
        }
        transformers::of_kustomization(&mut self.loader, folder, kustomization, gathered)?;
        for entry in kustomization.list("transformers") {
            let plugins = self.plugins(folder, entry)?;
            gathered.count_passes(&plugins.values())?;
            built_in::transform(&mut self.loader, folder, entry, &plugins, gathered)?;
        }
        gathered.count_passes(kustomization.list("vars"))?;
        vars::declare(kustomization.list("vars"), gathered)?;
        self.open.pop();
        Ok(())
    }

    fn settings(&mut self, folder: &Folder, entry: &Value, gathered: &mut Gathered) -> Result<Option<Value>, Problem> {
        match self.loader.find(folder, entry, entry.as_str().unwrap_or_default(), gathered)? {
            Some(file) => self.loader.settings(&file),
            None => Ok(None),
        }
    }

    /// The first `openapi` that a build meets holds for the rest of it.
    fn read_schema(&mut self, folder: &Folder, kustomization: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
        if let (Some(path), None) = (kustomization.at(&["openapi", "path"]), &gathered.definitions) {
            gathered.definitions = self.settings(folder, path, gathered)?.and_then(|it| it.get("definitions").cloned());
        }
        Ok(())
    }

    fn add_resources(&mut self, folder: &Folder, entries: &[Value], gathered: &mut Gathered) -> Result<(), Problem> {
        // For each entry, how many resources there are once it has been added.
        let mut counts = Vec::new();
        for entry in entries {
            if let Some((inner, path)) = self.inner_folder(folder, entry)? {
                let base = self.base(&inner, &path, entry, gathered.definitions.as_ref())?;
                gathered.add_base(&base);
                let address = entry.as_str().filter(|name| loader::is_remote(name));
                gathered.pins.extend(address.map(|address| Pin { address: address.to_owned(), tag: None }));
            } else if let Some(file) = self.loader.find(folder, entry, entry.as_str().unwrap_or_default(), gathered)? {
                gathered.resources.extend(self.loader.objects(&file)?.iter().cloned().map(Resource::new));
            }
            self.keep_within_limits(gathered, entry)?;
            counts.push(gathered.resources.len());
        }
        let Some((earlier, later)) = gathered.first_duplicate() else { return Ok(()) };
        let Some(entry) = entries.get(counts.partition_point(|&count| count <= later)) else { return Ok(()) };
        let first = gathered.resources[earlier].value.at(&["metadata", "name"]).and_then(|name| name.span);
        let place = first.map(|span| format!(" at {}", self.loader.sources.address(span))).unwrap_or_default();
        let refusal = entry.refusal(format!("this adds a second {}", gathered.resources[later].id()));
        Err(refusal.help(format!("the first is the one{place}; include it once, and change it with a patch")).into())
    }

    /// The folder that an entry names, and its kustomization. None if it names no such folder.
    fn inner_folder(&self, folder: &Folder, entry: &Value) -> Result<Option<(Folder, PathBuf)>, Refusal> {
        let disk = &self.loader.sources.disk;
        let Some(name) = entry.as_str() else { return Ok(None) };
        let downloads = &self.loader.cache.downloads;
        let mut shown = loader::beside(disk, &folder.shown, name);
        let mut checkout = downloads.base_around(&folder.real);
        if let Some((base, inside)) =
            RemoteBase::parse(name).filter(|_| loader::is_remote(name) && !disk.exists(&shown))
        {
            let Some(top) = downloads.base(base) else { return Ok(None) };
            (shown, checkout) = (top.join(inside), Some(disk.resolve(&top)));
        }
        if disk.is_file(&shown) {
            return Ok(None);
        }
        let Some(path) = kustomization_in(disk, &shown) else { return Ok(None) };
        let real = disk.resolve(&shown);
        if self.open.contains(&real) {
            return Err(entry.refusal("this kustomization includes itself"));
        }
        match &checkout.map_or(self.loader.options.boundary.clone(), Boundary::Repository) {
            Boundary::Repository(root) if !real.starts_with(root) => Err(loader::leaves_the_repository(entry)),
            _ => Ok(Some((Folder { shown, real }, path))),
        }
    }

    fn base(
        &mut self,
        folder: &Folder,
        path: &Path,
        entry: &Value,
        definitions: Option<&Value>,
    ) -> Result<Arc<Gathered>, Problem> {
        let key = (folder.shown.clone(), self.loader.options.clone(), definitions.and_then(|it| it.span));
        if let Some(built) = self.loader.cache.bases.get(&key) {
            return Ok(built);
        }
        let kustomization = self.loader.cache.read(self.loader.sources, path, Strictness::Strict)?;
        if is_component(&kustomization) {
            return Err(entry.refusal("this is a Component").help("list it under `components`").into());
        }
        let mut gathered = Gathered { definitions: definitions.cloned(), ..Gathered::default() };
        self.keep_within_limits(&gathered, entry)?;
        // A refusal is not kept, since that of a cycle depends on where the build began.
        self.apply(folder, &kustomization, &mut gathered)?;
        Ok(self.loader.cache.bases.keep(key, Arc::new(gathered)))
    }

    /// A component changes what was gathered before it, too.
    fn add_component(&mut self, folder: &Folder, entry: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
        let Some((inner, path)) = self.inner_folder(folder, entry)? else {
            if self.loader.find(folder, entry, entry.as_str().unwrap_or_default(), gathered)?.is_some() {
                return Err(entry.refusal("a component must be a folder").help("list a file under `resources`").into());
            }
            gathered.mark_unverified(entry, "a component that is not read", |_| true);
            return Ok(());
        };
        let component = self.loader.cache.read(self.loader.sources, &path, Strictness::Strict)?;
        if !is_component(&component) {
            return Err(entry
                .refusal("this is not a Component")
                .help("list it under `resources`, or give it `kind: Component`")
                .into());
        }
        self.keep_within_limits(gathered, entry)?;
        self.apply(&inner, &component, gathered)
    }

    /// The settings of the plugins that an entry of `generators` or `transformers` holds or names.
    fn plugins(&mut self, folder: &Folder, entry: &Value) -> Result<Gathered, Problem> {
        let mut plugins = Gathered::default();
        match self.loader.inline_objects(entry)? {
            Some(objects) => plugins.resources.extend(objects.into_iter().map(Resource::new)),
            None => self.add_resources(folder, std::slice::from_ref(entry), &mut plugins)?,
        }
        Ok(plugins)
    }

    fn keep_within_limits(&self, gathered: &Gathered, entry: &Value) -> Result<(), Failure> {
        let (most, deepest) = (limits::KUSTOMIZATIONS, limits::NESTING);
        let limit = if gathered.kustomizations > most || self.open.len() >= deepest {
            format!("{most} kustomizations, {deepest} deep")
        } else if gathered.resources.len() > limits::BUILT_OBJECTS {
            format!("{} objects", limits::BUILT_OBJECTS)
        } else {
            return Ok(());
        };
        Err(Failure::at(entry.span, format!("this takes the build over the limit of {limit}")))
    }
}
