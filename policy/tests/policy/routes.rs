//! Every way other than a tap in which an act reaches a control.

use phoned_policy::{Act, Sight};
use phoned_wire::Point;

use crate::screen::{RULES, Screen, check, name};
use crate::taps::CHAT;

fn swipe(from: Point, right: i32, down: i32) -> Act<'static> {
    Act::Swipe { from, to: Point::new(from.x + right, from.y + down) }
}

#[test]
fn send_is_caught_by_every_route() {
    let screen = Screen::new(&CHAT.replace("EditText", "EditText @"));
    let send = Point::new(880, 1300);
    let cases = [
        ("send", Act::Tap(send)),
        ("send", Act::LongPress(send)),
        ("send", swipe(send, 3, 3)),
        ("send", swipe(send, 100, 0)),
        ("send", Act::Drag { from: send, to: send }),
        ("send", Act::Type { field: Some(screen.marked()) }),
        ("send", Act::Type { field: None }),
        ("send", Act::Enter),
        ("none", Act::Tap(screen.point())),
        ("none", swipe(send, 0, -800)),
        ("none", Act::Key),
        ("none", Act::Leave),
    ];
    check(cases, |act| name(screen.judge(*act).rule));
}

#[test]
fn swipes_scroll_slide_or_tap() {
    let in_list = "RecyclerView scroll 0,0,1000,2000\n  Button @ 'Send' 0,900,1000,1200";
    let slider = |label| {
        format!(
            "TextView '$12.00'\nView 0,1700,1000,1850\n  ImageView @ 0,1700,150,1850\n  TextView '{label}' 300,1750,700,1800"
        )
    };
    let cases = [
        ("none", (in_list.to_owned(), 0, -100)),
        ("send", (in_list.to_owned(), 0, -10)),
        ("send", (in_list.to_owned(), 300, 0)),
        ("pay", (slider("Slide to pay"), 800, 0)),
        ("pay", (slider("Swipe to confirm"), 800, 0)),
        ("pay", (slider("Zum Bezahlen wischen"), 800, 0)),
        ("pay", (slider("밀어서 결제"), 800, 0)),
        ("none", (slider("Swipe to see more").replace("$12.00", "Photos"), 800, 0)),
        ("pay", ("TextView 'Basket'\nSeekBar @ #app:id/slide_to_pay".to_owned(), 400, 0)),
        ("blind", ("View @".to_owned(), 0, 500)),
    ];
    check(cases, |(views, right, down)| {
        let screen = Screen::new(views);
        name(screen.judge(swipe(screen.point(), *right, *down)).rule)
    });
}

#[test]
fn a_list_can_be_scrolled_where_views_may_be_hidden() {
    let screen = Screen::new("RecyclerView scroll @ 0,0,1000,2000\n  TextView 'Basket'");
    let cases = [("none", (0, -600)), ("blind", (400, 0)), ("blind", (0, 5))];
    check(cases, |(right, down)| {
        name(RULES.judge(&screen.outline, swipe(screen.point(), *right, *down), Sight::SensitiveViewsHidden).rule)
    });
}

#[test]
fn holding_and_dropping_count() {
    let voice = Screen::new(&CHAT.replace("~'Send'", "@ ~'Voice message'"));
    check([("send", Act::LongPress(voice.point())), ("none", Act::Tap(voice.point()))], |act| {
        name(voice.judge(*act).rule)
    });
    let bin = Screen::new("Button @ 'Uninstall'\nTextView click long 'Maps' 0,900,200,1100");
    assert_eq!(name(bin.judge(Act::Drag { from: Point::new(100, 1000), to: bin.point() }).rule), "delete");
}

#[test]
fn enter_presses_what_has_the_focus() {
    let cases = [
        ("pay", "Button focus 'Pay'"),
        ("none", "Button 'Pay'\nButton focus 'Cancel'"),
        ("none", "EditText focus ?'Search'\nButton 'Buy now'"),
        ("pay", "EditText focus ?'CVV'\nButton 'Pay $5'"),
        ("blind", "TextView 'Basket'\nButton 'Pay'"),
        ("none", "TextView 'Home'\nButton 'Clock'"),
        ("send", "EditText ?'Message'"),
        ("blind", "View"),
    ];
    check(cases, |views| name(Screen::new(views).judge(Act::Enter).rule));
}

#[test]
fn keys_of_the_keyboard_act_on_the_focused_field() {
    let (search, card) = ("EditText focus ?'Search'", "EditText focus ?'CVV'\nButton 'Pay'");
    let cases = [
        ("send", ("Button @ ~'q'", CHAT)),
        ("send", ("Button @ ~'Enter'", CHAT)),
        ("send", ("View @", CHAT)),
        ("none", ("Button @ ~'Delete'", search)),
        ("none", ("Button @ ~'Search'", search)),
        ("send", ("Button @ ~'Send'", "EditText focus")),
        ("none", ("Button @ ~'7'", card)),
        ("pay", ("Button @ ~'Done'", card)),
        ("pay", ("View @", card)),
    ];
    check(cases, |(keys, views)| name(Screen::with_keyboard(keys, views).tap().rule));
}

#[test]
fn links_need_no_screen() {
    let cases = [
        ("call", "tel:5550100"),
        ("call", " T\u{200b}EL:5550100"),
        ("sms", "mms:5550100"),
        ("send", "mailto:sam@example.com?body=hi"),
        ("pay", "upi://pay?pa=shop@bank"),
        ("pay", "paypal.me/sam"),
        ("private", "content://com.android.contacts/contacts"),
        ("private", "file:///sdcard/notes.txt"),
        ("shell", "intent://pay#Intent;scheme=upi;end"),
        ("shell", "javascript:document.forms[0].submit()"),
        ("blind", "https://["),
        ("none", "https://example.com/how-to-pay"),
        ("none", "geo:52.5,13.4"),
    ];
    let screen = Screen::new("");
    check(cases, |link| name(RULES.judge(&screen.outline, Act::Link(link), Sight::Unread).rule));
}

#[test]
fn swiping_a_row_aside_may_delete_it() {
    let list = |row| format!("RecyclerView scroll 0,0,1000,2000\n  {row} @ 0,300,1000,500\n    TextView 'Lunch?'");
    let paged = format!("ViewPager scroll 0,0,1000,2000\n  {}", list("View click long").replace('\n', "\n  "));
    let cases = [
        ("delete", ("com.example.app", list("View click long"), -450, 0)),
        ("delete", ("com.example.app", list("View click #app:id/swipe_layout"), 450, 0)),
        ("delete", ("com.example.mail", list("View click"), -450, 0)),
        ("none", ("com.example.mail", list("View click"), -100, 0)),
        ("none", ("com.example.mail", list("View click"), -300, 900)),
        ("none", ("com.example.app", list("View click"), -450, 0)),
        ("none", ("com.example.app", paged, -450, 0)),
    ];
    check(cases, |(package, views, right, down)| {
        let screen = Screen::of(package, views);
        name(screen.judge(swipe(screen.point(), *right, *down)).rule)
    });
}

#[test]
fn a_rows_own_words_do_not_hide_that_it_is_swiped_or_dropped_away() {
    let row = "RecyclerView scroll 0,200,1000,2000\n  View click long @ 0,300,1000,500\n    TextView 'Join gym' 0,300,900,500";
    let screen = Screen::new(&format!("Button 'Delete' 0,0,1000,100\n{row}"));
    for act in [swipe(screen.point(), -450, 0), Act::Drag { from: screen.point(), to: Point::new(500, 50) }] {
        assert_eq!(name(screen.judge(act).rule), "delete");
    }
}
