//! Extended regular expressions as Android's C library reads them: byte by byte, and with none of GNU's or Perl's
//! additions. A backslash only makes the next character plain, and within brackets is plain itself.

use std::iter::Peekable;
use std::str::Bytes;

/// Before this API level, `\d` is the letter d.
const REFUSES_ESCAPED_LETTERS_FROM: u32 = 34;

/// The same pattern for the `regex` crate with Unicode off, or `None` if Android refuses it.
pub fn translate(pattern: &str, api: u32) -> Option<String> {
    let (mut bytes, mut translated) = (pattern.bytes().peekable(), String::new());
    // The last operator, or `None` after something that can be repeated.
    let mut last = Some(b'(');
    while let Some(byte) = bytes.next() {
        let is_count = byte == b'{' && bytes.peek().is_some_and(u8::is_ascii_digit);
        match (byte, last) {
            (b'*' | b'+' | b'?', Some(_)) | (b'|', Some(b'(' | b'|')) | (b')', Some(b'|')) => return None,
            (_, Some(_)) if is_count => return None,
            _ if is_count => {
                let count: String = bytes.by_ref().take_while(|byte| *byte != b'}').map(char::from).collect();
                count.split_terminator(',').try_for_each(|bound| bound.parse::<u8>().ok().map(drop))?;
                translated += &format!("{{{count}}}");
            }
            (b'\\', _) if api >= REFUSES_ESCAPED_LETTERS_FROM && bytes.peek()?.is_ascii_alphabetic() => return None,
            (b'\\', _) => translated += &plain(bytes.next()?),
            (b'[', _) => translated += &bracket(&mut bytes)?,
            _ if b"*+?|()^$.".contains(&byte) => translated.push(byte.into()),
            _ => translated += &plain(byte),
        }
        last = (is_count || b"*+?|(^".contains(&byte)).then_some(byte);
    }
    (last != Some(b'|')).then_some(translated)
}

pub fn plain(byte: u8) -> String {
    format!(r"\x{byte:02x}")
}

/// From after its `[`.
fn bracket(bytes: &mut Peekable<Bytes>) -> Option<String> {
    let mut class = String::from("[");
    class.extend(bytes.next_if_eq(&b'^').map(char::from));
    class.extend(bytes.next_if(|byte| b"]-".contains(byte)).map(plain));
    loop {
        match bytes.next()? {
            b']' => return Some(class + "]"),
            b'[' if bytes.peek() == Some(&b':') => {
                let name: String = bytes.by_ref().take_while(|byte| *byte != b']').map(char::from).collect();
                class += &format!("[{name}]");
            }
            b'-' if bytes.peek() != Some(&b']') => class.push('-'),
            byte => class += &plain(byte),
        }
    }
}
