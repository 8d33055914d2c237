//! Notices a model that is going round in circles.

const LONGEST_CYCLE: usize = 6;

#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    Moving,
    /// The same calls have had the same results twice over.
    Circling,
    /// Three times over, so a warning has been ignored.
    Stuck,
}

/// A hash of each call together with what it led to.
#[derive(Default)]
pub struct Trail(Vec<u64>);

impl Trail {
    pub fn add(&mut self, mark: u64) -> Progress {
        self.0.push(mark);
        let laps = |length: usize| {
            let mut laps = self.0.rchunks_exact(length);
            laps.next().map_or(0, |last| 1 + laps.take_while(|lap| *lap == last).count())
        };
        match (1..=LONGEST_CYCLE).map(laps).max() {
            Some(3..) => Progress::Stuck,
            Some(2) => Progress::Circling,
            _ => Progress::Moving,
        }
    }

    /// A person has stepped in, so what was pointless may no longer be.
    pub fn forget(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(calls: &str) -> Progress {
        let mut trail = Trail::default();
        calls.bytes().map(|call| trail.add(call.into())).last().unwrap()
    }

    #[test]
    fn two_laps_warn_and_three_end() {
        assert_eq!(["xaa", "abab", "abcabc"].map(after), [const { Progress::Circling }; 3]);
        assert_eq!(["xaaa", "ababab", "abcabcabc"].map(after), [const { Progress::Stuck }; 3]);
        assert_eq!(["aba", "aab", "axbxcxdx"].map(after), [const { Progress::Moving }; 3]);
    }
}
