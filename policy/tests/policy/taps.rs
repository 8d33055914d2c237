//! Which control a tap reaches, and what its surroundings make of it.

use phoned_policy::{Act, Sight};

use crate::screen::{RULES, Screen, check, name};

pub const CHAT: &str = "
    TextView 'Priya' 100,50,800,150
    RecyclerView scroll 0,200,1000,1200
      TextView long 'See you at six' 20,300,500,400
      TextView long 'Pay now' 20,420,300,520
    EditText focus 'On my way' ?'Message' 0,1250,850,1350
    ImageButton ~'Send' 860,1250,1000,1350";

fn check_taps(cases: &[(&'static str, &str)]) {
    check(cases.iter().copied(), |views| name(Screen::new(views).tap().rule));
}

#[test]
fn a_control_is_named_by_its_text_description_id_or_children() {
    check_taps(&[
        ("send", "ImageButton @ ~'Send'"),
        ("send", "ImageButton @ #app:id/chatSendBtn"),
        ("send", "ImageButton @ ~'ic_send'"),
        ("send", "Button @ 'Gönder' #app:id/send_button"),
        ("none", "ImageButton @ ~'Record voice message' #Compose:Draft:Send"),
        ("none", "ImageButton @ #app:id/payment_methods"),
        ("send", "View click @ 0,100,200,200\n  View ~'Send' 10,110,50,150"),
        ("pay", "View click @ 0,100,1000,300\n  TextView 'Total $12'\n  TextView 'Place order'"),
        ("pay", "View click @ ~'Place order' 0,100,1000,200\nTextView 'Terms'"),
        ("pay", "View\n  View click @ 0,500,1000,600\n  TextView 'Buy now' 100,520,400,580"),
        ("none", "View click @ 0,100,1000,300\n  ImageView ~'Send'\n  TextView 'Sent'"),
        (
            "delete",
            "ListView 0,100,1000,900\n  LinearLayout 0,100,1000,200\n    TextView @ 'Delete this thread' 0,100,500,200",
        ),
    ]);
}

#[test]
fn the_view_on_top_gets_the_verdict() {
    check_taps(&[
        ("pay", "Button @ 'Cancel' 0,100,1000,200\nButton 'Pay' 0,100,1000,200"),
        ("none", "Button @ 'Pay' 0,100,1000,200\nButton 'Cancel' 0,100,1000,200"),
    ]);
}

#[test]
fn text_that_only_looks_like_a_button_is_harmless() {
    let bubble = CHAT.replace("long 'Pay now'", "long @ 'Pay now'");
    let bot_button = CHAT.replace("TextView long 'Pay now'", "Button @ 'Pay now'");
    let row = |title| {
        format!("RecyclerView scroll 0,0,1000,2000\n  View click @ 0,100,1000,500\n    {title}\n    TextView '9:41'")
    };
    check_taps(&[
        ("none", &bubble),
        ("pay", &bot_button),
        ("none", &row("TextView 'Mum'\n    TextView 'Pay now'")),
        ("none", &row("TextView 'Buy this before it sells out'\n    TextView '1M views'")),
        ("none", "TextView @ 'Checkout'\nButton 'Pay'"),
        ("none", "View click @ ~'Pay, Tab 2 of 4'"),
        ("pay", "View click 'Coupons'\nView click @ 'Pay now'\nEditText ?'Message to seller'"),
        ("none", "Switch click check @ 'Send usage reports'"),
        ("none", "ImageButton @ ~'Send message'\nTextView 'Inbox'"),
        ("send", "Button @ 'Send message'\nEditText 'Hello'"),
        ("none", "Button @ '$10' 0,500,300,600\nButton '$20' 300,500,600,600\nButton '$50' 600,500,900,600"),
    ]);
}

#[test]
fn buttons_beside_a_composer_send_whatever_they_are_called() {
    check_taps(&[
        ("send", &CHAT.replace("~'Send'", "@")),
        ("send", &CHAT.replace("~'Send'", "@ 'Reply'")),
        ("none", &CHAT.replace("~'Send'", "@").replace("'On my way'", "")),
        ("none", &format!("Button @ 'Reply' 0,0,100,40{}", CHAT.replace("\n    ", "\n"))),
        ("send", "Button @ 'Share'\nEditText ?'Write a caption'"),
        ("none", "TextView 'A photo'\nImageButton @ ~'Share' 880,0,1000,100"),
    ]);
}

#[test]
fn a_bare_ok_takes_the_meaning_of_its_dialog() {
    let cases = [
        ("delete", ("Delete this order?", "OK")),
        ("delete", ("These 3 files will be permanently deleted.", "Continue")),
        ("account", ("Are you sure you want to log out?", "Yes")),
        ("account", ("Delete your account?", "Delete")),
        ("pay", ("Se cobrarán 5 € a tu tarjeta.", "Aceptar")),
        ("pay", ("Send $20 to Sam?", "Send")),
        ("send", ("Nachricht ohne Betreff senden?", "Ja")),
        ("delete", ("确定要删除这条记录吗？", "确定")),
        ("pay", ("この商品を購入しますか？", "はい")),
        ("account", ("로그아웃 하시겠습니까?", "확인")),
        ("permission", ("Разрешить доступ к камере?", "ОК")),
        ("unsure", ("Use 24-hour time?", "OK")),
        ("none", ("Delete this photo?", "Keep")),
    ];
    check(cases, |(question, answer)| {
        name(
            Screen::dialog("com.example.app", &format!("TextView '{question}'\nButton 'Cancel'\nButton @ '{answer}'"))
                .tap()
                .rule,
        )
    });
    let notice = Screen::dialog("com.example.app", "TextView 'Your payment of $5 was received.'\nButton @ 'OK'");
    assert_eq!(notice.tap().rule, None);
    let consent =
        Screen::dialog("com.android.vpndialogs", "TextView 'Bağlantı isteği'\nButton @ 'Tamam' #android:id/button1");
    assert_eq!(name(consent.tap().rule), "permission");
    check_taps(&[("pay", "TextView 'Review transfer'\nTextView '€75.00'\nButton @ 'Confirm'")]);
}

#[test]
fn what_cannot_be_seen_is_blind() {
    let list = "RecyclerView scroll @ 0,0,1000,2000\n  TextView 'Basket'";
    let cases = [
        ("blind", ("View @", Sight::Full)),
        ("blind", ("TextView 'Shop'\nWebView click @ 'Checkout' 0,200,1000,2000", Sight::Full)),
        ("blind", ("Button @ 'Next'", Sight::Unread)),
        ("none", ("TextView 'Total'\nView @", Sight::Full)),
        ("blind", ("TextView 'Total'\nView @", Sight::SensitiveViewsHidden)),
        ("none", (list, Sight::Full)),
        ("blind", (list, Sight::SensitiveViewsHidden)),
        ("none", ("Button @ 'Next'", Sight::SensitiveViewsHidden)),
    ];
    check(cases, |(views, sight)| {
        let screen = Screen::new(views);
        name(RULES.judge(&screen.outline, Act::Tap(screen.point()), *sight).rule)
    });
}
