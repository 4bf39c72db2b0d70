//! The profiles of `schemas/operators/`. Each is parsed only when a resource of one of its groups is met.

use std::sync::{LazyLock, OnceLock};

use super::Resource;
use super::profile::{Origin, Profile};
use crate::source::{FileKind, SourceFile, Sources};

struct BuiltIn {
    name: &'static str,
    /// The API group of each, and its name if the profile is for only one object.
    resources: &'static [(&'static str, Option<&'static str>)],
    text: &'static str,
}

const BUILT_IN: &[BuiltIn] = &include!(concat!(env!("OUT_DIR"), "/operators.rs"));

static PARSED: LazyLock<Vec<OnceLock<Profile>>> = LazyLock::new(|| BUILT_IN.iter().map(|_| OnceLock::new()).collect());

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|profile| profile.name)
}

/// The profiles that may be for the resource.
pub fn profiles_for<'a>(resource: &Resource) -> impl Iterator<Item = &'a Profile> {
    let group = resource.group();
    let is_it =
        move |(own, name): &(&str, Option<&str>)| *own == group && name.is_none_or(|name| name == resource.name);
    let profiles = BUILT_IN.iter().zip(&*PARSED).filter(move |(profile, _)| profile.resources.iter().any(is_it));
    profiles.map(|(profile, parsed)| parsed.get_or_init(|| profile.parse()))
}

impl BuiltIn {
    fn parse(&self) -> Profile {
        let mut sources = Sources::default();
        let file = sources.add(SourceFile::new(self.name, self.text.as_bytes(), FileKind::Plain));
        Profile::read(&sources, file, Origin::BuiltIn)
            .unwrap_or_else(|failure| panic!("the profile {}: {failure}", self.name))
    }
}
