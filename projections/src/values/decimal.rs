//! Amounts as people and providers write them: `0.50`, `$1,250.00` or `4e-3`. No float is involved.

use std::str::FromStr;

use super::{Invalid, MAX_AMOUNT};

/// How many decimal places are kept. Anything finer counts as one more in the last place.
const PLACES: u32 = 18;
const ONE: u128 = 10_u128.pow(PLACES);
const ONE_MICRO: u128 = ONE / 1_000_000;

/// An exact number that is not negative, on its way to becoming an amount.
///
/// ```
/// # use turnledger_projections::values::Decimal;
/// let dollars: Decimal = "$1,250.50".parse()?;
/// assert_eq!(dollars.in_micros().whole(), Some(1_250_500_000));
/// assert!("12,50".parse::<Decimal>().is_err());
/// # Ok::<(), turnledger_projections::values::Invalid>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal(u128);

impl Decimal {
    /// That many dollars, as millionths of one.
    #[must_use]
    pub fn in_micros(self) -> Self {
        Self(self.0.saturating_mul(ONE / ONE_MICRO))
    }

    /// The sum of the two.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// The number, unless it has a fraction.
    pub fn whole(self) -> Option<u64> {
        self.0.is_multiple_of(ONE).then(|| self.rounded_up())
    }

    /// The least whole number that is not below it. One past [`MAX_AMOUNT`] stands for any that is too large.
    pub fn rounded_up(self) -> u64 {
        u64::try_from(self.0.div_ceil(ONE)).unwrap_or(u64::MAX).min(MAX_AMOUNT + 1)
    }
}

impl From<u64> for Decimal {
    fn from(whole: u64) -> Self {
        Self(u128::from(whole) * ONE)
    }
}

impl FromStr for Decimal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let no_number = || Invalid::new("must be a number such as 8000 or 0.50");
        let text = text.trim();
        if text.starts_with('-') || text.starts_with("$-") {
            return Err(Invalid::new("must not be negative"));
        }
        let text = text.strip_prefix('$').unwrap_or(text);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i16 = exponent.parse().map_err(|_| no_number())?;
        let is_part_of_a_number = |byte: u8| byte.is_ascii_digit() || b",.".contains(&byte);
        if !mantissa.bytes().all(is_part_of_a_number) || !mantissa.bytes().any(|byte| byte.is_ascii_digit()) {
            return Err(no_number());
        }
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if mantissa.contains(',') && !(mantissa.contains('.') && is_in_thousands(whole) && !fraction.contains(',')) {
            return Err(misplaced_comma(mantissa));
        }
        if fraction.contains('.') {
            return Err(no_number());
        }

        let digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit).collect();
        // How many digits stand before the last kept place, counting the zeros that the exponent adds.
        let kept = (digits.len() - fraction.len()) as i64 + i64::from(exponent) + i64::from(PLACES);
        let kept = usize::try_from(kept).unwrap_or(0);
        let mut scaled: u128 = 0;
        for place in 0..kept {
            let digit = digits.get(place).map_or(0, |digit| digit - b'0');
            scaled = scaled.saturating_mul(10).saturating_add(digit.into());
        }
        let has_finer_digits = digits.iter().skip(kept).any(|digit| *digit != b'0');
        Ok(Self(scaled.saturating_add(has_finer_digits.into())))
    }
}

/// Whether commas part these digits into thousands, as in `1,250,000`.
fn is_in_thousands(digits: &str) -> bool {
    let mut groups = digits.split(',');
    let is_leading = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(is_leading) && groups.all(|group| group.len() == 3)
}

/// Half the world writes a comma for the point. So one is taken for thousands only where a point follows it.
fn misplaced_comma(number: &str) -> Invalid {
    let without_commas = number.replace(',', "");
    let with_a_point = number.replace('.', "").replace(',', ".");
    let fix = match (is_in_thousands(number), number.matches(',').count()) {
        (true, 1) => format!("{without_commas} or {with_a_point}"),
        (false, 1) if number.rfind(',') > number.rfind('.') => with_a_point,
        _ => without_commas,
    };
    Invalid::new(format_args!("has a comma, which could mean two things: write {fix}"))
}

#[cfg(test)]
mod tests {
    use super::Decimal;
    use crate::values::MAX_AMOUNT;

    fn micros(dollars: &str) -> u64 {
        dollars.parse::<Decimal>().unwrap().in_micros().rounded_up()
    }

    #[test]
    fn dollars_are_read_exactly() {
        let cases = [
            ("20", 20_000_000),
            ("$0.50", 500_000),
            (".5", 500_000),
            ("8.2", 8_200_000),
            ("1.005", 1_005_000),
            ("$1,250.00", 1_250_000_000),
            ("4e-3", 4_000),
            ("1E+2", 100_000_000),
            ("0E-400", 0),
            ("9007199254.740991", MAX_AMOUNT),
        ];
        for (dollars, expected) in cases {
            assert_eq!(micros(dollars), expected, "{dollars}");
        }
    }

    #[test]
    fn what_is_too_fine_rounds_up_and_what_is_too_large_stays_so() {
        assert_eq!(micros("0.0000001"), 1);
        assert_eq!(micros("1e-300"), 1);
        assert_eq!(micros("1.0000000000000000000000001"), 1_000_001);
        assert_eq!(micros("1e300"), MAX_AMOUNT + 1);
    }

    #[test]
    fn a_doubtful_comma_is_an_error_that_names_the_fix() {
        let cases = [("12,50", "12.50"), ("1,250", "1250 or 1.250"), ("1.250,50", "1250.50"), ("1,000,000", "1000000")];
        for (typed, fix) in cases {
            let problem = typed.parse::<Decimal>().unwrap_err().to_string();
            assert!(problem.ends_with(&format!("write {fix}")), "{problem}");
        }
        for typed in ["", "$", ".", "-1", "1.2.3", "NaN", "Infinity", "1e", "1 000", "12,50.0", "€5"] {
            assert!(typed.parse::<Decimal>().is_err(), "{typed}");
        }
    }
}
