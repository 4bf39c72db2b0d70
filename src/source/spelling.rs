//! Telling a slip of the hand from a different word.

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// Whether two different texts are at most `edits` apart, leaving case, blanks and `-` against `_` aside.
/// Texts that differ in their digits are told apart on purpose: `rack1`, `rack2`.
pub fn is_slip(one: &str, other: &str, edits: usize) -> bool {
    let plain = |text: &str| text.trim().to_lowercase().replace('-', "_");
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

/// The same, if no other candidate is within reach and it `is_mistyped`.
pub fn only<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut near = candidates.filter(|candidate| closest(name, std::iter::once(*candidate)).is_some());
    let first = near.next().filter(|first| is_mistyped(name, first))?;
    near.all(|other| other == first).then_some(first)
}

/// Whether `name` can only be `meant` mistyped, and not a name like it: `rack2`, `us-east-1b`, `gpu-pool`, `m5.xlarge`.
pub fn is_mistyped(name: &str, meant: &str) -> bool {
    let words = |text: &str| {
        let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect::<Vec<_>>()
    };
    let (own, others) = (words(name), words(meant));
    let has_letters = name.contains(char::is_alphabetic);
    if own.concat() == others.concat() {
        return has_letters;
    }
    let mut pairs = own.iter().zip(&others).filter(|(word, other)| word != other);
    let is_slip = |(word, other): (&String, &String)| {
        // No series counts 0, 01.
        let is_cut_off = word == "0" && other.len() == 2 && meant.starts_with(name);
        let is_swap = strsim::osa_distance(word, other) < strsim::levenshtein(word, other);
        let is_in_a_word = digits(word) == digits(other)
            && word.matches(char::is_alphabetic).count().max(other.matches(char::is_alphabetic).count()) > 2
            && (is_swap || word.chars().next() == other.chars().next());
        has_letters && (is_cut_off || (is_in_a_word && strsim::osa_distance(word, other) == 1))
    };
    own.len() == others.len() && pairs.next().is_some_and(is_slip) && pairs.next().is_none()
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
    use super::{is_mistyped, is_near};

    #[test]
    fn slips_are_near() {
        for (one, other) in
            [("infra", "Infra"), ("infra", "infar"), ("region", "regoin"), ("a_b", "a-b"), ("true", "True")]
        {
            assert!(is_near(one, other), "{one} {other}");
        }
    }

    #[test]
    fn only_a_slip_of_the_hand_is_mistyped() {
        let slips = "worker2 worker-2,dev-awx-0 dev-awx-01,infar infra,nifra infra,SSD ssd,fast-sdd fast-ssd,disc disk";
        let names = "gpu-pool cpu-pool,untrusted trusted,m5.xlarge m5.large,prod2 prod,1.10 1.1,V100 P100,rack1 rack2,\
                     us-east-1a us-east-1b,zone-a zone-b,worker-1 worker-10,1.10 11.0";
        for (pairs, expected) in [(slips, true), (names, false)] {
            for (name, meant) in pairs.split(',').filter_map(|pair| pair.split_once(' ')) {
                assert_eq!(is_mistyped(name, meant), expected, "{name}");
            }
        }
    }

    #[test]
    fn different_words_are_not() {
        for (one, other) in [("east", "west"), ("rack1", "rack2"), ("ssd", "hdd"), ("a", "b"), ("infra", "infra")] {
            assert!(!is_near(one, other), "{one} {other}");
        }
    }
}
