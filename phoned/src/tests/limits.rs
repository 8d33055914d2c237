//! A token's limits, its expiry, and the receipts of what it does.

use phoned_proto::v1::owner_service_server::OwnerService;

use super::*;

impl Rig {
    /// The lease passes to an agent whose token has `rules`, within `limits`. Also gives the token's secret.
    async fn limited(rows: &[&str], rules: &[Rule], limits: GrantLimits) -> (Self, String) {
        let (folder, phone) = (tempfile::tempdir().unwrap(), Fake::new());
        std::fs::write(folder.path().join("config.toml"), "countdown = 0\nallow = ['delete']").unwrap();
        phone.show(rows);
        let rig = Self::start(Arc::new(folder), phone).await;
        let allow = rules.iter().map(|rule| (*rule).into()).collect();
        let token = Some(Token { name: "shopper".into(), allow, limits: Some(limits), ..Default::default() });
        let made = done(rig.api.create_token(rig.as_owner().request(CreateTokenRequest { token })).await).unwrap();
        (rig.with_token(&made.secret, rules).await, made.secret)
    }

    async fn with_token(mut self, secret: &str, rules: &[Rule]) -> Self {
        self.token = self.api.tokens.identify(secret).unwrap();
        let allow = rules.iter().map(|rule| (*rule).into()).chain([Rule::Delete.into()]).collect();
        self.lease = self.acquire(AcquireLeaseRequest { allow, ..Default::default() }).await.unwrap().id;
        self
    }

    async fn capped() -> (Self, String) {
        Self::limited(&CHECKOUT, &[Rule::Pay], GrantLimits { max_amount: "$20".into(), ..Default::default() }).await
    }

    async fn pay(&self, total: &str) -> Result<TapResponse> {
        self.phone.state().rows[1] = format!("Total {total}");
        self.tap("Pay now").await
    }

    /// Why the owner was asked.
    async fn denied(&self, total: &str) -> String {
        let (paid, asked) = self.answered(self.pay(total), Answer::Deny).await;
        assert_eq!(failure(paid), Some((Reason::PolicyDenied, false)));
        asked.facts.concat()
    }

    async fn spent(&self) -> Vec<String> {
        done(self.api.list_tokens(self.as_owner().request(ListTokensRequest {})).await).unwrap().tokens.remove(0).spent
    }
}

#[tokio::test(start_paused = true)]
async fn a_cap_adds_payments_up_and_asks_past_it_in_another_currency_and_for_an_unread_sum() {
    let (rig, secret) = Rig::capped().await;
    for (total, why) in [("$9,999", "would make $9999"), ("€1.00", "another currency"), ("unknown", "cannot be read")]
    {
        assert!(rig.denied(total).await.contains(why), "{total}");
    }
    rig.pay("$12.99").await.unwrap();
    assert!(rig.denied("$7.02").await.contains("this token may pay $20 a day, and this would make $20.01"));

    let rig = Rig::start(rig.folder.clone(), Fake::new()).await;
    rig.phone.show(&CHECKOUT);
    let rig = rig.with_token(&secret, &[Rule::Pay]).await;
    rig.denied("$7.02").await;
    rig.pay("$7.01").await.unwrap();
    assert_eq!(rig.spent().await, ["$20"]);
    let receipt = |sum| format!("pay {sum} in com.example.app, allowed by the token's grant");
    assert_eq!(rig.receipts(), [receipt("$12.99"), receipt("$7.01")]);
}

#[tokio::test(start_paused = true)]
async fn no_answer_lifts_a_cap_and_what_the_owner_approves_counts() {
    let (rig, _) = Rig::capped().await;
    rig.answered(rig.pay("$50.00"), Answer::AllowForTask).await.0.unwrap();
    rig.denied("$1.00").await;
    assert_eq!(rig.spent().await, ["$50"]);
    assert_eq!(rig.receipts(), ["pay $50.00 in com.example.app, allowed by the owner, on the phone"]);
}

#[tokio::test(start_paused = true)]
async fn a_payment_that_cannot_be_counted_is_not_made() {
    let (rig, _) = Rig::capped().await;
    std::fs::create_dir(rig.api.home.state("spent.json")).unwrap();
    assert_eq!(failure(rig.pay("$5.00").await), Some((Reason::Internal, false)));
    assert!(rig.landed().is_empty() && rig.receipts().is_empty() && rig.spent().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_repeat_of_a_request_is_counted_once() {
    let (rig, _) = Rig::capped().await;
    for _ in 0..2 {
        rig.tap_once("Pay now", "once").await.unwrap();
    }
    assert_eq!((rig.landed().len(), rig.receipts().len(), rig.spent().await), (1, 1, vec!["$12.99".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn a_limit_on_apps_holds_for_the_configs_rules_too() {
    for (app, is_asked) in [("com.example.app", false), ("com.example.other", true)] {
        let (rig, _) =
            Rig::limited(&["Notes", "[Delete]"], &[], GrantLimits { apps: vec![app.into()], ..Default::default() })
                .await;
        assert_eq!(rig.tap("Delete").await.is_err(), is_asked);
        assert_eq!(
            rig.receipts(),
            Vec::from_iter((!is_asked).then_some("delete in com.example.app, allowed by the config's grant"))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn limits_that_would_hold_nothing_are_refused() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let capped = |sum: &str| Some(GrantLimits { max_amount: sum.into(), ..Default::default() });
    for token in [
        Token { limits: capped("20"), ..Default::default() },
        Token { limits: capped("$20"), access: Access::Owner.into(), ..Default::default() },
        Token { expires: "2020-01-01T00:00:00Z".into(), ..Default::default() },
        Token { expires: "12h".into(), ..Default::default() },
    ] {
        let request = CreateTokenRequest { token: Some(Token { name: "a".into(), ..token }) };
        assert_eq!(
            failure(done(rig.api.create_token(rig.as_owner().request(request)).await)),
            Some((Reason::InvalidArgument, false))
        );
    }
}
