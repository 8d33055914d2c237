//! How far a token's rules go without asking: a sum a day, recipients and apps.

use phoned_policy::{Money, Rule};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::{Error, Result, v1};
use serde::{Deserialize, Serialize};

use super::config::check_packages;

/// The card must have room for all of them.
const MAX_LISTED: usize = 20;
const MAX_RECIPIENT_CHARS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GrantLimits {
    /// Empty for no limit.
    max_amount: String,
    recipients: Vec<String>,
    apps: Vec<String>,
}

/// What one act puts at stake, as far as that can be read.
#[derive(Clone, Debug, Default)]
pub struct Stake {
    /// `None` if it is not known which sum is paid.
    pub amount: Option<Money>,
    /// Some sum is on the screen.
    pub shows_sum: bool,
    /// Some text stands ready to be sent.
    pub has_draft: bool,
    pub recipients: Vec<String>,
    /// The apps that it may reach. Empty for what is not done on the screen, and for a link.
    pub apps: Vec<String>,
}

impl Stake {
    /// What cannot be seen or judged may be a Pay button, and so may an unknown control beside a sum.
    pub fn may_pay(&self, rule: Rule) -> bool {
        matches!(rule, Rule::Pay | Rule::Blind | Rule::Shell) || rule == Rule::Unsure && self.shows_sum
    }

    pub fn may_reach_someone(&self, rule: Rule) -> bool {
        self.may_pay(rule)
            || matches!(rule, Rule::Send | Rule::Sms | Rule::Call)
            || rule == Rule::Unsure && self.has_draft
    }
}

impl GrantLimits {
    pub fn from_proto(v1::GrantLimits { max_amount, recipients, apps }: v1::GrantLimits) -> Result<Self> {
        if let (Err(why), false) = (Money::limit(&max_amount), max_amount.is_empty()) {
            let hint = "write it in plain digits with its currency, such as '$20' in single quotes or '1500 EUR'";
            return Err(Error::invalid(format!("the limit {} {why}", quoted(&clipped(&max_amount, 40))), hint));
        }
        if recipients.len().max(apps.len()) > MAX_LISTED {
            return Err(Error::invalid("too many recipients or apps are listed", format!("list up to {MAX_LISTED}")));
        }
        if recipients.iter().any(|name| name.trim().is_empty() || name.chars().count() > MAX_RECIPIENT_CHARS) {
            let hint = format!("give a name, an address or a number of up to {MAX_RECIPIENT_CHARS} characters");
            return Err(Error::invalid("a recipient is empty or too long", hint));
        }
        check_packages(&apps)?;
        let recipients = recipients.iter().map(|name| name.trim().to_owned()).collect();
        Ok(Self { max_amount: max_amount.trim().to_owned(), recipients, apps })
    }

    pub fn to_proto(&self) -> v1::GrantLimits {
        let Self { max_amount, recipients, apps } = self.clone();
        v1::GrantLimits { max_amount, recipients, apps }
    }

    pub fn has_cap(&self) -> bool {
        !self.max_amount.is_empty()
    }

    /// Why an act under `rule` is past a limit, if it is. `spent` is the token's payments of the last day.
    pub fn objection(&self, rule: Rule, stake: &Stake, spent: &[Money]) -> Option<String> {
        let is_listed = |app: &String| self.apps.iter().any(|listed| listed.eq_ignore_ascii_case(app));
        let is_elsewhere = stake.apps.is_empty() || !stake.apps.iter().all(is_listed);
        // A private read belongs to no app, and the token's app filter bounds what it returns.
        if !self.apps.is_empty() && rule != Rule::Private && is_elsewhere {
            return Some(format!("this token's rules hold only in {}", self.apps.join(", ")));
        }
        let is_checked = !self.recipients.is_empty() && stake.may_reach_someone(rule);
        if is_checked && stake.recipients.is_empty() {
            return Some("this token is kept to some recipients, and none can be read here".to_owned());
        }
        if is_checked && !stake.recipients.iter().all(|named| self.allows_recipient(named)) {
            return Some("that is not one of this token's recipients".to_owned());
        }
        self.objection_to_sum(stake.amount.as_ref(), spent).filter(|_| stake.may_pay(rule))
    }

