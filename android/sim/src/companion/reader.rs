//! The shell reader: the companion's code run by `app_process`, which sees sensitive views.

use super::session::Role;
use super::shell_process::Listener;
use crate::phone::companion::Automation;
use crate::shell::{Shell, Status};

/// Runs until its one daemon hangs up. It ends with its shell too, since that drops this future.
pub async fn run(shell: &Shell, knows_displays: bool) -> Status {
    let device = &shell.device;
    if device.phone().faults.reader_fails {
        return shell.fail(1, "java.lang.NoSuchMethodException: android.app.UiAutomation.<init>");
    }
    let Some(_automation) = device.claim_automation(Automation::Reader) else {
        return shell.fail(1, "java.lang.IllegalStateException: UiAutomationService already registered!");
    };
    let Ok(listener) = Listener::bind(device).await else {
        return shell.fail(1, "phoned-reader failed: java.net.BindException");
    };
    shell.write(listener.greeting.line().as_bytes());
    tokio::select! {
        () = listener.serve_one(Role::Reader { knows_displays }) => 0,
        () = device.until(|phone| phone.faults.reader_fails) => shell.fail(137, "Killed"),
    }
}
