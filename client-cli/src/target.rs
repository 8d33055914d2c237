//! Reads targets and paths as people write them.

use phoned_proto::v1::{Direction, Point, Selector, Target, target};
use phoned_proto::{Error, Named, Result};

use crate::cli::{OneTargetArgs, SelectorArgs, TargetArgs};

impl SelectorArgs {
    pub fn selector(self, label: Option<String>) -> Selector {
        Selector {
            text: self.text.or(label).unwrap_or_default(),
            id: self.id.unwrap_or_default(),
            role: self.role.unwrap_or_default().into(),
            exact: self.exact,
            nth: self.nth.unwrap_or_default(),
        }
    }
}

impl TargetArgs {
    pub fn target(self) -> Result<Target> {
        let flagged = self.by.selector(None);
        let hint = "give a ref, X Y, or --text LABEL; quote a label that has spaces";
        let given = match self.words.as_slice() {
            [] if flagged == Selector::default() => return Err(Error::invalid("there is no target", hint)),
            [] => return Ok(by(target::By::Selector(flagged))),
            [word] => Target::from_word(word),
            [x, y] => point(x, y).ok_or_else(|| Error::invalid("two words must be the numbers X and Y", hint))?,
            _ => return Err(Error::invalid("there are too many words", hint)),
        };
        match given.by {
            Some(target::By::Selector(Selector { text, id, .. }))
                if flagged.text.is_empty() && (id.is_empty() || flagged.id.is_empty()) =>
            {
                Ok(by(target::By::Selector(Selector { text, id: id + &flagged.id, ..flagged })))
            }
            _ if flagged == Selector::default() => Ok(given),
            _ => Err(Error::invalid("the target is named twice", hint)),
        }
    }
}

impl OneTargetArgs {
    pub fn target(self) -> Result<Target> {
        TargetArgs { words: self.word.into_iter().collect(), by: self.by }.target()
    }
}

/// The start, the end and the direction of a swipe or drag.
pub fn path(words: &[String]) -> Result<(Option<Target>, Option<Target>, Direction)> {
    let none = Direction::Unspecified;
    let path = match (words, words.last().and_then(|last| Direction::from_name(last))) {
        ([_], Some(direction)) => Some((None, None, direction)),
        ([on, _], Some(direction)) => Some((Some(Target::from_word(on)), None, direction)),
        ([x, y, _], Some(direction)) => point(x, y).map(|from| (Some(from), None, direction)),
        ([from, to], None) => Some((Some(Target::from_word(from)), Some(Target::from_word(to)), none)),
        ([x1, y1, x2, y2], None) => point(x1, y1).zip(point(x2, y2)).map(|(from, to)| (Some(from), Some(to), none)),
        _ => None,
    };
    path.ok_or_else(|| {
        Error::invalid("that is not a path", "give up, down, left or right; two targets; or X1 Y1 X2 Y2")
    })
}

fn point(x: &str, y: &str) -> Option<Target> {
    let (x, y) = (x.trim_end_matches(',').parse().ok()?, y.parse().ok()?);
    Some(by(target::By::Point(Point { x, y })))
}

fn by(by: target::By) -> Target {
    Target { by: Some(by) }
}
