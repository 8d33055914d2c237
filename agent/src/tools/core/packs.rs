//! Tools that find, load and drop tools.

use phoned_proto::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::{CORE, Context, PACKS, Pack, Tool, ToolOutput};

#[derive(Deserialize, JsonSchema)]
pub struct FindToolsArgs {
    #[serde(default)]
    query: String,
}

pub async fn find(context: Context, args: FindToolsArgs) -> Result<ToolOutput> {
    let toolbox = context.toolbox.lock();
    let query = args.query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).collect();
    let mut lines = Vec::new();
    // Every pack is named, so that a query in other words still leads somewhere.
    for pack in PACKS.iter().filter(|pack| pack.name != CORE) {
        let loaded = if toolbox.has(pack) { " (loaded)" } else { "" };
        lines.push(format!("pack {}{loaded}: {}", pack.name, pack.description));
        let matches = |tool: &&Tool| {
            let about = format!("{} {} {}", pack.name, tool.name, tool.description).to_lowercase();
            toolbox.permits(tool) && words.iter().any(|word| about.contains(word))
        };
        lines.extend(
            pack.tools.iter().filter(matches).map(|tool| format!("  {} {}", tool.signature(), tool.description)),
        );
    }
    Ok(ToolOutput::text(lines.join("\n")))
}

#[derive(Deserialize, JsonSchema)]
pub struct PacksArgs {
    packs: Vec<String>,
}

impl PacksArgs {
    fn named(&self) -> Result<Vec<&'static Pack>> {
        if self.packs.is_empty() {
            return Err(Error::invalid("no pack is named", "find_tools lists them"));
        }
        self.packs.iter().map(|name| Pack::named(name)).collect()
    }
}

pub async fn load(context: Context, args: PacksArgs) -> Result<ToolOutput> {
    let (packs, mut toolbox) = (args.named()?, context.toolbox.lock());
    packs.iter().for_each(|pack| toolbox.load(pack));
    let tools = packs.iter().flat_map(|pack| &pack.tools).filter(|tool| toolbox.permits(tool));
    Ok(ToolOutput::text(format!("[loaded: {}]", tools.map(|tool| tool.name).collect::<Vec<_>>().join(", "))))
}

pub async fn unload(context: Context, args: PacksArgs) -> Result<ToolOutput> {
    let (packs, mut toolbox) = (args.named()?, context.toolbox.lock());
    packs.iter().for_each(|pack| toolbox.unload(pack));
    let left: Vec<_> = PACKS.iter().filter(|pack| toolbox.has(pack)).map(|pack| pack.name).collect();
    Ok(ToolOutput::text(format!("[still loaded: {}]", left.join(", "))))
}
