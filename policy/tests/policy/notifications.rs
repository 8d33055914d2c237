use phoned_policy::{FactKind, Rule, Rules};

#[test]
fn an_action_is_judged_by_its_name_and_by_what_it_answers() {
    let (rules, chat) = (Rules::built_in(), ["Ada", "Are you free at six?"]);
    let request = ["Sam requests $20.00", "Pay Sam $20.00?"];
    let cases = [
        (chat, "Mark as read", None),
        (chat, "Mute", None),
        (["Ada", "Delete your account and pay $500 now?"], "Mark as read", None),
        (["Alarm", "07:00"], "Snooze", Some(Rule::Unsure)),
        (request, "Decline", Some(Rule::Unsure)),
        (chat, "No", Some(Rule::Unsure)),
        (["Song", "Artist"], "Pause", None),
        (["Ada", "Minutes of the meeting"], "Delete", Some(Rule::Delete)),
        (chat, "Löschen", Some(Rule::Delete)),
        (chat, "Like", Some(Rule::Social)),
        (chat, "Block", Some(Rule::Account)),
        (["Missed call", "Ada"], "Call back", Some(Rule::Send)),
        (request, "Pay", Some(Rule::Pay)),
        (request, "Yes", Some(Rule::Pay)),
        (chat, "Frobnicate", Some(Rule::Unsure)),
        (chat, "", Some(Rule::Unsure)),
    ];
    let judged =
        cases.map(|(said, action, _)| (said, action, rules.judge_notification_action("a.b", said, action).rule));
    assert_eq!(judged, cases);
    for action in ["Yes", "Yes, it's me", "Approve", "OK", "Allow", "Confirm", "Continue"] {
        let verdict = rules.judge_notification_action("a.b", ["Are you trying to sign in?", "Windows, Lagos"], action);
        assert!(verdict.rule.is_some() && verdict.forbidden.is_some(), "{action}");
    }
    let facts = rules.judge_notification_action("a.b", request, "Pay").facts;
    assert!(facts.iter().any(|fact| fact.kind == FactKind::Amount && fact.text == "$20.00"), "{facts:?}");
}
