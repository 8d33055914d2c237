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
    /// Remember a remote phone. One named "default" is used when no other is chosen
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
    },
    /// List the phones
    List,
    /// Forget a phone
    Remove { name: String },
}

pub async fn run(command: PhoneCommand, out: Output) -> Result<()> {
    let home = Home::from_env()?;
    let phones = Phones::load(&home)?;
    match command {
        PhoneCommand::Add { name, url, token, cert, replace } => {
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
            Phones::update(&home, |phones| {
                check_name(phones).map(|()| _ = phones.by_name.insert(name.clone(), remote))
            })?;
            let how = if name == Phones::DEFAULT {
                "commands now go to it".to_owned()
            } else {
                format!("use it with --phone {name}")
            };
            out.show(&json!({ "name": name }), || format!("connected; {how}"));
        }
        PhoneCommand::List => {
            let listed: Vec<_> =
                phones.by_name.iter().map(|(name, remote)| json!({ "name": name, "url": remote.url })).collect();
            let lines = phones.by_name.iter().map(|(name, remote)| one_line(&format!("{name}  {}", remote.url)));
            out.show(&json!({ "phones": listed }), || {
                lines.chain(["local  this machine's daemon".to_owned()]).collect::<Vec<_>>().join("\n")
            });
        }
        PhoneCommand::Remove { name } => {
            Phones::update(&home, |phones| {
                phones.get(&name)?;
                phones.by_name.remove(&name);
                Ok(())
            })?;
            out.show(&json!({ "name": name }), || "forgotten".to_owned());
        }
    }
    Ok(())
}
