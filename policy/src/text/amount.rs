//! Sums of money and times of day inside a text.

use std::ops::Range;
use std::sync::LazyLock;

const SIGNS: &str = "$¢£¥֏؋৳฿៛₡₦₩₪₫€₭₮₱₲₴₵₸₹₺₼₽₾₿";
// Each of these lists is parted by `|`.
const BEFORE: &str = "rs|rs.|rp|rp.|rm|s/|s/.|tk|tk.|ksh|fr.|bs|bs.|रु|रु.|रू";
const AFTER: &str = "万元|万円|만원|만 원|元|円|원|块|руб|рубля|рублей|р|грн|лв|дин|сом|тг|रुपये|रुपए|रु|টাকা|บาท|dollar|dollars|\
    dólares|euro|euros|reais|pesos|soles|rupees|rupiah|zł|kč|lei|đồng|đ|vnđ|lira|sats|تومان|ریال|ש\"ח|ש״ח|שקלים";
const EITHER_SIDE: &str = "usd|eur|gbp|inr|idr|brl|mxn|ars|cop|clp|rub|uah|kzt|cny|rmb|jpy|krw|aed|sar|egp|kwd|qar|bhd|\
    omr|jod|ils|irr|chf|sek|nok|dkk|pln|czk|huf|ron|cad|aud|nzd|sgd|hkd|twd|myr|thb|vnd|bdt|pkr|lkr|ngn|kes|zar|ghs|fcfa|\
    btc|eth|usdt|usdc|kr|kr.|tl|ر.س|د.إ|ج.م|د.ك|ر.ق|ريال|ريالا|درهم|جنيه|دينار|دولار";
/// Currencies that are also words, and so count only with their capitals.
const IN_CAPITALS: &str = "TRY|PHP|PEN|MAD|GEL|BGN|BYN|RSD|ISK|UZS|AZN|DZD|TND|IQD|LBP|NPR|MMK|KHR|UGX|TZS|ETB|XOF|XAF|\
    UYU|PYG|GTQ|DOP|CRC|Ft|TSh|USh|Gs.";

const MULTIPLIERS: &str = "k|M|bn|thousand|million|billion|mil|mio|lakh|crore|cr|rb|ribu|jt|juta|nghìn|triệu|bin|milyon|\
    тыс|млн|тис|ألف|مليون|هزار|میلیون|लाख|千|万|萬|亿|億|천|만|억";

static WORDS_BEFORE: LazyLock<Vec<&str>> = LazyLock::new(|| currencies(BEFORE));
static WORDS_AFTER: LazyLock<Vec<&str>> = LazyLock::new(|| currencies(AFTER));

/// Where `text`, which must be clean, has a number with a currency.
pub fn amounts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let start = done + text[done..].find(char::is_numeric)?;
            let end = start + number_length(&text[start..]);
            let multiplied = end + multiplier_after(&text[end..]);
            let before = currency_before(&text[done..start]).map(|length| start - length..multiplied);
            let after = |end: usize| currency_after(&text[end..]).map(|length| start..end + length);
            let found = before.or_else(|| after(end)).or_else(|| after(multiplied));
            done = found.as_ref().map_or(end, |range| range.end);
            if found.is_some() {
                return found;
            }
        }
    })
}

/// The length of the "k" of "$5k", or of the " million" of "$5 million". Without it the sum would read as a small one.
pub(super) fn multiplier_after(text: &str) -> usize {
    let tail = text.strip_prefix(' ').unwrap_or(text);
    let word = match tail.chars().next() {
        Some(first) if super::fold::is_unspaced(first) => &tail[..first.len_utf8()],
        _ => tail.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default(),
    };
    let multiplies = !word.is_empty() && MULTIPLIERS.split('|').any(|known| is_currency(word, known));
    if multiplies { text.len() - tail.len() + word.len() } else { 0 }
}

fn number_length(text: &str) -> usize {
    let mut length = 0;
    for (at, character) in text.char_indices() {
        let after = at + character.len_utf8();
        let digits_after = || text[after..].chars().take(4).take_while(|next| next.is_numeric()).count();
        match character {
            _ if character.is_numeric() => length = after,
            '.' | ',' | '\'' | '٫' | '٬' if digits_after() > 0 => {}
            ' ' if digits_after() == 3 => {}
            _ => break,
        }
    }
    length
}

