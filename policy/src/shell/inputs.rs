//! Commands that have an equal among the gate's own actions.

use phoned_wire::Point;

use super::android::is_package;

const MAX_GESTURE_MS: u32 = 10_000;
const MAX_KEYS: usize = 200;
/// Android's name and number for each key, and the API's name.
const KEYS: [(&str, &str, &str); 22] = [
    ("HOME", "3", "home"),
    ("BACK", "4", "back"),
    ("DPAD_UP", "19", "up"),
    ("DPAD_DOWN", "20", "down"),
    ("DPAD_LEFT", "21", "left"),
    ("DPAD_RIGHT", "22", "right"),
    ("VOLUME_UP", "24", "volume-up"),
    ("VOLUME_DOWN", "25", "volume-down"),
    ("TAB", "61", "tab"),
    ("ENTER", "66", "enter"),
    ("DEL", "67", "backspace"),
    ("MENU", "82", "menu"),
    ("NOTIFICATION", "83", "notifications"),
    ("MEDIA_PLAY_PAUSE", "85", "play-pause"),
    ("MEDIA_NEXT", "87", "next-track"),
    ("MEDIA_PREVIOUS", "88", "previous-track"),
    ("ESCAPE", "111", "escape"),
    ("NUMPAD_ENTER", "160", "enter"),
    ("VOLUME_MUTE", "164", "volume-mute"),
    ("APP_SWITCH", "187", "recents"),
    ("SLEEP", "223", "lock"),
    ("WAKEUP", "224", "wake"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Tap(Point),
    Swipe {
        from: Point,
        to: Point,
        milliseconds: u32,
    },
    Drag {
        from: Point,
        to: Point,
        milliseconds: u32,
    },
    Text(String),
    /// By the API's names.
    Keys(Vec<&'static str>),
    /// This is the gate's launch only if `activity` is the one that the app's icon starts.
    Launch {
        package: String,
        activity: Option<String>,
    },
    Stop(String),
    Link {
        url: String,
        package: String,
    },
}

pub fn read(program: &str, arguments: &[&str]) -> Option<Input> {
    const LAUNCHER: &str = "android.intent.category.LAUNCHER";
    match (program, arguments) {
        ("input", words) => {
            let words = words.strip_prefix(&["touchscreen"]).or(words.strip_prefix(&["keyboard"])).unwrap_or(words);
            input(words.strip_prefix(&["-d", "0"]).unwrap_or(words))
        }
        ("am", ["start" | "start-activity", intent @ ..]) => start(intent),
        ("am", ["force-stop", package]) if is_package(package) => Some(Input::Stop((*package).to_owned())),
        ("monkey", ["-p", package, "1"] | ["-p", package, "-c", LAUNCHER, "1"]) if is_package(package) => {
            Some(Input::Launch { package: (*package).to_owned(), activity: None })
        }
        ("cmd", ["statusbar", "expand-notifications"]) => Some(Input::Keys(vec!["notifications"])),
        ("cmd", ["statusbar", "expand-settings"]) => Some(Input::Keys(vec!["quick-settings"])),
        ("wm", ["dismiss-keyguard"]) => Some(Input::Keys(vec!["wake"])),
        _ => None,
    }
}

fn input(words: &[&str]) -> Option<Input> {
    let coordinate = |word: &str| word.parse::<f32>().ok().filter(|value| value.abs() < 1e6).map(|value| value as i32);
    let point = |x, y| Some(Point::new(coordinate(x)?, coordinate(y)?));
    Some(match *words {
        ["tap", x, y] => Input::Tap(point(x, y)?),
        [verb @ ("swipe" | "draganddrop"), x, y, to_x, to_y, ref time @ ..] => {
            let milliseconds = match time {
                [] => 300,
                [time] => time.parse().ok().filter(|time| *time <= MAX_GESTURE_MS)?,
                _ => return None,
            };
            let (from, to) = (point(x, y)?, point(to_x, to_y)?);
            if verb == "swipe" {
                Input::Swipe { from, to, milliseconds }
            } else {
                Input::Drag { from, to, milliseconds }
            }
        }
        // Android types only the first argument.
        ["text", text, ..] => Input::Text(text.replace("%s", " ")),
        ["keyevent", ref keys @ ..] if (1..=MAX_KEYS).contains(&keys.len()) => {
            let key = |given: &&str| {
                let is_it = |(name, number, _): &&(&str, &str, &str)| {
                    number == given || *name == given.strip_prefix("KEYCODE_").unwrap_or(given)
                };
                KEYS.iter().find(is_it).map(|(.., key)| *key)
            };
            Input::Keys(keys.iter().map(key).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// Extras and flags can make an activity do anything, so an intent with any is not understood.
fn start(words: &[&str]) -> Option<Input> {
    let (mut action, mut category, mut data, mut target) = (None, None, None, None);
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let (slot, value) = match word {
            "-W" => continue,
            "--user" if matches!(words.next()?, "0" | "current") => continue,
            "-a" => (&mut action, words.next()?.strip_prefix("android.intent.action.")?),
            "-c" => (&mut category, words.next()?.strip_prefix("android.intent.category.")?),
            "-d" => (&mut data, words.next()?),
            "-n" | "-p" => (&mut target, words.next()?),
            _ if word.starts_with('-') => return None,
            _ if word.contains(':') => (&mut data, word),
            _ => (&mut target, word),
        };
        if slot.replace(value).is_some() {
            return None;
        }
    }
    let (package, class) = target.map_or(("", None), |target| {
        target.split_once('/').map_or((target, None), |(package, class)| (package, Some(class)))
    });
    (target.is_none() || is_package(package)).then_some(())?;
    Some(match (action, category, data, class) {
        (Some("MAIN"), Some("HOME"), None, _) if target.is_none() => Input::Keys(vec!["home"]),
        (None | Some("MAIN"), None | Some("LAUNCHER"), None, _) if target.is_some() => {
            let in_full = |class: &str| if class.starts_with('.') { format!("{package}{class}") } else { class.into() };
            Input::Launch { package: package.to_owned(), activity: class.map(in_full) }
        }
        (None | Some("VIEW"), None | Some("BROWSABLE"), Some(url), None) => {
            Input::Link { url: url.to_owned(), package: package.to_owned() }
        }
        _ => return None,
    })
}
