//! The inventories that a commit changes, and that no target of `nodefit.toml` lists.

use std::collections::HashSet;
use std::path::Path;

use super::Request;
use super::candidate::Candidate;
use super::changed::Changed;
use super::reader::Reader;
use super::search::Search;
use crate::kube::Unread;
use crate::source::{Failure, Unknown};

/// `listed` has a request for each target of `nodefit.toml`.
pub fn inventories(reader: &mut Reader, changed: &Changed, listed: &[Request]) -> Result<Vec<Candidate>, Failure> {
    let disk = reader.sources.disk.clone();
    let paths = listed.iter().flat_map(|request| request.paths.iter().chain(&request.inventories));
    let listed: HashSet<_> = paths.map(|path| disk.resolve(path)).collect();
    let is_listed = |path: &Path| disk.resolve(path).ancestors().any(|above| listed.contains(above));

    let mut candidates = Vec::new();
    for found in Search::new(reader, Path::new("."), &listed, Some(changed))?.near(reader, changed)? {
        let inventory = Candidate::of_inventory(found.inputs, found.is_certain);
        let Some(input) = inventory.inputs.iter().find(|input| !is_listed(&input.path)) else { continue };
        if inventory.is_certain && changed.touches(&inventory) {
            let why = Unknown::new("no target of nodefit.toml lists it", None)
                .remedy("add a target with it as its `inventory`");
            let stand_in = Unread::Inventory.object(&input.path.display().to_string(), why);
            let contents = reader.stand_in(stand_in, vec![input.path.clone()]);
            candidates.push(Candidate::of_objects(&input.path, contents));
        }
    }
    Ok(candidates)
}
