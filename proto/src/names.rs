//! The short names by which people and models know the API's enum values: `volume-up` for `KEY_VOLUME_UP`.

use crate::v1::{Access, AudioStream, Channel, Checkpoint, Direction, EntryKind, Grade, Key, Part, Role, Rule, State};
use crate::v1::{Answer, ApprovalKind, PinchDirection, TaskMode, TaskOutcome, TaskState, TaskVerdict};
use crate::v1::{MissedRuns, ScheduleState};

pub trait Named: Copy + TryFrom<i32> {
    /// Lower case, with hyphens.
    fn name(self) -> String;

    /// Every value but the unspecified one.
    fn all() -> impl Iterator<Item = Self> {
        (1..).map_while(|number| Self::try_from(number).ok())
    }

    /// Accepts any case, and spaces or underscores for hyphens.
    fn from_name(name: &str) -> Option<Self> {
        let wanted = name.trim().to_lowercase().replace(['_', ' '], "-");
        Self::all().find(|value| value.name() == wanted)
    }
}

macro_rules! named {
    ($($enum:ty => $prefix:literal),*) => {$(
        impl Named for $enum {
            fn name(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_lowercase().replace('_', "-")
            }
        }
    )*};
}

named!(Access => "ACCESS_", Checkpoint => "CHECKPOINT_", EntryKind => "ENTRY_KIND_", Rule => "RULE_");
named!(AudioStream => "AUDIO_STREAM_", PinchDirection => "PINCH_DIRECTION_");
named!(Channel => "CHANNEL_", Direction => "DIRECTION_", Key => "KEY_", Role => "ROLE_", State => "STATE_");
named!(TaskMode => "TASK_MODE_", TaskOutcome => "TASK_OUTCOME_");
named!(TaskState => "TASK_STATE_", TaskVerdict => "TASK_VERDICT_");
named!(Answer => "ANSWER_", ApprovalKind => "APPROVAL_KIND_");
named!(MissedRuns => "MISSED_RUNS_", ScheduleState => "SCHEDULE_STATE_");
named!(Grade => "GRADE_", Part => "PART_");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_people_type_them() {
        for name in ["volume-up", "VOLUME_UP", " Volume up "] {
            assert_eq!(Key::from_name(name), Some(Key::VolumeUp));
        }
        assert_eq!(Key::from_name("unspecified"), None);
        assert_eq!(Direction::all().map(Named::name).collect::<Vec<_>>(), ["up", "down", "left", "right"]);
    }
}
