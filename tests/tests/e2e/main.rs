//! The real programs, end to end against simphone. One binary, since each would be linked anew.

mod acting;
mod afar;
mod android;
mod approvals;
mod background;
mod chain;
mod companion;
mod controls_text;
mod corpus;
mod daemon;
mod folding;
mod formats;
mod formatting;
mod gestures;
mod grants;
mod icons;
mod java;
mod judgement;
mod launching;
mod layers;
mod named_actions;
mod owner;
mod privacy;
mod reading;
mod remote;
mod scenarios;
mod scrolling;
mod self_drawn;
mod setting;
mod sharing;
mod stalls;
mod steps;
mod stored;

#[test]
fn reads_and_inputs_run_behind_the_real_adbd() {
    phoned_tests::rerun_behind_real_adbd(&[
        "any_text_arrives",
        "text_is_replaced",
        "holds_drags",
        "the_longest_path",
        "apps_and_links_are_data",
        "screenshots_come",
        "a_dump_leaves",
        "no_read_unbinds",
        "setup_explains_vendor",
        "a_second_daemon_is_told",
    ]);
}