fn currencies(of_one_side: &'static str) -> Vec<&'static str> {
    [of_one_side, EITHER_SIDE, IN_CAPITALS].iter().flat_map(|list| list.split('|')).collect()
}

fn is_currency(text: &str, word: &str) -> bool {
    match word.as_bytes().first() {
        Some(b'A'..=b'Z') => text == word,
        _ if word.is_ascii() => text.eq_ignore_ascii_case(word),
        _ => !text.is_ascii() && text.chars().flat_map(char::to_lowercase).eq(word.chars()),
    }
}

fn currency_before(text: &str) -> Option<usize> {
    let head = text.strip_suffix(' ').unwrap_or(text);
    let start = if let Some(rest) = head.strip_suffix(|last| SIGNS.contains(last)) {
        // R$, US$
        let bare = rest.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
        if rest.len() - bare.len() <= 2 { bare.len() } else { rest.len() }
    } else {
        head.ends_with(|last: char| last.is_alphabetic() || "./".contains(last)).then_some(())?;
        WORDS_BEFORE.iter().find_map(|word| {
            let (rest, tail) = head.split_at_checked(head.len().checked_sub(word.len())?)?;
            (is_currency(tail, word) && !rest.ends_with(char::is_alphabetic)).then_some(rest.len())
        })?
    };
    Some(text.len() - start)
}

fn currency_after(text: &str) -> Option<usize> {
    let tail = text.strip_prefix(' ').unwrap_or(text);
    let rest = tail.strip_prefix(|first| SIGNS.contains(first)).filter(|rest| !rest.starts_with(char::is_numeric));
    // 299,- and 299:- are prices in much of Europe.
    let rest = rest.or_else(|| {
        text.strip_prefix([',', ':', '.'])?
            .strip_prefix(['-', '–'])
            .filter(|rest| !rest.starts_with(char::is_alphanumeric))
    });
    let rest = rest.or_else(|| {
        tail.starts_with(char::is_alphabetic).then_some(())?;
        WORDS_AFTER.iter().find_map(|word| {
            let (head, rest) = tail.split_at_checked(word.len())?;
            let ends = || word.starts_with(super::fold::is_unspaced) || !rest.starts_with(char::is_alphabetic);
            (is_currency(head, word) && ends()).then_some(rest)
        })
    })?;
    Some(text.len() - rest.len())
}

/// Whether `text` has a time of day or a countdown, such as `4:59`.
pub fn has_clock(text: &str) -> bool {
    let is_clock = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    text.as_bytes().windows(4).any(is_clock)
}

/// A countdown must not make one approval differ from the next.
pub fn without_clocks(text: &str) -> String {
    let in_clock = |character: char| character.is_ascii_digit() || character == ':';
    let mut kept = String::new();
    for piece in text.split_inclusive(|character| !in_clock(character)) {
        kept.push_str(if has_clock(piece) { piece.trim_start_matches(in_clock) } else { piece });
    }
    kept.replace("()", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_found_with_their_currency() {
        let cases: &[(&str, &[&str])] = &[
            ("Pay $12.99.", &["$12.99"]),
            ("Transferir R$ 1.075,00", &["R$ 1.075,00"]),
            ("2 items, 24,00 € or 1 200 ₽", &["24,00 €", "1 200 ₽"]),
            ("Qty 2 $5", &["$5"]),
            ("Bayar Rp25.000", &["Rp25.000"]),
            ("3,980円を支払う", &["3,980円"]),
            ("ادفع ٤٥ ر.س", &["٤٥ ر.س"]),
            ("₺149,90 or 35.000đ, 120 грн, ۵۰٬۰۰۰ تومان", &["₺149,90", "35.000đ", "120 грн", "۵۰٬۰۰۰ تومان"]),
            ("¥3万, $5 million, 2 млн ₽ or 299,-", &["¥3万", "$5 million", "2 млн ₽", "299,-"]),
            ("Try 3 for free, 20 ft", &[]),
            ("3 orders, 5 cars 10 рядов", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(amounts(text).map(|range| &text[range]).collect::<Vec<_>>(), *expected, "{text}");
        }
    }

    #[test]
    fn countdowns_are_cut_out() {
        assert_eq!(without_clocks("Pay $5.10 (04:59) now"), "Pay $5.10 now");
    }
}
