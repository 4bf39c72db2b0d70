//! Makes a namespace's controllers, claims and pods one after another, until the API server refuses one.

use std::sync::Arc;

use foldhash::HashSet;

use super::charge::Charge;
use super::ledger::{Excess, Ledger};
use super::{Consumer, Presence};
use crate::admission::limit_ranges::LimitRanges;
use crate::model::{Claim, Cluster, Finding, Kind, Mount, Pod, Replicas, Timing, Truth, Workload};
use crate::source::Text;

pub enum Item {
    Workload(Consumer),
    /// One with a manifest of its own, or that an operator makes.
    Claim(Arc<Claim>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// In the order given, and without what is not certain.
    AsWritten,
    /// The same, as if no quota refused anything.
    Unlimited,
    /// Jobs run one pod at a time, and autoscalers keep to their minimum.
    AtLeast,
    /// With all that may be made.
    AtWorst,
}

impl Outlook {
    /// How many pods the workload has at a time.
    pub fn count(self, workload: &Workload, cluster: &Cluster) -> usize {
        let is_at_worst = self == Self::AtWorst;
        match workload.replicas {
            Replicas::Exactly(count) if self != Self::AtLeast => count,
            Replicas::Exactly(count) => workload.policy.least_replicas.unwrap_or(count),
            Replicas::Between { least, most, .. } => {
                if is_at_worst {
                    most
                } else {
                    least
                }
            }
            Replicas::EveryNode => {
                let has_a_pod = |answer: &Truth| if is_at_worst { answer.is_possible() } else { answer.is_certain() };
                cluster.nodes.iter().map(|node| workload.has_a_daemon_for(node)).filter(has_a_pod).count()
            }
        }
    }
}

/// Where an item's creation ends.
pub struct Stop {
    /// How many pods its workload has by then, and how many it wants.
    pub pods: usize,
    pub wanted: usize,
    pub refused: Refused,
    pub cause: Cause,
}

pub enum Refused {
    Controller,
    Pod,
    Claim(Text),
    /// By the name of its volume. Its pod is made, and waits for it.
    EphemeralClaim(Text),
}

pub enum Cause {
    Quota(Vec<Excess>),
    LimitRange(Box<Finding>),
}

pub struct Creation<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub ranges: &'a LimitRanges<'a>,
    /// The names of the claims that are listed, which no template makes again.
    pub listed_claims: &'a HashSet<Text>,
    /// By workload: how many pods it has that stay.
    pub kept_pods: &'a [usize],
    pub outlook: Outlook,
}

