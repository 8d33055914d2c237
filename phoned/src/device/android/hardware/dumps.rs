//! Reads what Android's commands print. Any line may be missing, and none may cause a panic.

use phoned_proto::v1::*;

/// What follows the first `start`, up to any of `ends` or the end of its line.
pub fn after<'a>(text: &'a str, start: &str, ends: &[char]) -> Option<&'a str> {
    text.split_once(start)?.1.split(|c| c == '\n' || ends.contains(&c)).next().map(str::trim)
}

/// The value on the line that is `name: value`.
fn value<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(':')).map(str::trim)
}

/// The name that Android's constant `code` has. They count from 1.
pub fn coded(code: &str, names: &[&str]) -> String {
    let index = code.parse::<usize>().ok().and_then(|code| code.checked_sub(1));
    (*index.and_then(|index| names.get(index)).unwrap_or(&"unknown")).to_owned()
}

pub fn battery(dump: &str) -> Option<GetBatteryResponse> {
    let number = |name| value(dump, name)?.parse::<f64>().ok();
    let (level, is_present) = (number("level")?, value(dump, "present") != Some("false"));
    let scale = number("scale").filter(|scale| *scale > 0.0).unwrap_or(100.0);
    let is_source = |source: &&str| value(dump, &format!("{source} powered")) == Some("true");
    let healths = ["unknown", "good", "overheat", "dead", "over voltage", "unspecified failure", "cold"];
    let statuses = ["unknown", "charging", "discharging", "not charging", "full"];
    Some(GetBatteryResponse {
        percent: is_present.then(|| (level * 100.0 / scale).round() as u32),
        status: coded(value(dump, "status").unwrap_or_default(), &statuses),
        plugged: ["AC", "USB", "Wireless", "Dock"].into_iter().find(is_source).unwrap_or("unplugged").to_lowercase(),
        health: coded(value(dump, "health").unwrap_or_default(), &healths),
        celsius: number("temperature").filter(|_| is_present).map(|tenths| tenths / 10.0),
        owner_messages: Vec::new(),
    })
}

/// `df -k` of one path, and `/proc/meminfo`.
pub fn storage(text: &str) -> Option<GetStorageResponse> {
    let mib = |kib: &str| kib.parse::<u64>().ok().map(|kib| (kib >> 10) as u32);
    // A long device name pushes the numbers onto a line of their own.
    let words: Vec<_> = text.split_once("Mounted on")?.1.split_whitespace().collect();
    let memory = |name| mib(value(text, name)?.split(' ').next()?);
    Some(GetStorageResponse {
        storage_total_mib: mib(words.get(1)?)?,
        storage_free_mib: mib(words.get(3)?),
        memory_total_mib: memory("MemTotal").unwrap_or_default(),
        memory_free_mib: memory("MemAvailable"),
        owner_messages: Vec::new(),
    })
}

/// `dumpsys notification --noredact`, whose later sections repeat snoozed and old records.
pub fn notifications(dump: &str) -> Vec<Notification> {
    let list = dump.split_once("Notification List:").map_or(dump, |(_, list)| list);
    let mut records: Vec<Vec<&str>> = Vec::new();
    let mut is_in_text = false;
    for line in list.lines() {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if indent == 2 && !is_in_text && line.trim_end().ends_with(':') {
            break;
        } else if indent == 4 && line.trim_start().starts_with("NotificationRecord(") {
            records.push(Vec::new());
        }
        is_in_text = (is_in_text || line.contains("String (")) && !line.ends_with(')');
        records.last_mut().into_iter().for_each(|record| record.push(line));
    }
    let read = |lines: &Vec<&str>| {
        let text = extra(lines, "android.bigText").or_else(|| extra(lines, "android.text")).unwrap_or_default();
        let package = after(lines.first()?, "pkg=", &[' '])?.to_owned();
        let title = extra(lines, "android.title").unwrap_or_default();
        Some(Notification { package, title, text, ..Notification::default() })
    };
    records.iter().filter_map(read).collect()
}

/// Such as `android.text=String (words)`. Further lines of the words have less indent than the first.
fn extra(lines: &[&str], name: &str) -> Option<String> {
    let start =
        lines.iter().position(|line| line.trim_start().strip_prefix(name).is_some_and(|v| v.starts_with('=')))?;
    let first = lines[start].split_once(" (")?.1;
    let further = lines[start + 1..].iter().copied().take_while(|line| !line.starts_with("      "));
    let whole = [first].into_iter().chain(further).collect::<Vec<_>>().join("\n");
    Some(whole.rsplit_once(')').map_or(whole.as_str(), |(words, _)| words).to_owned())
}

/// The package and class in front, from `dumpsys window` or `dumpsys activity activities`. A folding phone lists an
/// activity for each display, of which one has the focus.
pub fn front_activity(dump: &str) -> Option<(String, String)> {
    let component = |key: &str| {
        let mut values = dump.lines().filter_map(|line| Some(line.split_once(key)?.1));
        values.find_map(|value| value.split([' ', '}']).find_map(|word| word.split_once('/')))
    };
    let (package, class) = ["mCurrentFocus=", "ResumedActivity", "mFocusedApp="].into_iter().find_map(component)?;
    Some((package.to_owned(), if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() }))
}

