//! The user's ignores: `# nodefit: ignore[rule]` comments, and those of `nodefit.toml`.

use crate::config::{Config, can_be_silenced};
use crate::explain;
use crate::model::Finding;
use crate::source::{Sources, Span};

/// Those of one target.
pub struct Ignores<'a> {
    pub sources: &'a Sources,
    pub config: &'a Config,
    pub target: Option<&'a str>,
}

impl explain::Ignores for Ignores<'_> {
    fn are_any(&self) -> bool {
        self.config.has_ignores() || self.sources.has_a_directive()
    }

    fn cover(&self, finding: &Finding) -> bool {
        has_a_comment(self.sources, finding) || self.config.ignores(self.sources, self.target, finding)
    }
}

/// Whether such a comment is right above the finding, or above the setting that it is in. Several may be stacked.
fn has_a_comment(sources: &Sources, finding: &Finding) -> bool {
    let is_covered = |span: Span| {
        let file = &sources[span.file];
        let above = (1..sources.position(span).0).rev().map(|line| file.text[file.line_range(line)].trim());
        let comments = above.map_while(|line| line.strip_prefix(['#', ';']));
        comments
            .map_while(ignored_rules)
            .flat_map(|rules| rules.split(','))
            .any(|rule| rule.trim() == finding.rule.name())
    };
    can_be_silenced(finding.rule) && finding.span().into_iter().chain(finding.anchor).any(is_covered)
}

fn ignored_rules(comment: &str) -> Option<&str> {
    let directive = comment.trim_start().strip_prefix("nodefit:")?.trim_start();
    Some(directive.strip_prefix("ignore")?.trim_start().strip_prefix('[')?.split_once(']')?.0)
}