impl Creation<'_> {
    /// By item: where it stops, if it does.
    pub fn run(&self, items: &[Item], ledger: &mut Ledger) -> Vec<Option<Stop>> {
        let before_all = ledger.clone();
        let mut stops = Vec::new();
        let mut ending = Vec::new();
        for (position, item) in items.iter().enumerate() {
            stops.push(match item {
                Item::Claim(claim) if claim.is_unverified && self.outlook != Outlook::AtWorst => None,
                Item::Claim(claim) => self.make_claim(claim, ledger).err().map(|cause| Stop {
                    pods: 0,
                    wanted: 0,
                    refused: Refused::Claim(claim.name.name.clone()),
                    cause,
                }),
                Item::Workload(consumer) if consumer.pod.doubt.is_some() && self.outlook != Outlook::AtWorst => None,
                Item::Workload(consumer)
                    if self.outlook == Outlook::AtLeast && self.workloads[consumer.position].ends() =>
                {
                    ending.push((position, consumer));
                    None
                }
                Item::Workload(consumer) => self.make_workload(consumer, ledger).err(),
            });
        }
        for (position, consumer) in ending {
            let is_alone = self.workloads[consumer.position].policy.timing == Timing::Beforehand;
            let mut own_ledger = if is_alone { before_all.clone() } else { ledger.clone() };
            stops[position] = self.make_workload(consumer, &mut own_ledger).err();
        }
        stops
    }

    fn charge(&self, charge: &Charge, ledger: &mut Ledger) -> Result<(), Cause> {
        let excesses = ledger.excesses(charge);
        if !excesses.is_empty() && self.outlook != Outlook::Unlimited {
            return Err(Cause::Quota(excesses));
        }
        ledger.add(charge);
        Ok(())
    }

    fn make_claim(&self, claim: &Claim, ledger: &mut Ledger) -> Result<(), Cause> {
        if self.outlook != Outlook::Unlimited
            && let Some(finding) = self.ranges.refusal_of_claim(claim)
        {
            return Err(Cause::LimitRange(finding.into()));
        }
        self.charge(&Charge::of_claim(claim, self.cluster.storage.class_name(claim)), ledger)
    }

    fn make_workload(&self, consumer: &Consumer, ledger: &mut Ledger) -> Result<(), Stop> {
        if consumer.presence == Presence::HasAllPods {
            return Ok(());
        }
        let workload = &self.workloads[consumer.position];
        let wanted = self.outlook.count(workload, self.cluster);
        let stop = |pods, (refused, cause)| Stop { pods, wanted, refused, cause };
        self.make_controllers(workload, consumer.presence, ledger).map_err(|it| stop(0, (Refused::Controller, it)))?;

        let mut first_stop = None;
        for replica in self.kept_pods[consumer.position]..wanted {
            let Err((refused, cause)) = self.make_pod(consumer, replica, ledger) else { continue };
            // A pod that only lacks a claim exists, so its controller goes on to the next.
            let goes_on = matches!(refused, Refused::EphemeralClaim(_)) && !workload.policy.is_ordered;
            first_stop.get_or_insert(stop(replica, (refused, cause)));
            if !goes_on {
                break;
            }
        }
        first_stop.map_or(Ok(()), Err)
    }

    fn make_pod(&self, consumer: &Consumer, replica: usize, ledger: &mut Ledger) -> Result<(), (Refused, Cause)> {
        let (workload, pod) = (&self.workloads[consumer.position], &consumer.pod.charge);
        if !workload.admitted.refusals.is_empty() && self.outlook != Outlook::Unlimited {
            // A StatefulSet makes the claims of the first pod that it tries, and gets no further.
            let is_tried = replica == self.kept_pods[consumer.position];
            return if is_tried { self.make_claims(self.claims_before(workload, replica), ledger) } else { Ok(()) };
        }
        if self.outlook == Outlook::AtLeast && workload.ends() && replica > 0 {
            // It takes the place of the pod before, which is still an object. Without `completions`, it is not needed.
            if consumer.completions_left.is_none() {
                return Ok(());
            }
            return self.charge(&pod.clone().once_ended(), ledger).map_err(|cause| (Refused::Pod, cause));
        }
        self.make_claims(self.claims_before(workload, replica), ledger)?;
        self.charge(pod, ledger).map_err(|cause| (Refused::Pod, cause))?;
        self.make_claims(ephemeral_claims(&workload.pod), ledger)
    }

    /// The workload's own object, and a Deployment's ReplicaSet.
    fn make_controllers(&self, workload: &Workload, presence: Presence, ledger: &mut Ledger) -> Result<(), Cause> {
        let mut kinds = Vec::new();
        if presence == Presence::New {
            kinds.push(&workload.kind);
        }
        let may_have_changed = presence == Presence::AppliedAgain && self.outlook == Outlook::AtWorst;
        if workload.kind == Kind::Deployment && (presence == Presence::New || may_have_changed) {
            kinds.push(&Kind::ReplicaSet);
        }
        for charge in kinds.into_iter().filter_map(|kind| Charge::of_controller(kind, workload.origin.defined_at)) {
            self.charge(&charge, ledger)?;
        }
        Ok(())
    }

    /// Each is tried, whatever becomes of the others. The error is the first refusal.
    fn make_claims(&self, claims: Vec<&Claim>, ledger: &mut Ledger) -> Result<(), (Refused, Cause)> {
        let mut first = None;
        for claim in claims {
            if let Err(cause) = self.make_claim(claim, ledger) {
                let name = claim.name.name.clone();
                let refused = if claim.is_ephemeral { Refused::EphemeralClaim(name) } else { Refused::Claim(name) };
                first.get_or_insert((refused, cause));
            }
        }
        first.map_or(Ok(()), Err)
    }

    /// Those that a StatefulSet makes before a pod, and that stay whatever becomes of it.
    fn claims_before<'b>(&self, workload: &'b Workload, replica: usize) -> Vec<&'b Claim> {
        let mut claims = Vec::new();
        for mount in &workload.pod.mounts {
            if let Mount::Template(claim) = mount
                && !self.listed_claims.contains(&*workload.claim_name(claim, replica))
            {
                claims.push(&**claim);
            }
        }
        claims
    }
}

/// Those that are made once a pod exists.
pub fn ephemeral_claims(pod: &Pod) -> Vec<&Claim> {
    pod.mounts
        .iter()
        .filter_map(|mount| if let Mount::Ephemeral(claim) = mount { Some(&**claim) } else { None })
        .collect()
}
