use phoned_proto::v1::owner_service_server::OwnerService;

use super::*;
use crate::store::Access;

/// Until this is dropped, the file cannot be replaced, as on a full disk.
struct Unwritable(std::path::PathBuf);

impl Unwritable {
    fn new(rig: &Rig, name: &str) -> Self {
        let path = rig.api.home.state(name);
        std::fs::rename(&path, path.with_extension("kept")).unwrap();
        std::fs::create_dir(&path).unwrap();
        Self(path)
    }
}

impl Drop for Unwritable {
    fn drop(&mut self) {
        std::fs::remove_dir(&self.0).unwrap();
        std::fs::rename(self.0.with_extension("kept"), &self.0).unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_revocation_that_cannot_be_stored_says_so_and_can_be_repeated() {
    let owner = Rig::new(&CHECKOUT, &[]).await.as_owner();
    let token = owner.api.tokens.create(Principal::new("laptop", Access::Drive)).unwrap();
    let revoke =
        async || done(owner.api.revoke_token(owner.request(RevokeTokenRequest { name: "laptop".into() })).await);
    let full = Unwritable::new(&owner, "tokens.json");
    assert!(revoke().await.unwrap_err().message.contains("would work again after a restart"));
    assert_eq!((owner.api.tokens.identify(&token).is_some(), owner.api.tokens.list().len()), (false, 1));
    drop(full);
    revoke().await.unwrap();
    let tokens = Rig::start(owner.folder.clone(), Fake::new()).await.api.tokens;
    assert_eq!((tokens.identify(&token).is_some(), tokens.list().len()), (false, 0));
}

#[tokio::test(start_paused = true)]
async fn the_phone_keeps_a_message_until_the_daemon_has_stored_it() {
    let rig = Rig::new(&CHECKOUT, &[]).await;
    let full = Unwritable::new(&rig, "daemon.json");
    rig.talk("not lost");
    until(|| rig.journal().contains(&"talked to agent on the phone".to_owned()).then_some(())).await;
    assert!(rig.api.control.save().await.is_err());
    sleep(5 * SECOND).await;
    assert_eq!((rig.read().await.owner_messages.len(), rig.phone.state().outbox.len()), (1, 1));
    drop(full);
    until(|| rig.phone.state().outbox.is_empty().then_some(())).await;
    assert_eq!(Rig::start(rig.folder.clone(), rig.phone.clone()).await.read().await.owner_messages[0].text, "not lost");
}

#[tokio::test(start_paused = true)]
async fn a_resume_that_cannot_be_stored_says_so() {
    let owner = Rig::new(&CHECKOUT, &[]).await.as_owner();
    let resume = async || done(owner.api.resume(owner.request(ResumeRequest {})).await);
    done(owner.api.pause(owner.request(PauseRequest {})).await).unwrap();
    let full = Unwritable::new(&owner, "daemon.json");
    assert!(resume().await.unwrap_err().message.contains("a restart would undo that"));
    drop(full);
    resume().await.unwrap();
    assert!(!Rig::start(owner.folder.clone(), Fake::new()).await.api.control.is_paused());
}
