//! A run of Kubernetes' minor versions: those that a cluster may have, or that refuse something.

use std::fmt;

/// From 1.`first` to 1.`last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    first: u32,
    last: u32,
}

impl Versions {
    pub const ANY: Self = Self::since(0);

    pub const fn between(first: u32, last: u32) -> Self {
        Self { first, last }
    }

    pub const fn exactly(minor: u32) -> Self {
        Self::between(minor, minor)
    }

    pub const fn since(first: u32) -> Self {
        Self { first, last: u32::MAX }
    }

    pub const fn before(next: u32) -> Self {
        Self { first: 0, last: next - 1 }
    }

    /// The 34 of `v1.34.3+k3s1`.
    pub fn minor_of(version: &str) -> Option<u32> {
        version.strip_prefix("v1.")?.split('.').next()?.parse().ok()
    }

    /// The 3 of `v1.34.3+k3s1`, or else 0.
    pub fn patch_of(version: &str) -> u32 {
        version.split(['.', '+', '-']).nth(2).and_then(|patch| patch.parse().ok()).unwrap_or(0)
    }

    pub fn are_all_in(self, other: Self) -> bool {
        other.first <= self.first && self.last <= other.last
    }

    pub fn overlap(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { first, last: u32::MAX } => write!(out, "Kubernetes 1.{first} and later"),
            Self { first: 0, last } => write!(out, "Kubernetes 1.{last} and earlier"),
            Self { first, last } if first == last => write!(out, "Kubernetes 1.{first}"),
            Self { first, last } => write!(out, "Kubernetes 1.{first} to 1.{last}"),
        }
    }
}
