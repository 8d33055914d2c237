//! What the display's process starts, and what it hands to the owner.

use phoned_wire::background::{Destination, StartPlan, Way};
use phoned_wire::frame::{Failure, PACKAGE};

use super::tasks::Holding;
use crate::phone::catalog::{AppSpec, SETTINGS};
use crate::phone::icons::Icon;
use crate::phone::log::Via;
use crate::phone::{Phone, settings_pages};

type Refusal = (Failure, &'static str);

const NOTHING_OPENS_IT: Refusal = (Failure::NotFound, "no app opens this");

impl Phone {
    fn icon_of(&self, destination: &Destination) -> Option<Icon> {
        let Destination::Icon { package, activity, profile, .. } = destination else { return None };
        self.find_icon(package, activity, *profile)
    }

    fn app_of(&self, destination: &Destination) -> Option<&'static AppSpec> {
        match destination {
            Destination::Icon { .. } => self.icon_of(destination).map(|icon| icon.spec),
            Destination::Link { url, package } => self.link_handler(url, package),
            Destination::Action { action, package } => {
                let settings = self.apps[SETTINGS].spec;
                let is_meant = package.is_empty() || *package == settings.package;
                (is_meant && settings_pages::exists(action)).then_some(settings)
            }
        }
    }

    pub fn plan_start(&self, destination: &Destination) -> Result<StartPlan, Refusal> {
        let app = self.app_of(destination).and_then(|spec| self.app_index(&spec.package)).ok_or(NOTHING_OPENS_IT)?;
        let way = match self.holding(app) {
            _ if self.visible_apps().contains(&app) => Way::InFront,
            None if self.holding_on_arrival(app, is_icon(destination)) == Holding::Borrowed => Way::Borrow,
            Some(Holding::Separate) if !is_icon(destination) => Way::Borrow,
            _ => Way::Apart,
        };
        Ok(StartPlan { package: self.apps[app].spec.package.clone(), way, is_open: self.holding(app).is_some() })
    }

    pub fn start_in_background(&mut self, destination: &Destination, may_borrow: bool) -> Result<(), Refusal> {
        let StartPlan { package, way, .. } = self.plan_start(destination)?;
        match way {
            Way::InFront => return Err((Failure::InUse, "the owner has the app on their screen")),
            Way::Borrow if !may_borrow => return Err((Failure::InUse, "the owner's task of the app would move")),
            Way::Borrow | Way::Apart => {}
        }
        let app = self.app_index(&package).ok_or(NOTHING_OPENS_IT)?;
        let (spec, icon) = (self.apps[app].spec, self.icon_of(destination));
        self.on_background(|phone| {
            let is_fresh = matches!(destination, Destination::Icon { fresh: true, .. });
            if is_fresh && phone.holding(app) != Some(Holding::Borrowed) {
                phone.destroy_task(app);
            }
            phone.add_task(app, is_icon(destination));
            match destination {
                Destination::Icon { .. } => icon.iter().for_each(|icon| phone.launch_icon(icon, Via::Adb, false)),
                Destination::Link { url, .. } => phone.open_link(spec, url, Via::Adb),
                Destination::Action { action, .. } => {
                    phone.launch(spec, Via::Adb);
                    phone.show_settings_page(action);
                }
            }
        });
        Ok(())
    }

    pub fn close_in_background(&mut self, package: &str) {
        if let Some(app) = self.app_index(package) {
            self.on_background(|phone| phone.close_task(app));
        }
    }

    pub fn open_background_test_screen(&mut self) {
        self.close_in_background(PACKAGE);
        self.on_background(|phone| {
            phone.log.launch(PACKAGE, None, Via::Adb);
            phone.switch_to(PACKAGE);
        });
    }

    pub fn hand_over(&mut self) -> Result<(), Refusal> {
        let app = self.top_task().ok_or((Failure::NotFound, "the display is empty"))?;
        self.on_background(|phone| phone.release_task(app));
        let spec = self.apps[app].spec;
        self.switch_to(&spec.package);
        Ok(())
    }
}

/// Only an icon is given a second task. A link opens another activity, which may hand on to the owner's.
fn is_icon(destination: &Destination) -> bool {
    matches!(destination, Destination::Icon { .. })
}
