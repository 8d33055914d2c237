//! Starts a simulated phone, a daemon and its console, lets agents work there, and leaves all running until Ctrl-C.

use std::io::IsTerminal;
use std::process::Command;

use phoned_tests::scripted::{GOAL, ScriptedModel};
use phoned_tests::{Console, Daemon, Running, Sim, block_on, program};
use tokio::signal::unix::{SignalKind, signal};

const MODEL_KEYS: [&str; 2] = ["OPENROUTER_API_KEY", "PHONE_AGENT_API_KEY"];

fn main() {
    let signals = async { [SignalKind::interrupt(), SignalKind::terminate()].map(|kind| signal(kind).unwrap()) };
    let [mut interrupt, mut terminate] = block_on(signals);
    let sim = Sim::start(&[]);
    let daemon = Daemon::new(None).start(&["--adb", &sim.adb, "--companion", &sim.companion, "--countdown", "5"]);
    let home = daemon.home();
    let laptop = Daemon::new(None);
    let owners = daemon.token("laptop --access owner");
    laptop.ctl(&format!("phone add simphone --url http://{} --token {owners}", daemon.address)).ok();
    let flags = if std::io::stdout().is_terminal() { &["--open"][..] } else { &[] };
    let mut console = Console::start(&mut laptop.command("phonectl"), flags);
    println!("The owner's console is at {}", console.link);
    println!("That link works once. The simulated phone itself is at {}.", sim.web);

    let mut agent = Command::new(program("phone-agent"));
    agent.args(["run", GOAL]).env("PHONED_HOME", home.folder()).env_remove("PHONED_URL").env_remove("PHONED_PHONE");
    let has_key = MODEL_KEYS.iter().any(|name| std::env::var(name).is_ok_and(|key| !key.is_empty()));
    let scripted = (!has_key).then(ScriptedModel::start);
    match &scripted {
        Some(model) => {
            println!("No model key is set ({}), so a scripted model on loopback drives the real loop.", MODEL_KEYS[0]);
            agent.args(["--base-url", &model.base_url(), "--model", "scripted"]);
        }
        None => println!("A model key is set, so the model does the task."),
    }
    phoned_tests::wait_until("the phone", || daemon.ctl("status --json").json()["companion"]["connected"] == true);
    println!("\n$ phone-agent run {GOAL:?}");
    let outcome = agent.status().unwrap();
    println!(
        "\nThe agent ended with {outcome}. In the simulator's state, bluetooth is {}.",
        sim.value("settings", "bluetooth")
    );

    println!("\nNow an agent that may pay $10 a day wants to pay $12.99. Answer it in the console.");
    sim.show("shop", "pay");
    let token = daemon.token("shopper --allow pay --max-amount $10");
    let mut shopper = daemon.with_token(&token, "tap --text 'Pay now' --allow pay --note 'Buy a notebook'");
    let _paying = Running::start(shopper.env("PHONED_AGENT", "notebook"));

    let quote = |path: &std::path::Path| shlex::try_quote(&path.to_string_lossy()).unwrap().into_owned();
    println!("\nEverything keeps running until Ctrl-C. In another terminal:\n");
    println!(
        "  export PHONED_HOME={} PATH={}:$PATH",
        quote(home.folder()),
        quote(program("phonectl").parent().unwrap())
    );
    println!("  phonectl launch Settings\n  phonectl tap --text 'Dark theme'\n  {}", daemon.grpcurl_line);
    println!("\nOr on a display of your own, which the console shows under the phone's:\n");
    println!("  export PHONED_AGENT=quiet\n  phonectl lock --background\n  phonectl launch Feed");
    println!("\nEnter prints a new link to the console.");
    let (pressed, mut enters) = tokio::sync::mpsc::unbounded_channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| pressed.send(line)));
    while block_on(async {
        tokio::select! { _ = interrupt.recv() => false, _ = terminate.recv() => false, Some(_) = enters.recv() => true }
    }) {
        println!("{}", console.new_link());
    }
}
