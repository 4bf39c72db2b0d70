//! An installer's version.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// The first two numbers of a version: one branch of the installer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Release(pub u32, pub u32);

/// A tag such as `3.11.0-0.16.0`. Tags sort by version, then by the part after the dash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build {
    version: Vec<u32>,
    revision: Vec<u32>,
}

const LATEST: u32 = u32::MAX;

/// The dotted numbers that a text starts with, and the rest of it.
fn leading_numbers(text: &str) -> (Vec<u32>, &str) {
    let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
    (text[..end].split('.').map_while(|number| number.parse().ok()).collect(), &text[end..])
}

impl Build {
    fn parse(text: &str) -> Option<Self> {
        let (version, rest) = leading_numbers(text);
        let revision = rest.strip_prefix('-').map(|rest| leading_numbers(rest).0).unwrap_or_default();
        (version.len() >= 2).then_some(Self { version, revision })
    }

    pub fn release(&self) -> Release {
        Release(self.version[0], self.version[1])
    }

    pub fn is_assumed(&self) -> bool {
        self.version.get(2) == Some(&LATEST)
    }
}

impl Release {
    /// The release in a product version such as `v3.11.43` or `-3.9*`.
    pub fn within(text: &str) -> Option<Self> {
        Build::parse(text.trim().trim_start_matches(['-', 'v'])).map(|build| build.release())
    }

    pub fn last_build(self) -> Build {
        Build { version: vec![self.0, self.1, LATEST], revision: Vec::new() }
    }

    /// The first build after the previews, which are all `x.y.0`.
    pub fn first_build(self) -> Build {
        Build { version: vec![self.0, self.1, 1], revision: Vec::new() }
    }
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::within(text).ok_or("expected a release such as 3.11 or 2.30")
    }
}

impl TryFrom<String> for Release {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A tag, a version or an RPM's name. What it leaves out is taken at its latest.
impl FromStr for Build {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.rsplit('/').next().unwrap_or(text);
        let numbers = name.trim().trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let mut build =
            Self::parse(numbers).ok_or("expected a version such as 3.11.98, a tag, or the name of an RPM")?;
        match (build.version.len(), build.revision.len()) {
            (2, _) => build = build.release().last_build(),
            (_, 0) => build.revision.push(LATEST),
            _ => {}
        }
        Ok(build)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let dotted =
            |numbers: &[u32]| crate::model::wording::joined(numbers.iter().filter(|&&number| number != LATEST), ".");
        out.write_str([dotted(&self.version), dotted(&self.revision)].join("-").trim_end_matches('-'))
    }
}

/// A change to the installer: the first build that has it on each branch that got it separately.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Change(Vec<Build>);

impl Change {
    pub fn first_on(&self, release: Release) -> Option<&Build> {
        self.0.iter().find(|first| first.release() == release)
    }

    pub fn is_in(&self, build: &Build) -> bool {
        self.first_on(build.release()).or(self.0.last()).is_some_and(|first| first <= build)
    }
}

impl TryFrom<String> for Change {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.split(' ')
            .map(Build::parse)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or("expected builds such as `3.10.106 3.11.74`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(change: &str, build: &str) -> bool {
        Change::try_from(change.to_owned()).unwrap().is_in(&build.parse().unwrap())
    }

    #[test]
    fn tags_and_rpm_names_give_the_same_build() {
        for text in [
            "3.11.0-0.16.0",
            "openshift-ansible-3.11.0-0.16.0",
            "openshift-ansible-roles-3.11.0-0.16.0.git.0.e82689aNone.noarch.rpm",
        ] {
            assert_eq!(text.parse::<Build>().unwrap().to_string(), "3.11.0-0.16.0");
        }
        assert!("latest".parse::<Build>().is_err());
    }

    #[test]
    fn a_change_is_judged_on_the_builds_own_branch() {
        let change = "3.10.42 3.11.0-0.22.0";
        let answers = ["3.9.99", "3.10.41-1", "3.10.42-1", "3.10", "3.11.0-0.9.0", "3.11.0-0.22.0", "3.11.1"]
            .map(|build| has(change, build));
        assert_eq!(answers, [false, false, true, true, false, true, true]);
        assert!(has("3.9.30", "3.10.0-0.1.0"));
    }
}
