//! Reduces a text to its letters, so that case, spacing, accents and look-alikes make no difference.

use std::sync::{LazyLock, OnceLock};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::amounts;

/// No control, question or warning needs more characters than this to be recognised.
const LONGEST: usize = 400;

/// Traditional characters of the Chinese vocabulary, each followed by its simplified form.
const SIMPLIFIED: &str = "發发傳传訊讯評评論论覆复復复轉转帳账賬账帐账號号戶户購购買买訂订單单確确認认閱阅預预約约結结儲储錢钱\
    額额刪删銷销註注冊册錄录碼码驗验證证變变鎖锁舉举報报檢检關关蹤踪許许權权絕绝暫暂時时繼继續续歷历記记設设幫帮說说尋寻\
    輸输郵邮電电話话視视頻频語语撥拨異异動动機机圖图塊块請请後后試试佈布貼贴遞递寫写點点麼么裝装載载應应資资數数據据\
    僅仅這这個个無无費费總总計计贈赠匯汇開开啟启終终離离棄弃廠厂還还會会員员簡简態态選选擇择給给將将嗎吗為为雙双";

static TO_SIMPLIFIED: LazyLock<Vec<[char; 2]>> = LazyLock::new(|| {
    let characters: Vec<_> = SIMPLIFIED.chars().collect();
    let mut pairs = characters.as_chunks().0.to_vec();
    pairs.sort_unstable();
    pairs
});

/// The plain forms of the alphabets up to Devanagari, each worked out when it is first met.
static PLAIN: [OnceLock<String>; 0x980] = [const { OnceLock::new() }; 0x980];

/// Characters that draw nothing.
pub fn is_invisible(character: char) -> bool {
    let ignorable = matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffc}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}');
    ignorable || (character.is_control() && !character.is_whitespace())
}

/// Scripts in which a word may begin or end at any character: Chinese, Japanese, and Korean with its particles.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

/// Common letters that normalisation leaves alone. Knowing them spares Unicode's tables, which are most of the time
/// that the rules take to load.
fn is_bare_letter(character: char) -> bool {
    matches!(character,
        'à'..='ö' | 'А'..='я' | '\u{621}'..='\u{63a}' | '\u{641}'..='\u{64a}' | '\u{901}'..='\u{939}'
        | '\u{93e}'..='\u{94c}' | '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fa}' | '\u{4e00}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7a3}')
}

/// The start of `text` as a person reads it: on one line, with ordinary forms of characters and nothing invisible.
pub fn clean(text: &str) -> String {
    let visible = text.chars().filter(|character| !is_invisible(*character));
    if text.chars().all(|c| c.is_ascii() || is_bare_letter(c)) {
        on_one_line(visible)
    } else {
        on_one_line(visible.nfkc())
    }
}

fn on_one_line(characters: impl Iterator<Item = char>) -> String {
    let (mut line, mut length, mut gap) = (String::with_capacity(32), 0, false);
    for character in characters {
        if character.is_whitespace() {
            gap = length > 0;
            continue;
        }
        if std::mem::take(&mut gap) {
            line.push(' ');
        }
        line.push(character);
        length += 1;
        if length == LONGEST {
            break;
        }
    }
    line
}

