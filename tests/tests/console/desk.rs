//! An owner at a laptop, with two phones.

use std::process::Command;

use phoned_tests::*;
use serde_json::json;

pub const MARKUP: &str = "<script>ran=1</script><img src=x onerror=ran=1>";

pub struct Desk {
    pub browser: Browser,
    pub console: Console,
    pub pixel: Rig,
    pub shelf: Rig,
    _laptop: Daemon,
}

impl Desk {
    /// The page is not open yet.
    pub fn new() -> Option<Self> {
        let browser = Browser::start()?;
        let (pixel, shelf, laptop) = (Rig::attended(), Rig::attended(), Daemon::new(None));
        for (name, phone) in [("pixel", &pixel), ("shelf", &shelf)] {
            let token = phone.token("laptop --access owner");
            laptop.ctl(&format!("phone add {name} --url http://{} --token {token}", phone.address)).ok();
        }
        let console = Console::start(&mut laptop.command("phonectl"), &["--port=0"]);
        Some(Self { browser, console, pixel, shelf, _laptop: laptop })
    }

    pub fn open(&self) {
        self.browser.open(&self.console.link);
        self.browser.wait_for_text("#phones", "shelf");
    }

    pub fn choose(&self, phone: &str) {
        self.browser.click(&format!("//nav/button[contains(., '{phone}')]"));
    }

    /// Presses a button of the card that says `words`, once it takes a press.
    #[track_caller]
    pub fn answer(&self, words: &str, button: &str) {
        let card = format!("//article[contains(., '{words}')]");
        self.browser.click(&format!("{card}//button[. = '{button}']"));
    }

    #[track_caller]
    pub fn assert_markup_stayed_text(&self) {
        let found = "[typeof ran, document.querySelectorAll('body script, main img').length]";
        assert_eq!(self.browser.value(found), json!(["undefined", 0]));
    }
}

pub struct Agent<'a> {
    phone: &'a Rig,
    name: &'a str,
    token: String,
}

impl<'a> Agent<'a> {
    /// `token` is its name and the flags of `token create`.
    pub fn new(phone: &'a Rig, token: &str, name: &'a str) -> Self {
        Self { phone, name, token: phone.token(token) }
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = self.phone.command(program);
        command.envs([
            ("PHONED_URL", &*self.phone.address),
            ("PHONED_TOKEN", &self.token),
            ("PHONED_AGENT", self.name),
        ]);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.spawn(line).wait()
    }

    pub fn spawn(&self, line: &str) -> Running {
        Running::start(&mut self.command("phonectl", line))
    }

    pub fn delegate(&self, goal: &str) -> Running {
        Running::start(&mut self.command("phone-agent", &format!("run --remote '{goal}'")))
    }

    #[track_caller]
    pub fn schedule(&self, line: &str) {
        Ran::of(&mut self.command("phone-agent", &format!("schedule add {line}"))).ok();
    }
}

pub fn turn_listener_on(phone: &Rig) {
    phone.sim.post("/owner/listener", json!({ "on": true }).to_string());
}

pub fn show_checkout(phone: &Rig, total: &str) {
    phone.sim.set("shop", "total", total);
    phone.sim.show("shop", "pay");
}
