//! An agent's own question: where it shows, who gets the answer, and the phone meanwhile.

use super::*;

impl Rig {
    fn ask(&self, text: &str, yields: bool) -> tokio::task::JoinHandle<Result<Vec<String>>> {
        let (rig, lease) = (self.clone(), self.lease.clone());
        let request = TellOwnerRequest { lease, text: text.into(), wait_seconds: 300, yields };
        tokio::spawn(async move {
            let reply = done(rig.api.tell_owner(rig.request(request)).await)?;
            Ok(reply.owner_messages.into_iter().map(|message| message.text).collect())
        })
    }

    /// Its agent, its message and its question, once it says `message`.
    async fn banner_saying(&self, message: &str) -> phoned_wire::owner::Banner {
        until(|| self.phone.state().overlay.banner.clone().filter(|banner| banner.message == message)).await
    }

    async fn with_lease(mut self) -> Self {
        self.lease = self.acquire(AcquireLeaseRequest::default()).await.unwrap().id;
        self
    }
}

#[tokio::test(start_paused = true)]
async fn an_answered_question_leaves_the_banner_and_the_list() {
    for is_afar in [false, true] {
        let rig = Rig::new(&["Home"], &[]).await;
        let asking = rig.ask("Which one?", false);
        rig.banner_saying("Which one?").await;
        let shown = rig.waiting().await;
        if is_afar {
            rig.answer_from_afar(&shown.id, v1::Answer::Reply, "blue").await.unwrap()
        } else {
            rig.talk("blue")
        }
        assert_eq!(asking.await.unwrap().unwrap(), ["blue"]);
        rig.banner_saying("").await;
        assert_eq!(
            failure(rig.answer_from_afar(&shown.id, v1::Answer::Reply, "red").await),
            Some((Reason::NotFound, false))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_that_yields_lets_a_waiter_in_and_its_answer_still_reaches_it() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    rig.answered(rig.tap("Pay now"), Answer::AllowForTask).await.0.unwrap();
    let asking = rig.ask("Another?", true);
    let question = rig.banner_saying("Another?").await.question;
    sleep(SECOND * 100).await;

    let other = rig.named("other").with_lease().await;
    assert_eq!(failure(rig.tap("Pay now").await), Some((Reason::LeaseLost, false)));
    let others_question = other.ask("May I delete it?", false);
    rig.banner_saying("May I delete it?").await;
    sleep(SECOND * 150).await;
    // The owner had opened Talk before the phone changed hands.
    rig.phone.owner(OwnerAct::Talk { text: "yes".into(), question, background: false });
    assert_eq!(asking.await.unwrap().unwrap(), ["yes"]);
    assert!(!others_question.is_finished());
    rig.phone.owner(OwnerAct::Talk { text: "yes".into(), question, background: false });
    assert!(others_question.await.unwrap().unwrap()[0].starts_with("(in reply to an earlier question"));

    done(rig.api.release_lease(other.request(ReleaseLeaseRequest::default())).await).unwrap();
    rig.with_lease().await.tap("Pay now").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn its_question_comes_back_to_a_free_phone_and_ends_with_its_call_or_at_stop() {
    let rig = Rig::new(&["Home"], &[]).await;
    let asking = rig.ask("Which one?", true);
    rig.waiting().await;
    let other = rig.named("other").with_lease().await;
    rig.banner_saying("").await;
    done(rig.api.release_lease(other.request(ReleaseLeaseRequest::default())).await).unwrap();
    assert_eq!(rig.banner_saying("Which one?").await.agent, "agent");
    asking.abort();
    until(|| (rig.phone.state().overlay.banner.is_none() && rig.api.control.approvals().is_empty()).then_some(()))
        .await;

    let asking = rig.clone().with_lease().await.ask("Which one?", true);
    rig.waiting().await;
    rig.phone.owner(OwnerAct::Stop {});
    assert_eq!(failure(asking.await.unwrap()), Some((Reason::OwnerBusy, false)));
}

#[tokio::test(start_paused = true)]
async fn a_question_with_no_lease_stays_off_the_phone_and_its_answer_from_the_driver() {
    let rig = Rig::new(&["Home", "[Open]"], &[]).await;
    let asking = rig.named("reader").ask("Which one?", true);
    let shown = rig.waiting().await;
    assert_eq!(rig.banner_saying("").await.agent, "agent");
    rig.answer_from_afar(&shown.id, v1::Answer::Reply, "blue").await.unwrap();
    assert_eq!(asking.await.unwrap().unwrap(), ["blue"]);
    rig.tap("Open").await.unwrap();
}
