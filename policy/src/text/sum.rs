//! The value of a sum of money, however its digits are grouped.

/// Keeps the arithmetic far from overflow.
const MAX_DIGITS: usize = 24;
/// The zero of each script whose digits apps show: ASCII, Arabic, Persian, Devanagari, Bengali and Thai.
const ZEROS: [char; 6] = ['0', '٠', '۰', '०', '০', '๐'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sum {
    /// Rounded down.
    pub hundredths: i128,
    /// All that is not the number: the currency, and any word that multiplies it.
    pub(super) unit: String,
    /// Every digit, and how many of them may be decimals. In "1,500" that is three or none.
    pub(super) digits: i128,
    pub(super) decimals: std::ops::RangeInclusive<u32>,
}

impl Sum {
    pub fn parse(text: &str) -> Option<Self> {
        let start = text.find(char::is_numeric)?;
        let end = text.rmatch_indices(char::is_numeric).next().map(|(at, digit)| at + digit.len())?;
        let number = &text[start..end];
        let value =
            |c: char| ZEROS.iter().find_map(|zero| (c as u32).checked_sub(*zero as u32).filter(|digit| *digit < 10));
        if number.chars().count() > MAX_DIGITS || number.chars().any(|c| value(c).is_none() && !".,' ٫٬".contains(c))
        {
            return None;
        }
        let digits = number.chars().filter_map(value).fold(0, |all, digit| all * 10 + i128::from(digit));
        let decimals = match number.rmatch_indices(['.', ',', '٫']).next() {
            None => 0..=0,
            Some((at, mark)) => {
                let (whole, count) = (&number[..at], number[at + mark.len()..].chars().count() as u32);
                match count {
                    3 if whole.contains(mark) => 0..=0,
                    3 if !whole.contains(['.', ',']) && whole.chars().filter_map(value).any(|digit| digit > 0) => 0..=3,
                    _ => count..=count,
                }
            }
        };
        let unit = [&text[..start], &text[end..]].concat().replace(' ', "").to_lowercase();
        Some(Self { hundredths: digits * 100 / 10_i128.pow(*decimals.start()), unit, digits, decimals })
    }

    /// Whether each of `sums` is surely no more than one of `limits`.
    pub fn all_within(sums: &[String], limits: &[String]) -> bool {
        let limits: Vec<_> = limits.iter().filter_map(|limit| Self::parse(limit)).collect();
        sums.iter().all(|sum| Self::parse(sum).is_some_and(|sum| limits.iter().any(|limit| limit.covers(&sum))))
    }

    pub fn is_zero(&self) -> bool {
        self.digits == 0
    }

    /// Whether `other` is surely no more than this, in the same currency.
    pub fn covers(&self, other: &Self) -> bool {
        // One app writes all its sums one way, so two that are open to the same doubt are read alike.
        let (ours, theirs) = match self.decimals == other.decimals {
            true => (0, 0),
            false => (*self.decimals.end(), *other.decimals.start()),
        };
        let scaled = |digits: i128, decimals: u32| digits.checked_mul(10_i128.pow(decimals));
        self.unit == other.unit
            && scaled(other.digits, ours).zip(scaled(self.digits, theirs)).is_some_and(|(a, b)| a <= b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_covers_only_what_is_surely_no_greater() {
        let cases = [
            ("$12.99", "$12.99", true),
            ("$12.99", "$4.25", true),
            ("$13", "$12.99", true),
            ("$12.99", "$13", false),
            ("$12.99", "$1,299", false),
            ("$12.99", "$1,299.00", false),
            ("$12.99", "€5.00", false),
            ("R$ 1.075,00", "R$ 980,50", true),
            ("Rp25.000", "Rp9.000", true),
            ("Rp25.000", "Rp1.025.000", false),
            ("KWD 1.500", "KWD 20", false),
            ("0.005 BTC", "0.05 BTC", false),
            ("5円", "5万円", false),
            ("٤٥ ر.س", "٥٠ ر.س", false),
            ("1 200 ₽", "990 ₽", true),
        ];
        for (limit, sum, expected) in cases {
            assert_eq!(Sum::parse(limit).unwrap().covers(&Sum::parse(sum).unwrap()), expected, "{limit} and {sum}");
        }
    }
}
