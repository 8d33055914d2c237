//! Parsing, compacting and judging a dump, as `phoned inspect --at` does.

use phoned_tests::*;

use crate::measure::{Samples, row};
use crate::screens::{LARGEST_NODES, screen_of};

const RUNS: usize = 60;

pub fn run() {
    let (daemon, largest) = (Daemon::new(None), String::from_utf8(screen_of(LARGEST_NODES)).unwrap());
    let root_opens = largest.find("<node").unwrap();
    let children = root_opens + largest[root_opens..].find('>').unwrap() + 1..largest.rfind("</node>").unwrap();
    let measure = |copies: usize| {
        let xml =
            [&largest[..children.start], &largest[children.clone()].repeat(copies), &largest[children.end..]].concat();
        std::fs::write(daemon.path("dump"), &xml).unwrap();
        let samples = Samples::of_program(RUNS, daemon.command("phoned").args(["inspect", "dump", "--at", "500,900"]));
        (xml.len() as f64 / 1e6, samples.median())
    };
    let (_, start_up) = measure(0);
    let speeds = [1, 2, 5, 10].map(|copies| {
        let (megabytes, milliseconds) = measure(copies);
        format!("{:.0} MB/s at {megabytes:.1} MB", 1000.0 * megabytes / (milliseconds - start_up))
    });
    row("Parse, compact and judge the largest screen, and 2, 5 and 10 times it", "100 MB/s, linear", speeds.join("; "));

    let buttons = |place: fn(usize) -> (usize, usize, usize)| {
        let button = |n| {
            let (x, y, size) = place(n);
            format!(r#"<node text="Button {n}" clickable="true" bounds="[{x},{y}][{},{}]"/>"#, x + size, y + size)
        };
        let views: String = (0..5000).map(button).collect();
        let xml = format!(r#"<hierarchy><node package="app" bounds="[0,0][1080,2400]">{views}</node></hierarchy>"#);
        std::fs::write(daemon.path("dump"), xml).unwrap();
        Samples::of_program(RUNS, daemon.command("phoned").args(["inspect", "dump"])).median()
    };
    let (apart, stacked) = (buttons(|n| (n % 50 * 20, n / 50 * 20, 20)), buttons(|_| (0, 0, 500)));
    let staggered = buttons(|n| (n / 10, n / 3, 500));
    let times = format!("{apart:.0}, {stacked:.0} and {staggered:.0} ms");
    row("Reading 5,000 buttons side by side, stacked, and staggered", "about the same", times);
}
