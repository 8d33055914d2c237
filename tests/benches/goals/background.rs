//! The background display: making it, and a tap there.

use phoned_proto::v1::*;
use phoned_tests::*;

use crate::driving::tap_to_input;
use crate::measure::{Samples, row, timed};
use crate::screens::read;

const DISPLAYS: usize = 100;
const TAPS: usize = 100;

pub fn run() {
    let rig = Rig::attended();
    let client = rig.client("bench");
    let acquire = || {
        let request = AcquireLeaseRequest { background: true, ..Default::default() };
        block_on(client.lease().acquire_lease(request)).unwrap().into_inner().lease.unwrap().id
    };
    let once = |_| {
        let took = timed(acquire);
        block_on(client.lease().release_lease(ReleaseLeaseRequest::default())).unwrap();
        wait_until("the display to go", || rig.sim.state()["background"].is_null());
        took
    };
    row(
        "A request for a background lease to its display, with no countdown",
        "",
        (0..DISPLAYS).map(once).collect::<Samples>(),
    );

    let lease = acquire();
    let request = LaunchAppRequest { lease: lease.clone(), app: "Settings".into(), ..Default::default() };
    block_on(client.apps().launch_app(request)).unwrap();
    let switch = read(&client).elements.iter().find(|element| element.label == "Bluetooth").unwrap().r#ref;
    let samples: Samples = (0..TAPS).map(|_| tap_to_input(&rig, &client, &lease, target::By::Ref(switch))).collect();
    row("Tap request to input delivered in the background, in Settings", "4 ms; p99 15 ms", samples);
}
