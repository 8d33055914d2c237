//! `phone-agent serve`.

use phoned_proto::text::one_line;
use phoned_proto::{Error, Result};

use super::{Globals, terminal};
use crate::config::Settings;
use crate::model::Model;
use crate::serve;

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Start with no model, to replay only macros
    #[arg(long)]
    no_model: bool,
    #[command(flatten)]
    settings: Settings,
}

pub async fn run(ServeArgs { no_model, settings }: ServeArgs, globals: &Globals) -> Result<()> {
    if globals.phone.as_deref().is_some_and(|phone| phone != "local") {
        return Err(Error::invalid("a task service works beside its daemon", "run it there, without --phone"));
    }
    let settings = Settings { no_model: Some(no_model), ..settings }.over_config(&globals.home)?;
    if !no_model {
        Model::new(&settings)?;
    }
    crate::tools::Toolbox::new(&settings.packs, false)?;
    let say = |text: &str| terminal::result(&one_line(text));
    serve::rpc::serve(globals.home.clone(), settings, terminal::stop_signal()?, say).await
}
