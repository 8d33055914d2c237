//! The phones that the console shows, and its connection to each.

use std::sync::Arc;

use futures_util::future::join_all;
use phoned_proto::client::{Address, Client, Phones, variable};
use phoned_proto::text::one_line;
use phoned_proto::v1::ListApprovalsRequest;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::OnceCell;

use crate::cli::Cli;
use crate::output::Output;
use crate::{confirm, phones, status};

/// The name on the phone's mark while the page shows its screen.
const AGENT: &str = "console";

pub struct Phone {
    pub name: String,
    address: Address,
    /// Once it has connected, it reconnects by itself.
    client: OnceCell<Client>,
}

impl Phone {
    pub async fn client(&self) -> Result<&Client> {
        self.client.get_or_try_init(|| Client::connect(&self.address, AGENT)).await
    }

    /// A phone that cannot be reached now passes, and the page says so.
    async fn check_is_owners(&self) -> Result<()> {
        let listing = async { Ok(self.client().await?.approvals().list_approvals(ListApprovalsRequest {}).await?) };
        match status::in_time(listing).await {
            Err(error) if error.reason != Reason::DaemonUnreachable => Err(error),
            _ => Ok(()),
        }
    }
}

/// The phone that was chosen, or else every one for which this client has the owner's token.
pub async fn phones(cli: &Cli, out: Output) -> Result<Vec<Arc<Phone>>> {
    let (named, chosen) = (cli.phone.clone().or(variable("PHONED_PHONE")), Address::choose(cli.phone.as_deref())?);
    let mut known = phones::all(Address::local()?)?;
    if named.is_some() || variable("PHONED_URL").is_some() || known.is_empty() {
        let unnamed = if variable("PHONED_URL").is_some() { "phone" } else { Phones::LOCAL };
        known = vec![(named.unwrap_or_else(|| unnamed.to_owned()), chosen)];
    }
    // This machine's own token only drives. PHONED_TOKEN may be an owner's, and is tried as it is.
    let mut refusals = Vec::new();
    if let Some((name, local @ Address::Local(_))) = known.first_mut() {
        match confirm::local_owner(&cli.command, &cli.driving) {
            Ok(owner) => *local = Client::connect_or_start(&owner, AGENT).await.map(|_| owner)?,
            Err(error) => refusals.push((name.clone(), local.url(), error)),
        }
    }
    known.retain(|(_, address)| !matches!(address, Address::Local(_)));
    let all = known.into_iter().map(|(name, address)| Arc::new(Phone { name, address, client: OnceCell::new() }));
    let mut shown: Vec<Arc<Phone>> = Vec::new();
    for (phone, checked) in join_all(all.map(async |phone| (phone.clone(), phone.check_is_owners().await))).await {
        match checked {
            // Each of its approvals would be there twice.
            Ok(()) if shown.iter().any(|known| known.address.url() == phone.address.url()) => {}
            Ok(()) => shown.push(phone),
            Err(error) => refusals.push((phone.name.clone(), phone.address.url(), error)),
        }
    }
    if shown.is_empty() {
        let hint = "run it at a terminal where the daemon runs, or add the phone with a token from `token create NAME --access owner`";
        let (.., error) = refusals.swap_remove(0);
        return Err(Error { hint: hint.to_owned(), ..error });
    }
    refusals.retain(|(_, url, _)| shown.iter().all(|phone| phone.address.url() != *url));
    refusals.iter().for_each(|(name, _, error)| out.progress(&one_line(&format!("{name} is left out: {error}"))));
    Ok(shown)
}
