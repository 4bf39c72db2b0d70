//! The names of objects, and the forms that a name may take.

use super::{Validation, is_blank};
use crate::kube::controller::spec_of;
use crate::kube::{Field, Object, job};
use crate::model::{Finding, Kind, Severity, Versions, pair_fault};

/// A name as RFC 1123 has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Label,
    /// Labels, with dots between them.
    Subdomain,
}

impl Form {
    fn allows(self, name: &str) -> bool {
        let is_letter_or_digit = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
        let is_part = |part: &str| {
            part.starts_with(is_letter_or_digit)
                && part.ends_with(is_letter_or_digit)
                && part.chars().all(|letter| is_letter_or_digit(letter) || letter == '-')
        };
        match self {
            Self::Label => name.len() <= 63 && is_part(name),
            Self::Subdomain => name.len() <= 253 && name.split('.').all(is_part),
        }
    }

    /// An absent or empty name passes.
    pub(super) fn check(self, field: Field) {
        if let Some(name) = field.prose().filter(|name| !name.is_empty()) {
            self.check_as(field, &name);
        }
    }

    fn check_as(self, field: Field, name: &str) {
        if self.allows(name) || has_placeholder(name) {
            return;
        }
        let help = match self {
            Self::Label => "use up to 63 lower-case letters and digits, with `-` between them",
            Self::Subdomain => "use up to 253 lower-case letters and digits, with `-` or `.` between them",
        };
        field.refuse("is not a valid name", help.to_owned());
    }
}

/// The name of a CSI driver, in which case is ignored.
pub(super) fn check_driver(field: Field) {
    match field.prose() {
        Some(name) => Form::Subdomain.check_as(field, &name.to_lowercase()),
        None => _ = field.required(),
    }
}

/// For a text that must be a label's key, or have that form. An absent or empty one passes.
pub(super) fn check_key(field: Field) {
    if !is_blank(field) {
        field.label_key();
    }
}

/// `$NAME` is for envsubst to fill in, so what the API server gets is not known.
pub(super) fn has_placeholder(text: &str) -> bool {
    text.contains('$')
}

/// For a text that must be a label's value.
pub(super) fn value_fault(field: Field) -> Option<Finding> {
    let value = field.prose().filter(|value| !has_placeholder(value))?;
    field.refusal(&format!("is not valid: {}", pair_fault("key", &value)?), None)
}

pub(super) fn check_metadata(object: &Object, root: Field, found: &mut Validation) {
    let metadata = root.get("metadata");
    let (name, prefix) = (metadata.get("name"), metadata.get("generateName"));
    if object.is_namespaced() {
        Form::Label.check(metadata.get("namespace"));
    }
    let form = match object.kind {
        // A StatefulSet's pods have its name in their host names.
        Kind::Namespace | Kind::Project | Kind::StatefulSet => Form::Label,
        Kind::CsiDriver if !is_blank(name) => {
            if name.text().is_some_and(|name| name.contains(char::is_uppercase) && !has_placeholder(&name)) {
                found.refuse_in(Versions::since(34), name.refusal("may not have capitals", None));
            }
            return check_driver(name);
        }
        _ => Form::Subdomain,
    };
    if !is_blank(name) {
        form.check(name);
        check_length(&object.kind, name, spec_of(&object.kind, root), found);
    } else if let Some(text) = prefix.word() {
        // The server cuts a long prefix short, and adds five letters.
        form.check_as(prefix, &format!("{}a", text.chars().take(58).collect::<String>()));
    } else if object.kind != Kind::LimitRange {
        // The server names a LimitRange itself.
        name.refuse("is required here", None);
    }
}

/// Some controllers put the name into a label or a host name, which may have 63 characters.
fn check_length(kind: &Kind, name: Field, spec: Field, found: &mut Validation) {
    let Some(text) = name.word().filter(|text| !has_placeholder(text)) else { return };
    let too_long = |most: usize, why: &str| {
        if text.len() > most {
            name.refusal(&format!("may have at most {most} characters"), why.to_owned())
        } else {
            None
        }
    };
    match kind {
        Kind::CronJob => found.errors.extend(too_long(52, "shorten it: each Job's name adds 11 characters")),
        Kind::Job => {
            if !spec.get("manualSelector").flag() {
                found.errors.extend(too_long(63, "shorten it: it is the value of the label `job-name`"));
            }
            if job::is_indexed(spec) && found.errors.is_empty() {
                let last = spec.get("completions").count(0).unwrap_or(1).saturating_sub(1);
                if Form::Subdomain.allows(&text) && !Form::Label.allows(&format!("{text}-{last}")) {
                    let help = "leave out dots, and keep the name and the last index within 63 characters";
                    name.refuse("does not make a valid host name for each index", help.to_owned());
                }
            }
        }
        Kind::StatefulSet if text.len() <= 63 => {
            // The hash is a random 32-bit number in decimal, so one in four has fewer than ten digits.
            let help =
                "shorten it: the label `controller-revision-hash` adds up to 11, and no pod is made if it has over 63";
            match too_long(52, help) {
                Some(finding) if text.len() > 56 => found.errors.push(finding),
                Some(finding) => found.warnings.push(finding.at_most(Severity::Warning)),
                None => {}
            }
        }
        _ => {}
    }
}

/// Many tools' own files have an `apiVersion` and a `kind`, and need no name. Those have no `spec` or namespace.
pub(super) fn check_custom_resource(root: Field, found: &mut Validation) {
    let metadata = root.get("metadata");
    let is_applied =
        root.get("apiVersion").exists() && (root.get("spec").exists() || metadata.get("namespace").exists());
    if is_applied && is_blank(metadata.get("name")) && is_blank(metadata.get("generateName")) {
        found.refuse_as_incomplete(metadata.get("name").refusal("is required here", None));
    }
}
