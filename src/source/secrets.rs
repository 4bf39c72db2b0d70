//! Telling a secret by its name.

/// Whether a variable or key of this name is likely to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    const MARKS: [&str; 9] =
        ["pass", "pwd", "secret", "token", "credential", "accesskey", "apikey", "privatekey", "_key"];
    let name = name.to_ascii_lowercase();
    MARKS.iter().any(|mark| name.contains(mark)) && !name.contains("label_key") && !name.contains("selector_key")
}
