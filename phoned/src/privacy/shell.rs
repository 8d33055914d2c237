//! Keeps denied apps out of what a read prints.

use phoned_policy::Rule;
use phoned_policy::shell::{Run, Shows, Source, is_package, judge};
use phoned_proto::{Error, Reason, Result};

use super::View;
use super::stream::{MaskedOutput, Masker};
use crate::device::{DisplayId, Process, Sealed};

impl View {
    pub fn check_command(&self, run: &Run) -> Result<()> {
        run.apps.iter().try_for_each(|package| self.check_app(package))?;
        if run.tells_of_screen || run.shows == Shows::AnyApp {
            self.check_not_background("a dump or a log of windows and activities")?;
        }
        if run.tells_of_screen {
            self.check_visible()?;
        }
        let is_withheld = match run.shows {
            Shows::AppsLike(words) => {
                let is_like = |package: &String| words.iter().any(|word| package.to_lowercase().contains(word));
                self.any_filter(|filter| {
                    filter.deny.iter().any(is_like) || !filter.only.is_empty() && !filter.only.iter().any(is_like)
                })
            }
            shows => shows == Shows::AnyApp && self.is_kept_from_apps(),
        };
        if is_withheld {
            let message = "that would show the data of an app that is denied to you";
            return Err(Error::new(Reason::AppDenied, message, "read an app that you may use from its own screen"));
        }
        Ok(())
    }

    /// Withholds a content provider from whoever the shell would withhold it from.
    pub fn check_provider(&self, uri: &str) -> Result<()> {
        let steps = judge(&format!("content query --uri {uri}")).steps.map_err(Error::internal)?;
        steps.iter().try_for_each(|step| match &step.source {
            Source::Run(run) => self.check_command(run),
            _ => Ok(()),
        })
    }

    /// Whether the output of `source` must pass through here on its way to `filter`. A filter could cut a secret up or
    /// encode it. A file gets a secret as it is, and is masked when it is read.
    pub fn must_come_between(&self, source: &Run, filter: &Run) -> bool {
        has_records(source.shows) || (source.ends_by_itself() && !filter.is_redirection() && !self.secrets().is_empty())
    }

    /// Whether a secret in a file could be cut up or encoded on the phone, where the masking cannot come between.
    pub fn could_disguise_secret(&self, source: &Run, filter: Option<&Run>) -> bool {
        let reshapes = source.reshapes || !source.ends_by_itself() && filter.is_some_and(|filter| filter.reshapes);
        reshapes && source.reads_files() && !self.secrets().is_empty()
    }

    /// What `command` prints.
    pub async fn open_output(&self, process: Sealed<Process>, command: &Run) -> Result<MaskedOutput> {
        self.check_command(command)?;
        let mut process = self.unseal(process);
        if has_records(command.shows) || command.tells_of_screen {
            let mut output = process.collect().await?;
            if command.tells_of_screen {
                self.admit_facts_of_screen(has_records(command.shows)).await?;
            }
            if has_records(command.shows) {
                output.stdout =
                    without_denied(|package| self.denies_notifications_of(package), command.shows, &output.stdout);
            }
            process = Process::finished(output);
        }
        Ok(MaskedOutput::new(process, [(); 2].map(|()| Masker::for_shell(self.privacy.masking.clone()))))
    }

    /// Such facts are about the app in front, unless the denied apps' are taken out.
    async fn admit_facts_of_screen(&self, is_filtered: bool) -> Result<()> {
        let front = self.reader.glance().await?;
        if is_filtered { self.check_visible() } else { self.check_screen(&front.screen) }?;
        // They tell of the background display's windows too.
        if !is_filtered && self.privacy.control.has_background() && self.is_kept_from_apps() {
            self.check_apps_on(&self.privacy.reader(DisplayId::BACKGROUND).glance().await?.screen)?;
        }
        self.announce(front.screen.packages().filter(|package| !self.denies(package))).await.map(drop)
    }

    /// Fails if the config has been narrowed so that `command`, which is running, could not be started now.
    pub fn check_still_allowed(&self, command: &Run, needs_private: bool) -> Result<()> {
        self.privacy.permissions();
        if needs_private && !self.is_granted(Rule::Private) {
            let message = "the owner has withdrawn the private rule";
            return Err(Error::new(Reason::PolicyDenied, message, "ask them for it").with("rule", Rule::Private));
        }
        self.check_command(command)
    }
}

/// Whether the output has records of several apps, from which [`without_denied`] takes some out.
fn has_records(shows: Shows) -> bool {
    matches!(shows, Shows::Notifications | Shows::Activities)
}

/// A dump without the records of denied apps. A record goes on for as long as it is indented, and a notification's
/// text with line breaks in it goes on with no indent at all.
fn without_denied(denies: impl Fn(&str) -> bool, shows: Shows, dump: &[u8]) -> Vec<u8> {
    let (mut kept, mut hiding) = (String::new(), None);
    for line in String::from_utf8_lossy(dump).split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let may_go_on = match shows {
            Shows::Notifications => indent != 2 || !line.trim_end().ends_with(':'),
            _ => line.trim().is_empty(),
        };
        if hiding.is_some_and(|hidden| indent > hidden || indent < hidden && may_go_on) {
            continue;
        }
        let mut packages = line.split([' ', ',', '(', ')', '{', '}', '\n', '\r']).filter_map(|word| match shows {
            Shows::Notifications => word.strip_prefix("pkg="),
            _ => word.split_once('/')?.0.rsplit('=').next().filter(|package| is_package(package)),
        });
        hiding = packages.any(&denies).then_some(indent);
        if hiding.is_none() {
            kept += line;
        }
    }
    kept.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(shows: Shows, dump: &str) -> String {
        String::from_utf8(without_denied(|package| package == "a.bank", shows, dump.as_bytes())).unwrap()
    }

    #[test]
    fn a_denied_activity_goes_with_its_intent_and_its_views() {
        let top = |package| format!("  ACTIVITY {package}/.Main 5e1 pid=7\n    Views:\n\n      {package}:id/sum\n");
        let task = "TASK 1 id=5\n";
        assert_eq!(
            kept(Shows::Activities, &[&top("a.bank"), task, &top("a.chat")].concat()),
            task.to_owned() + &top("a.chat")
        );
        let history =
            "  intent={dat=pay://5 cmp=a.bank/.Pay}\n  * Hist #0: ActivityRecord{1 u0 a.bank/.Pay t8}\n    dat=5\n";
        assert_eq!(kept(Shows::Activities, &format!("{history}  type=text/plain\n")), "  type=text/plain\n");
    }

    #[test]
    fn a_denied_record_goes_whole_with_every_line_of_its_text() {
        let record = |package: &&str| format!("    NotificationRecord(1: pkg={package} id=1)\n      text=one\ntwo\n");
        let dump =
            |records: &[&str]| format!("  List:\n{}  Snoozed:\n", records.iter().map(record).collect::<String>());
        assert_eq!(kept(Shows::Notifications, &dump(&["a.bank", "a.chat", "a.bank"])), dump(&["a.chat"]));
    }
}
