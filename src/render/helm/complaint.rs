//! Why helm stopped, in words that are safe to show. Its own message may quote any value.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::chart::Chart;
use crate::source::{HIDDEN, Unknown};

const LONGEST: usize = 400;

/// How the errors begin that come before any value is read. These are shown whole.
const OF_THE_RELEASE: [&str; 6] = [
    "unknown flag",
    "chart requires kubeVersion",
    "invalid kube version",
    "release name",
    "library charts",
    "validation: ",
];

/// Kinds of error, as helm words them. The first that a message has is shown.
const KINDS: [&str; 10] = [
    "YAML parse error",
    "parse error",
    "cannot parse template",
    "nil pointer",
    "can't evaluate field",
    "range can't iterate",
    "wrong type for value",
    "incompatible types for comparison",
    "index of untyped nil",
    "no template",
];

/// The template that a message begins with, and its line and column.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:template: |parse error at \(|YAML parse error on )?([\w./-]+/templates/[\w./-]+(?::\d+)*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// `complaint` is all that helm wrote to its standard error.
pub fn reason(complaint: &str, chart: &Chart) -> Unknown {
    let error = complaint.strip_prefix("Error: ").or(complaint.split_once("\nError: ").map(|(_, rest)| rest));
    let error = error.unwrap_or(complaint).split("Use --debug").next().unwrap_or_default();
    let of_the_chart = error.strip_prefix("execution error at (").and_then(|rest| rest.split_once("): "));
    let (words, remedy) = if let Some((place, message)) = of_the_chart {
        let message = in_the_charts_words(message, chart);
        (format!("execution error at ({place}): {message}"), "give the values that the install will have")
    } else if OF_THE_RELEASE.iter().any(|beginning| error.starts_with(beginning)) {
        let is_too_old = error.starts_with("unknown flag");
        let remedy = if is_too_old { "use helm 3.16 or later" } else { "mend the chart or its release" };
        (error.lines().next().unwrap_or_default().to_owned(), remedy)
    } else {
        (summary(error, chart), "give the values that the install will have; `helm template` prints the whole error")
    };
    Unknown::new(format!("helm stops with: {}", String::from_iter(words.chars().take(LONGEST))), None).remedy(remedy)
}

/// The kind of error, its place, and the innermost expression that helm names.
fn summary(error: &str, chart: &Chart) -> String {
    let mut summary = KINDS.into_iter().find(|kind| error.contains(kind)).unwrap_or("an error").to_owned();
    if let Some(place) = PLACE.captures(error) {
        summary += &format!(" in {}", &place[1]);
    }
    if let Some((_, rest)) = error.rsplit_once(" at <")
        && let Some((expression, _)) = rest.split_once(">:")
    {
        summary += &format!(", at `{}`", in_the_charts_words(expression, chart));
    }
    summary
}

/// Hides each word that no template of the chart has, since that came from a value.
fn in_the_charts_words(message: &str, chart: &Chart) -> String {
    let mut templates = String::new();
    for (path, file) in &chart.files {
        if path.iter().any(|step| step == "templates") {
            templates += &String::from_utf8_lossy(&file.content).replace("\\n", " ").replace("\\t", " ");
            templates.push('\n');
        }
    }
    let known: HashSet<_> = templates.split_whitespace().map(without_punctuation).collect();
    let mut words = Vec::new();
    for word in message.split_whitespace() {
        let is_known = match without_punctuation(word) {
            "" => word.len() == 1,
            letters => known.contains(letters),
        };
        words.push(if is_known { word } else { HIDDEN });
    }
    words.join(" ")
}

fn without_punctuation(word: &str) -> &str {
    word.trim_matches(|letter: char| letter.is_ascii_punctuation())
}
