//! The owner's private messages, as `content://sms` and `dumpsys notification` give them.

use crate::phone::Phone;

const MESSAGES: &str = "com.example.messages";
/// Sender, number and text, as Messages shows them. The first is also a notification.
const RECEIVED: [(&str, &str, &str); 3] = [
    ("Ada", "+15550101", "Lunch at noon?"),
    ("Grace", "+15550102", "The build is green"),
    ("Sam", "+15550103", "See you tomorrow"),
];
const RECEIVED_UNIX_MS: &str = "1735689600000";

/// `projection` names columns with colons between them, or is empty for all.
pub fn sms_rows(projection: &str) -> String {
    let row = |(index, (_, address, body)): (usize, &(&str, &str, &str))| {
        let id = (index + 1).to_string();
        let all = [
            ("_id", &*id),
            ("thread_id", &id),
            ("address", address),
            ("date", RECEIVED_UNIX_MS),
            ("type", "1"),
            ("body", body),
        ];
        let named = projection.split(':').filter_map(|wanted| all.iter().find(|(name, _)| *name == wanted));
        let columns: Vec<_> = if projection.is_empty() { all.iter().collect() } else { named.collect() };
        let columns: Vec<_> = columns.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("Row: {index} {}", columns.join(", "))
    };
    RECEIVED.iter().enumerate().map(row).collect::<Vec<_>>().join("\n")
}

pub fn notifications(phone: &Phone, redacted: bool) -> String {
    let [(title, _, text), ..] = RECEIVED;
    let [title, text] =
        [title, text].map(|text| if redacted { format!("[length={}]", text.len()) } else { format!("({text})") });
    format!(
        "Current Notification Manager state:\n  Notification List:\n    \
         NotificationRecord(0x0a1b2c3d: pkg={MESSAGES} user=UserHandle{{0}} id=1 tag=null importance=4 \
         key=0|{MESSAGES}|1|null|10104)\n      extras={{\n        android.title=String {title}\n        \
         android.text=String {text}\n      }}\n  mScreenOn={}",
        phone.screen_on
    )
}
