//! Reads the screen with Android's own commands.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::dump::{self, DumpError};
use phoned_wire::{Rect, Tree, Window, WindowKind};

use super::Link;
use super::expiry::{CLOCK, parse_clock};
use crate::device::Upkeep;
use crate::device::android::leftovers::scratch_path;
use crate::screen::SYSTEM_UI;

/// `uiautomator` gives up after 10 s, on top of its own start.
const DUMP_DEADLINE: Duration = Duration::from_secs(20);
const DUMP_ATTEMPTS: u32 = 4;
const RETRY_DELAY: Duration = Duration::from_millis(250);
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const ROTATION: &str = "echo user_rotation=$(settings get system user_rotation)";
const SURROUNDINGS: &str = "wm size; dumpsys power | grep mWakefulness=; dumpsys window | grep -E 'isKeyguardShowing=|mCurrentFocus=|mFocusedApp='; \
    dumpsys window windows";

/// The caller must know that no accessibility service is on, since a dump unbinds them all.
pub async fn read(link: &Link, upkeep: &Upkeep) -> Result<Tree> {
    let mut attempt = 1;
    loop {
        // A failed dump leaves the old file in place and exits 0, so each gets a new name.
        let file = scratch_path("xml");
        let line = format!(
            "{ROTATION}; uiautomator dump {file} 2>&1; echo; {ROTATION}; {CLOCK}; cat {file} 2>/dev/null; rm -f {file}"
        );
        let output = link.run_for(&line, DUMP_DEADLINE).await?;
        restore_rotation(link, upkeep, &output.text()).await?;
        let dumped = dump::parse(&output.stdout);
        // A dump has only the active window, so the keyboard and the lock are asked for afterwards.
        let (mut around, took_ms) = timed_surroundings(link).await?;
        // The time that the phone spent on that is excused, and any that a stalled link added is not.
        around.uptime_ms = clocks(&output.text()).next().unwrap_or_default() + took_ms;
        match dumped {
            _ if around.screen_off => return Ok(Tree { windows: Vec::new(), ..around }),
            Ok(tree) => return Ok(combine(tree, around)),
            Err(DumpError::NoWindow | DumpError::Empty | DumpError::NoHierarchy | DumpError::Cut)
                if attempt < DUMP_ATTEMPTS => {}
            Err(error) => return Err(explain(&error, &output)),
        }
        attempt += 1;
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

/// As it ends, `uiautomator` locks a locked rotation to the one that the display had, which an app may have forced.
async fn restore_rotation(link: &Link, _: &Upkeep, said: &str) -> Result<()> {
    let value = |text: &str| if text == "null" { Some(0) } else { text.parse::<u8>().ok() };
    let mut values = said.lines().filter_map(|line| Some(value(line.strip_prefix("user_rotation=")?.trim())));
    match (values.next().flatten(), values.next().flatten()) {
        (Some(before), Some(after)) if before != after => {
            link.run(&format!("settings put system user_rotation {before}")).await.map(drop)
        }
        _ => Ok(()),
    }
}

fn explain(error: &DumpError, output: &super::Output) -> Error {
    let by_picture = "take a grid screenshot (`phonectl screenshot --grid`) and tap by point";
    match error {
        DumpError::NeverIdle => Error::new(
            Reason::ScreenNotIdle,
            "the screen never stops changing, so adb cannot read it",
            format!("{by_picture}, or install the companion with `phonectl setup`"),
        ),
        DumpError::Empty | DumpError::NoHierarchy => Error::new(
            Reason::ScreenUnreadable,
            format!("uiautomator gave no dump: {}", output.excerpt()),
            "stop any other tool that uses UiAutomation, such as Appium, since Android allows only one",
        ),
        _ => Error::new(Reason::ScreenUnreadable, format!("cannot read the screen: {error}"), by_picture),
    }
}

fn combine(mut tree: Tree, around: Tree) -> Tree {
    (tree.width, tree.height) = match tree.rotation % 2 {
        0 => (around.width, around.height),
        _ => (around.height, around.width),
    };
    (tree.locked, tree.uptime_ms) = (around.locked, around.uptime_ms);
    tree.unread_windows.clone_from(&around.unread_windows);
    if tree.keyboard().is_none() {
        tree.windows.splice(0..0, around.keyboard().cloned());
    }
    tree
}

/// All that can be known without a dump: the unrotated size, the lock, the power, the keyboard, and the app in front.
pub async fn surroundings(link: &Link) -> Result<Tree> {
    Ok(timed_surroundings(link).await?.0)
}

/// Also how many milliseconds the phone took over it.
async fn timed_surroundings(link: &Link) -> Result<(Tree, u64)> {
    let text = link.run(&format!("{CLOCK}; {SURROUNDINGS}; echo; {CLOCK}")).await?.text();
    let (began, ended) = (clocks(&text).next().unwrap_or_default(), clocks(&text).next_back().unwrap_or_default());
    Ok((Tree { uptime_ms: ended, ..parse_surroundings(&text) }, ended.saturating_sub(began)))
}

/// The first comes before any text of an app's, and the last after all of it.
fn clocks(text: &str) -> impl DoubleEndedIterator<Item = u64> {
    text.lines().filter_map(parse_clock)
}

fn parse_surroundings(text: &str) -> Tree {
    let value = |key: &str| text.split_once(key).and_then(|(_, rest)| rest.split_whitespace().next());
    let size = value("Override size: ").or_else(|| value("Physical size: ")).and_then(|size| size.split_once('x'));
    let (width, height) = size.map_or((0, 0), |(w, h)| (w.parse().unwrap_or(0), h.parse().unwrap_or(0)));
    let keyboard = keyboard(text).map(|bounds| Window { kind: WindowKind::Keyboard, bounds, ..Window::default() });
    // Each display has a line such as `mCurrentFocus=Window{f5cfda0 u0 PACKAGE/CLASS}`. A popup's names no
    // package, but the activity's under it does.
    let focused = text.lines().filter_map(|line| {
        line.split_once("mCurrentFocus=").or(line.split_once("mFocusedApp="))?.1.split_once('/')?.0.rsplit(' ').next()
    });
    let focused_apps =
        focused.map(|package| Window { package: package.to_owned(), focused: true, ..Window::default() });
    Tree {
        width,
        height,
        screen_off: value("mWakefulness=").is_some_and(|state| matches!(state, "Asleep" | "Dozing")),
        // Each display has a line, and a secondary one says false.
        locked: text.contains("isKeyguardShowing=true"),
        windows: keyboard.into_iter().chain(focused_apps).collect(),
        unread_windows: unread_windows(text),
        ..Tree::default()
    }
}

fn shown_windows(text: &str) -> impl Iterator<Item = &str> {
    let is_shown = |block: &&str| block.contains("isVisible=true") || block.contains("isOnScreen=true");
    text.split("  Window #").skip(1).filter(is_shown)
}

/// The apps' windows on the main display, floating ones among them, and the shade. That shows only while it is open,
/// on the lock screen, or with a heads-up notification.
fn unread_windows(text: &str) -> Vec<Window> {
    const OF_APPS: [&str; 7] = [
        "BASE_APPLICATION",
        "APPLICATION",
        "DRAWN_APPLICATION",
        "APPLICATION_OVERLAY",
        "PHONE",
        "SYSTEM_ALERT",
        "TOAST",
    ];
    let window = |block: &str| {
        let value = |key: &str| block.split_once(key).and_then(|(_, rest)| rest.split_whitespace().next());
        let package = value(" package=").filter(|_| value("mDisplayId=").is_none_or(|display| display == "0"))?;
        let is_listed = match package {
            SYSTEM_UI => block.lines().next()?.contains(" NotificationShade}"),
            _ => package != "android" && OF_APPS.contains(&value(" ty=")?),
        };
        is_listed.then(|| Window { package: package.to_owned(), ..Window::default() })
    };
    shown_windows(text).filter_map(window).collect()
}

/// The keyboard's frame spans the screen. Only its touchable region says what it covers.
fn keyboard(windows: &str) -> Option<Rect> {
    let is_keyboard = |block: &&str| block.lines().next().is_some_and(|title| title.contains(" InputMethod}"));
    let block = shown_windows(windows).find(is_keyboard)?;
    let region = block.split_once("touchable region=SkRegion(")?.1.lines().next()?;
    let rectangles = region.split(['(', ')']).filter_map(|edges| edges.parse::<Rect>().ok());
    rectangles.reduce(Rect::union)
}

pub async fn density(link: &Link) -> Result<u32> {
    let text = link.run("wm density").await?.text();
    // An override is printed last.
    Ok(text.split_whitespace().rev().find_map(|word| word.parse().ok()).unwrap_or(0))
}

pub async fn screenshot(link: &Link) -> Result<Vec<u8>> {
    let mut png = link.run_for("screencap -p 2>/dev/null", DUMP_DEADLINE).await?.stdout;
    // With several displays, a warning can come first.
    let start = png
        .windows(PNG_SIGNATURE.len())
        .position(|bytes| bytes == PNG_SIGNATURE)
        .ok_or_else(crate::device::secure_window)?;
    png.drain(..start);
    Ok(png)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOWS: &str = "Physical size: 1080x2400\nOverride size: 720x1600\n  mWakefulness=Awake\n\
        \x20   isKeyguardShowing=true\n    isKeyguardShowing=false\n\
        \x20 Window #1 Window{1 u0 InputMethod}:\n    touchable region=SkRegion((0,900,720,1000)(10,1000,700,1600))\n    isVisible=SHOWN\n\
        \x20 Window #2 Window{2 u0 app/app.Main}:\n    touchable region=SkRegion((0,0,720,1600))\n    isVisible=true\n";

    #[test]
    fn the_override_the_lock_and_a_shown_keyboard_are_read() {
        let tree = parse_surroundings(&WINDOWS.replace("SHOWN", "true"));
        assert_eq!((tree.width, tree.height, tree.locked, tree.screen_off), (720, 1600, true, false));
        assert_eq!(tree.keyboard().unwrap().bounds, [0, 900, 720, 1600].into());
        assert!(parse_surroundings(&WINDOWS.replace("SHOWN", "false")).keyboard().is_none());
    }

    #[test]
    fn captured_window_lists_show_no_keyboard_until_it_is_made_visible() {
        let Some(corpus) = phoned_needs::corpus() else { return };
        for api in 30..=36 {
            let path = corpus.join(format!("shell/dumpsys-window-windows/api{api}.txt"));
            let text = std::fs::read_to_string(path).unwrap();
            assert_eq!(keyboard(&text), None, "API {api}");
            let apps: Vec<_> = unread_windows(&text).into_iter().map(|window| window.package).collect();
            assert!(apps.len() == 1 && apps[0] != SYSTEM_UI, "API {api}: {apps:?}");
            // Up to API 32 a hidden keyboard has an empty region too.
            let shown = text.replace("isVisible=false", "isVisible=true").replace("Region()", "Region((0,9,9,99))");
            assert!(keyboard(&shown).is_some(), "API {api}");
        }
    }

    #[test]
    fn other_captured_outputs_are_read() {
        let Some(corpus) = phoned_needs::corpus() else { return };
        let read = |name| std::fs::read_to_string(corpus.join("shell").join(name)).unwrap();
        let text = read("wm-size/override.txt") + &read("dumpsys-power/android12-grep.txt");
        let tree = parse_surroundings(&text);
        assert_eq!((tree.width, tree.height, tree.screen_off), (720, 1600, false));
        assert!(parse_surroundings(&text.replace("Awake", "Asleep")).screen_off);
        assert_eq!(dump::parse(read("uiautomator-dump/miui-error.txt").as_bytes()), Err(DumpError::NoHierarchy));
        for file in std::fs::read_dir(corpus.join("shell/dumpsys-window-windows")).unwrap() {
            let path = file.unwrap().path();
            assert_eq!(keyboard(&std::fs::read_to_string(&path).unwrap()), None, "{}", path.display());
        }
    }
}
