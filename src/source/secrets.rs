//! Tells from a name whether its value may be a secret.

use std::borrow::Cow;

use super::HIDDEN;

/// Whether a variable or key of this name is likely to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    const WORDS: [&str; 9] =
        ["pass", "pwd", "secret", "token", "credential", "accesskey", "apikey", "privatekey", "_key"];
    const KEYS_OF_PLACEMENT: [&str; 5] = ["label_key", "selector_key", "taint_key", "toleration_key", "topology_key"];
    let name = name.to_ascii_lowercase();
    WORDS.iter().any(|word| name.contains(word)) && !KEYS_OF_PLACEMENT.iter().any(|key| name.contains(key))
}

/// Whether a label is really a password that has slipped in among the labels. `passthrough=on` and `secret=true`
/// are not.
pub fn is_secret_label(key: &str, value: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "password",
        "passwd",
        "passphrase",
        "_pass",
        "pwd",
        "secret",
        "token",
        "credentials",
        "accesskey",
        "apikey",
        "_key",
    ];
    let is_boolean = ["", "true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word));
    is_secret_name(key)
        && !is_boolean
        && !key.contains('/')
        && !key.ends_with("-secret")
        && ENDINGS.iter().any(|ending| key.to_ascii_lowercase().ends_with(ending))
}

/// A name, a label's key or its value, without the settings that a stray quote has pulled in after a blank.
pub fn without_run_on(text: &str) -> Cow<'_, str> {
    let start = text.len() - text.trim_start().len();
    let Some(blank) = text[start..].trim_end().find(char::is_whitespace) else { return text.into() };
    let (own, rest) = text.split_at(start + blank);
    if rest.contains(['=', ':', '#', '-']) || is_secret_name(text) {
        format!("{own} {HIDDEN}").into()
    } else {
        text.into()
    }
}

/// The host and the path of an address, since a token may stand before or after those.
pub fn without_credentials(address: &str) -> &str {
    let (address, query) = address.split_once(['?', '#']).unwrap_or((address, ""));
    // Either a password has the `?` or a token has the `@`, so either side may be the secret.
    if query.contains('@') {
        return HIDDEN;
    }
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    address.rsplit('@').next().unwrap_or(address)
}
