//! Sums that are added up, and held to a limit.

use std::fmt;

use super::amount::multiplier_after;
use super::{Sum, amounts, clean};

/// Enough for Bitcoin's smallest part.
const PLACES: u32 = 8;

/// An exact sum in one currency.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Money {
    /// In parts of 10^-[`PLACES`].
    parts: i128,
    currency: String,
    /// What was written before the number, and after it.
    around: (String, String),
}

impl Money {
    /// The most that a sum on a screen can mean. "1,500" may be one and a half, and counts as fifteen hundred.
    pub fn at_most(text: &str) -> Option<Self> {
        let sum = Sum::parse(text)?;
        let divisor = 10_i128.pow(*sum.decimals.start());
        let parts = (sum.digits * 10_i128.pow(PLACES) + divisor - 1) / divisor;
        let around =
            (text.split(char::is_numeric).next()?.to_owned(), text.rsplit(char::is_numeric).next()?.to_owned());
        Some(Self { parts, currency: sum.unit, around })
    }

    /// A limit as a person types it. The error completes "it ...".
    pub fn limit(text: &str) -> Result<Self, &'static str> {
        let text = clean(text);
        let is_one_sum = amounts(&text).next() == Some(0..text.len());
        let (sum, money) = Sum::parse(&text).zip(Self::at_most(&text)).ok_or("is not a sum")?;
        // Some currencies have three decimals, but none that is written with a sign.
        let is_grouped = text.contains(',') && !sum.unit.contains(char::is_alphabetic);
        match () {
            () if sum.unit.is_empty() => Err("has no currency"),
            () if !is_one_sum => Err("is not one sum with its currency"),
            () if multiplier_after(&money.around.1) > 0 => Err("has a word in place of digits"),
            () if sum.decimals.start() != sum.decimals.end() && !is_grouped => {
                Err("may have three decimals or a mark for thousands")
            }
            () => Ok(money),
        }
    }

    pub fn is_in_currency_of(&self, other: &Self) -> bool {
        self.currency == other.currency
    }

    /// Whether it is in the same currency, and no more.
    pub fn is_within(&self, limit: &Self) -> bool {
        self.is_in_currency_of(limit) && self.parts <= limit.parts
    }

    /// It, and those of `others` that are in its currency.
    pub fn plus<'a>(&self, others: impl IntoIterator<Item = &'a Self>) -> Self {
        let alike = others.into_iter().filter(|other| other.is_in_currency_of(self));
        Self { parts: alike.fold(self.parts, |total, other| total.saturating_add(other.parts)), ..self.clone() }
    }

    /// One sum for each currency.
    pub fn totals(sums: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut totals: Vec<Self> = Vec::new();
        for sum in sums {
            match totals.iter_mut().find(|total| total.is_in_currency_of(&sum)) {
                Some(total) => *total = total.plus([&sum]),
                None => totals.push(sum),
            }
        }
        totals
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (one, (before, after)) = (10_i128.pow(PLACES), &self.around);
        let fraction = format!("{:0width$}", self.parts % one, width = PLACES as usize);
        match fraction.trim_end_matches('0') {
            "" => write!(f, "{before}{}{after}", self.parts / one),
            fraction => write!(f, "{before}{}.{fraction:0<2}{after}", self.parts / one),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_add_up_by_currency_at_the_most_that_they_can_mean() {
        let sums = ["$12.99", "4,50 €", "$1,299", "€1.075,00", "0.005 BTC", "$0.01", "٤٥ ر.س"];
        let totals = Money::totals(sums.map(|sum| Money::at_most(sum).unwrap()));
        assert_eq!(Vec::from_iter(totals.iter().map(Money::to_string)), ["$1312", "1079.50 €", "0.005 BTC", "45 ر.س"]);
    }

    #[test]
    fn a_limit_is_read_as_it_is_typed_or_refused_with_the_cause() {
        for (typed, read) in [
            ("$20", Ok("$20")),
            (" 20,50\u{a0}€ ", Ok("20.50 €")),
            ("$1,000", Ok("$1000")),
            ("USD 5", Ok("USD 5")),
            ("$0", Ok("$0")),
            ("20", Err("has no currency")),
            ("", Err("is not a sum")),
            ("-$5", Err("is not one sum with its currency")),
            ("20 apples", Err("is not one sum with its currency")),
            ("$5 or $6", Err("is not a sum")),
            ("$5k", Err("has a word in place of digits")),
            ("€1.500", Err("may have three decimals or a mark for thousands")),
            ("KWD 1,500", Err("may have three decimals or a mark for thousands")),
        ] {
            assert_eq!(Money::limit(typed).map(|limit| limit.to_string()), read.map(str::to_owned), "{typed}");
        }
    }
}
