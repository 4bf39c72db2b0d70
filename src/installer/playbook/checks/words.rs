//! A failed check into its finding.

use super::{Fault, definition_at_fault};
use crate::ansible::{Definition, Expression};
use crate::installer::playbook::settings::Setting;
use crate::model::wording::{listed, quoted};
use crate::model::{Change, Finding, Place, Rule, Severity, Suggestion, WorkloadId};
use crate::source::secrets::is_secret_name;
use crate::source::{Unknown, Value, spelling};

const MOST_ALLOWED_NAMED: usize = 16;

impl Fault<'_> {
    pub(super) fn finding(&self) -> Finding {
        let Self { check, settings, .. } = *self;
        let mut finding = Finding::new(check.rule.unwrap_or(Rule::InstallerCheck), check.severity, self.message())
            .places(self.places())
            .about(&check.workload.as_deref().map(WorkloadId::of_component))
            .suggest(self.meant_value());
        if let Some(words) = settings.pick(&check.stops) {
            finding = finding.stops_at(&self.with_names(words));
        }
        let subject = if finding.notes.is_empty() { "the playbook" } else { "it" };
        finding = finding.notes(settings.pick(&check.stage).map(|stage| format!("{subject} would stop {stage}")));
        if let Some((setting, allowed)) = &self.not_allowed {
            finding = with_allowed_values(finding, setting, allowed);
        }
        if !check.help.is_empty() {
            finding = finding.help(self.filled_in(&check.help));
        }
        match self.why_it_may_pass() {
            Some(why) if finding.is_error() => finding.at_most(Severity::Warning).note(why),
            _ => finding,
        }
    }

    /// Signs that the playbook is not run on the inventory as it stands.
    fn why_it_may_pass(&self) -> Option<String> {
        let name = self.at.first()?;
        if is_secret_name(name) && self.settings.inventory().defined_anywhere(name).is_empty() {
            return Some(format!("this does not happen if the playbook gets `{name}` with -e"));
        }
        let mut definitions = definition_at_fault(self.at, self.settings).into_iter().chain(&self.evidence);
        let holder = definitions.find(|definition| definition.value.as_str().is_some_and(is_a_placeholder))?;
        Some(format!("`{}` holds a placeholder: check the file that your script makes of this one", holder.name))
    }

    pub(super) fn unverified(&self, why: &Unknown) -> Finding {
        let message = format!("one of the installer's own checks is unverified, because {}", why.reason);
        let fault = match &self.not_allowed {
            Some((setting, _)) => format!("`{}` has a value that the installer does not allow", setting.name),
            None => self.message(),
        };
        Finding::new(Rule::Unverified, Severity::Note, message)
            .at(why.span, "this is not known until the playbook runs")
            .note(format!("the check fails if {fault}"))
            .helps(why.remedy.clone())
    }

    fn message(&self) -> String {
        match &self.not_allowed {
            Some((setting, _)) if self.check.message.is_empty() => {
                format!("`{}` cannot be {}", setting.name, in_words(&setting.value))
            }
            _ => self.filled_in(&self.check.message),
        }
    }

    fn places(&self) -> Vec<Place> {
        let Self { check, settings, .. } = *self;
        let inventory = settings.inventory();
        let variable = definition_at_fault(self.at, settings).map(Definition::span);
        let host = if check.at_host { inventory.listing(settings.host, "all") } else { None };
        let group = check.group.as_ref().and_then(|group| inventory.group_span(group));
        // If the check names no line, the last setting read is the one that tipped it.
        let at_fault = host.or(variable).or(group).or(self.evidence.last().map(Definition::span));
        let label = if check.label.is_empty() { "the installer refuses this" } else { &check.label };

        let mut places = Vec::from_iter(at_fault.map(|span| Place::new(span, self.filled_in(label))));
        let others = variable.into_iter().chain(self.evidence.iter().map(Definition::span));
        places.extend(others.map(|span| Place::new(span, "this plays a part too")));
        if let Some(group) = &check.group {
            let listings = inventory.hosts_in(group).into_iter().filter_map(|host| inventory.listing(host, group));
            places.extend(listings.map(|span| Place::new(span, format!("in [{group}]")).minor()));
        }
        places
    }

    fn value_of(&self, expression: &str) -> Value {
        self.settings.evaluate(&Expression::new(expression), &mut Vec::new())
    }

    fn with_names(&self, words: &str) -> String {
        match self.at.first().and_then(|name| self.check.removed.get_key_value(name)) {
            Some((old, new)) => words.replace("$old", old).replace("$new", new),
            None => words.to_owned(),
        }
    }

    /// Each expression is shown by itself, so that a secret hides only its own part.
    fn filled_in(&self, words: &str) -> String {
        let mut text = String::new();
        let words = self.with_names(words);
        let mut rest = &*words;
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((expression, after)) = after.split_once("}}")
        {
            text += before;
            text += &self.value_of(expression).shown();
            rest = after;
        }
        text + rest
    }

    fn meant_value(&self) -> Option<Suggestion> {
        let meant = self.value_of(self.check.meant.as_ref()?);
        let setting = self.settings.written(&definition_at_fault(self.at, self.settings)?.name)?;
        if meant.known().is_err() || meant.is_null() || meant.secret {
            return None;
        }
        let change = match meant.as_str() {
            Some(text) => Change::value(&setting.value.python_str(), text),
            // YAML's way to write a boolean is a string in an INI file, where Python's is needed.
            None => Change::Whole(vec![meant.as_key().to_string(), meant.python_str()]),
        };
        change.at(setting.own_value_span())
    }
}

fn is_a_placeholder(text: &str) -> bool {
    text.contains("${") || text.contains("<%") || (text.starts_with('<') && text.ends_with('>'))
}

fn in_words(value: &Value) -> String {
    if value.is_null() || value.as_str() == Some("") {
        "empty".to_owned()
    } else if value.as_list().is_some() || value.as_map().is_some() {
        value.type_name().to_owned()
    } else {
        quoted(value.shown())
    }
}

fn with_allowed_values(mut finding: Finding, setting: &Setting, allowed: &[String]) -> Finding {
    let names = || allowed.iter().map(String::as_str);
    let written = setting.value.python_str();
    // A version that is spelt like another is no nearer to it.
    if !setting.value.has_a_secret() && !written.starts_with(|first: char| first.is_ascii_digit()) {
        let slip = spelling::only(&written, names()).map(|meant| Change::value(&written, meant));
        // `nftables` is two letters from `iptables`, and no slip.
        let near = spelling::closest(&written, names()).filter(|meant| spelling::is_near(&written, meant));
        finding = finding
            .helps(near.map(|meant| format!("did you mean `{meant}`?")))
            .suggest(slip.and_then(|change| change.at(setting.own_value_span())));
    }
    finding.help(format!("this release allows only {}", listed(names(), MOST_ALLOWED_NAMED)))
}
