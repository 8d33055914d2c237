//! Which windows there are and where: the system's, one app's or two, and their dialogs.

use phoned_wire::{Point, Rect, Window, WindowKind};

use super::app::OpenPage;
use super::catalog::{KEYBOARD, LAUNCHER, SYSTEM_UI};
use super::layout::{DESIGN_WIDTH, Layout};
use super::scene::{Layer, STATUS_BAR, STATUS_BAR_HEIGHT};
use super::{Phone, clock, window_ids};

const HEADS_UP_HEIGHT: i32 = 180;
const DIVIDER_HEIGHT: i32 = 26;
const POPUP_HEIGHT: i32 = 900;

/// Lays pages out as windows.
struct Composer<'a> {
    phone: &'a Phone,
    facts: &'a [(&'a str, &'a str)],
    /// What `DESIGN_WIDTH` comes to. A large display has more room, not larger views.
    scale: i32,
}

impl Phone {
    /// Where the keyboard is when it is up.
    pub fn keyboard_bounds(&self) -> Rect {
        let display = self.display();
        Rect { top: display.bottom * if display.right > display.bottom { 4 } else { 5 } / 8, ..display }
    }

    fn app_named(&self, package: Option<&String>) -> Option<usize> {
        self.app_index(package?)
    }

    /// The app in the other half of a split screen, or in the floating window.
    fn second_app(&self) -> Option<usize> {
        self.app_named(self.faults.split_screen.as_ref().or(self.faults.floating_window.as_ref()))
    }

    /// The apps that the owner has on the main display, even if the shade or the keyguard is over them.
    pub(super) fn visible_apps(&self) -> Vec<usize> {
        let small = self.app_named(self.faults.picture_in_picture.as_ref());
        [Some(self.screen.main_app), self.second_app(), small].into_iter().flatten().collect()
    }

    /// Whatever comes to the front takes the main place, unless it has a place of its own.
    pub(super) fn reconcile_windows(&mut self) {
        if self.second_app() != Some(self.screen.foreground) {
            self.screen.main_app = self.screen.foreground;
        } else if self.screen.main_app == self.screen.foreground {
            self.screen.main_app = LAUNCHER;
        }
    }

    /// Focus follows the finger, from one app or pane to another.
    pub(super) fn focus_window(&mut self, layer: &Layer) {
        if layer.window.kind != WindowKind::Application
            || layer.window.picture_in_picture
            || self.screen.replay.is_some()
        {
            return;
        }
        if layer.app != self.screen.foreground {
            self.screen.foreground = layer.app;
            self.leave_page();
        }
        let app = self.app_mut();
        app.first_pane_has_focus = !app.stack.is_empty() && layer.window.id == Some(app.main.window_id);
    }

    /// Topmost first.
    pub(super) fn layers(&self) -> Vec<Layer> {
        let display = self.display();
        let (time, battery) = (clock::hours_and_minutes(), self.battery.to_string());
        let facts = [
            ("battery", battery.as_str()),
            ("clock", time.as_str()),
            ("model", &self.identity.model),
            ("release", self.identity.release()),
        ];
        let scale = if self.faults.large_panel().is_some() { DESIGN_WIDTH } else { display.right.min(display.bottom) };
        let composer = Composer { phone: self, facts: &facts, scale };
        if !self.screen.is_main() {
            return if self.is_blank() { Vec::new() } else { composer.task(self.screen.foreground, display) };
        }
        let bar = Rect { bottom: composer.px(STATUS_BAR_HEIGHT), ..display };
        let below_bar = Rect { top: bar.bottom, ..display };
        let system = |name, window_id, title, bounds, content| {
            composer.layer(SYSTEM_UI, OpenPage { name, window_id }, title, WindowKind::System, bounds, content)
        };

        if self.locked || self.screen.shade_open {
            let page = if self.locked { "lock" } else { "shade" };
            let shade = system(page, window_ids::SHADE, "NotificationShade", display, below_bar);
            return vec![Layer { reach: display, ..focused(shade) }];
        }
        let mut layers = Vec::new();
        if self.apps[SYSTEM_UI].is_truthy("heads_up") {
            let card = Rect { bottom: bar.bottom + composer.px(HEADS_UP_HEIGHT), ..below_bar };
            layers.push(system("heads_up", window_ids::SHADE, "NotificationShade", card, card));
        }
        layers.push(system("main", window_ids::STATUS_BAR, STATUS_BAR, bar, bar));
        if self.screen.keyboard_up {
            let (page, keys) = (OpenPage { name: "main", window_id: window_ids::KEYBOARD }, self.keyboard_bounds());
            layers.push(composer.layer(KEYBOARD, page, "InputMethod", WindowKind::Keyboard, keys, keys));
        }
        layers.extend(composer.picture_in_picture());
        layers.extend(composer.apps());
        layers
    }
}

fn focused(mut layer: Layer) -> Layer {
    (layer.window.active, layer.window.focused) = (true, true);
    layer
}