/// `ip -o addr`.
pub fn addresses(text: &str) -> Vec<NetworkAddress> {
    let read = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, interface, "inet" | "inet6", address, ..] if interface != "lo" => {
            Some(NetworkAddress { interface: interface.to_owned(), address: address.split('/').next()?.to_owned() })
        }
        _ => None,
    };
    text.lines().filter_map(read).collect()
}

/// `cmd wifi status`.
pub fn wifi(text: &str) -> Option<GetWifiResponse> {
    text.contains("Wifi is").then_some(())?;
    let Some(ssid) = after(text, "Wifi is connected to ", &[]) else {
        return Some(GetWifiResponse { connected: Some(false), ..Default::default() });
    };
    let field = |name| after(text, name, &[',', 'M']).unwrap_or_default();
    let network = WifiNetwork {
        ssid: ssid.strip_prefix('"').and_then(|ssid| ssid.strip_suffix('"')).unwrap_or(ssid).to_owned(),
        rssi: field(", RSSI: ").parse().unwrap_or_default(),
        frequency_mhz: field(", Frequency: ").parse().unwrap_or_default(),
        ..Default::default()
    };
    Some(GetWifiResponse {
        connected: Some(true),
        network: Some(network),
        ip: field(", IP: /").to_owned(),
        link_mbps: field(", Link speed: ").parse().unwrap_or_default(),
        ..Default::default()
    })
}

/// `cmd wifi list-scan-results`: address, frequency, signal with each antenna's in brackets, age, name and flags.
pub fn scan(text: &str) -> Vec<WifiNetwork> {
    let read = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let [bssid, frequency, rssi, _age, rest @ ..] = &words[..] else { return None };
        let (security, name) = match rest.split_last() {
            Some((flags, name)) if flags.starts_with('[') => (*flags, name),
            _ => ("", rest),
        };
        Some(WifiNetwork {
            ssid: name.join(" "),
            bssid: (*bssid).to_owned(),
            rssi: rssi.split('(').next()?.parse().ok()?,
            frequency_mhz: frequency.parse().ok()?,
            security: security.to_owned(),
        })
    };
    text.lines().filter_map(read).collect()
}

/// One of the lines of `getprop`.
pub fn property<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    value(text, &format!("[{name}]"))?.strip_prefix('[')?.strip_suffix(']')
}

/// `dumpsys location`. The fused provider has the best of the others' fixes.
pub fn location(dump: &str) -> Option<GetLocationResponse> {
    let read = |line: &str| {
        let fix = line.split_once("last location=Location[")?.1;
        let mut words = fix.split([' ', ']']);
        let (provider, (latitude, longitude)) = (words.next()?, words.next()?.split_once(',')?);
        let number = |name| after(fix, name, &[' ', ']'])?.parse().ok();
        Some(GetLocationResponse {
            latitude: Some(latitude.parse().ok()?),
            longitude: Some(longitude.parse().ok()?),
            accuracy_meters: number(" hAcc="),
            altitude_meters: number(" alt="),
            provider: provider.to_owned(),
            last_known: true,
            owner_messages: Vec::new(),
        })
    };
    dump.lines().filter_map(read).min_by_key(|fix| fix.provider != "fused")
}

/// `dumpsys sensorservice`: the list, and under `NAME: last N events` the newest values.
pub fn sensors(dump: &str) -> Vec<Sensor> {
    let names = dump.lines().filter(|line| line.starts_with("0x") && line.contains("| type:"));
    let read = |name: &str| {
        let events = dump.split_once(&format!("\n{name}: last ")).map_or("", |(_, events)| events);
        let newest = events.lines().skip(1).take_while(|line| line.contains("(ts=")).last().unwrap_or_default();
        let values = newest.rsplit(')').next().unwrap_or_default().split(',');
        let values = values.filter_map(|value| value.trim().parse().ok()).filter(|value: &f64| value.is_finite());
        Sensor { name: name.to_owned(), values: values.collect() }
    };
    names.filter_map(|line| after(line, ") ", &['|'])).map(read).collect()
}

/// `dumpsys media.camera`, whose headings end in `device@3.5/legacy/ID (v3.5) static information: ==`.
pub fn cameras(dump: &str) -> Vec<Camera> {
    let read = |section: &str| {
        let id = section.split_once(" (v")?.0.rsplit('/').next()?.to_owned();
        Some(Camera { id, facing: value(section, "Facing")?.to_lowercase(), ..Default::default() })
    };
    dump.split("== Camera HAL device ").skip(1).filter_map(read).collect()
}

/// Each `volume is 5 in range [0..15]`.
pub fn volumes(text: &str) -> Vec<(u32, u32)> {
    let read =
        |line| Some((after(line, "volume is ", &[' '])?.parse().ok()?, after(line, "..", &[']'])?.parse().ok()?));
    text.lines().filter_map(read).collect()
}
