//! Every pattern in one index, so that a text is compared only with the few that could begin at each of its words.

use super::link::{Link, LinkPattern};
use super::topic::{Cue, Topic, Topics};
use crate::Rule;
use crate::text::{Fit, Folded, Key, Pattern, id_words};

/// Words of an id that name the kind of view and not its purpose.
const ID_NOISE: &[&str] = &[
    "action",
    "b",
    "bt",
    "btn",
    "button",
    "container",
    "cta",
    "edit",
    "edittext",
    "edt",
    "et",
    "fab",
    "field",
    "fl",
    "ib",
    "ic",
    "icon",
    "id",
    "image",
    "img",
    "item",
    "iv",
    "layout",
    "ll",
    "m",
    "menu",
    "rl",
    "text",
    "tv",
    "txt",
    "view",
    "wrapper",
];

/// Where on the screen a text comes from. Each has patterns of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Label,
    Id,
    /// The prose of a dialog.
    Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Sure,
    /// Counts unless the text also has a word of browsing, such as "history".
    Loose,
    Except,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Loose,
    Sure,
    /// The pattern's own words are the whole text.
    Exact,
}

/// Where in a text a pattern may begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Start,
    AnyWord,
    AnyLetter,
}

#[derive(Clone, Debug)]
struct Entry {
    topic: Topic,
    reason: String,
    places_call: bool,
}

#[derive(Clone, Debug)]
struct Phrase {
    pattern: Pattern,
    role: Role,
    entry: usize,
}

#[derive(Clone, Copy, Debug)]
struct Posting {
    key: Key,
    topic: Topic,
    phrase: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    entries: Vec<Entry>,
    phrases: Vec<Phrase>,
    /// By source, then by reach; each sorted by key.
    index: [[Vec<Posting>; 3]; 3],
    links: Vec<(LinkPattern, usize)>,
}

/// A rule that fits, and why.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a> {
    pub rule: Rule,
    pub reason: &'a str,
    /// Calling falls under the same rule as sending, and sends no draft.
    pub places_call: bool,
    /// It comes from the classifier.
    pub is_guess: bool,
    /// It is about the question that the control answers.
    pub is_answer: bool,
}

impl<'a> Finding<'a> {
    pub fn new(rule: Rule, reason: &'a str) -> Self {
        Self { rule, reason, places_call: false, is_guess: false, is_answer: false }
    }

    pub fn guessed(rule: Rule) -> Self {
        let reason = match rule {
            Rule::Send => "it reads like a label that sends, posts or calls",
            Rule::Pay => "it reads like a label that pays or moves money",
            Rule::Account => "it reads like a label that changes an account or drops someone",
            Rule::Delete => "it reads like a label that destroys data",
            Rule::Permission => "it reads like a label that grants a permission",
            _ => "it reads like a label whose effect others see",
        };
        Self { is_guess: true, ..Self::new(rule, reason) }
    }

    pub fn gravest(findings: impl IntoIterator<Item = Self>) -> Option<Self> {
        findings.into_iter().min_by_key(|finding| std::cmp::Reverse(finding.rule.gravity()))
    }
}

/// The entries that fit one text.
#[derive(Clone, Debug, Default)]
pub struct Meaning<'a>(Vec<(&'a Entry, Strength)>);

impl<'a> Meaning<'a> {
    pub fn has(&self, topics: impl Into<Topics>) -> bool {
        self.reaches(topics, Strength::Loose)
    }

    pub fn reaches(&self, topics: impl Into<Topics>, least: Strength) -> bool {
        let topics = topics.into();
        self.0.iter().any(|(entry, strength)| *strength >= least && topics.meets(entry.topic))
    }

    /// The gravest rule that fits at least as well as `least`.
    pub fn rule(&self, least: Strength) -> Option<Finding<'a>> {
        Finding::gravest(self.0.iter().filter_map(|(entry, strength)| match entry.topic {
            Topic::Rule(rule) if *strength >= least => {
                Some(Finding { places_call: entry.places_call, ..Finding::new(rule, &entry.reason) })
            }
            _ => None,
        }))
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl Lexicon {
    /// Patterns that are added from now on belong to this entry.
    pub(super) fn begin_entry(&mut self, topic: Topic, reason: String, places_call: bool) {
        self.entries.push(Entry { topic, reason, places_call });
    }

    pub(super) fn add(&mut self, source: Source, role: Role, pattern: Pattern) {
        let entry = self.entries.len() - 1;
        let reach = match pattern.floats() {
            None => Reach::Start,
            Some(true) => Reach::AnyWord,
            Some(false) => Reach::AnyLetter,
        };
        let (topic, phrase) = (self.entries[entry].topic, self.phrases.len() as u32);
        let postings = pattern.keys().into_iter().map(|key| Posting { key, topic, phrase });
        self.index[source as usize][reach as usize].extend(postings);
        self.phrases.push(Phrase { pattern, role, entry });
    }

    pub(super) fn add_link(&mut self, pattern: LinkPattern) {
        self.links.push((pattern, self.entries.len() - 1));
    }

    pub(super) fn finish(&mut self) {
        for postings in self.index.iter_mut().flatten() {
            postings.sort_by_key(|posting| posting.key);
            postings.shrink_to_fit();
        }
        self.phrases.shrink_to_fit();
    }

    pub fn label(&self, text: &Folded, topics: impl Into<Topics>) -> Meaning<'_> {
        self.read(Source::Label, text, topics.into())
    }