impl Composer<'_> {
    fn px(&self, size: i32) -> i32 {
        size * self.scale / DESIGN_WIDTH
    }

    fn layout(&self, app: usize) -> Layout<'_> {
        Layout::new(&self.phone.apps[app], self.facts, self.scale, self.phone.faults.right_to_left && app != KEYBOARD)
    }

    fn layer(&self, app: usize, open: OpenPage, title: &str, kind: WindowKind, bounds: Rect, content: Rect) -> Layer {
        let spec = self.phone.apps[app].spec;
        let page = spec.pages.get(open.name);
        Layer {
            window: Window {
                id: Some(open.window_id),
                kind,
                title: title.into(),
                package: page.and_then(|page| page.package.as_ref()).unwrap_or(&spec.package).clone(),
                bounds,
                ..Window::default()
            },
            views: page.map(|page| self.layout(app).page(page, bounds, content)).unwrap_or_default(),
            app,
            reach: Rect::default(),
            self_drawn: page.is_some_and(|page| page.self_drawn),
        }
    }

    /// `usual` is left, top, right and bottom, in hundredths of the display.
    fn small_window(&self, usual: [i32; 4]) -> Rect {
        let Rect { right: width, bottom: height, .. } = self.phone.display();
        let [left, top, right, bottom] = usual;
        let usual = Rect::new(width * left / 100, height * top / 100, width * right / 100, height * bottom / 100);
        self.phone.faults.small_window_bounds.unwrap_or(usual)
    }

    fn picture_in_picture(&self) -> Option<Layer> {
        let phone = self.phone;
        let index = phone.app_named(phone.faults.picture_in_picture.as_ref())?;
        let (app, bounds) = (&phone.apps[index], self.small_window([45, 70, 95, 85]));
        let mut layer = self.layer(index, app.top_page(), &app.spec.label, WindowKind::Application, bounds, bounds);
        layer.window.picture_in_picture = true;
        (index != phone.screen.main_app && Some(index) != phone.second_app()).then_some(layer)
    }

    fn apps(&self) -> Vec<Layer> {
        let (phone, display) = (self.phone, self.phone.display());
        let Some(second) = phone.second_app() else { return self.task(phone.screen.main_app, display) };
        if phone.faults.split_screen.is_none() {
            let floating = self.task(second, self.small_window([40, 40, 95, 80]));
            return floating.into_iter().chain(self.task(phone.screen.main_app, display)).collect();
        }
        let (Point { x, y }, half) = (display.center(), self.px(DIVIDER_HEIGHT) / 2);
        let [first, divider, last] = match display.right > display.bottom {
            true => [(0, x - half), (x - half, x + half), (x + half, display.right)].map(|(left, right)| Rect {
                left,
                right,
                ..display
            }),
            false => [(0, y - half), (y - half, y + half), (y + half, display.bottom)].map(|(top, bottom)| Rect {
                top,
                bottom,
                ..display
            }),
        };
        let page = OpenPage { name: "divider", window_id: window_ids::DIVIDER };
        let divider = self.layer(SYSTEM_UI, page, "SplitDivider", WindowKind::Other, divider, divider);
        // The app with focus is on top.
        let mut tasks = [self.task(phone.screen.main_app, first), self.task(second, last)];
        tasks.rotate_left(usize::from(phone.screen.foreground == second));
        std::iter::once(divider).chain(tasks.into_iter().flatten()).collect()
    }

    /// The windows of one app, which has `area` to itself.
    fn task(&self, index: usize, area: Rect) -> Vec<Layer> {
        let (phone, app) = (self.phone, &self.phone.apps[index]);
        let bar_height = if phone.screen.is_main() { self.px(STATUS_BAR_HEIGHT) } else { 0 };
        let mut content = Rect { top: area.top.max(bar_height), ..area };
        if phone.screen.keyboard_up && app.page().is_some_and(|page| page.resizes) {
            content.bottom = content.bottom.min(phone.keyboard_bounds().top);
        }
        let window = |page, title, bounds: Rect, content| Layer {
            reach: bounds,
            ..self.layer(index, page, title, WindowKind::Application, bounds, content)
        };
        let pane = |page, left, right| {
            window(page, &app.spec.label, Rect { left, right, ..area }, Rect { left, right, ..content })
        };
        let mut layers = Vec::new();
        if let Some((dialog, page)) = app.dialog.zip(app.dialog_page()) {
            let (title, bounds) = if page.popup {
                let top = app.last_clicked.bottom.min(area.bottom - self.px(POPUP_HEIGHT)).max(content.top);
                ("Pop-Up Window", Rect { top, bottom: top + self.px(POPUP_HEIGHT), ..app.last_clicked })
            } else {
                let (half_width, half_height) = (self.scale * 2 / 5, self.layout(index).natural_height(page) / 2);
                let Point { x, y } = area.center();
                (app.spec.label.as_str(), Rect::new(x - half_width, y - half_height, x + half_width, y + half_height))
            };
            let bounds = bounds.intersection(area);
            layers.push(Layer { reach: area, ..window(dialog, title, bounds, bounds) });
        }
        let is_wide = phone.faults.large_panel().is_some() && area == phone.display();
        if is_wide && app.spec.two_panes && !app.stack.is_empty() {
            let seam = area.right * 2 / 5;
            let mut panes = [pane(app.top_page(), seam, area.right), pane(app.main, 0, seam)];
            panes.rotate_left(usize::from(app.first_pane_has_focus));
            layers.extend(panes);
        } else {
            layers.push(pane(app.top_page(), area.left, area.right));
        }
        let has_focus = |place| place == 0 && index == phone.screen.foreground;
        (0..).zip(layers).map(|(place, layer)| if has_focus(place) { focused(layer) } else { layer }).collect()
    }
}
