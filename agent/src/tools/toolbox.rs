//! The packs that one model has been given.

use phoned_proto::{Error, Reason, Result};

use super::{CORE, Effect, PACKS, Pack, Tool};

pub struct Toolbox {
    loaded: Vec<&'static Pack>,
    is_readonly: bool,
}

impl Toolbox {
    /// `core`, and then `packs`.
    pub fn new(packs: &[String], is_readonly: bool) -> Result<Self> {
        let mut toolbox = Self { loaded: vec![Pack::named(CORE)?], is_readonly };
        for name in packs {
            toolbox.load(Pack::named(name)?);
        }
        Ok(toolbox)
    }

    pub fn load(&mut self, pack: &'static Pack) {
        if !self.has(pack) {
            self.loaded.push(pack);
        }
    }

    /// `core` stays.
    pub fn unload(&mut self, pack: &Pack) {
        self.loaded.retain(|loaded| loaded.name == CORE || loaded.name != pack.name);
    }

    pub fn has(&self, pack: &Pack) -> bool {
        self.loaded.iter().any(|loaded| loaded.name == pack.name)
    }

    pub fn permits(&self, tool: &Tool) -> bool {
        !(self.is_readonly && tool.effect == Effect::Act)
    }

    pub fn offered(&self) -> Vec<&'static Tool> {
        self.loaded.iter().flat_map(|pack| &pack.tools).filter(|tool| self.permits(tool)).collect()
    }

    /// A tool that the model may call now.
    pub fn get(&self, name: &str) -> Result<&'static Tool> {
        let tool = Tool::named(name)?;
        if !self.permits(tool) {
            let message = format!("{} would change the phone, and this run is read-only", tool.name);
            return Err(Error::new(
                Reason::Forbidden,
                message,
                "answer from what can be read, or finish and say why not",
            ));
        }
        match PACKS.iter().find(|pack| !self.has(pack) && pack.tools.iter().any(|other| other.name == tool.name)) {
            Some(pack) => Err(Error::invalid(
                format!("{} is not loaded", tool.name),
                format!("call load_tools with the pack {}", pack.name),
            )),
            None => Ok(tool),
        }
    }
}
