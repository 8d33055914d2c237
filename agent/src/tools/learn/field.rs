//! A field, written `NAME=SELECTOR as TYPE`: where a value is among some views, and what to make of its text.

use std::sync::LazyLock;

use phoned_proto::text::clipped;
use phoned_proto::v1::View;
use phoned_proto::{Error, Result};
use regex::Regex;
use serde_json::{Map, Value};

use super::view_tree::has_value;
use crate::screen::{folded, has_words};
use crate::tools::arguments::shown;

pub const MAX_VALUE_CHARS: usize = 1000;
const MAX_FIELDS: usize = 40;
const MAX_FIELD_CHARS: usize = 200;

static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"((?:^|\s)[-−]\p{Sc}?)?([0-9]+(?:[.,'’\u{a0}\u{202f}][0-9]+)*)(?:\s?([kKMB])\b)?").ok()
});

#[derive(Clone)]
pub enum FieldSelector {
    Id(String),
    /// The next text after this label.
    After(String),
    /// The text that has these words.
    Has(String),
}

#[derive(Clone, Copy)]
enum ValueType {
    Text,
    Int,
    Number,
    Bool,
}

#[derive(Clone)]
pub struct DataField {
    pub name: String,
    pub selector: FieldSelector,
    kind: ValueType,
}

impl DataField {
    pub fn parse_all(written: &[String]) -> Result<Vec<Self>> {
        if written.len() > MAX_FIELDS {
            return Err(Error::invalid("there are too many fields", format!("give up to {MAX_FIELDS}")));
        }
        let hint = "write NAME=#ID, NAME=after:LABEL or NAME=has:WORDS, then maybe \" as int\", number or bool";
        let parse = |field: &String| {
            Self::parse(field).ok_or_else(|| Error::invalid(format!("{} is not a field", shown(field)), hint))
        };
        let fields: Vec<_> = written.iter().map(parse).collect::<Result<_>>()?;
        match fields.iter().enumerate().find(|(at, field)| fields[..*at].iter().any(|other| other.name == field.name)) {
            Some((_, twin)) => Err(Error::invalid(format!("two fields are named {}", twin.name), "rename one")),
            None => Ok(fields),
        }
    }

    fn parse(written: &str) -> Option<Self> {
        let (name, rest) = written.split_once('=').filter(|_| written.chars().count() <= MAX_FIELD_CHARS)?;
        let (name, rest) = (name.trim(), rest.trim());
        let (selector, kind) = match rest.rsplit_once(" as ") {
            Some((selector, "text")) => (selector, ValueType::Text),
            Some((selector, "int")) => (selector, ValueType::Int),
            Some((selector, "number")) => (selector, ValueType::Number),
            Some((selector, "bool")) => (selector, ValueType::Bool),
            Some(_) if rest.starts_with('#') => return None,
            _ => (rest, ValueType::Text),
        };
        let after =
            |prefix| selector.strip_prefix(prefix).map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned);
        let selector = after("#")
            .map(FieldSelector::Id)
            .or(after("after:").map(FieldSelector::After))
            .or(after("has:").map(FieldSelector::Has))?;
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| Self { name: name.to_owned(), selector, kind })
    }

    pub fn find<'a>(&self, views: &'a [View]) -> Option<&'a View> {
        let mut valued = views.iter().filter(|view| has_value(view));
        let plain = |text: &str| folded(text.trim_end_matches(':'));
        match &self.selector {
            FieldSelector::Id(id) => valued.find(|view| view.id == *id),
            FieldSelector::After(label) => valued.skip_while(|view| plain(&view.text) != plain(label)).nth(1),
            FieldSelector::Has(words) => valued.find(|view| has_words(&view.text, words)),
        }
    }

    /// Null if it is not there, or not of its type.
    pub fn value(&self, views: &[View]) -> Value {
        let Some(view) = self.find(views) else { return Value::Null };
        match self.kind {
            ValueType::Text => clipped(&view.text, MAX_VALUE_CHARS).into(),
            ValueType::Int => {
                number(&view.text).filter(|number| number.fract() == 0.0).map(|whole| whole as i64).into()
            }
            ValueType::Number => number(&view.text).into(),
            ValueType::Bool => view.checked.into(),
        }
    }
}

pub fn values(fields: &[DataField], views: &[View]) -> Map<String, Value> {
    fields.iter().map(|field| (field.name.clone(), field.value(views))).collect()
}

/// The first number in `text`, as apps write them: 1,204 and 1.204,50 and 12.5K.
pub fn number(text: &str) -> Option<f64> {
    let found = NUMBER.as_ref()?.captures(text)?;
    let (digits, suffix) = (found.get(2)?.as_str(), found.get(3).map(|suffix| suffix.as_str()));
    let only_digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let (whole, fraction) =
        match digits.rfind(['.', ',']).map(|at| (&digits[..at], &digits[at..=at], &digits[at + 1..])) {
            Some((whole, mark, fraction)) => {
                // Three digits after a lone mark are thousands, unless the rest of the number says otherwise.
                let is_decimal = fraction.len() != 3 || suffix.is_some() || whole == "0" || only_digits(whole) != whole;
                match (whole.contains(mark), fraction.len()) {
                    (true, 3) => (digits, ""),
                    // A version or a date.
                    (true, _) => return None,
                    _ if is_decimal => (whole, fraction),
                    _ => (digits, ""),
                }
            }
            None => (digits, ""),
        };
    let exponent = match suffix {
        Some("k" | "K") => 3,
        Some("M") => 6,
        Some(_) => 9,
        None => 0,
    };
    let sign = if found.get(1).is_some() { "-" } else { "" };
    format!("{sign}{}.{}0e{exponent}", only_digits(whole), only_digits(fraction))
        .parse()
        .ok()
        .filter(|n: &f64| n.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_apps_write_them() {
        for (text, meant) in [
            ("1,204", Some(1204.0)),
            ("1,204,000 views", Some(1_204_000.0)),
            ("12.5K followers", Some(12_500.0)),
            ("1,1 M", Some(1_100_000.0)),
            ("Total: $1,299.99", Some(1299.99)),
            ("1.299,50 €", Some(1299.5)),
            ("-$5.25", Some(-5.25)),
            ("0.125", Some(0.125)),
            ("5 km", Some(5.0)),
            ("Wi-Fi-6", Some(6.0)),
            ("1.2.3", None),
            ("none", None),
        ] {
            assert_eq!(number(text), meant, "{text}");
        }
    }
}
