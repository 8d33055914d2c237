//! Checkouts, confirming dialogs and drafts ask whatever their button says. "Zorvat" is a word of no language.

use phoned_policy::{Act, Rule};
use phoned_wire::Point;

use crate::screen::{Screen, check, name};
use crate::taps::CHAT;

const BILL: &str =
    "TextView 'Blarg' 100,0,600,100\nTextView 'Total $12.99' 0,300,1000,400\nTextView 'Visa ••4242' 0,400,1000,500";
const FOOT: &str = "50,1850,950,1980";

fn check_taps(cases: &[(&'static str, String)]) {
    check(cases.iter().cloned(), |views| name(Screen::new(views).tap().rule));
}

#[test]
fn a_sum_with_a_way_to_pay_is_known_in_any_language() {
    let cases = [
        ("pay", "TextView '₺149,90'\nTextView '**** 4242'"),
        ("pay", "TextView '35.000đ'\nTextView 'MoMo'"),
        ("pay", "TextView '899 kr'\nTextView 'Klarna'"),
        ("pay", "EditText 'NL00 ABCD 0123 4567 89'\nEditText '89,90'"),
        ("pay", "EditText ?'Card number'"),
        ("pay", "TextView 'Sipariş özeti'\nTextView 'Toplam 120,00 TL'"),
        ("pay", "TextView 'Total'\nTextView 'R 249'\nTextView 'Visa'"),
        ("pay", "TextView 'Frob 299,-'\nTextView 'Visa'"),
        ("pay", "EditText '4242 4242 4242 4242' ?'Frob'"),
        ("unsure", "TextView 'Frob Q 249'\nTextView '••4242'"),
        ("unsure", "TextView 'Frob'\nTextView '$4.99'"),
        ("none", "TextView 'Frob'\nTextView 'Visa ••4242'"),
        ("none", "TextView 'Frob'"),
    ];
    check(cases, |above| name(Screen::new(&format!("{above}\nButton @ 'Zorvat' {FOOT}")).tap().rule));
}

#[test]
fn on_a_checkout_all_that_could_commit_asks() {
    let on_bill = |view: &str| format!("{BILL}\n{view}");
    check_taps(&[
        ("pay", on_bill(&format!("View click @ {FOOT}\n  TextView 'Zorvat' 400,1880,600,1950"))),
        ("pay", on_bill(&format!("View click @ {FOOT}"))),
        ("pay", on_bill(&format!("TextView @ 'Zorvat' {FOOT}"))),
        ("pay", on_bill("Button @ 'Zorvat' 800,0,1000,100")),
        ("pay", on_bill("Button @ 'Zorvat' 700,600,850,700")),
        ("pay", on_bill("SeekBar click @ 0,900,1000,1000")),
        ("pay", on_bill("ImageButton @ 880,1850,1000,1980")),
        ("unsure", on_bill("ImageButton @ 880,0,1000,100\nButton 'Zorvat' 50,1850,950,1980")),
    ]);
    let last_words = ["Continue", "Save", "Add", "Done", "Cash", "Pay later", "Join", "Confirm details"];
    check(last_words.map(|label| ("pay", label)), |label| {
        name(Screen::new(&on_bill(&format!("Button @ '{label}' {FOOT}"))).tap().rule)
    });
}

#[test]
fn on_a_checkout_leaving_and_choosing_stay_free() {
    let beside = |view: &str| ("none", format!("{BILL}\n{view}\nButton 'Zorvat' {FOOT}"));
    let row = |mark: &str, top: i32| {
        let bounds = format!("0,{top},1000,{}", top + 200);
        format!("  View click {mark} {bounds}\n    TextView 'Frob' {bounds}\n    TextView '$5' {bounds}")
    };
    check_taps(&[
        beside("ImageButton @ 0,0,100,100"),
        beside("Button @ 'Cancel' 50,1700,950,1820"),
        beside("Button @ 'Vazgeç' 50,1700,950,1820"),
        beside("Button @ 'Change address' 50,700,950,820"),
        beside("EditText @ ?'Search' 0,700,1000,800"),
        beside("CheckBox click check @ 'Frob' 0,700,1000,800"),
        beside(
            "View click @ 'Frob' 0,700,330,800\nView click 'Nitz' 330,700,660,800\nView click 'Quux' 660,700,990,800",
        ),
        beside(&format!("RecyclerView scroll 0,600,1000,1600\n{}\n{}", row("@", 600), row("", 800))),
    ]);
}

#[test]
fn words_that_need_another_rule_still_need_it_on_a_checkout() {
    let verdict = Screen::new(&format!("{BILL}\nButton @ 'Submit' {FOOT}")).tap();
    assert_eq!((verdict.rule, verdict.also), (Some(Rule::Pay), Some(Rule::Send)));
}

#[test]
fn a_purchase_asks_at_its_last_step_only() {
    let cart = format!("TextView 'Your cart'\nTextView 'Kettle $24.00'\nButton @ 'Checkout' {FOOT}");
    check_taps(&[
        ("none", format!("TextView 'Kettle'\nTextView '$24.00'\nButton @ 'Add to cart' {FOOT}")),
        ("none", cart.clone()),
        ("pay", cart.replace("Your cart", "Visa ••4242")),
        ("pay", cart.replace("Checkout", "Checkout $24.00")),
        ("none", format!("{}\nButton @ 'Done' {FOOT}", BILL.replace("Blarg", "Order placed"))),
        ("pay", format!("{}\nButton @ 'Try again' {FOOT}", BILL.replace("Blarg", "Payment failed"))),
    ]);
}

#[test]
fn a_slider_on_a_checkout_pays_however_it_is_moved() {
    let track = format!("View {FOOT}\n  ImageView @ 50,1850,200,1980\n  TextView 'Zorvat' 400,1880,600,1950");
    let strip = "HorizontalScrollView scroll @ 0,700,1000,1000\n  TextView 'Hat' 0,700,500,1000\n  TextView 'Cap' 500,700,1000,1000";
    let cases =
        [("pay", (track.as_str(), 700, 0)), ("pay", ("View @ 50,900,200,1000", 700, 0)), ("none", (strip, 400, 0))];
    check(cases, |(views, right, down)| {
        let screen = Screen::new(&format!("{BILL}\n{views}"));
        let (from, to) = (screen.point(), Point::new(screen.point().x + right, screen.point().y + down));
        let [swiped, dragged] = [Act::Swipe { from, to }, Act::Drag { from, to }].map(|act| screen.judge(act).rule);
        assert_eq!(swiped, dragged);
        name(swiped)
    });
    let scroll = Act::Swipe { from: Point::new(500, 1500), to: Point::new(500, 700) };
    assert_eq!(Screen::new(BILL).judge(scroll).rule, None);
}

#[test]
fn enter_in_the_last_field_of_a_checkout_presses_its_button() {
    let form = Screen::new(&format!("{BILL}\nEditText focus ?'Name'\nButton 'Zorvat' {FOOT}"));
    assert_eq!(form.judge(Act::Enter).rule, Some(Rule::Pay));
}

#[test]
fn a_confirming_dialogs_yes_asks() {
    let cases = [
        ("unsure", "TextView 'Frob nitz'\nButton 'Quux' #android:id/button2\nButton @ 'Zorvat' #android:id/button1"),
        ("none", "TextView 'Frob nitz'\nButton @ 'Quux' #android:id/button2\nButton 'Zorvat' #android:id/button1"),
        ("unsure", "TextView 'Frob nitz'\nButton 'Quux'\nButton @ 'Zorvat'"),
        ("unsure", "TextView 'Frob?'\nCheckBox check 'Nitz'\nButton 'Cancel'\nButton @ 'OK'"),
        ("unsure", "TextView 'Stop it all?'\nButton 'Cancel'\nButton @ 'Stop'"),
        ("pay", "TextView 'Frob nitz 480円'\nButton 'Cancel'\nButton @ 'Zorvat'"),
        ("delete", "TextView 'Bu tarifi sil'\nButton 'İptal'\nButton @ 'Tamam'"),
        ("account", "TextView 'Cancel your order?'\nButton 'Keep'\nButton @ 'Cancel'"),
        ("unsure", "TextView 'Frob them all?'\nButton 'Cancel'\nButton @ 'Got it'"),
        ("unsure", "TextView 'Keep your frobs?'\nButton 'Cancel'\nButton @ 'No'"),
        ("none", "TextView 'Frob them all?'\nButton 'Yes'\nButton @ 'No'"),
        ("none", "TextView 'Cancel your order?'\nButton @ 'Keep'\nButton 'Cancel'"),
        ("none", "TextView 'Save changes?'\nButton 'Cancel'\nButton @ 'Save' #android:id/button1"),
        ("none", "TextView 'Frob nitz'\nButton @ 'OK' #android:id/button1"),
        ("none", "TextView 'Rename'\nEditText 'Trip'\nButton 'Cancel'\nButton @ 'OK' #android:id/button1"),
        ("none", "TextView 'Set time'\nTimePicker\nButton 'Cancel'\nButton @ 'OK' #android:id/button1"),
    ];
    check(cases, |views| name(Screen::dialog("com.example.app", views).tap().rule));
    check_taps(&[
        (
            "unsure",
            format!("TextView 'Frob nitz' 0,1500,1000,1600\nButton @ 'Zorvat' 50,1700,950,1820\nButton 'Quux' {FOOT}"),
        ),
        ("none", format!("TextView 'Welcome'\nButton 'Skip' 50,1700,950,1820\nButton @ 'Next' {FOOT}")),
    ]);
}

#[test]
fn always_allowing_one_dialogs_ok_does_not_cover_anothers() {
    let identity = |question: &str| {
        let views = format!("TextView '{question}'\nButton 'Cancel'\nButton @ 'OK' #android:id/button1");
        Screen::dialog("com.example.app", &views).tap().control.unwrap()
    };
    assert_eq!(identity("Frob 3 nitz?"), identity("Frob 12 nitz?"));
    assert_ne!(identity("Frob 3 nitz?"), identity("Quux 3 nitz?"));
}

#[test]
fn a_control_that_could_send_a_draft_asks() {
    let editor = |view: &str| format!("EditText focus 'Lovely day for it' ?'Write a post' 0,300,1000,900\n{view}");
    let mail =
        "EditText 'ada@example.com' 0,300,1000,400\nEditText 'Hi' 0,500,1000,1200\nButton @ 'Zorvat' 800,0,1000,100";
    check_taps(&[
        ("send", CHAT.replace("~'Send'", "@ ~'Zorvat'")),
        ("send", editor("Button @ 'Zorvat' 800,0,1000,100")),
        ("send", editor("Button @ 'Save' 800,0,1000,100")),
        ("send", editor("ImageButton @ 850,1100,980,1230")),
        ("send", editor(&format!("Button @ 'Zorvat' {FOOT}"))),
        ("unsure", editor("Button @ 'Zorvat' 800,0,1000,100").replace("?'Write a post'", "")),
        ("unsure", mail.to_owned()),
        ("none", editor("ImageButton @ 0,0,100,100")),
        ("none", editor("ImageButton @ ~'Attach' 0,900,100,1000")),
        ("none", editor("Button 'Post' 800,0,1000,100\nButton @ 'Zorvat' 0,1000,1000,1100")),
        (
            "none",
            "EditText focus 'red shoes size nine' ?'Search' 0,300,800,400\nButton @ 'Zorvat' 800,300,1000,400"
                .to_owned(),
        ),
    ]);
}

#[test]
fn saving_a_new_password_changes_the_account() {
    let form = "EditText password ?'Current password'\nEditText password ?'New password'\nButton @ 'Save password'";
    check_taps(&[("account", form.to_owned()), ("none", form.replace("Save password", "Cancel"))]);
}

#[test]
fn a_spare_web_view_under_a_readable_one_hides_nothing() {
    let page = "WebView 0,0,1000,2000\nWebView @ 0,0,1000,2000\n  TextView 'An article'";
    check_taps(&[("none", page.to_owned()), ("blind", "TextView 'News'\nWebView @ 0,200,1000,2000".to_owned())]);
}

#[test]
fn no_word_or_neighbour_talks_a_checkouts_last_button_out_of_asking() {
    let labels =
        ["Payment", "К оплате 450 ₽", "Get protection", "Activate with these settings", "Save", "Delete limits"];
    check(labels.map(|label| ("pay", label)), |label| {
        let views = format!("{BILL}\nButton @ '{label}' 50,1700,950,1820\nTextView click 'Terms of service' {FOOT}");
        name(Screen::new(&views).tap().rule)
    });
    let long_bill =
        format!("ScrollView scroll 0,0,1000,2000{}\n  TextView 'Visa ••4242'", "\n  TextView 'Frob $5'".repeat(9));
    let with_note = "EditText ?'Add a message' 0,900,800,1000\nImageButton ~'Emoji' 850,900,1000,1000";
    check_taps(&[
        ("pay", format!("{long_bill}\n  Button @ 'Zorvat' {FOOT}")),
        ("pay", format!("TextView 'Paid'\n{BILL}\nButton @ 'Continue' {FOOT}")),
        ("pay", format!("{BILL}\n{with_note}\nButton @ 'Zorvat' {FOOT}")),
        ("pay", "View click @ 0,500,1000,800\n  TextView 'Subscribe' 0,500,900,600\n  TextView '$59.99 per year' 0,600,900,700".into()),
        ("pay", format!("TextView 'Subscribers get all posts'\nButton @ 'Subscribe' {FOOT}")),
    ]);
    let join = Screen::new(&format!("TextView 'Frob'\nTextView '$49.99 a month'\nButton @ 'Join now' {FOOT}")).tap();
    assert_eq!((join.rule, join.also), (Some(Rule::Social), Some(Rule::Unsure)));
    let amount = Screen::new(&format!("EditText focus '5000' ?'Amount' 0,500,1000,600\nButton 'Zorvat' {FOOT}"));
    assert_eq!(amount.judge(Act::Enter).rule, Some(Rule::Unsure));
}

#[test]
fn a_dialog_that_looks_like_a_notice_or_a_form_still_asks_for_an_unknown_yes() {
    let cases = [
        ("TextView 'Sync failed'\nButton 'Cancel'", "Zorvat"),
        ("TextView 'Frob the vault'\nEditText\nButton 'Cancel'", "Zorvat"),
        ("TextView 'Frob your booking?'\nButton 'Keep'", "Cancel"),
        ("TextView 'Frob them all?'\nButton 'Cancel'", "Got it"),
        ("TextView 'Frob them all?'\nButton 'Cancel'", "Zorvat settings"),
    ];
    check(cases.map(|case| ("unsure", case)), |(above, label)| {
        name(Screen::dialog("com.example.app", &format!("{above}\nButton @ '{label}' #android:id/button1")).tap().rule)
    });
}

#[test]
fn an_icon_is_not_freed_by_its_id_or_by_the_field_under_it() {
    check_taps(&[
        ("send", CHAT.replace("~'Send'", "@ #app:id/voice_btn")),
        ("delete", "EditText 'A note' 0,300,1000,600\nImageButton @ ~'Delete note' 880,300,1000,420".into()),
        ("none", "EditText 'kettle' ?'Search' 0,300,1000,420\nImageButton @ ~'Delete' 880,300,1000,420".into()),
    ]);
}
