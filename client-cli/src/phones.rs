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
    let mut phones = Phones::load(&Home::from_env()?)?;
    match command {
        PhoneCommand::Add { name, url, token, cert, replace } => {
            if name == Phones::LOCAL {
                return Err(Error::invalid("\"local\" is this machine's own daemon", "choose another name"));
            }
            if phones.by_name.get(&name).is_some_and(|known| known.url != url && !replace) {
                return Err(Error::invalid(
                    format!("another phone is named {}", one_line(&name)),
                    "choose another name, or add --replace",
                ));
            }
            let remote = Remote { url, token, certificate: cert };
            Client::connect(&Address::Remote(remote.clone()), "")
                .await?
                .device()
                .get_status(GetStatusRequest {})
                .await?;
            phones.by_name.insert(name.clone(), remote);
            phones.save()?;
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
            phones.get(&name)?;
            phones.by_name.remove(&name);
            phones.save()?;
            out.show(&json!({ "name": name }), || "forgotten".to_owned());
        }
    }
    Ok(())
}
