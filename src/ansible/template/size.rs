//! A bound on how deep a template's syntax tree can be.

/// Counts whatever may be an operator, even in plain text.
///
/// minijinja recurses once for each link of a chain such as `a + b + c`, with no limit of its own.
pub fn operators(template: &str) -> usize {
    let signs = template.matches(['+', '-', '*', '/', '%', '~', '|', '.', '[', '(', '<', '>', '=']).count();
    let words = template.split(|letter: char| !letter.is_ascii_alphabetic());
    signs + words.filter(|word| matches!(*word, "and" | "or" | "not" | "if" | "elif" | "in" | "is")).count()
}
