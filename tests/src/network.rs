//! Networks of a test's own. Each is in a new user namespace, so it needs no privileges.

use std::process::Command;

use crate::{Ran, Running, have, skip};

const INSIDE: &str = "IN_OWN_NETWORK";

/// A network namespace, which lasts as long as the process in it.
pub struct Namespace(Running);

fn can_unshare() -> bool {
    let attempt = || Ran::of(Command::new("unshare").args("-rn ip link add near type veth peer name far".split(' ')));
    cfg!(target_os = "linux")
        && have("ip")
        && have("unshare")
        && (attempt().code == Some(0) || skip("network namespaces cannot be made here"))
}

/// Runs the calling test again with a loopback of its own, on which it may use fixed ports or try them all. It has
/// its own mounts and process ids too, so whatever it leaves mounted or running ends with it.
pub fn in_own_network(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    rerun_in_own_network(&["--exact", "--include-ignored", "--nocapture", std::thread::current().name().unwrap()], &[]);
}

/// Runs this suite's program again with `arguments`, which must choose some test.
pub(crate) fn rerun_in_own_network(arguments: &[&str], variables: &[(&str, &str)]) {
    if can_unshare() {
        let mut again = Command::new("unshare");
        again.args(["-rnpf", "--kill-child", "--mount-proc", "sh", "-c", r#"ip link set lo up && "$@"; exit"#, "sh"]);
        again.arg(std::env::current_exe().unwrap()).args(arguments);
        // The programs are built out here, where cargo can reach its registry.
        crate::program("phoned");
        let output = again.env(INSIDE, "yes").envs(variables.iter().copied()).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && !said.contains(" 0 passed"), "{said}");
        // A test that has been renamed must not drop out unnoticed.
        for filter in arguments.iter().take_while(|argument| !argument.starts_with("--")) {
            assert!(
                said.lines().any(|line| line.starts_with("test ") && line.contains(filter)),
                "no test has {filter}"
            );
        }
        print!("{said}");
    }
}

impl Namespace {
    /// The phone's side, and a client's.
    pub fn pair() -> Option<(Self, Self)> {
        let hold = |command: &mut Command| {
            let mut process = Running::start(command.args(["sh", "-c", "ip link set lo up && echo ready && exec cat"]));
            process.line_with("ready");
            Self(process)
        };
        let phone = can_unshare().then(|| hold(Command::new("unshare").arg("-rn")))?;
        let client = hold(phone.run(Command::new("unshare")).arg("-n"));
        Some((phone, client))
    }

    /// `command`, to be run inside.
    pub fn run(&self, command: Command) -> Command {
        let mut inside = Command::new("nsenter");
        inside.args(["-t", &self.0.id().to_string(), "-U", "-n", "--preserve-credentials"]);
        inside.arg(command.get_program()).args(command.get_args());
        command.get_current_dir().map(|folder| inside.current_dir(folder));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => inside.env(name, value),
                None => inside.env_remove(name),
            };
        }
        inside
    }

    pub fn ip(&self, line: &str) {
        Ran::of(self.run(Command::new("ip")).args(line.split(' '))).ok();
    }

    /// This side gets `NETWORK.1`, and the client `NETWORK.2`.
    pub fn wire_to(&self, client: &Self, device: &str, network: &str) {
        self.ip(&format!("link add {device} type veth peer name far netns {}", client.0.id()));
        for (side, device, host) in [(self, device, 1), (client, "far", 2)] {
            side.ip(&format!("addr add {network}.{host}/24 dev {device}"));
            side.ip(&format!("link set {device} up"));
        }
    }

    /// A simphone, and a daemon that serves on `listen`.
    pub fn start_phone(&self, daemon: &crate::Daemon, listen: &str) -> [Running; 2] {
        let mut sim =
            Running::start(self.run(Command::new(crate::program("simphone"))).args(["--adb", "127.0.0.1:5555"]));
        sim.line_with("simphone");
        let flags = ["--adb", "127.0.0.1:5555", "--countdown", "0", "--listen", listen];
        let mut phoned = Running::start(self.run(daemon.command("phoned")).args(flags));
        phoned.line_with("grpcurl");
        crate::wait_until("the phone", || daemon.ctl("screen").code == Some(0));
        [sim, phoned]
    }
}
