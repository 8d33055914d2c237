//! The `learn` pack: finding out how an app lays out its data, and then reading that with no model turn for each item.

mod collect;
mod drift;
mod explore;
mod field;
mod items;
mod saved;
mod view_tree;

use super::Effect::{Act, Local, Read};
use super::{Pack, Tool};

pub fn pack() -> Pack {
    let tools = vec![
        Tool::new(
            "explore",
            Read,
            "Which ids hold which values on this screen, which repeat, and fields to extract.",
            explore::explore,
        ),
        Tool::new("diff", Act, "Tap something, or else scroll, and say which values changed.", explore::diff),
        Tool::new("extract", Read, "Read typed fields from the screen.", saved::extract),
        Tool::new(
            "collect",
            Act,
            "Scroll a feed or thread from here, and return its items without repeats.",
            collect::collect,
        ),
        Tool::new(
            "learn",
            Local,
            "Save for the app in front: this screen's fields and baseline, a note, or a link.",
            saved::learn,
        ),
        Tool::new("drift", Read, "Compare this screen with its saved baseline.", saved::drift),
    ];
    Pack {
        name: "learn",
        description: "Learning an app, extracting its data, and collecting a feed or comments",
        tools,
    }
}
