//! Backslash escapes, as `echo`, `printf` and `$'...'` read them.

pub fn interpret(text: &str) -> String {
    let mut result = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let Some(escaped) = characters.next_if(|_| character == '\\') else {
            result.push(character);
            continue;
        };
        let mut number = |radix, digits, first: u32| {
            let digits = std::iter::from_fn(|| characters.next_if(|c| c.is_digit(radix))?.to_digit(radix)).take(digits);
            char::from_u32(digits.fold(first, |value, digit| value * radix + digit))
        };
        match escaped {
            'n' => result.push('\n'),
            'r' => result.push('\r'),
            't' => result.push('\t'),
            'e' => result.push('\x1b'),
            '\\' => result.push('\\'),
            'x' => result.extend(number(16, 2, 0)),
            'u' => result.extend(number(16, 4, 0)),
            '0'..='7' => result.extend(number(8, 2, u32::from(escaped) - u32::from('0'))),
            _ => result.extend(['\\', escaped]),
        }
    }
    result
}
