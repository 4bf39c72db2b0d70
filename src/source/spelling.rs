//! Telling a slip of the hand from a different word.

/// Whether two different texts are at most `edits` apart, leaving case, blanks and `-` against `_` aside.
/// Texts that differ in their digits are told apart on purpose: `rack1`, `rack2`.
pub fn is_slip(one: &str, other: &str, edits: usize) -> bool {
    let plain = |text: &str| text.trim().to_lowercase().replace('-', "_");
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    one != other
        && one.trim().len().abs_diff(other.trim().len()) <= edits
        && digits(one) == digits(other)
        && strsim::osa_distance(&plain(one), &plain(other)) <= edits
}

/// `is_slip` with an allowance that suits the length: none for a word so short that any edit makes another.
pub fn is_near(one: &str, other: &str) -> bool {
    let edits = match one.len().max(other.len()) {
        0..=3 => 0,
        4..=11 => 1,
        _ => 2,
    };
    is_slip(one, other, edits)
}

/// The candidate that a name which matches nothing was most likely meant to be.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let edits = (name.len() / 4).min(2);
    let candidates = candidates.filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= edits);
    let scored =
        candidates.map(|candidate| (strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase()), candidate));
    scored.filter(|&(distance, _)| distance <= edits).min().map(|(_, candidate)| candidate)
}

/// The same, if no other candidate is within reach and it is not just another of a series.
pub fn only<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut near = candidates.filter(|candidate| closest(name, std::iter::once(*candidate)).is_some());
    let first = near.next().filter(|first| !are_siblings(name, first))?;
    near.all(|other| other == first).then_some(first)
}

/// As `rack1` and `rack2` are, or `us-east-1a` and `us-east-1b`.
pub fn are_siblings(one: &str, other: &str) -> bool {
    let digits = |text: &str| text.matches(|letter: char| letter.is_ascii_digit()).collect::<String>();
    let stem = |text: &str| {
        text.strip_suffix(char::is_alphabetic).filter(|stem| !stem.ends_with(char::is_alphabetic)).map(str::to_owned)
    };
    let (own, others) = (digits(one), digits(other));
    !(own.starts_with(&others) || others.starts_with(&own))
        || (stem(one).is_some() && stem(one) == stem(other) && !one.eq_ignore_ascii_case(other))
}

/// Which letters occur an odd number of times: a test that spares nearly every pair of names the edit distance.
pub struct Letters(u32);

impl Letters {
    pub fn of(text: &str) -> Self {
        Self(
            text.bytes().filter(|&byte| byte != b'-' && byte != b'_').fold(0, |odd, letter| odd ^ (1 << (letter % 32))),
        )
    }

    /// False only if the texts are more than `edits` apart.
    pub fn are_within(&self, other: &Self, edits: u32) -> bool {
        (self.0 ^ other.0).count_ones() <= 2 * edits
    }
}

#[cfg(test)]
mod tests {
    use super::is_near;

    #[test]
    fn slips_are_near() {
        for (one, other) in
            [("infra", "Infra"), ("infra", "infar"), ("region", "regoin"), ("a_b", "a-b"), ("true", "True")]
        {
            assert!(is_near(one, other), "{one} {other}");
        }
    }

    #[test]
    fn different_words_are_not() {
        for (one, other) in [("east", "west"), ("rack1", "rack2"), ("ssd", "hdd"), ("a", "b"), ("infra", "infra")] {
            assert!(!is_near(one, other), "{one} {other}");
        }
    }
}
