//! Typing and writing over what the owner wrote.

use super::*;

fn note() -> String {
    "Remember the milk. ".repeat(20)
}

async fn with_field(text: &str, hint: &'static str) -> Rig {
    let rig = Rig::new(&["Notes", &format!("{{{text}}}")], &[]).await;
    rig.phone.state().hint = hint;
    rig
}

#[tokio::test(start_paused = true)]
async fn replacing_a_long_text_of_the_owners_needs_delete() {
    let rig = with_field(&note(), "").await;
    // Adding to it does not make it the agent's.
    rig.type_text("And eggs.", true).await.unwrap();
    rig.type_text(&format!("{}And eggs. And tea.", note()), false).await.unwrap();
    for text in ["buy milk", ""] {
        let (typed, asked) = rig.answered(rig.type_text(text, false), Answer::Deny).await;
        assert_eq!(typed.unwrap_err().facts["rule"], "delete");
        assert!(asked.facts[1].starts_with("It replaces these 398 characters: Remember"), "{asked:?}");
    }
    assert!(rig.answered(rig.type_text("buy milk", false), Answer::AllowOnce).await.0.is_ok());
    assert_eq!(rig.phone.state().rows[1], "{buy milk}");
}

#[tokio::test(start_paused = true)]
async fn a_short_text_a_query_and_the_agents_own_are_replaced_freely() {
    with_field(&note(), "Search or type URL").await.type_text("kettle", false).await.unwrap();
    let rig = with_field("Ada Lovelace", "").await;
    rig.type_text(&note(), false).await.unwrap();
    rig.type_text("And eggs.", true).await.unwrap();
    rig.type_text("never mind", false).await.unwrap();
    assert_eq!(rig.phone.state().rows[1], "{never mind}");
}

#[tokio::test(start_paused = true)]
async fn an_approval_is_void_once_the_owner_has_written_more() {
    let rig = with_field(&note(), "").await;
    let owner = rig.answer(Answer::AllowOnce, || rig.phone.state().rows[1] = format!("{{{} And my PIN.}}", note()));
    let (typed, ()) = tokio::join!(rig.type_text("buy milk", false), owner);
    assert_eq!((failure(typed), rig.landed()), (Some((Reason::PolicyDenied, false)), vec![]));
}

#[tokio::test(start_paused = true)]
async fn backspace_in_a_long_text_of_the_owners_needs_delete() {
    let rig = with_field(&note(), "").await;
    let (ran, _) = rig.answered(rig.shell("input keyevent 67 67 67", ""), Answer::Deny).await;
    assert_eq!((failure(ran), rig.landed()), (Some((Reason::PolicyDenied, false)), vec![]));
    with_field("Ada", "").await.shell("input keyevent 67", "").await.unwrap();
}
