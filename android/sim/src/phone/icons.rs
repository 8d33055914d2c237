//! Launcher icons: each app's own and, under the `more_icons` fault, a second icon, a work profile and a clone.

use phoned_wire::frame::App;

use super::Phone;
use super::catalog::AppSpec;
use super::log::Via;
use super::packages::WORK_PROFILE;

/// Xiaomi's and Oppo's user for cloned apps.
pub const CLONE_PROFILE: u32 = 999;

/// The app's label, the icon's own label, activity and page if it is a second one, and its profile.
type Extra = (&'static str, Option<[&'static str; 3]>, Option<u32>);

const EXTRAS: [Extra; 4] = [
    ("Shop", Some(["Basket", ".CartActivity", "cart"]), None),
    ("Messages", None, Some(WORK_PROFILE)),
    ("Bank", None, Some(WORK_PROFILE)),
    ("Shop", None, Some(CLONE_PROFILE)),
];

/// An app has one state, whichever of its icons started it.
pub struct Icon {
    pub spec: &'static AppSpec,
    label: &'static str,
    /// Relative to the package.
    activity: &'static str,
    page: Option<&'static str>,
    /// `None` in the current user.
    pub profile: Option<u32>,
}

impl Icon {
    pub fn short_component(&self) -> String {
        format!("{}/{}", self.spec.package, self.activity)
    }

    pub fn class(&self) -> String {
        format!("{}{}", self.spec.package, self.activity)
    }

    pub fn is_component(&self, component: &str) -> bool {
        component == self.short_component() || component == format!("{}/{}", self.spec.package, self.class())
    }

    pub fn to_wire(&self) -> App {
        App {
            package: self.spec.package.clone(),
            label: self.label.into(),
            activity: self.class(),
            profile: self.profile,
        }
    }
}

impl Phone {
    pub fn icons(&self) -> impl Iterator<Item = Icon> {
        let first = |spec: &'static AppSpec, profile| Icon {
            spec,
            label: &spec.label,
            activity: spec.activity(),
            page: None,
            profile,
        };
        let extras = EXTRAS.into_iter().filter(|_| self.faults.more_icons).filter_map(move |(app, second, profile)| {
            let icon = first(self.launchable().find(|spec| spec.label == app)?, profile);
            Some(match second {
                Some([label, activity, page]) => Icon { label, activity, page: Some(page), ..icon },
                None => icon,
            })
        });
        self.launchable().map(move |spec| first(spec, None)).chain(extras)
    }

    /// With no `activity`, it is the package's first.
    pub fn find_icon(&self, package: &str, activity: &str, profile: Option<u32>) -> Option<Icon> {
        self.icons().find(|icon| {
            icon.spec.package == package && icon.profile == profile && (activity.is_empty() || icon.class() == activity)
        })
    }

    pub fn launch_icon(&mut self, icon: &Icon, via: Via, clears_task: bool) {
        if self.drops_launch(via) {
            return;
        }
        if clears_task {
            self.clear_task(&icon.spec.package);
        }
        self.launch(icon.spec, via);
        if let Some(page) = icon.page {
            self.show_page(icon.spec, page);
        }
        self.started.insert((icon.spec.package.clone(), icon.profile));
    }

    /// With no profile it stops in every one, as `am force-stop` has it.
    pub fn force_stop_in(&mut self, package: &str, profile: Option<u32>) {
        self.started.retain(|started| started.0 != package || profile.is_some() && started.1 != profile);
        if !self.started.iter().any(|started| started.0 == package) {
            self.force_stop(package);
        }
    }
}
