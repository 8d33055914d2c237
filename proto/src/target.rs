//! A target or a region in one word, as people and models write it.

use crate::text::{clipped, quoted};
use crate::v1::target::By;
use crate::v1::{Point, Rect, Selector, Target};
use crate::{Error, Result};

impl Point {
    pub fn from_word(word: &str) -> Result<Self> {
        let read = |(x, y): (&str, &str)| Some(Self { x: x.trim().parse().ok()?, y: y.trim().parse().ok()? });
        let wrong = || Error::invalid(format!("{} is not a point", quoted(&clipped(word, 40))), "write it as X,Y");
        word.split_once(',').and_then(read).ok_or_else(wrong)
    }
}

impl Target {
    /// `12` is a ref, `540,1200` a point, `#send` an id, and anything else a label.
    pub fn from_word(word: &str) -> Self {
        let point = || Point::from_word(word).ok().map(By::Point);
        let selector = || match word.strip_prefix('#') {
            Some(id) => Selector { id: id.to_owned(), ..Selector::default() },
            None => Selector { text: word.to_owned(), ..Selector::default() },
        };
        let by = word.trim().parse().ok().map(By::Ref).or_else(point).unwrap_or_else(|| By::Selector(selector()));
        Self { by: Some(by) }
    }
}

impl Rect {
    /// `0,600,540,900` is its left, top, right and bottom.
    pub fn from_word(word: &str) -> Result<Self> {
        let numbers: Option<Vec<i32>> = word.split(',').map(|number| number.trim().parse().ok()).collect();
        let Some(&[left, top, right, bottom]) = numbers.as_deref() else {
            let message = format!("{} is not a region", quoted(&clipped(word, 60)));
            return Err(Error::invalid(message, "give its left, top, right and bottom, such as 0,600,540,900"));
        };
        Ok(Self { left, top, right, bottom })
    }
}
