//! An approval is void when its facts change, so they must change with what matters and with nothing else.

use phoned_policy::{Act, Verdict};

use crate::screen::Screen;
use crate::taps::CHAT;

fn listed(verdict: Verdict) -> String {
    verdict.facts.iter().map(|fact| format!("{}: {}", fact.kind.name(), fact.text)).collect::<Vec<_>>().join("; ")
}

fn facts(views: &str) -> String {
    listed(Screen::new(views).tap())
}

#[test]
fn a_payment_shows_its_sum_and_payee() {
    let checkout = "TextView 'Shop'\nTextView 'Offer ends in 04:59'\nTextView 'Hats from $3'\nTextView 'Total'\nTextView '$12.99'\nButton @ 'Pay now'";
    assert_eq!(facts(checkout), "amount: $12.99");
    assert_eq!(facts(&checkout.replace("04:59", "04:58").replace("$3", "$4")), facts(checkout));
    assert_eq!(facts(&checkout.replace("12.99", "129.90")), "amount: $129.90");
    assert_eq!(
        facts("TextView 'R$ 75,00'\nTextView 'Para Marina'\nButton @ 'Transferir'"),
        "amount: R$ 75,00; recipient: Marina"
    );
    assert_eq!(
        facts("EditText 'DE02 1203' ?'IBAN'\nEditText '40,00' ?'Betrag'\nButton @ 'Überweisen'"),
        "amount: 40,00; recipient: DE02 1203"
    );
    assert!(
        !facts("EditText '4242424242424242' ?'Card number'\nEditText password '123'\nButton @ 'Pay $5'").contains("42")
    );
}

#[test]
fn typing_and_sending_have_the_same_recipient() {
    let chat = CHAT.replace("~'Send'", "@ ~'Send'");
    assert_eq!(facts(&chat), "recipient: Priya; draft: On my way");
    assert_eq!(
        listed(Screen::new(&chat.replace("'On my way'", "")).judge(Act::Type { field: None })),
        "recipient: Priya"
    );
    assert_eq!(facts(&chat.replace("See you at six", "To be honest, shall I send it?")), facts(&chat));
    assert_eq!(facts(&chat.replace("Priya", "Boss")), "recipient: Boss; draft: On my way");

    let mail = "TextView 'Compose'\nButton @ 'Send'\nTextView 'To' 0,300,100,400\nButton 'sam@example.com' 100,300,500,400\n\
                EditText 500,300,1000,400 #app:id/to\nEditText 'Hi' ?'Subject'\nEditText focus 'Hello' 0,700,1000,1500";
    assert_eq!(facts(mail), "recipient: sam@example.com; draft: Hello");
    assert_eq!(listed(Screen::new(mail).judge(Act::Type { field: None })), facts(mail));
}

#[test]
fn the_whole_draft_counts() {
    let chat = |end: &str| CHAT.replace("~'Send'", "@ ~'Send'").replace("On my way", &("word ".repeat(500) + end));
    assert_ne!(facts(&chat("yes")), facts(&chat("no")));
}

#[test]
fn a_dialog_shows_its_question() {
    let verdict =
        Screen::dialog("com.example.app", "TextView 'Delete 3 photos?'\nButton 'Cancel'\nButton @ 'OK'").tap();
    assert_eq!(verdict.subject, "OK");
    assert_eq!(listed(verdict), "question: Delete 3 photos?");
}

#[test]
fn a_button_in_a_row_is_for_that_row() {
    let list = "RecyclerView scroll 0,0,1000,2000\n  View 0,500,1000,600\n    TextView 'Ana' 0,500,500,600\n    Button @ 'Send' 700,500,1000,600";
    assert_eq!(facts(list), "recipient: Ana");
}

#[test]
fn goods_are_named_only_if_they_add_up_to_the_total() {
    let bill = |lines: &str| facts(&format!("TextView 'Your cart'\n{lines}\nTextView 'Total $30.00'\nButton @ 'Pay'"));
    let cases = [
        (
            "TextView 'Kettle $24.00'\nTextView 'Delivery'\nTextView '$6.00'",
            "; item: Kettle $24.00; item: Delivery $6.00",
        ),
        (
            "TextView 'Hats from $3'\nTextView 'Mug $15.00'\nTextView 'Cup $15.00'",
            "; item: Mug $15.00; item: Cup $15.00",
        ),
        (
            "TextView 'Lamp $35.00'\nTextView 'Subtotal $35.00'\nTextView 'Coupon -$5.00'",
            "; item: Lamp $35.00; item: Coupon -$5.00",
        ),
        ("TextView 'You may also like: Lamp $31.50'\nTextView 'Total savings $2.00'", ""),
    ];
    for (lines, items) in cases {
        assert_eq!(bill(lines), format!("amount: $30.00{items}"));
    }
}

#[test]
fn a_sum_is_the_amount_only_where_the_screen_makes_that_plain() {
    assert_eq!(facts("TextView 'Small $4'\nTextView 'Large $6'\nButton @ 'Pay'"), "price: $6; price: $4");
    assert_eq!(facts("TextView 'Balance: $900'\nButton @ 'Pay'"), "price: $900");
    assert_eq!(facts("EditText '94110' ?'Postal code'\nEditText '2' ?'Quantity'\nButton @ 'Pay $5'"), "amount: $5");
}

#[test]
fn a_heading_is_the_recipient_only_in_a_chat() {
    let chat = CHAT.replace("~'Send'", "@ ~'Send'");
    for views in [chat.replace("Priya", "New message"), chat.replace("?'Message'", "?'Add a comment'")] {
        assert_eq!(facts(&views), "draft: On my way");
    }
    let mail = "TextView 'Send Message'\nButton @ 'Send'\nEditText 'Hello' 0,700,1000,1500 #app:id/body";
    assert_eq!(facts(mail), "draft: Hello");
    assert_eq!(facts("TextView 'To be delivered on Monday'\nButton @ 'Pay $5'"), "amount: $5");
    // It still ties the approval to its page.
    assert_eq!(Screen::new(&chat.replace("Priya", "Home")).tap().heading, "Home");
}

#[test]
fn a_lesser_sum_never_passes_for_the_amount() {
    let cases = [
        ("TextView 'Total $120.00 (incl. $20.00 VAT)'", "amount: $120.00"),
        ("TextView 'Total $120.00 $90.00'", "price: $120.00; price: $90.00"),
        ("TextView 'Total $5k'", "amount: $5k"),
        ("TextView 'Total 12 x $20.00'", "price: $20.00"),
        ("TextView 'Total $0.00'\nTextView 'Then $99.99 per year'", "price: $99.99; price: $0.00"),
        ("TextView 'To Sam Lee'\nEditText '900'\nTextView 'Fee $1.00'", "price: $1.00; draft: 900; recipient: Sam Lee"),
        ("TextView 'You save $5'", "price: $5"),
        ("TextView 'Balance'\nTextView '$4,210.55'", "price: $4,210.55"),
        ("EditText '5000' ?'0'\nTextView 'Frob $1.00'", "price: $1.00; draft: 5000"),
    ];
    for (above, expected) in cases {
        assert_eq!(facts(&format!("{above}\nButton @ 'Pay now'")), expected);
    }
}
