//! A node's taints, and the tolerations that let a pod past them.

use std::fmt;
use std::str::FromStr;

use crate::source::{HIDDEN, Span, Text};

pub const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

impl Effect {
    pub const NAMES: [(&str, Self); 3] = [
        ("NoSchedule", Self::NoSchedule),
        ("PreferNoSchedule", Self::PreferNoSchedule),
        ("NoExecute", Self::NoExecute),
    ];
}

impl FromStr for Effect {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::NAMES.iter().find(|(known, _)| *known == name);
        known.map(|&(_, effect)| effect).ok_or("the effect must be NoSchedule, PreferNoSchedule or NoExecute")
    }
}

#[derive(Clone, Debug)]
pub struct Taint {
    pub key: Text,
    pub value: Text,
    pub effect: Effect,
    pub span: Option<Span>,
    /// It comes from a vault: compared, but never printed.
    pub secret: bool,
}

impl Taint {
    /// `key=value:Effect`, or `key:Effect`.
    pub fn parse(text: &str, span: Option<Span>) -> Result<Self, &'static str> {
        let (pair, effect) = text.split_once(':').ok_or("a taint is key=value:Effect, or key:Effect")?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let taint = Self { key: key.into(), value: value.into(), effect: effect.parse()?, span, secret: false };
        match super::pair_fault(key, value) {
            Some(fault) => Err(fault),
            None => Ok(taint),
        }
    }

    pub fn no_schedule(key: &str, span: Option<Span>) -> Self {
        Self { key: key.into(), value: "".into(), effect: Effect::NoSchedule, span, secret: false }
    }

    pub fn repels(&self, tolerations: &[Toleration]) -> bool {
        self.effect != Effect::PreferNoSchedule && !tolerations.iter().any(|toleration| toleration.covers(self))
    }
}

/// `key=value:Effect`. An empty value takes its `=` with it, as kubectl prints it, but not with `{:#}`.
impl fmt::Display for Taint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.secret {
            return write!(out, "{HIDDEN}={HIDDEN}:{:?}", self.effect);
        }
        let sign = if self.value.is_empty() && !out.alternate() { "" } else { "=" };
        write!(out, "{}{sign}{}:{:?}", self.key, self.value, self.effect)
    }
}

/// A key, value or effect of None stands for any.
#[derive(Clone, Debug, Default)]
pub struct Toleration {
    pub key: Option<Text>,
    pub value: Option<Text>,
    pub effect: Option<Effect>,
    /// How long the pod stays on a node that gets the taint; None is for ever.
    pub seconds: Option<u64>,
    pub span: Option<Span>,
}

impl Toleration {
    pub fn covers(&self, taint: &Taint) -> bool {
        self.key.as_ref().is_none_or(|key| *key == taint.key)
            && self.value.as_ref().is_none_or(|value| *value == taint.value)
            && self.effect.is_none_or(|effect| effect == taint.effect)
    }

    pub fn covers_everything(&self) -> bool {
        self.key.is_none() && self.effect.is_none()
    }

    fn of_conditions(conditions: &[&str], effect: Effect) -> impl Iterator<Item = Self> {
        let key = |condition: &&str| Some(format!("node.kubernetes.io/{condition}").into());
        conditions.iter().map(move |condition| Self { key: key(condition), effect: Some(effect), ..Self::default() })
    }

    /// What admission gives a pod that has the `own` ones. It looks at their keys and effects, and not at their values.
    pub fn defaults_beside(own: &[Self]) -> impl Iterator<Item = Self> {
        let is_taken = |default: &Self| {
            own.iter().any(|own| {
                (own.key.is_none() || own.key == default.key) && (own.effect.is_none() || own.effect == default.effect)
            })
        };
        Self::of_conditions(&["not-ready", "unreachable"], Effect::NoExecute)
            .filter(move |default| !is_taken(default))
            .map(|toleration| Self { seconds: Some(300), ..toleration })
    }

    /// What the DaemonSet controller adds.
    pub fn of_daemons(host_network: bool) -> impl Iterator<Item = Self> {
        let conditions: &[&str] = if host_network {
            &["unschedulable", "disk-pressure", "memory-pressure", "pid-pressure", "network-unavailable"]
        } else {
            &["unschedulable", "disk-pressure", "memory-pressure", "pid-pressure"]
        };
        Self::of_conditions(conditions, Effect::NoSchedule)
            .chain(Self::of_conditions(&["not-ready", "unreachable"], Effect::NoExecute))
    }
}
