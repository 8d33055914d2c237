//! `phone-agent notes`.

use phoned_proto::Result;
use phoned_proto::text::one_line;

use super::{Globals, terminal};
use crate::notes::Notes;

#[derive(clap::Args)]
pub struct NotesArgs {
    /// First remove the note with this number
    #[arg(long, value_name = "N")]
    forget: Option<usize>,
}

impl NotesArgs {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let notes = Notes::of(&globals.home);
        self.forget.map_or(Ok(()), |number| notes.forget(number))?;
        match notes.all()? {
            notes if globals.json => terminal::json(&notes.into()),
            notes if notes.is_empty() => terminal::progress("no notes are kept"),
            notes => {
                (1..).zip(notes).for_each(|(number, note)| terminal::result(&format!("{number}. {}", one_line(&note))))
            }
        }
        Ok(())
    }
}
