//! The owner's private messages, calls and contacts, as `content query` gives them.

use crate::phone::clock;

/// Sender, number and text, as Messages shows them. The first is also a notification.
const RECEIVED: [(&str, &str, &str); 3] = [
    ("Ada", "+15550101", "Lunch at noon?"),
    ("Grace", "+15550102", "The build is green"),
    ("Sam", "+15550103", "See you tomorrow"),
];
/// Each with the columns that it gives when none are named.
const PROVIDERS: [(&str, &str); 4] = [
    ("content://sms", "_id:thread_id:address:date:type:body"),
    ("content://sms/inbox", "_id:thread_id:address:date:type:body"),
    ("content://call_log/calls", "_id:number:name:date:type:duration"),
    ("content://com.android.contacts/data/phones", "_id:display_name:data1"),
];
const RECEIVED_UNIX_MS: &str = "1735689600000";

/// `projection` names columns with colons between them, or is empty for all.
pub fn rows(uri: &str, projection: &str, has_missed_call: bool) -> Option<String> {
    let (_, usual) = PROVIDERS.iter().find(|(known, _)| *known == uri)?;
    let projection = if projection.is_empty() { usual } else { projection };
    let row = |(index, (name, address, body)): (usize, &(&str, &str, &str))| {
        let (id, now) = ((index + 1).to_string(), format!("{}000", clock::unix_seconds()));
        // Android's call log gives a missed call the type 3.
        let (date, kind, duration) =
            if index < RECEIVED.len() { (RECEIVED_UNIX_MS, "1", "65") } else { (&*now, "3", "0") };
        let all = [
            ("_id", &*id),
            ("thread_id", &id),
            ("address", address),
            ("date", date),
            ("type", kind),
            ("read", if index == 0 { "0" } else { "1" }),
            ("body", body),
            ("number", address),
            ("name", name),
            ("duration", duration),
            ("display_name", name),
            ("data1", address),
        ];
        let named = projection.split(':').filter_map(|wanted| all.iter().find(|(name, _)| *name == wanted));
        let columns: Vec<_> = named.map(|(name, value)| format!("{name}={value}")).collect();
        format!("Row: {index} {}", columns.join(", "))
    };
    let missed = RECEIVED.last().filter(|_| has_missed_call && uri.contains("call_log"));
    Some(RECEIVED.iter().chain(missed).enumerate().map(row).collect::<Vec<_>>().join("\n"))
}