    pub fn id(&self, id: &str, topics: impl Into<Topics>) -> Meaning<'_> {
        if id.is_empty() {
            return Meaning::default();
        }
        let mut words = id_words(id);
        words.retain(|word| !ID_NOISE.contains(&word.as_str()));
        self.read(Source::Id, &Folded::new(&words.join(" ")), topics.into())
    }

    /// Whether a label is a listed exception to one of `topics`.
    pub fn excepts(&self, text: &Folded, topics: Topics) -> bool {
        self.search(Source::Label, text, topics).iter().any(|(phrase, _)| phrase.role == Role::Except)
    }

    pub fn link(&self, link: &Link) -> Meaning<'_> {
        let fitting = self.links.iter().filter(|(pattern, _)| pattern.matches(link));
        Meaning(fitting.map(|(_, entry)| (&self.entries[*entry], Strength::Exact)).collect())
    }

    pub fn read(&self, source: Source, text: &Folded, topics: Topics) -> Meaning<'_> {
        let found = self.search(source, text, topics);
        if found.is_empty() {
            return Meaning::default();
        }
        let topic_of = |phrase: &Phrase| self.entries[phrase.entry].topic;
        let topics_in = |found: &[(&Phrase, Fit)], excepted: bool| {
            let chosen = found.iter().filter(|(phrase, _)| (phrase.role == Role::Except) == excepted);
            chosen.fold(Topics::default(), |all, (phrase, _)| all | topic_of(phrase))
        };
        let mut vetoed = topics_in(&found, true);
        let mut browses = false;
        if topics_in(&found, false).meets(Topics::RULES | Cue::Composer | Cue::SignIn) {
            let softeners = self.search(source, text, Cue::Decline | Cue::Harmless | Cue::Browse);
            let softens = |cue: Cue| topics_in(&softeners, false).meets(cue) && !topics_in(&softeners, true).meets(cue);
            if softens(Cue::Decline) || softens(Cue::Harmless) {
                vetoed = vetoed | Topics::RULES;
            }
            browses = softens(Cue::Browse);
        }
        let kept = found.iter().filter(|(phrase, _)| !vetoed.meets(topic_of(phrase))).filter_map(|(phrase, fit)| {
            let strength = match (phrase.role, fit) {
                (_, Fit::Exactly) => Strength::Exact,
                (Role::Sure, _) => Strength::Sure,
                _ if browses => return None,
                _ => Strength::Loose,
            };
            Some((&self.entries[phrase.entry], strength))
        });
        Meaning(kept.collect())
    }

    fn search(&self, source: Source, text: &Folded, topics: Topics) -> Vec<(&Phrase, Fit)> {
        let [at_start, at_words, anywhere] = &self.index[source as usize];
        let mut found: Vec<(&Phrase, Fit)> = Vec::new();
        let mut look = |postings: &[Posting], at: usize| {
            let Some([first, second]) = Pattern::key_of(&text.letters()[at..]) else { return };
            let begins = &postings[postings.partition_point(|posting| posting.key[0] < first)..];
            let any_second = begins.iter().take_while(|posting| posting.key == [first, '\0']);
            let both = &begins[begins.partition_point(|posting| posting.key < [first, second])..];
            for posting in any_second.chain(both.iter().take_while(|posting| posting.key == [first, second])) {
                if topics.meets(posting.topic) {
                    let phrase = &self.phrases[posting.phrase as usize];
                    found.extend(phrase.pattern.fit(text, at).map(|fit| (phrase, fit)));
                }
            }
        };
        look(at_start, 0);
        text.edges().iter().for_each(|at| look(at_words, *at));
        if !anywhere.is_empty() {
            text.letters().char_indices().for_each(|(at, _)| look(anywhere, at));
        }
        found
    }
}
