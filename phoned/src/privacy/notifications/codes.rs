//! Finds one-time codes in what a notification says. It would rather withhold an order's number than show a code.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub const WITHHELD: &str = "[code withheld]";

/// Parts of words, in lower case, that a message with a code has in the languages that the rules know.
const CUES: &str = "code código codigo codice kod otp passw passcode verif vérif weryf authent 2fa two-factor one-time token \
    contraseña clave senha kennwort wachtwoord hasło şifre doğrulama mã код парол كود رمز کد קוד कोड ओटीपी কোড ওটিপি รหัส \
    验证 驗證 校验 动态码 密码 密碼 コード 認証 確認番号 パスワード 인증 코드";
/// These are parts of too many other words.
const WHOLE_WORD_CUES: [&str; 5] = ["pin", "tan", "mtan", "login", "sign"];

/// Digits in groups, with the sign before them; or a word of Latin letters, digits and hyphens.
static CANDIDATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?<word>[0-9]*[A-Za-z][A-Za-z0-9-]*)|(?<sign>[+\p{Sc}]\s?)?(?<digits>\d+(?:[-\s\p{Cf}.,]\d+)*)").ok()
});

/// Whether any of a notification's `texts` speaks of a code.
pub fn is_about_a_code<'a>(mut texts: impl Iterator<Item = &'a String>) -> bool {
    texts.any(|text| {
        let text = text.to_lowercase();
        CUES.split(' ').any(|cue| text.contains(cue))
            || text.split(|c: char| !c.is_alphabetic()).any(|word| WHOLE_WORD_CUES.contains(&word))
    })
}

/// Six digits by themselves are taken for a code even where nothing speaks of one.
pub fn withhold(text: &str, is_about_a_code: bool) -> String {
    let Some(candidate) = &*CANDIDATE else { return WITHHELD.to_owned() };
    let replace = |found: &Captures| match (found.name("word"), found.name("digits")) {
        (Some(word), _) if is_lettered_code(word.as_str(), &text[..word.start()], is_about_a_code) => {
            WITHHELD.to_owned()
        }
        (_, Some(digits)) => {
            // A currency's sign is for one sum, and a code may follow that. A phone number goes on through its spaces.
            let sign = found.name("sign").map_or("", |sign| sign.as_str());
            let (signed, rest) = digits.as_str().split_at(match sign.trim() {
                "" => 0,
                "+" => digits.as_str().find('\n').unwrap_or(digits.len()),
                _ => digits.as_str().find(char::is_whitespace).unwrap_or(digits.len()),
            });
            let (gap, rest) = rest.split_at(rest.len() - rest.trim_start().len());
            format!("{sign}{signed}{gap}{}", withhold_digits(rest, is_about_a_code))
        }
        _ => found[0].to_owned(),
    };
    candidate.replace_all(text, replace).into_owned()
}

/// Such as G-482913 or 7XK2P; or, straight after "code is" or a colon, FKWQD.
fn is_lettered_code(word: &str, before: &str, is_about_a_code: bool) -> bool {
    let digits = word.chars().filter(char::is_ascii_digit).count();
    let is_announced = || before.trim_end().ends_with([':', '：']) || before.ends_with(" is ");
    let is_capitals = !word.contains(char::is_lowercase);
    match is_about_a_code {
        true => {
            word.len() >= 5
                && (digits >= 2 || digits == 1 && is_capitals || (digits == 1 || is_capitals) && is_announced())
        }
        false => word.split('-').any(|part| part.len() == 6 && part.bytes().all(|c| c.is_ascii_digit())),
    }
}

fn withhold_digits(run: &str, is_about_a_code: bool) -> String {
    let count = |digits: &str| digits.chars().filter(|c| c.is_numeric()).count();
    let fits = |digits: &str| if is_about_a_code { (4..=10).contains(&count(digits)) } else { count(digits) == 6 };
    // With a point or a comma it is a sum or a date, unless a sentence ends there with no space.
    if fits(run) && !run.contains(['.', ',']) {
        return WITHHELD.to_owned();
    }
    let groups = run.split_inclusive(|c: char| !c.is_numeric()).map(|group| {
        let digits = group.trim_end_matches(|c: char| !c.is_numeric());
        let is_code = fits(digits) && (count(digits) >= 6 || !run.contains(['.', ',']));
        if is_code { group.replacen(digits, WITHHELD, 1) } else { group.to_owned() }
    });
    groups.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        withhold(text, is_about_a_code([&text.to_owned()].into_iter())).replace(WITHHELD, "#")
    }

    #[test]
    fn codes_are_withheld_however_they_are_written() {
        for (text, wanted) in [
            ("Your code is 482913.", "Your code is #."),
            ("G-482913 is your Google verification code", "# is your Google verification code"),
            ("Your WhatsApp code: 482-913", "Your WhatsApp code: #"),
            ("PIN 4829, valid for 10 minutes", "PIN #, valid for 10 minutes"),
            ("OTP 48291377 for a payment of $1250.00", "OTP # for a payment of $1250.00"),
            ("Code 482913 2026-03-01", "Code # #-03-01"),
            ("Your code is 482913.5 minutes are left", "Your code is #.5 minutes are left"),
            ("Your Steam code: FKWQD", "Your Steam code: #"),
            ("Use 7XK2P to sign in", "Use # to sign in"),
            ("Confirmation code is ABC-DEF", "Confirmation code is #"),
            ("4 8 2 9 1 3", "#"),
            ("482913", "#"),
            ("482\u{200b}913", "#"),
            ("Ihre mTAN lautet 55021", "Ihre mTAN lautet #"),
            ("Ваш код: 4829", "Ваш код: #"),
            ("您的验证码是482913，5分钟内有效", "您的验证码是#，5分钟内有效"),
            ("رمز التحقق ٤٨٢٩", "رمز التحقق #"),
            ("OTP482913", "#"),
            ("Purchase $49.99\n482913 is your code", "Purchase $49.99\n# is your code"),
            ("For +15550100\n4829 is your code", "For +15550100\n# is your code"),
        ] {
            assert_eq!(shown(text), wanted);
        }
    }

    #[test]
    fn times_sums_years_and_phone_numbers_stay() {
        for text in [
            "See you at 18:30 on 2026-03-01, room 1204",
            "You paid $125000 and 1,250.00 EUR",
            "Call +1 555 010 0100 or 555-0100",
            "Spinning class, flight BA2490",
            "The code review is at 10:30, and costs €4500",
        ] {
            assert_eq!(shown(text), text);
        }
    }
}
