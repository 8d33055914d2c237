//! Installing an app, and clearing one's data.

use phoned_policy::Rule;
use phoned_policy::shell::SCRATCH;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::PACKAGE;

use super::change::{Upload, receive};
use super::{Files, Located};
use crate::gate::{Errand, Order};
use crate::phone::adb::{self, shell};
use crate::phone::place::{Feed, Place};
use crate::store::config::check_packages;
use crate::store::random_hex;

impl Files {
    pub async fn begin_install(&self, order: &Order) -> Result<Upload> {
        let place = Place::Adb(self.observer.phone.adb_for("installing an app").await?);
        let errand = Errand { why: "an app can do anything".to_owned(), ..Errand::new(Rule::Shell, "install an app") };
        let file = Located { place, path: format!("{SCRATCH}/phoned-{}.apk", random_hex(6)) };
        Ok(Upload { pass: self.gate.admit(order, errand).await?, file })
    }

    pub async fn clear_app(&self, order: &Order, package: &str) -> Result<()> {
        check_packages([&package.to_owned()])?;
        let doing = format!("delete all the data of {package}");
        let refuse = |error| self.gate.refuse(order, &doing, error);
        if [PACKAGE, "com.termux"].contains(&package) {
            return Err(refuse(Error::new(
                Reason::Forbidden,
                format!("phoned needs {package}"),
                "leave that to the owner",
            )));
        }
        order.caller.check_app(package).map_err(refuse)?;
        let link = self.observer.phone.adb_for("clearing an app").await?;
        if adb::apps::path(&link, package).await?.is_none() {
            return Err(Error::new(
                Reason::AppNotFound,
                format!("there is no app {package}"),
                "`phonectl apps` lists them",
            ));
        }
        let pass = self.gate.admit(order, Errand::new(Rule::Delete, &doing)).await?;
        pass.run(package_manager(&Place::Adb(link), &["clear", package])).await
    }
}

impl Upload {
    pub async fn install(&self, contents: Feed) -> Result<()> {
        let Located { place, path } = &self.file;
        let installing = async {
            let apk = receive(place, path.clone(), contents).await?;
            package_manager(place, &["install", "-r", &apk.path]).await
        };
        self.pass.run(installing).await
    }
}

/// Its exit code is not to be trusted, but its last word is.
async fn package_manager(place: &Place, arguments: &[&str]) -> Result<()> {
    let output = place.start(&format!("pm {}", shell::line(arguments.iter().copied())?), None)?.collect().await?;
    match output.text() {
        said if said.lines().any(|line| line.trim() == "Success") => Ok(()),
        said if said.contains("USER_RESTRICTED") => Err(Error::new(
            Reason::BlockedByPhone,
            "the phone does not let adb install apps",
            "in Developer options turn on \"Install via USB\", and accept the prompt on the phone",
        )),
        _ => Err(Error::new(Reason::PhoneFailed, format!("the phone says: {}", output.excerpt()), "check the app")),
    }
}
