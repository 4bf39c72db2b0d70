//! Operators' versions, and how one is told from an image or a remote base.

use std::fmt;
use std::str::FromStr;

use crate::model::wording::joined;
use crate::render::Pin;
use crate::source::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version(Vec<u32>);

impl Version {
    /// Takes a leading `v`, and drops what follows the numbers.
    fn parse(text: &str) -> Option<Self> {
        let dotted = text.trim().trim_start_matches('v').split(['-', '+']).next()?;
        let mut numbers = Vec::new();
        for number in dotted.split('.') {
            numbers.push(number.parse().ok()?);
        }
        if numbers.len() > 1 { Some(Self(numbers)) } else { None }
    }

    /// Only from text, since YAML reads 2.10 as 2.1.
    pub fn of(value: &Value) -> Option<Self> {
        Self::parse(value.as_str()?)
    }

    /// The version of the repository's image or remote base. The last pin wins, as an overlay's does over its base's.
    pub fn pinned(pins: &[Pin], repository: &str) -> Option<Self> {
        for pin in pins.iter().rev() {
            let mut steps = pin.address.split(['/', '?', ':']);
            if !steps.any(|step| step.trim_end_matches(".git") == repository) {
                continue;
            }
            let version = match &pin.tag {
                Some(tag) => Self::parse(tag),
                None => pin.address.rsplit(['=', '&', '/']).find_map(Self::parse),
            };
            if version.is_some() {
                return version;
            }
        }
        None
    }

    /// Without its patch number.
    pub fn minor(&self) -> Self {
        Self(self.0[..2].to_vec())
    }

    pub fn is_at_least(&self, other: &Self) -> bool {
        let padded = |version: &Self| [0, 1, 2].map(|index| version.0.get(index).copied().unwrap_or(0));
        padded(self) >= padded(other)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&joined(&self.0, "."))
    }
}

/// `--operator-version NAME=VERSION`.
#[derive(Clone, Debug)]
pub struct Choice {
    pub operator: String,
    pub version: Version,
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "write a profile's name, `=`, and a version such as 2.19.1";
        let (operator, version) = text.split_once('=').ok_or(USAGE)?;
        Ok(Self { operator: operator.to_lowercase(), version: Version::parse(version).ok_or(USAGE)? })
    }
}
