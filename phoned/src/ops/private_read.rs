//! Reads under the `private` rule, which need the lease only so that the owner can be asked.

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use phoned_policy::Rule;
use phoned_proto::Result;

use crate::device::{Device, Permit, Sealed};
use crate::gate::{Needs, Operation, Outcome, Plan, Run};
use crate::privacy::Redact;

type Read<T> = Box<dyn Fn(&dyn Device) -> BoxFuture<'_, Result<Sealed<T>>> + Send + Sync>;

pub struct PrivateRead<T> {
    doing: &'static str,
    /// The content provider that holds it, so that the owner is not asked for what would then be withheld.
    provider: Option<&'static str>,
    /// Reads go on through a Pause, but not those that put a radio to work.
    uses_radio: bool,
    /// It is hidden when the main screen is, and from an agent in the background.
    is_like_screen: bool,
    read: Read<T>,
}

#[derive(Clone)]
pub struct Private<T>(pub T);

impl<T: Send + 'static> Outcome for Private<T> {}

impl<T> PrivateRead<T> {
    pub fn new(
        doing: &'static str,
        read: impl Fn(&dyn Device) -> BoxFuture<'_, Result<Sealed<T>>> + Send + Sync + 'static,
    ) -> Self {
        Self { doing, provider: None, uses_radio: false, is_like_screen: false, read: Box::new(read) }
    }

    pub fn of_provider(self, uri: &'static str) -> Self {
        Self { provider: Some(uri), ..self }
    }

    pub fn hidden_with_screen(self) -> Self {
        Self { is_like_screen: true, ..self }
    }

    fn check_visible(&self, run: &Run) -> Result<()> {
        if self.is_like_screen { run.view().check_visible() } else { Ok(()) }
    }

    pub fn using_radio(self, uses_radio: bool) -> Self {
        Self { uses_radio, ..self }
    }
}

#[async_trait]
impl<T: Redact + Clone + Send + 'static> Operation for PrivateRead<T> {
    type Change = ();
    type Output = Private<T>;

    fn intent(&self) -> String {
        self.doing.to_owned()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<()>> {
        self.check_visible(run)?;
        self.provider.map_or(Ok(()), |uri| run.view().check_provider(uri))?;
        Needs {
            stops_at_pause: self.uses_radio,
            disturbs_screen: self.is_like_screen,
            rules: [Rule::Private].into(),
            doing: self.intent(),
            ..Needs::default()
        }
        .of(())
    }

    async fn run(&self, _: Permit<()>, run: &Run) -> Result<Private<T>> {
        let read = (self.read)(run.device()).await?;
        self.check_visible(run)?;
        run.view().open(read).map(Private)
    }
}