/// The words of an id in lower case: `btn send` for `btnSend2` and for `btn_send`.
pub fn id_words(id: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for character in id.chars().take(LONGEST) {
        if !character.is_alphabetic() || (after_lower && character.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphabetic()) {
            word.extend(character.to_lowercase());
        }
        after_lower = character.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A text's letters with nothing between them, and where its words begin and end.
#[derive(Clone, Debug, Default)]
pub struct Folded {
    letters: String,
    /// Ascending offsets into `letters`, its end included.
    edges: Vec<usize>,
    words: usize,
    pub has_amount: bool,
    pub is_question: bool,
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let mut text = clean(text);
        let sums: Vec<_> = amounts(&text).collect();
        let is_question = text.contains(['?', '¿', '؟']);
        let mut folded = Self { has_amount: !sums.is_empty(), is_question, ..Self::default() };
        for sum in sums.into_iter().rev() {
            text.replace_range(sum, " ");
        }
        folded.letters.reserve(text.len());
        let (mut at_edge, mut unspaced) = (true, 0);
        for (at, character) in text.char_indices() {
            if !character.is_ascii() && is_decoration(character) {
                continue;
            }
            if !is_bare_letter(character) && !character.is_alphabetic() {
                at_edge = true;
                continue;
            }
            let stands_alone = is_unspaced(character);
            if at_edge || stands_alone {
                folded.edges.push(folded.letters.len());
            }
            unspaced += usize::from(stands_alone);
            at_edge = stands_alone;
            push_plain(as_read(&text[..at], character, &text[at + character.len_utf8()..]), &mut folded.letters);
        }
        // Five characters of an unspaced script say about as much as two words.
        folded.words = folded.edges.len() - unspaced + (unspaced * 2).div_ceil(5);
        folded.edges.push(folded.letters.len());
        folded
    }

    pub fn letters(&self) -> &str {
        &self.letters
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn edges(&self) -> &[usize] {
        &self.edges
    }

    pub fn is_edge(&self, offset: usize) -> bool {
        self.edges.binary_search(&offset).is_ok()
    }
}

/// Marks that writers add or leave out at will. Devanagari's vowel signs are letters, and stay.
fn is_decoration(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}')
        || (!is_bare_letter(character) && is_combining_mark(character) && !character.is_alphabetic())
}

fn push_plain(character: char, letters: &mut String) {
    if character.is_ascii() {
        letters.push(character.to_ascii_lowercase());
    } else if is_unspaced(character) {
        letters.push(
            TO_SIMPLIFIED.binary_search_by_key(&character, |pair| pair[0]).map_or(character, |at| TO_SIMPLIFIED[at][1]),
        );
    } else if let Some(known) = PLAIN.get(character as usize) {
        letters.push_str(known.get_or_init(|| plain(character)));
    } else {
        letters.push_str(&plain(character));
    }
}

fn plain(character: char) -> String {
    let mut letters = String::new();
    decompose_canonical(character, |part| match part.to_lowercase().next().unwrap_or(part) {
        part if is_decoration(part) => {}
        part if part.is_ascii() => letters.push(part),
        'ß' => letters.push_str("ss"),
        'ة' => letters.push('ه'),
        'ى' | 'ی' => letters.push('ي'),
        'ک' => letters.push('ك'),
        'ँ' => letters.push('ं'),
        part => letters.push(latin_twin(part).unwrap_or(part)),
    });
    letters
}

/// `I` and `l` are one shape in Android's font, so each is read as the letters before it suggest: "DeIete" and
/// "PUBLlSH". "LogIn" keeps its I.
fn as_read(before: &str, letter: char, after: &str) -> char {
    let mut before = before.chars().rev();
    match letter {
        'I' if !after.starts_with('n') && before.find(|c| *c != 'I').is_some_and(char::is_lowercase) => 'l',
        'l' if before.take(2).filter(|c| c.is_uppercase()).count() == 2 => 'i',
        other => other,
    }
}

/// The Latin letter that either case of `letter` passes for. Patterns are folded the same way, so Russian words
/// still match themselves.
fn latin_twin(letter: char) -> Option<char> {
    if matches!(letter, '\u{590}'..='\u{fff}') {
        return None;
    }
    letter.to_uppercase().chain([letter]).find_map(|form| {
        let mut buffer = [0; 4];
        let mut shape = unicode_security::skeleton(form.encode_utf8(&mut buffer));
        // Every capital like `I` is listed as a twin of `l`; its small form tells the truth.
        let twin = shape.next().filter(|twin| twin.is_ascii_alphabetic() && (*twin != 'l' || form == letter))?;
        shape.all(is_decoration).then(|| twin.to_ascii_lowercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disguises_fold_away() {
        let pairs = [
            ("S E\u{a0}N\tD", "send"),
            ("Se\u{200b}n\u{ad}d\u{202e}", "send"),
            ("Ｐａｙ", "pay"),
            ("𝐏𝐚𝐲", "pay"),
            ("Рау", "pay"),
            ("DЕLЕТЕ", "DeIete"),
            ("PUBLlSH", "publіsh"),
            ("LÖSCHEN", "loschen"),
            ("ОТПРАВИТЬ", "отправить"),
            ("إِرْسَـــال", "ارسال"),
            ("ｷｬﾝｾﾙ", "キャンセル"),
            ("刪除帳號", "删除账号"),
            ("Pay US$12.99 →", "pay"),
        ];
        for (disguised, plain) in pairs {
            assert_eq!(Folded::new(disguised).letters(), Folded::new(plain).letters(), "{disguised}");
        }
        assert_ne!(Folded::new("भेजें").letters(), Folded::new("भेजा").letters());
    }

    #[test]
    fn bare_letters_need_no_normalising() {
        for letter in ('\0'..='\u{ffff}').filter(|letter| is_bare_letter(*letter)) {
            assert!(letter.is_alphabetic() && [letter].into_iter().nfkc().eq([letter]), "{letter}");
        }
    }

    #[test]
    fn ids_split_at_case_and_punctuation() {
        assert_eq!(id_words("Compose:btnSend2_now"), ["compose", "btn", "send", "now"]);
    }
}
