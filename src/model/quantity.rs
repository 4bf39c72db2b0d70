//! Kubernetes quantities, such as `500m` and `1.5Gi`.

use std::fmt;
use std::str::FromStr;

/// In thousandths, rounded up, as the API server keeps a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

/// Kubernetes caps a quantity here too, which keeps sums in range.
const LARGEST: i128 = i64::MAX as i128 * 1000;

impl Quantity {
    /// In the unit that the scheduler counts the resource in: thousandths of a core, and whole ones of the rest.
    pub fn in_units_of(self, resource: &str) -> i64 {
        let units = if resource == "cpu" { self.0 } else { (self.0 + 999) / 1000 };
        units.min(i128::from(i64::MAX / 4)) as i64
    }

    pub fn from_units_of(resource: &str, units: i64) -> Self {
        Self(i128::from(units.max(0)) * if resource == "cpu" { 1 } else { 1000 })
    }
}

impl std::ops::Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0).min(LARGEST))
    }
}

impl FromStr for Quantity {
    type Err = ();

    /// Negative quantities are refused, since no field that placement reads allows one.
    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim().strip_prefix('+').unwrap_or(text.trim());
        let (number, suffix) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().map_err(drop)?;
        let position =
            |suffixes: [&str; 6]| suffixes.iter().position(|known| *known == suffix).map(|index| index as u32 + 1);
        let (twos, tens) =
            match (suffix, position(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]), position(["k", "M", "G", "T", "P", "E"])) {
                (_, Some(rank), _) => (10 * rank, 0),
                (_, _, Some(rank)) => (0, 3 * i64::from(rank)),
                ("", ..) => (0, 0),
                ("m", ..) => (0, -3),
                ("u", ..) => (0, -6),
                ("n", ..) => (0, -9),
                _ => (0, suffix.strip_prefix(['e', 'E']).ok_or(())?.parse::<i32>().map_err(drop)?.into()),
            };
        let (scaled, tens) = (digits.saturating_mul(1 << twos), tens + 3 - fraction.len() as i64);
        let power = 10i128.saturating_pow(tens.unsigned_abs().min(99) as u32);
        let thousandths =
            if tens >= 0 { scaled.saturating_mul(power) } else { scaled / power + i128::from(scaled % power != 0) };
        Ok(Self(thousandths.min(LARGEST)))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const UNITS: [(i128, &str); 7] = [
            (1 << 40, "Ti"),
            (1 << 30, "Gi"),
            (1_000_000_000, "G"),
            (1 << 20, "Mi"),
            (1_000_000, "M"),
            (1 << 10, "Ki"),
            (1, ""),
        ];
        match UNITS.iter().find(|(size, _)| self.0 % (size * 1000) == 0 && (self.0 > 0 || *size == 1)) {
            // What is left of a node's memory is seldom round.
            Some((size, _)) if *size <= 1 << 10 && self.0 > 1000 << 24 => {
                write!(out, "{:.1}Mi", self.0 as f64 / f64::from(1000 << 20))
            }
            Some((size, suffix)) => write!(out, "{}{suffix}", self.0 / (size * 1000)),
            None => write!(out, "{}m", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn quantities_are_exact_and_round_up() {
        let cases = [
            ("0.1", "100m"),
            ("0.0001", "1m"),
            ("1.5Gi", "1536Mi"),
            ("1e9", "1G"),
            ("2E3", "2000"),
            (".5k", "500"),
            ("0", "0"),
            ("1e-99", "1m"),
        ];
        for (text, shown) in cases {
            assert_eq!(text.parse::<Quantity>().unwrap().to_string(), shown, "{text}");
        }
        assert_eq!("1500m".parse::<Quantity>().unwrap().in_units_of("memory"), 2);
        assert_eq!("9e999".parse::<Quantity>(), "99Ei".parse());
    }

    #[test]
    fn the_usual_slips_are_refused() {
        for text in ["", "1GB", "1gi", "1 Gi", "1K", "-1", "1.2.3", "Mi", "1e"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }
}
