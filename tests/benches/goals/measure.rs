//! Clocks, counters and the table's rows.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

pub fn row(measure: &str, goal: &str, result: impl fmt::Display) {
    println!("| {measure} | {goal} | {result} |");
}

pub struct Samples(Vec<Duration>);

impl FromIterator<Duration> for Samples {
    fn from_iter<I: IntoIterator<Item = Duration>>(samples: I) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort();
        Self(samples)
    }
}

impl Samples {
    pub fn of<T>(count: usize, mut work: impl FnMut() -> T) -> Self {
        (0..count).map(|_| timed(&mut work)).collect()
    }

    pub fn of_program(count: usize, command: &mut Command) -> Self {
        command.stdin(Stdio::null());
        Self::of(count, || assert!(command.output().unwrap().status.success(), "{command:?} failed"))
    }

    pub fn milliseconds_at(&self, percent: usize) -> f64 {
        self.0[(self.0.len() - 1) * percent / 100].as_secs_f64() * 1000.0
    }

    pub fn median(&self) -> f64 {
        self.milliseconds_at(50)
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms (p99 {:.1}, n = {})", self.median(), self.milliseconds_at(99), self.0.len())
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// On the clock that simphone stamps its records with.
pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

pub fn stamp(microseconds: &serde_json::Value) -> Duration {
    Duration::from_micros(microseconds.as_u64().unwrap())
}

fn status_megabytes(process: u32, key: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok());
    kibibytes.map(|kibibytes: f64| kibibytes * 1024.0 / 1e6).unwrap()
}

pub fn resident_megabytes(process: u32) -> f64 {
    status_megabytes(process, "VmRSS:")
}

pub fn peak_megabytes(process: u32) -> f64 {
    status_megabytes(process, "VmHWM:")
}

/// Of the threads that it has now.
pub fn processor_time(process: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let spent = threads.filter_map(|thread| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    });
    Duration::from_nanos(spent.sum())
}
