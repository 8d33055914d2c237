//! What "Allow for this task" grants: a rule, but no greater sum and no other secret than the owner was shown.

use std::collections::BTreeMap;

use phoned_policy::{Rule, Sum};

/// The rules under which money may be spent.
const SPENDING: [Rule; 3] = [Rule::Pay, Rule::Unsure, Rule::Blind];

/// How far one act goes.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub amounts: Vec<String>,
    /// Each secret that it types, with where.
    pub secrets: Vec<String>,
}

/// For each rule that a lease has only by that answer, the sums or the secrets that were approved.
#[derive(Debug, Default)]
pub struct TaskLimits(BTreeMap<Rule, Vec<String>>);

impl TaskLimits {
    pub fn raise(&mut self, rule: Rule, Extent { amounts, secrets }: &Extent) {
        if SPENDING.contains(&rule) || rule == Rule::Secret {
            self.0.entry(rule).or_default().extend_from_slice(if rule == Rule::Secret { secrets } else { amounts });
        }
    }

    pub fn lift(&mut self, rule: Rule) {
        self.0.remove(&rule);
    }

    /// A payment whose sum is not known may be a greater one.
    pub fn allow(&self, rule: Rule, Extent { amounts, secrets }: &Extent) -> bool {
        match self.0.get(&rule) {
            None => true,
            Some(approved) if rule == Rule::Secret => secrets.iter().all(|secret| approved.contains(secret)),
            Some(limits) => Sum::all_within(amounts, limits) && (rule != Rule::Pay || !amounts.is_empty()),
        }
    }
}

/// Tells the owner how far that answer would go, where it has a limit.
pub fn task_scope(rules: &[Rule], amounts: &[String], offers_always: bool) -> Option<String> {
    let greater = |a: &'_ String, b: &'_ String| Sum::parse(b).zip(Sum::parse(a)).is_some_and(|(b, a)| b.covers(&a));
    match amounts.iter().reduce(|a, b| if greater(a, b) { b } else { a }) {
        Some(most) if rules.iter().any(|rule| SPENDING.contains(rule)) => {
            let answers = if offers_always {
                "“Allow for this task” and “Always” cover"
            } else {
                "“Allow for this task” covers"
            };
            Some(format!("{answers} up to {most} each time"))
        }
        None if rules.contains(&Rule::Pay) => {
            Some("Its sum is not known, so another payment will ask again".to_owned())
        }
        _ if rules.contains(&Rule::Secret) => Some("“Allow for this task” covers no other secret or app".to_owned()),
        _ => None,
    }
}
