//! The software's own costs on simphone, which answers at once, beside the goals that it is held to.
//!
//! `cargo bench --workspace --bench goals -- [SECTION...]`. With `PHONED_CORPUS` it shows captured screens; without, it
//! makes screens of the same sizes. It reads `/proc`, so it runs on Linux.

mod background;
mod channels;
mod console;
mod driving;
mod flood;
mod load;
mod measure;
mod notifications;
mod parsing;
mod peers;
mod screens;
mod transfer;

const SECTIONS: [(&str, fn()); 16] = [
    ("peers", peers::run),
    ("parse", parsing::run),
    ("tap", driving::taps),
    ("maps", driving::maps),
    ("pause", driving::pauses),
    ("handover", driving::handovers),
    ("background", background::run),
    ("load", load::crowd),
    ("flood", flood::run),
    ("idle", load::idle),
    ("approval", console::approvals),
    ("console", console::idle),
    ("notifications", notifications::run),
    ("channels", channels::run),
    ("transfer", transfer::run),
    ("soak", load::soak),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names = SECTIONS.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    println!("| Measure | Goal | Result |\n|---|---|---|");
    for (_, run) in SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        run();
    }
}
