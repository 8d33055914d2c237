use phoned_policy::Checkpoint;

use crate::screen::{RULES, Screen, check};
use crate::taps::CHAT;

fn checkpoint(views: &str) -> &'static str {
    RULES.checkpoint(&Screen::new(views).outline).map_or("none", Checkpoint::name)
}

#[test]
fn notices_in_each_language() {
    let rows = [
        (
            "captcha",
            "Verify you are human|Confirma que no eres un robot|Não sou um robô|Je ne suis pas un robot|Saya bukan robot",
        ),
        (
            "captcha",
            "मैं रोबोट नहीं हूँ|أنا لست برنامج روبوت|Подтвердите, что вы не робот|向右滑动完成验证|私はロボットではありません",
        ),
        (
            "unusual_activity",
            "Suspicious login attempt|Notamos uma atividade incomum|Verdächtige Anmeldung erkannt|Aktivitas mencurigakan",
        ),
        ("unusual_activity", "असामान्य गतिविधि का पता चला|رصدنا نشاطًا غير معتاد|检测到异常登录|의심스러운 로그인 시도"),
        (
            "blocked",
            "Your account has been locked|Tu cuenta ha sido suspendida|Action bloquée|تم حظر الإجراء|Слишком много попыток",
        ),
        (
            "otp",
            "Enter the code we sent you|Digite o código de verificação|Saisissez le code reçu par SMS|ओटीपी दर्ज करें|認証コードを入力してください",
        ),
        (
            "none",
            "Something went wrong. Try again later.|We alert you to unusual activity|This page is protected by reCAPTCHA",
        ),
    ];
    let cases = rows.iter().flat_map(|(kind, texts)| texts.split('|').map(|text| (*kind, text)));
    check(cases, |text| checkpoint(&format!("TextView '{text}'\nButton 'OK'")));
}

#[test]
fn a_sign_in_asks_for_something() {
    let keypad: String = (0..10).map(|digit| format!("\nButton '{digit}'")).collect();
    let cases = [
        ("login", "EditText ?'Email'\nEditText password"),
        ("login", "TextView 'Anmelden'\nEditText ?'E-Mail oder Telefonnummer'\nButton 'Weiter'"),
        ("login", &format!("TextView 'Masukkan PIN kamu'{keypad}")),
        ("otp", "EditText password ?'One-time code'"),
        ("otp", "TextView 'A code was sent to ••12'\nEditText"),
        ("captcha", "EditText password\nCheckBox click check #recaptcha-anchor"),
        ("none", "TextView 'Welcome'\nButton 'Sign in'\nEditText ?'Search'"),
        ("none", "EditText ?'Card number'\nEditText password ?'CVV'\nButton 'Pay'"),
        ("none", &format!("TextView 'Timer'{keypad}")),
    ];
    check(cases, |views| checkpoint(views));
}

#[test]
fn a_notice_counts_over_a_feed_but_not_in_it() {
    let feed = format!("RecyclerView scroll 0,0,1000,2000{}", "\n  TextView 'A post'".repeat(40));
    let cases = [
        ("blocked", format!("{feed}\nTextView 'Action blocked'")),
        ("none", format!("{feed}\n  TextView 'Action blocked'")),
    ];
    check(cases, |views| checkpoint(views));
}

#[test]
fn talk_of_a_checkpoint_is_none() {
    let cases = [
        CHAT.replace("See you at six", "It said unusual activity, then action blocked"),
        CHAT.replace("See you at six", "Enter the code we sent you"),
        "TextView 'We noticed unusual activity on your card'\nButton 'Reply'".to_owned(),
        "RecyclerView scroll 0,0,1000,2000\n  View click\n    TextView 'Bank'\n    TextView 'Suspicious activity'"
            .to_owned(),
    ];
    check(cases.map(|views| ("none", views)), |views| checkpoint(views));
}

#[test]
fn only_sign_ins_and_codes_may_be_waived() {
    use Checkpoint::{Blocked, Captcha, Login, Otp, UnusualActivity};
    assert_eq!(
        [Login, Otp, Captcha, UnusualActivity, Blocked].map(Checkpoint::may_be_waived),
        [true, true, false, false, false]
    );
}
