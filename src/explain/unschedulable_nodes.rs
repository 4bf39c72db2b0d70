use super::cures::{
    Half, {self},
};
use super::evidence;
use super::shortfall::Shortfall;
use crate::model::{Finding, Place, Rule};

pub fn finding(shortfall: &Shortfall) -> Finding {
    let finding = shortfall.finding(Rule::UnschedulableNodes, "no schedulable node to run on");
    let cordons = evidence::cordons(shortfall);
    let is_cordon = |place: &Place| cordons.iter().any(|cordon| cordon.span == place.span);
    let labels = evidence::nodes(shortfall, |node| shortfall.is_selected(node));
    let mut cures = vec![shortfall.cluster.uncordon.clone()];
    cures.extend([Half::Own, Half::Project].into_iter().flat_map(|half| cures::reselect(shortfall, half)));
    evidence::selectors(finding, shortfall, |_| Some("only unschedulable nodes match".to_owned()))
        .places(cordons.iter().cloned())
        .places(labels.into_iter().filter(|place| !is_cordon(place)))
        .helps(cures::alternatives(cures))
}