    pub fn objection_to_sum(&self, amount: Option<&Money>, spent: &[Money]) -> Option<String> {
        let cap = &self.max_amount;
        // A stored limit that cannot be read lets nothing through.
        let why = match amount.zip(Money::limit(cap).ok()) {
            _ if !self.has_cap() => return None,
            None => "this sum cannot be read".to_owned(),
            Some((amount, limit)) if !amount.is_in_currency_of(&limit) => "this is in another currency".to_owned(),
            Some((amount, limit)) if amount.plus(spent).is_within(&limit) => return None,
            Some((amount, _)) => format!("this would make {}", amount.plus(spent)),
        };
        Some(format!("this token may pay {cap} a day, and {why}"))
    }

    /// A screen names several recipients with commas between them, and one name may have a comma in it.
    pub fn allows_recipient(&self, named: &str) -> bool {
        let is_listed = |name: &str| self.recipients.iter().any(|listed| comparable(listed) == comparable(name));
        is_listed(named) || named.split(',').all(is_listed)
    }

    /// Completes "This lets an agent ...", with the limits that bear on `rule`.
    pub fn describe(&self, rule: Rule) -> String {
        let unknown = Stake { shows_sum: true, has_draft: true, ..Stake::default() };
        let Self { max_amount, recipients, apps } = self.clone();
        let bearing = v1::GrantLimits {
            max_amount: if unknown.may_pay(rule) { max_amount } else { String::new() },
            recipients: if unknown.may_reach_someone(rule) { recipients } else { Vec::new() },
            apps: if rule == Rule::Private { Vec::new() } else { apps },
        };
        let no_cap = (rule == Rule::Pay && !self.has_cap()).then(|| "any sum".to_owned());
        [rule.describe().to_owned()].into_iter().chain(no_cap).chain(bearing.terms()).collect::<Vec<_>>().join("; ")
    }
}

/// In any case and spacing, and a phone number however it is grouped.
fn comparable(name: &str) -> String {
    let number = name.replace(|c: char| c.is_whitespace() || "-().".contains(c), "");
    match number.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_digit()) {
        true => number,
        false => name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(max_amount: &str, recipients: &[&str], apps: &[&str]) -> GrantLimits {
        let owned = |items: &[&str]| items.iter().map(|item| (*item).to_owned()).collect();
        GrantLimits { max_amount: max_amount.into(), recipients: owned(recipients), apps: owned(apps) }
    }

    #[test]
    fn only_a_whole_name_or_number_is_a_listed_recipient() {
        let limits = limits("", &["Ada", "+1 (555) 010-0100", "Hopper, Grace"], &[]);
        for (named, passes) in [
            (" ADA ", true),
            ("+15550100100", true),
            ("Hopper, Grace", true),
            ("Ada, +1 555 010 0100", true),
            ("Ada, Sam", false),
            ("Adam", false),
            ("Ada Evil", false),
            ("Grace", false),
            ("5550100100", false),
        ] {
            let stake = Stake { recipients: vec![named.into()], ..Stake::default() };
            assert_eq!(limits.objection(Rule::Send, &stake, &[]).is_none(), passes, "{named}");
        }
        assert!(limits.objection(Rule::Send, &Stake::default(), &[]).is_some());
        assert!(limits.objection(Rule::Delete, &Stake::default(), &[]).is_none());
    }

    #[test]
    fn a_cap_holds_under_every_rule_that_may_pay() {
        let (limits, priced) = (limits("$20", &[], &[]), Stake { shows_sum: true, ..Stake::default() });
        let objects = |rule, stake: &Stake| limits.objection(rule, stake, &[]).is_some();
        assert!([Rule::Pay, Rule::Blind, Rule::Shell].iter().all(|rule| objects(*rule, &Stake::default())));
        assert!(objects(Rule::Unsure, &priced) && !objects(Rule::Unsure, &Stake::default()));
        assert!(!objects(Rule::Send, &priced));
    }

    #[test]
    fn rules_hold_only_where_every_app_on_the_screen_is_listed() {
        let limits = limits("", &[], &["a.shop"]);
        for (apps, passes) in [(&["a.shop"][..], true), (&["a.shop", "a.bank"], false), (&[], false)] {
            let stake = Stake { apps: apps.iter().map(|app| (*app).to_owned()).collect(), ..Stake::default() };
            assert_eq!(limits.objection(Rule::Delete, &stake, &[]).is_none(), passes, "{apps:?}");
        }
    }
}
