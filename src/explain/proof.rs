//! The sentence that says why no order of scheduling would do.

use indexmap::IndexSet;

use super::Explainer;
use crate::model::wording::{agree, counted, listed};
use crate::model::{Quantity, Workload};
use crate::placement::{Limit, Proof};

const MOST_NAMED: usize = 4;

impl Explainer<'_> {
    pub(super) fn proof(&self, workload: &Workload, proof: &Proof) -> String {
        let why = self.proofs.borrow_mut().entry(proof).or_insert_with(|| self.word(proof)).clone();
        match proof {
            Proof::Alone { .. } => why,
            // A Job could be over before the others start.
            _ if workload.kind.is_job() => format!("no order of scheduling would help while the others run: {why}"),
            _ => format!("no order of scheduling would help: {why}"),
        }
    }

    fn word(&self, proof: &Proof) -> String {
        match proof {
            Proof::Alone { pods } => {
                format!("even with no other workload but DaemonSets, only {} would have a node", counted(*pods, "pod"))
            }
            Proof::NoPartner => {
                "no node that it can use is near one where the pods that its affinity asks for can run".to_owned()
            }
            Proof::Volumes { class, count } => {
                let class = if class.is_empty() { "no class".to_owned() } else { format!("the class {class}") };
                format!("more claims need a volume of {class} than the {count} that could serve them")
            }
            Proof::Search { workloads, with_evictions } => {
                let evictions = if *with_evictions {
                    ", even with the pods that the scheduler could preempt on one node"
                } else {
                    ""
                };
                format!("nodefit tried every way to place {}{evictions}", self.titles(workloads).0)
            }
            Proof::Bound { workloads, nodes, limit, needed, available } => {
                let (titles, count) = self.titles(workloads);
                let names = listed(nodes.iter().map(|&node| self.cluster.nodes[node].title()), MOST_NAMED);
                let need = match limit {
                    Limit::Resource(resource) if &**resource == "pods" => {
                        format!("{} {needed} pods, where there is room for {available}", agree(count, "has", "have"))
                    }
                    Limit::Resource(resource) => {
                        let [needed, free] = [needed, available].map(|&units| Quantity::from_units_of(resource, units));
                        format!(
                            "{} {needed} {resource}, where only {free} is free",
                            agree(count, "requests", "request")
                        )
                    }
                    Limit::Pieces(resource, size) => {
                        let size = Quantity::from_units_of(resource, *size);
                        format!(
                            "{} {needed} × {size} {resource}, where there is room for only {available} × {size}",
                            agree(count, "needs", "need")
                        )
                    }
                    Limit::Port(port) => {
                        format!("{} host port {port} for {needed} pods", agree(count, "needs", "need"))
                    }
                    Limit::AntiAffinity(key) => format!(
                        "{} {needed} different values of `{key}` for anti-affinity, where there {} only {available}",
                        agree(count, "needs", "need"),
                        agree(*available as usize, "is", "are")
                    ),
                };
                format!("{titles} can use only {names}, and {need}")
            }
        }
    }

    /// The workloads in words, and how many they are. The parts of one share a title.
    fn titles(&self, positions: &[usize]) -> (String, usize) {
        let titles: IndexSet<_> = positions.iter().map(|&position| &self.workloads[position].origin.title).collect();
        (listed(&titles, MOST_NAMED), titles.len())
    }
}
