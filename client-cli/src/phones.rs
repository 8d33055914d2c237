//! The remote phones that this client knows by name.

use clap::Subcommand;
use phoned_proto::client::{Address, Client, Phones, Remote};
use phoned_proto::text::one_line;
use phoned_proto::v1::GetStatusRequest;
use phoned_proto::{Error, Home, Result};
use serde_json::json;

use crate::output::Output;

#[derive(Subcommand)]
pub enum PhoneCommand {
    /// Remember a remote phone
    Add {
        name: String,
        #[arg(long)]
        url: String,
        #[arg(long, env = "PHONED_TOKEN", hide_env_values = true)]
        token: String,
        /// The daemon's certificate, for an https address
        #[arg(long, value_name = "BASE64")]
        cert: Option<String>,
        /// Replace a phone of that name
        #[arg(long)]
        replace: bool,
        /// Use it when no phone is chosen, unless another is used for that already
        #[arg(long)]
        default_if_none: bool,
    },
    /// List the phones
    List,
    /// Use this phone when none is chosen. "local" is this machine's daemon
    Default { name: String },
    /// Forget a phone
    Remove { name: String },
}

/// This machine's daemon, if one runs, and each stored phone.
pub fn all(local: Address) -> Result<Vec<(String, Address)>> {
    let home = Home::from_env()?;
    let local = home.socket().exists().then(|| (Phones::LOCAL.to_owned(), local));
    let stored = Phones::load(&home)?.by_name.into_iter().map(|(name, remote)| (name, Address::Remote(remote)));
    Ok(local.into_iter().chain(stored).collect())
}

pub async fn run(command: PhoneCommand, out: Output) -> Result<()> {
    let home = Home::from_env()?;
    let phones = Phones::load(&home)?;
    match command {
        PhoneCommand::Add { name, url, token, cert, replace, default_if_none } => {
            if name == Phones::LOCAL {
                return Err(Error::invalid("\"local\" is this machine's own daemon", "choose another name"));
            }
            let check_name = |phones: &Phones| match phones.by_name.get(&name) {
                Some(known) if known.url != url && !replace => Err(Error::invalid(
                    format!("another phone is named {}", one_line(&name)),
                    "choose another name, or add --replace",
                )),
                _ => Ok(()),
            };
            check_name(&phones)?;
            let remote = Remote { url: url.clone(), token, certificate: cert };
            Client::connect(&Address::Remote(remote.clone()), "")
                .await?
                .device()
                .get_status(GetStatusRequest {})
                .await?;
            let mut is_default = false;
            Phones::update(&home, |phones| {
                check_name(phones)?;
                // The same phone with a new token takes the old one's place, and "default" then stands for it.
                if default_if_none && phones.by_name.get(Phones::DEFAULT).is_some_and(|it| it.url == url) {
                    phones.by_name.remove(Phones::DEFAULT);
                    phones.default.take_if(|chosen| chosen == Phones::DEFAULT);
                }
                let is_free = phones.default.is_none() && !phones.by_name.contains_key(Phones::DEFAULT);
                phones.by_name.insert(name.clone(), remote);
                if name == Phones::DEFAULT || default_if_none && is_free {
                    phones.default = Some(name.clone());
                }
                is_default = phones.default_name() == name;
                Ok(())
            })?;
            let how =
                if is_default { "commands now go to it".to_owned() } else { format!("use it with --phone {name}") };
            out.show(&json!({ "name": name }), || format!("connected; {how}"));
        }
        PhoneCommand::List => {
            let is_default = |name: &str| name == phones.default_name();
            let remotes = || phones.by_name.iter().map(|(name, remote)| (name.as_str(), remote.url.as_str()));
            let listed = remotes().map(|(name, url)| json!({ "name": name, "url": url, "default": is_default(name) }));
            let line =
                |(name, url)| one_line(&format!("{name}  {url}{}", if is_default(name) { "  (default)" } else { "" }));
            out.show(&json!({ "phones": Vec::from_iter(listed) }), || {
                remotes().chain([(Phones::LOCAL, "this machine's daemon")]).map(line).collect::<Vec<_>>().join("\n")
            });
        }
        PhoneCommand::Default { name } => {
            Phones::update(&home, |phones| {
                if name != Phones::LOCAL {
                    phones.get(&name)?;
                }
                phones.default = Some(phones.full_name(&name).to_owned());
                Ok(())
            })?;
            out.show(&json!({ "name": name }), || "commands now go to it".to_owned());
        }
        PhoneCommand::Remove { name } => {
            Phones::update(&home, |phones| {
                phones.get(&name)?;
                let name = phones.full_name(&name).to_owned();
                phones.by_name.remove(&name);
                phones.default.take_if(|default| *default == name);
                Ok(())
            })?;
            out.show(&json!({ "name": name }), || "forgotten".to_owned());
        }
    }
    Ok(())
}
