//! Starts a simulated phone and a daemon, lets the agent do a task, and leaves both running until Ctrl-C.

use std::process::Command;

use phoned_tests::scripted::{GOAL, ScriptedModel};
use phoned_tests::{Daemon, Sim, block_on, program};
use tokio::signal::unix::{SignalKind, signal};

const MODEL_KEYS: [&str; 2] = ["OPENROUTER_API_KEY", "PHONE_AGENT_API_KEY"];

fn main() {
    let signals = async { [SignalKind::interrupt(), SignalKind::terminate()].map(|kind| signal(kind).unwrap()) };
    let [mut interrupt, mut terminate] = block_on(signals);
    let sim = Sim::start(&[]);
    let daemon = Daemon::new(None).start(&["--adb", &sim.adb, "--companion", &sim.companion, "--countdown", "5"]);
    let home = daemon.home();
    println!("The simulated phone is at {}: open it to watch, and to press Pause or Talk.", sim.web);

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

    let quote = |path: &std::path::Path| shlex::try_quote(&path.to_string_lossy()).unwrap().into_owned();
    println!("\nEverything keeps running until Ctrl-C. In another terminal:\n");
    println!(
        "  export PHONED_HOME={} PATH={}:$PATH",
        quote(home.folder()),
        quote(program("phonectl").parent().unwrap())
    );
    println!("  phonectl screen\n  phonectl tap --text 'Dark theme'\n  {}", daemon.grpcurl_line);
    block_on(async {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    });
}
