//! `state/schedules.json`: what each schedule may do, and whose token it stands in for.
//!
//! A stand-in's own token is made when the daemon starts and is never written down, so the file lets nobody in.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::Result;
use phoned_proto::v1::NotificationFilter;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::{Access, Principal, Tokens, credentials, load_json, save_json, unstored};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScheduleTerms {
    pub id: String,
    pub name: String,
    /// The [identity](Principal::identity) of the token that added it.
    pub creator: String,
    /// The rules that its task asks for. It has those of them that its creator has.
    pub allow: BTreeSet<Rule>,
    /// If any are listed, the only apps that it may see.
    pub apps: Vec<String>,
    /// The notifications that it may see and use without the `private` rule.
    pub hears: Option<NotificationFilter>,
}

impl ScheduleTerms {
    /// A report replaces the last one of its kind.
    pub fn report_tag(&self, is_notice: bool) -> String {
        format!("{}{}", self.id, if is_notice { "-notice" } else { "" })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct File {
    schedules: Vec<ScheduleTerms>,
}

struct StandIn {
    terms: Arc<ScheduleTerms>,
    token: String,
    principal: Arc<Principal>,
}

impl StandIn {
    fn new(creator: &Principal, terms: ScheduleTerms) -> Self {
        let terms = Arc::new(terms);
        let principal = Principal {
            // With the owner's role it could approve its own actions, and read through a Pause.
            access: creator.access.min(Access::Drive),
            allow: terms.allow.iter().copied().filter(|rule| creator.grants(*rule)).collect(),
            revoked: creator.revoked.child_token(),
            schedule: Some(terms.clone()),
            ..creator.clone()
        };
        Self { terms, token: credentials::new_token(), principal: Arc::new(principal) }
    }

    /// One that has expired stays, as its creator does.
    fn is_known(&self) -> bool {
        !self.principal.revoked.is_cancelled() || self.principal.has_expired()
    }
}

pub struct StandIns {
    path: PathBuf,
    all: Mutex<Vec<StandIn>>,
}

impl StandIns {
    pub fn open(path: PathBuf, tokens: &Tokens) -> anyhow::Result<Self> {
        let stored = load_json::<File>(&path, VERSION)?.unwrap_or_default().schedules.into_iter();
        let all = stored.filter_map(|terms| Some(StandIn::new(&*tokens.by_identity(&terms.creator)?, terms)));
        Ok(Self { path, all: Mutex::new(all.collect()) })
    }

    pub fn identify(&self, token: &str) -> Option<Arc<Principal>> {
        let all = self.all.lock();
        let found = all.iter().find(|known| known.token.as_bytes().ct_eq(token.as_bytes()).into());
        found.filter(|known| known.is_known()).map(|known| known.principal.clone())
    }

    pub fn of_creator(&self, identity: &str) -> Vec<Arc<ScheduleTerms>> {
        self.all.lock().iter().filter(|it| it.terms.creator == identity).map(|it| it.terms.clone()).collect()
    }

    /// By the schedule's id.
    pub fn tokens(&self) -> HashMap<String, String> {
        let all = self.all.lock();
        all.iter().filter(|it| it.is_known()).map(|it| (it.terms.id.clone(), it.token.clone())).collect()
    }

    /// Gives its token.
    pub fn add(&self, creator: &Principal, terms: ScheduleTerms) -> Result<String> {
        let (new, mut all) = (StandIn::new(creator, terms), self.all.lock());
        self.save(all.iter().chain([&new]))?;
        let token = new.token.clone();
        all.push(new);
        Ok(token)
    }

    /// Its token stops working at once.
    pub fn remove(&self, id: &str) -> Result<()> {
        let mut all = self.all.lock();
        all.extract_if(.., |known| known.terms.id == id).for_each(|gone| gone.principal.revoked.cancel());
        self.save(all.iter())
    }

    fn save<'a>(&self, all: impl Iterator<Item = &'a StandIn>) -> Result<()> {
        let schedules = all.filter(|it| it.is_known()).map(|it| (*it.terms).clone()).collect();
        save_json(&self.path, VERSION, File { schedules }).map_err(unstored)
    }
}

#[cfg(test)]
mod tests {
    use phoned_proto::Home;

    use super::*;

    #[test]
    fn a_stand_in_has_no_more_than_its_creator_and_its_task_and_goes_with_its_creator() {
        let folder = tempfile::tempdir().unwrap();
        let (home, path) = (Home::new(folder.path().to_owned()), folder.path().join("schedules.json"));
        home.create().unwrap();
        let tokens = Tokens::open(&home).unwrap();
        let made = Principal { allow: [Rule::Send, Rule::Pay].into(), ..Principal::new("laptop", Access::Owner) };
        let creator = tokens.identify(&tokens.create(made).unwrap()).unwrap();
        let allow = [Rule::Send, Rule::Delete].into();
        let terms = ScheduleTerms { id: "a".into(), creator: creator.identity(), allow, ..ScheduleTerms::default() };
        let first = StandIns::open(path.clone(), &tokens).unwrap().add(&creator, terms).unwrap();
        assert!(!std::fs::read_to_string(&path).unwrap().contains(&first));

        let restarted = StandIns::open(path.clone(), &tokens).unwrap();
        assert!(restarted.identify(&first).is_none());
        let token = restarted.tokens().remove("a").unwrap();
        let stand_in = restarted.identify(&token).unwrap();
        assert_eq!((stand_in.access, &stand_in.allow), (Access::Drive, &[Rule::Send].into()));
        assert_eq!(stand_in.identity(), creator.identity());

        tokens.revoke("laptop").unwrap();
        assert!(restarted.identify(&token).is_none() && restarted.tokens().is_empty());
        tokens.create(Principal::new("laptop", Access::Drive)).unwrap();
        assert!(StandIns::open(path, &tokens).unwrap().tokens().is_empty());
    }
}
