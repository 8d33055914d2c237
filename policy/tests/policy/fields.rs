use phoned_policy::FieldKind;

use crate::screen::{RULES, Screen, check};

fn kind(views: &str) -> &'static str {
    let screen = Screen::new(views);
    RULES.field_at(&screen.outline, screen.point()).map_or("no field", FieldKind::name)
}

#[test]
fn hints_in_each_language() {
    let rows = [
        (
            "composer",
            "Add a comment…|Reply to Sam|Escribe un mensaje|Adicione um comentário|Kommentar hinzufügen|Votre message",
        ),
        (
            "composer",
            "Tulis komentar|मैसेज|أضف تعليقًا|Напишите сообщение…|发消息…|コメントを追加|메시지 입력|Message #search-team",
        ),
        (
            "secret",
            "Password|Card number|Senha|Bestätigungscode|Mot de passe|Kode OTP|पासवर्ड|رمز التحقق|Пароль|验证码|暗証番号|비밀번호",
        ),
        (
            "plain",
            "Search messages|Email|To|Subject|Promo code|Buscar chats|Nachrichten durchsuchen|Поиск|搜索聊天记录|Add a note",
        ),
    ];
    let cases = rows.iter().flat_map(|(kind, hints)| hints.split('|').map(|hint| (*kind, hint)));
    check(cases, |hint| kind(&format!("EditText @ ?'{hint}'")));
}

#[test]
fn a_field_with_no_hint_is_known_by_its_surroundings() {
    let cases = [
        ("secret", "EditText @ password"),
        ("composer", "EditText @ 0,100,1000,200\n  TextView 'Type a message' 0,100,500,200"),
        ("composer", "EditText @ 'Type a message'"),
        ("composer", "EditText @ #app:id/commentInput"),
        ("composer", "EditText @ 'search for my password' 0,500,800,600\nImageButton ~'Send' 800,500,1000,600"),
        ("composer", "EditText @ 0,1880,800,1980\nImageButton ~'Stop' 800,1880,1000,1980"),
        ("composer", "Button 'Send'\nEditText ?'To'\nEditText @ 0,300,1000,1200"),
        ("plain", "Button 'Save'\nEditText @ #app:id/body 0,300,1000,1200"),
        ("plain", "EditText @ '555' 0,500,800,600\nImageButton ~'Call' 800,500,1000,600"),
        ("secret", "TextView 'Security code'\nEditText @"),
        ("secret", "TextView 'We sent a code to ••12'\nTextView 'It expires soon'\nEditText @"),
        ("no field", "TextView @ 'Message'"),
    ];
    check(cases, |views| kind(views));
}
