use phoned_proto::Reason;

use super::*;

fn agent(name: &str) -> Agent {
    Agent { principal: "local".to_owned(), name: name.to_owned() }
}

async fn acquire(control: &Control, name: &str, wait_seconds: u64) -> Result<Grant> {
    control.acquire(&agent(name), Wish::default(), Duration::from_secs(wait_seconds)).await
}

#[tokio::test(start_paused = true)]
async fn an_unused_lease_lapses_and_the_next_in_line_gets_the_phone() {
    let (control, started) = (Control::start(), Instant::now());
    let first = acquire(&control, "a", 0).await.unwrap();
    acquire(&control, "b", 600).await.unwrap();
    assert_eq!(started.elapsed(), lease::DEFAULT_TTL);
    assert_eq!(control.enter("local", &first.lease.id).err().unwrap().reason, Reason::LeaseLost);
}
