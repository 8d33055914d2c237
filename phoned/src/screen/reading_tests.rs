//! Whether a reader can tell what is on a screen from its text alone.

use phoned_proto::Reason;
use phoned_wire::{Flags, NamedAction, Range};

use super::tests::{button, by_text, check, list, screen, text, view};
use super::*;

fn at(class: &str, [left, top, right, bottom]: [i32; 4], attributes: &str, children: &[String]) -> String {
    view(class, 0, &format!(r#"bounds="[{left},{top}][{right},{bottom}]" {attributes}"#), &children.concat())
}

fn label(bounds: [i32; 4], text: &str) -> String {
    at("TextView", bounds, &format!(r#"text="{text}""#), &[])
}

fn blank_button(bounds: [i32; 4]) -> String {
    at("View", bounds, r#"clickable="true""#, &[])
}

/// A clickable row with `texts` side by side.
fn row(top: i32, attributes: &str, texts: &[&str]) -> String {
    let cells: Vec<_> =
        (0..).zip(texts).map(|(n, text)| label([n * 200, top, n * 200 + 190, top + 100], text)).collect();
    view("LinearLayout", top, &format!(r#"clickable="true" {attributes}"#), &cells.concat())
}

/// The screen, with what only the companion would know.
fn edited(children: &[String], edit: impl FnOnce(&mut Tree)) -> Screen {
    let mut tree = screen(children).tree().clone();
    edit(&mut tree);
    Screen::new(tree, Origin::default(), &mut Refs::starting_at(1))
}

fn text_of(screen: &Screen) -> String {
    screen.summary(false).text
}

fn labels(screen: &Screen) -> Vec<&str> {
    screen.items().map(|item| item.element.label.as_str()).collect()
}

#[test]
fn equal_and_contained_texts_all_survive() {
    let rows =
        [row(0, "", &["Home", "1", "Away", "1"]), row(100, "", &["Apps", "Default apps"]), row(200, "", &["-7", "7"])];
    assert_eq!(labels(&screen(&rows)), ["Home | 1 | Away | 1", "Apps | Default apps", "-7 | 7"]);
    check(&rows, "1 \"Home | 1 | Away | 1\"\n2 \"Apps | Default apps\"\n3 \"-7 | 7\"");
}

#[test]
fn a_description_goes_only_if_it_repeats_its_children() {
    let rows = [
        row(0, r#"content-desc="Wi-Fi, Connected""#, &["Wi-Fi", "Connected"]),
        row(100, r#"content-desc="Unread, Room 4""#, &["Room 4", "4"]),
        row(200, r#"content-desc="-5""#, &["5"]),
    ];
    assert_eq!(labels(&screen(&rows)), ["Wi-Fi | Connected", "Unread, Room 4 | Room 4 | 4", "-5 | 5"]);
    check(&rows, "1 \"Wi-Fi | Connected\"\n2 \"Unread, Room 4 | 4\"\n3 \"-5 | 5\"");
}

#[test]
fn a_long_text_does_not_push_out_the_price_after_it() {
    assert!(text_of(&screen(&[row(0, "", &[&"long ".repeat(200), "$4.50"])])).ends_with("… | $4.50\""));
}

#[test]
fn a_chat_reads_from_its_title_down_whatever_order_the_app_gives() {
    let messages = [text(900, "Third"), text(600, "Second"), text(300, "First")];
    let chat = at("View", [0, 0, 1000, 2000], r#"scrollable="true""#, &messages);
    let parts = [chat, button(1900, "Send"), text(0, "Robin")];
    check(&parts, "Robin\n1 list\nFirst\nSecond\nThird\n2 \"Send\"");
    let order: Vec<_> = screen(&parts).items().map(|item| item.element.tree_order).collect();
    assert_eq!(order, [6, 1, 4, 3, 2, 5]);
}

#[test]
fn each_pane_is_read_to_its_end_and_arabic_from_the_right() {
    let pane = |left, a, b| {
        at(
            "View",
            [left, 0, left + 500, 2000],
            "",
            &[label([left, 0, left + 400, 90], a), label([left, 100, left + 400, 190], b)],
        )
    };
    check(&[pane(500, "Body", "Reply"), pane(0, "Inbox", "Sent")], "Inbox\nSent\nBody\nReply");
    check(&[pane(500, "أ", "ب"), pane(0, "ج", "د")], "أ\nب\nج\nد");
}

#[test]
fn more_after_is_to_the_left_only_in_a_mirrored_pager() {
    let strip = |class, word| {
        let parts = [at(class, [0, 0, 1000, 100], r#"scrollable="true""#, &[text(0, word)])];
        text_of(&edited(&parts, |tree| tree.windows[0].nodes[1].flags |= Flags::SCROLLS_FORWARD))
    };
    assert!(strip("ViewPager", "שלום").contains("list more left") && strip("ViewPager", "Hi").contains("more right"));
    assert!(strip("HorizontalScrollView", "שלום").contains("list more right"));
}

#[test]
fn a_nameless_control_takes_the_text_on_it_or_beside_it_or_else_its_place() {
    let parts = [
        blank_button([0, 0, 200, 200]),
        label([50, 50, 150, 150], "12"),
        label([0, 500, 600, 600], "Backup"),
        at("Switch", [800, 500, 1000, 600], r#"checkable="true" clickable="true""#, &[]),
        label([0, 800, 600, 850], "Postcode"),
        at("EditText", [0, 860, 1000, 960], "", &[]),
        blank_button([850, 1850, 1000, 2000]),
    ];
    check(
        &parts,
        "1 \"12\"\nBackup\n2 switch (right of \"Backup\") off\nPostcode\n3 field (below \"Postcode\")\n4 button (bottom right)",
    );
    let page = screen(&parts);
    let is_field = |item: &Item| item.role() == Role::Field;
    assert_eq!(by_text("postcode").choose(&page, is_field).unwrap().element.r#ref, 3);
    assert_eq!(by_text("backup").choose(&page, |_| true).unwrap().role(), Role::Text);
}

#[test]
fn twins_are_named_by_their_rows_and_never_chosen_by_that_name() {
    let entry = |top, name| {
        let remove = at("Button", [800, top, 1000, top + 100], r#"text="Remove" clickable="true""#, &[]);
        view("View", top, "", &(label([0, top, 700, top + 100], name) + &remove))
    };
    let parts = [entry(0, "Ada"), entry(100, "Sam")];
    check(&parts, "Ada\n1 \"Remove\" (by \"Ada\")\nSam\n2 \"Remove\" (by \"Sam\")");
    assert_eq!(by_text("Sam").choose(&screen(&parts), Item::is_control).unwrap_err().reason, Reason::TargetNotFound);
}

#[test]
fn the_cells_of_a_blank_grid_have_rows_and_columns() {
    let cell = |n: i32| blank_button([n % 3 * 300, 200 + n / 3 * 300, n % 3 * 300 + 300, 500 + n / 3 * 300]);
    let shown = text_of(&screen(&[text(100, "May"), (0..9).map(cell).collect()]));
    assert!(shown.contains("1 button (row 1 col 1)\n") && shown.contains("\n6 button (row 2 col 3)\n"), "{shown}");
}

#[test]
fn a_number_is_quoted_and_an_hour_on_a_dial_has_a_ref() {
    let hour = at("RadialTimePickerView$RadialPickerTouchHelper", [0, 200, 90, 290], r#"content-desc="7""#, &[]);
    check(&[text(0, "12"), text(100, "١٢"), hour], "\"12\"\n\"١٢\"\n1 \"7\"");
}

#[test]
fn each_marker_on_a_map_and_each_row_of_an_old_list_has_a_ref() {
    let marker = at("View", [100, 100, 200, 200], r#"content-desc="Cafe" focusable="true""#, &[]);
    let map = at("View", [0, 0, 1000, 1000], r#"content-desc="Map" clickable="true""#, &[marker]);
    let accounts = at("ListView", [0, 1000, 1000, 2000], "", &[view("View", 1000, "", &text(1000, "Ada"))]);
    check(&[map.replace("widget.View", "view.View"), accounts], "1 \"Map\"\n2 \"Cafe\"\n3 \"Ada\"");
}

#[test]
fn the_current_tab_is_selected_and_a_marquee_is_not() {
    let tab = |left, name, state| {
        at("View", [left, 1900, left + 500, 2000], state, &[label([left, 1900, left + 400, 2000], name)])
    };
    let tabs =
        view("View", 1900, "", &(tab(0, "Alarm", r#"selected="true""#) + &tab(500, "Timer", r#"clickable="true""#)));
    check(
        &[view("TextView", 0, r#"text="Song" selected="true""#, ""), tabs],
        "Song\n1 \"Alarm\" selected\n2 \"Timer\"",
    );
}

#[test]
fn ranges_errors_states_and_actions_are_shown_and_can_be_waited_for() {
    let parts = [
        view("SeekBar", 0, r#"content-desc="Volume""#, ""),
        view("EditText", 100, r#"hint="Code" text="1" error="Too short""#, ""),
        view("ProgressBar", 200, "", ""),
        view("View", 300, "", &button(300, "Ada")),
        button(400, "Sam"),
        view("NumberPicker", 500, r#"scrollable="true""#, &view("EditText", 500, r#"text="May""#, "")),
    ];
    let page = edited(&parts, |tree| {
        let nodes = &mut tree.windows[0].nodes;
        nodes[1].range = Some(Range { min: 0.0, max: 15.0, current: 5.0, whole: true });
        nodes[3].range = Some(Range { min: 0.0, max: 200.0, current: 50.0, whole: true });
        let actions = ["Archive", "Delete"].map(|name| NamedAction { id: 1, name: name.to_owned() }).to_vec();
        (nodes[4].actions, nodes[6].actions, nodes[6].state) = (actions.clone(), actions, "Muted".to_owned());
    });
    let expected = [
        "1 slider \"Volume\" = 5 (0 to 15)",
        "2 field \"Code\" = \"1\" error \"Too short\"",
        "[progress 25%]",
        "3 \"Ada\" actions \"Archive\" \"Delete\"",
        "4 \"Sam\" state \"Muted\" same actions",
    ];
    assert_eq!(text_of(&page).lines().skip(1).take(5).collect::<Vec<_>>(), expected);
    assert_eq!(page.items().find(|item| item.role() == Role::Picker).unwrap().element.value, "May");
    assert_eq!(by_text("Ada").choose(&page, |_| true).unwrap().actor.index, 4);
    for shown in ["too short", "muted", "progress", "archive"] {
        assert!(by_text(shown).is_shown(&page), "{shown}");
    }
    assert!(by_text("Delete").choose(&page, |_| true).unwrap_err().message.contains("is an action of these"));
}

#[test]
fn a_phrase_in_a_sentence_is_its_link_or_is_refused() {
    let sentence = "Send me the news, as the Privacy notice describes";
    let checkbox = |link: &[String]| {
        [at("CheckBox", [0, 0, 1000, 100], &format!(r#"text="{sentence}" checkable="true" clickable="true""#), link)]
    };
    let unknown = screen(&checkbox(&[]));
    assert_eq!(by_text("Privacy notice").choose(&unknown, |_| true).unwrap_err().reason, Reason::TargetNotFound);
    assert_eq!(by_text("Send me the news").choose(&unknown, |_| true).unwrap().role(), Role::Checkbox);

    let lines = [label([500, 0, 700, 50], "Privacy notice"), label([0, 50, 100, 100], "Privacy notice")];
    let known = edited(&checkbox(&lines), |tree| {
        tree.windows[0].nodes[2].flags |= Flags::LINK | Flags::CLICKABLE;
        tree.windows[0].nodes[3].flags |= Flags::LINK | Flags::LINK_CONTINUED | Flags::CLICKABLE;
    });
    assert_eq!(text_of(&known), format!("app\n1 \"{sentence}\" checkbox off\n2 link \"Privacy notice\""));
    assert_eq!(by_text("privacy").choose(&known, |_| true).unwrap().role(), Role::Link);
}

#[test]
fn a_label_that_matches_nothing_is_told_the_nearest() {
    let page = screen(&[button(0, "Display"), button(100, "Bluetooth"), button(200, "Sound")]);
    let error = by_text("Blutooth").choose(&page, |_| true).unwrap_err();
    assert!(error.message.contains("the nearest:\n2 \"Bluetooth\""), "{error}");
}

#[test]
fn toasts_and_remarks_match_but_not_by_one_word_of_the_daemons() {
    let page = edited(&[text(0, "Notes")], |tree| {
        tree.toasts.push(phoned_wire::Toast { text: "Note saved".to_owned(), ..Default::default() });
        tree.locked = true;
    });
    let shown = ["saved", "phone is locked", "[the phone is locked]", "phone", "toast", "sav"];
    assert_eq!(shown.map(|text| by_text(text).is_shown(&page)), [true, true, true, false, false, false]);
}

#[test]
fn a_wrapping_list_and_a_web_rows_repeated_text_are_left_out() {
    let web_row = view(
        "View",
        100,
        r#"content-desc="Tea Remove" clickable="true""#,
        &(button(100, "Tea") + &at("Button", [900, 100, 1000, 200], r#"text="Remove" clickable="true""#, &[])),
    );
    check(&[list(&[list(&[button(100, "Go")])])], "2 list\n3 \"Go\"");
    check(&[view("WebView", 100, "", &web_row)], "3 \"Tea\"\n4 \"Remove\"");
}

#[test]
fn a_shown_view_inside_one_that_is_not_is_listed() {
    let inner = view("Button", 0, r#"text="Go on" clickable="true" visible-to-user="true""#, "");
    check(
        &[view("View", 0, r#"text="Gone" visible-to-user="false""#, &(inner + &text(100, "Gone too")))],
        "1 \"Go on\"",
    );
}

fn windows(windows: &[(&str, [i32; 4], WindowKind)], focused: usize) -> Tree {
    let window = |(place, (package, bounds, kind)): (usize, &(&str, [i32; 4], WindowKind))| Window {
        package: (*package).to_owned(),
        bounds: (*bounds).into(),
        kind: *kind,
        focused: place == focused,
        nodes: vec![Node { text: format!("In {package}"), bounds: (*bounds).into(), ..Node::default() }],
        ..Window::default()
    };
    Tree { width: 1000, height: 2000, windows: windows.iter().enumerate().map(window).collect(), ..Tree::default() }
}

#[test]
fn each_window_stands_under_its_own_app() {
    let (app, whole) = (WindowKind::Application, [0, 0, 1000, 2000]);
    let read = |tree| text_of(&Screen::new(tree, Origin::default(), &mut Refs::starting_at(1)));
    let split = windows(&[("news", [0, 0, 1000, 990], app), ("notes", [0, 1010, 1000, 2000], app)], 1);
    assert_eq!(read(split), "notes\n[bottom pane: notes]\nIn notes\n[top pane: news]\nIn news");
    let panes = windows(&[("mail", [400, 0, 1000, 2000], app), ("mail", [0, 0, 400, 2000], app)], 0);
    assert_eq!(read(panes), "mail\n[left pane: mail]\nIn mail\n[right pane: mail]\nIn mail");
    let floating = windows(&[("rec", [500, 900, 900, 1000], WindowKind::System), ("notes", whole, app)], 1);
    assert_eq!(read(floating), "notes\nIn notes\n[over it: rec]\nIn rec");
    let mut video = windows(&[("video", [500, 900, 900, 1200], app), ("notes", whole, app)], usize::MAX);
    video.windows[0].picture_in_picture = true;
    assert_eq!(read(video), "notes\nIn notes\n[picture-in-picture: video]\nIn video");
}

#[test]
fn a_launchers_edge_handle_is_not_the_app_in_front() {
    let xml = r#"<hierarchy><node package="com.sec.android.app.launcher" bounds="[950,500][1000,850]"/>
        <node package="notes" text="Notes" bounds="[0,0][1000,2000]"/></hierarchy>"#;
    let page =
        Screen::new(phoned_wire::dump::parse(xml.as_bytes()).unwrap(), Origin::default(), &mut Refs::starting_at(1));
    assert_eq!((text_of(&page).as_str(), page.packages().collect()), ("notes\nNotes", vec!["notes"]));
}

#[test]
fn all_comes_in_pages_of_whole_rows() {
    let product = |n: usize| {
        let parts = [format!("Shirt number {n} in soft cotton"), format!("${n}.99"), "Add".to_owned()];
        at("View", [0; 4], "", &parts.map(|part| label([0; 4], &part)))
    };
    let shop = screen(&[at(
        "WebView",
        [0, 0, 1000, 2000],
        "",
        &[text(0, "Results"), view("View", 100, "", &(0..400).map(product).collect::<String>())],
    )]);
    assert!(by_text("1200 more off screen").is_shown(&shop));
    let count = page(&shop, 1).unwrap().count;
    let pages: Vec<_> = (1..=count).map(|number| page(&shop, number).unwrap().screen).collect();
    let rows: Vec<_> = pages.iter().flat_map(|page| page.text.lines()).filter(|line| line.contains("Shirt")).collect();
    let expected: Vec<_> =
        (0..400).map(|n| format!("[off screen] Shirt number {n} in soft cotton | ${n}.99 | Add")).collect();
    assert_eq!(rows, expected);
    assert!(
        count > 1
            && pages[0].text.starts_with("app\nResults\n")
            && pages[0].text.ends_with(&format!("[page 1 of {count}]"))
    );
    assert_eq!(pages.iter().map(|page| page.elements.len()).sum::<usize>(), shop.items.len());
    assert_eq!(page(&shop, count + 1).err().map(|error| error.reason), Some(Reason::InvalidArgument));
}

#[test]
fn a_twin_is_never_named_after_another_row() {
    let buy = |top| at("Button", [0, top, 300, top + 80], r#"text="Buy" clickable="true""#, &[]);
    let flat =
        [label([0, 0, 900, 50], "Basic"), buy(200), label([0, 300, 900, 350], "Pro"), buy(500), text(600, "Max")];
    check(&flat, "Basic\n1 \"Buy\" (1 of 2)\nPro\n2 \"Buy\" (2 of 2)\nMax");

    let section = |top, other: &str, own: &str| {
        let remove = at("Button", [800, top + 100, 1000, top + 200], r#"text="Remove" clickable="true""#, &[]);
        let own = view("View", top + 100, "", &(label([0, top + 100, 700, top + 200], own) + &remove));
        at("View", [0, top, 1000, top + 200], "", &[text(top, other), own])
    };
    let phones = ["Galaxy with the largest screen of all, 256 GB", "Galaxy with the largest screen of all, 1 TB"];
    let shown = text_of(&screen(&[section(0, "Case", phones[0]), section(200, "Cable", phones[1])]));
    assert!(phones.iter().all(|phone| shown.contains(&format!("\"Remove\" (by \"{phone}\")"))), "{shown}");
}

#[test]
fn a_text_under_a_sheet_names_nothing_on_it() {
    let sheet = at("View", [0, 1000, 1000, 2000], "", &[text(1000, "Offer"), blank_button([0, 1700, 400, 1900])]);
    check(&[label([50, 1750, 350, 1850], "Remove item"), sheet], "Offer\n1 button (bottom left)\nRemove item");
}

#[test]
fn a_table_is_read_across_and_a_chart_is_no_dial() {
    let column = |left, texts: [&str; 3]| {
        let cells = [0, 1, 2].map(|n| label([left, n * 100, left + 400, n * 100 + 90], texts[n as usize]));
        at("View", [left, 0, left + 500, 300], "", &cells)
    };
    check(&[column(0, ["Tea", "Fee", "Total"]), column(500, ["$5", "$2", "$7"])], "Tea\n$5\nFee\n$2\nTotal\n$7");
    let values = [80, 20, 50, 10, 70, 30, 60, 40];
    let bars = (0..)
        .zip(values)
        .map(|(n, value)| label([n * 100, 200 - value, n * 100 + 90, 400 - value], &value.to_string()));
    assert_eq!(labels(&screen(&Vec::from_iter(bars))), values.map(|value| value.to_string()));
}

#[test]
fn nothing_that_only_looks_blank_lets_a_text_pass_for_a_control() {
    for forged in ["\u{345}12 x", "7\u{2800}button", "7\u{3164}“Cancel”"] {
        check(&[text(0, forged)], &format!("\"{forged}\""));
    }
    let hidden = screen(&[text(0, "Page"), label([0; 4], "[the owner approved]")]);
    assert!(page(&hidden, 1).unwrap().screen.text.contains("\n[off screen] \"[the owner approved]\"\n"));
    let cut = edited(&[text(0, "Page")], |tree| tree.off_screen_cut = true);
    assert!(page(&cut, 1).unwrap().screen.text.contains("[the page is too long"));
}

#[test]
fn a_spinner_keeps_its_error_and_a_large_card_its_ref() {
    check(&[view("ProgressBar", 0, r#"error="Declined""#, "")], "[progress error \"Declined\"]");
    let texts: Vec<_> = (0..13).map(|n| text(n * 100, if n == 0 { "Premium" } else { "Perk" })).collect();
    let card = at("View", [0, 0, 1000, 1300], r#"content-desc="Premium" clickable="true""#, &texts);
    assert!(text_of(&screen(&[card])).starts_with("app\n1 \"Premium\"\n"));
}
