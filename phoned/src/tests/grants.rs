//! How far each of the owner's answers goes, and what the caller's own word adds.

use phoned_proto::v1::owner_service_server::OwnerService;

use super::*;

const DIALOG: [&str; 4] = ["Notes", "Frob 3 nitz?", "[Cancel]", "[OK]"];

impl Rig {
    async fn tap_with(&self, target: &str, effect: Rule) -> Result<TapResponse> {
        let (target, lease) = (Some(Target::from_word(target)), self.lease.clone());
        done(
            self.api.tap(self.request(TapRequest { target, lease, effect: effect.into(), ..Default::default() })).await,
        )
    }

    async fn allowed_controls(&self) -> Result<Vec<AllowedControl>> {
        done(self.api.list_allowed_controls(self.request(ListAllowedControlsRequest {})).await)
            .map(|list| list.controls)
    }
}

#[tokio::test(start_paused = true)]
async fn allowing_a_payment_for_the_task_covers_no_greater_sum() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let (paid, asked) = rig.answered(rig.tap("Pay now"), Answer::AllowForTask).await;
    assert!(paid.is_ok() && asked.facts.contains(&"“Allow for this task” covers up to $12.99 each time".to_owned()));
    for total in ["Total $12.99", "Total $4.25"] {
        rig.phone.state().rows[1] = total.into();
        rig.tap("Pay now").await.unwrap();
    }
    for total in ["Total $13.00", "Total €5.00", "Total unknown"] {
        rig.phone.state().rows[1] = total.into();
        let (paid, _) = rig.answered(rig.tap("Pay now"), Answer::Deny).await;
        assert_eq!(failure(paid), Some((Reason::PolicyDenied, false)), "{total}");
    }
    assert_eq!(rig.landed().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_rule_that_was_granted_in_advance_has_no_such_limit() {
    let rig = Rig::new(&["Checkout", "Total $9,999", "[Pay now]"], &[Rule::Pay]).await;
    rig.tap("Pay now").await.unwrap();
    assert_eq!(rig.landed(), ["tap Pay now"]);
}

#[tokio::test(start_paused = true)]
async fn a_declared_effect_adds_its_rule_and_takes_none_away() {
    let rig = Rig::new(&["Kettle", "$24.00", "[Add to cart]", "[Delete]"], &[Rule::Social]).await;
    let (tapped, asked) = rig.answered(rig.tap_with("Add to cart", Rule::Pay), Answer::AllowOnce).await;
    assert!(tapped.is_ok() && asked.facts[0] == "Amount: $24.00", "{asked:?}");
    assert_eq!(asked.target, Some([0, 400, 400, 600].into()));

    let (tapped, _) = rig.answered(rig.tap_with("Delete", Rule::Social), Answer::Deny).await;
    assert_eq!(tapped.unwrap_err().facts["rule"], "delete");
    assert_eq!(failure(rig.tap_with("Delete", Rule::Shell).await), Some((Reason::InvalidArgument, false)));
    assert_eq!(rig.landed(), ["tap Add to cart"]);
}

#[tokio::test(start_paused = true)]
async fn typing_with_a_declared_effect_asks_once() {
    let rig = Rig::new(&["Form", "{}"], &[]).await;
    let (lease, effect) = (rig.lease.clone(), Rule::Account.into());
    let request = TypeTextRequest { lease, text: "new name".into(), submit: true, effect, ..Default::default() };
    let (typed, _) = rig.answered(rig.api.type_text(rig.request(request)), Answer::AllowOnce).await;
    assert_eq!((failure(done(typed)), rig.landed()), (None, vec!["type new name".into(), "press enter".into()]));
}

#[tokio::test(start_paused = true)]
async fn a_control_that_is_always_allowed_outlasts_a_restart_until_it_is_withdrawn() {
    let rig = Rig::new(&DIALOG, &[]).await;
    let (tapped, asked) = rig.answered(rig.tap("OK"), Answer::AllowAlways).await;
    assert!(tapped.is_ok() && asked.offers_always);

    let mut rig = Rig::start(rig.folder.clone(), Fake::new()).await;
    rig.phone.show(&DIALOG);
    rig.lease = rig.acquire(AcquireLeaseRequest::default()).await.unwrap().id;
    rig.tap("OK").await.unwrap();
    assert!(!rig.answered(rig.tap_with("OK", Rule::Pay), Answer::Deny).await.1.offers_always);
    rig.phone.state().rows[1] = "Quux the rest?".into();
    assert!(rig.answered(rig.tap("OK"), Answer::Deny).await.0.is_err());

    let owner = rig.as_owner();
    assert_eq!(failure(rig.allowed_controls().await), Some((Reason::Forbidden, false)));
    let [control] = &owner.allowed_controls().await.unwrap()[..] else { panic!() };
    assert_eq!((control.package.as_str(), control.label.as_str()), ("com.example.app", "OK"));
    let withdraw =
        || owner.api.withdraw_allowed_control(owner.request(WithdrawAllowedControlRequest { id: control.id }));
    assert_eq!(failure(done(withdraw().await)), None);
    assert_eq!(failure(done(withdraw().await)), Some((Reason::NotFound, false)));
    rig.phone.show(&DIALOG);
    assert!(rig.answered(rig.tap("OK"), Answer::Deny).await.0.is_err());
    assert_eq!(rig.landed(), ["tap OK"]);
}

#[tokio::test(start_paused = true)]
async fn always_is_neither_offered_nor_taken_for_a_payment() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    assert!(!rig.answered(rig.tap("Pay now"), Answer::AllowAlways).await.1.offers_always);
    assert_eq!(rig.as_owner().allowed_controls().await, Ok(Vec::new()));
    assert!(rig.answered(rig.tap("Pay now"), Answer::Deny).await.0.is_err());
}

#[tokio::test(start_paused = true)]
async fn allowing_an_unknown_control_covers_no_greater_price() {
    for answer in [Answer::AllowForTask, Answer::AllowAlways] {
        let rig = Rig::new(&["Plans", "Frob $5", "[Zorvat]"], &[]).await;
        assert!(rig.answered(rig.tap("Zorvat"), answer).await.0.is_ok());
        rig.tap("Zorvat").await.unwrap();
        rig.phone.state().rows[1] = "Frob $900, or $50".into();
        assert!(rig.answered(rig.tap("Zorvat"), Answer::Deny).await.0.is_err());
    }
}
