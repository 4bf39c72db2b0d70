use super::cures::{
    Half, {self},
};
use super::evidence;
use super::shortfall::Shortfall;
use crate::model::{Finding, Rule, Term};

pub fn finding(shortfall: &Shortfall) -> Finding {
    let workload = shortfall.first();
    let contradiction = workload.contradiction();
    let verdict = |term: &Term| {
        let is_own = workload.selector.labels().any(|own| own.is_same_as(&term.label));
        Some(match (is_own, contradiction) {
            (true, Some((own, other))) if own.label.key == term.label.key => {
                format!("its project demands {}", other.label)
            }
            (true, _) => format!("no node has both {} and the project's {}", workload.selector, workload.project),
            (false, _) => format!("the project adds {} to every pod's own selector", term.label),
        })
    };
    let finding = shortfall.finding(Rule::SelectorConflict, "no node: the selector conflicts with the project's");
    let relabel = contradiction.is_none().then(|| cures::relabel(shortfall));
    let flag = workload.project_flag.as_ref();
    // A selector that the installer writes on the nodes chooses none of them.
    let halves = workload.labels_for_itself.is_none().then_some(Half::Own).into_iter().chain([Half::Project]);
    let cures = (flag.map(|(name, _)| format!("set `{name}` to false")).into_iter())
        .chain(halves.flat_map(|half| cures::reselect(shortfall, half)))
        .chain(relabel);
    evidence::selectors(finding, shortfall, verdict)
        .at(flag.map(|&(_, span)| span), "this gives its project the default selector")
        .places(evidence::nodes(shortfall, |_| true))
        .notes(
            contradiction
                .map(|_| "the API server refuses a pod whose selector gives a project's key another value".to_owned()),
        )
        .helps(cures::alternatives(cures))
}
