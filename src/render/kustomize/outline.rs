//! Which files a kustomization reaches. That takes only the kustomizations, so it is far quicker than a build.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{INCLUDING_KEYS, NAMES, beside, kustomization_in, list, parse, patches};
use crate::source::{Failure, Sources, Value};

/// The kustomizations that have been read, by their real paths.
#[derive(Default)]
pub struct Outlines(HashMap<PathBuf, Rc<References>>);

#[derive(Default)]
pub struct Outline {
    /// The real path of every file and folder that it refers to, at any depth, and of those that are missing.
    pub used: HashSet<PathBuf>,
    /// A component means nothing until a kustomization includes it.
    pub is_component: bool,
    pub includes_itself: bool,
}

/// What one kustomization names.
struct References {
    paths: Vec<PathBuf>,
    kustomizations: Vec<PathBuf>,
    is_component: bool,
}

impl Outlines {
    pub fn of(&mut self, sources: &mut Sources, path: &Path) -> Result<Outline, Failure> {
        let root = sources.disk.resolve(path);
        let mut outline = Outline { is_component: self.references(sources, path)?.is_component, ..Outline::default() };
        let mut seen = HashSet::default();
        let mut to_read = vec![path.to_owned()];
        while let Some(path) = to_read.pop() {
            let references = self.references(sources, &path)?;
            outline.used.extend(references.paths.iter().cloned());
            for inner in &references.kustomizations {
                let real = sources.disk.resolve(inner);
                if real == root {
                    outline.includes_itself = true;
                } else if seen.insert(real.clone()) {
                    outline.used.insert(real);
                    to_read.push(inner.clone());
                }
            }
        }
        Ok(outline)
    }

    fn references(&mut self, sources: &mut Sources, path: &Path) -> Result<Rc<References>, Failure> {
        let real = sources.disk.resolve(path);
        if let Some(known) = self.0.get(&real) {
            return Ok(known.clone());
        }
        let file = sources.read(path)?;
        let (kustomization, _) = parse(sources, file)?;
        let disk = &sources.disk;
        let folder = path.parent().unwrap_or(Path::new(""));

        // Many keys take a path, some of them after `name=`, so every string is tried as one.
        let mut paths = Vec::new();
        kustomization.any(&mut |part| {
            if let Some(name) = part.as_str().and_then(|text| text.rsplit('=').next()) {
                paths.extend(disk.real_path(&folder.join(name)));
            }
            false
        });
        let included = INCLUDING_KEYS.iter().flat_map(|key| list(&kustomization, key)).filter_map(Value::as_str);
        // A commit may have deleted what is missing.
        for name in included.clone().chain(patches::file_names(&kustomization).map(|(name, _)| name)) {
            let path = folder.join(name);
            if disk.is_folder(&path) && kustomization_in(disk, &path).is_none() {
                paths.push(disk.resolve(&path.join(NAMES[0])));
            } else if !disk.exists(&path) {
                paths.push(disk.resolve(&path));
            }
        }
        let references = Rc::new(References {
            paths,
            kustomizations: included.filter_map(|name| kustomization_in(disk, &beside(disk, folder, name))).collect(),
            is_component: kustomization.get("kind").and_then(Value::as_str) == Some("Component"),
        });
        self.0.insert(real, references.clone());
        Ok(references)
    }
}
