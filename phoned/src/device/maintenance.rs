//! How the phone is reached: status, setup, the doctor's checks and the self-test's probes.

use async_trait::async_trait;
use phoned_proto::Result;
use phoned_proto::v1::{Capability, Channel, DiagnoseResponse, GetDeviceResponse, GetStatusResponse};
use phoned_wire::Tree;
use phoned_wire::doctor::ResumeButton;
use tokio::sync::watch;

use super::{Permit, Sealed};

pub const RESTART: &str = "`phonectl stop-daemon`; the next command starts it again";

#[async_trait]
pub trait Maintenance {
    /// The parts of the status that concern the links to the phone.
    async fn status(&self) -> Sealed<GetStatusResponse>;
    async fn facts(&self) -> Result<Sealed<GetDeviceResponse>>;
    /// Which ways to the phone work.
    async fn channels(&self) -> Sealed<Vec<Capability>>;
    async fn diagnose(&self, client_version: &str) -> Sealed<DiagnoseResponse>;

    /// Puts on the phone what the daemon needs there, and gives a line for each step. It is safe to run at any time.
    async fn set_up(&self, permit: Permit<Setup>) -> Result<Sealed<Vec<String>>>;
    /// Takes all of that off again. It gives a line for each step that was done, also when a later one failed.
    async fn undo_setup(&self, permit: Permit<Setup>) -> (Sealed<Vec<String>>, Result<()>);
    /// Diagnoses, mends what is fixable, and diagnoses again.
    async fn mend(&self, permit: Permit<Setup>, client_version: &str) -> Sealed<DiagnoseResponse>;

    async fn test_rig(&self) -> Result<Box<dyn TestRig>>;

    /// Lets another daemon have the phone at once.
    async fn disconnect(&self);
}

#[derive(Clone, Copy)]
pub struct Setup {
    /// Only the owner may undo their own switching off.
    pub is_owner: bool,
    /// Whether the notification listener is to be on. `None` leaves it as it is.
    pub listens: Option<bool>,
}

/// Each channel by itself, for the self-test to time.
#[async_trait]
pub trait TestRig: Send + Sync {
    /// Why the channel cannot be tested, if it cannot.
    fn missing(&self, channel: Channel) -> Option<&'static str>;
    fn has_input_connection(&self) -> bool;
    async fn read(&self, channel: Channel) -> Result<Sealed<Tree>>;
    /// Signalled when that channel, and no other, says that the screen changed.
    fn changes(&self, channel: Channel) -> watch::Receiver<()>;
    async fn run_empty_command(&self) -> Result<()>;
    async fn resume_button(&self) -> Result<ResumeButton>;
    /// Closes the test screen.
    async fn close(&self);
}
