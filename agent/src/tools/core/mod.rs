//! The pack that is always loaded. Each word here is paid for on every turn.

pub(super) mod act;
mod converse;
pub(super) mod memory;
mod packs;
mod see;

use super::Effect::{Act, Ask, Local, Read};
use super::{CORE, Pack, Tool, steps};

pub fn pack() -> Pack {
    let tools = vec![
        Tool::new("look", Read, "Read the screen. Pages from 1 add what is off it.", see::look),
        Tool::new("find", Read, "Search the screen, with what is off it or cut short.", see::find),
        Tool::input::<act::TapArgs>("tap", "Tap something."),
        Tool::input::<act::LongPressArgs>("long_press", "Press and hold."),
        Tool::input::<act::TypeArgs>("type", "Replace a field's text. No tap is needed first."),
        Tool::input::<act::SetArgs>("set", "Set a switch, slider, picker or dropdown."),
        Tool::input::<act::SwipeArgs>("swipe", "Move a finger across a target or the screen. For lists use scroll."),
        Tool::input::<act::ScrollArgs>("scroll", "Scroll one page, or until a text shows."),
        Tool::input::<act::PressArgs>("press", "Press a key."),
        steps::tool(),
        Tool::new("launch", Act, "Open an app.", act::launch).with_request_id(),
        Tool::new("open_link", Act, "Open a URL or deep link.", act::open_link).with_request_id(),
        Tool::new("list_apps", Read, "List installed apps.", see::list_apps).off_screen(),
        Tool::new("device", Read, "Its model, Android version, display and time.", see::device).off_screen(),
        Tool::new("wait", Read, "Wait for a text to show or go; with none, for spinners to end.", see::wait),
        Tool::new("screenshot", Read, "A picture with an X,Y grid or refs, when text is not enough.", see::screenshot),
        Tool::new(memory::PLAN, Local, "Set or replace your plan, in a few words a step.", memory::plan),
        Tool::new("remember", Local, "Note a fact that you will need later.", memory::remember),
        Tool::new("recall", Local, "An earlier step's full result, or search all results and notes.", memory::recall),
        Tool::new("diagnose", Read, "Why the phone is not responding; names of secrets.", see::diagnose),
        Tool::new("ask", Ask, "Ask the operator a question and wait.", converse::ask),
        Tool::new("hand_back", Local, "End the run because a person must take over.", converse::hand_back),
        Tool::new("finish", Local, "End the run.", converse::finish),
        Tool::new("find_tools", Local, "Search the packs of further tools.", packs::find),
        Tool::new("load_tools", Local, "Load packs.", packs::load),
        Tool::new("drop_tools", Local, "Unload packs.", packs::unload),
    ];
    Pack { name: CORE, description: "Seeing and driving the screen", tools }
}
