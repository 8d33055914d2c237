//! A tool's result as lines that fit in a prompt.

use phoned_proto::text::printable;

const MAX_RESULT_CHARS: usize = 24_000;

/// As many whole lines as fit, and then a remark on the rest.
pub fn bounded(mut lines: Vec<String>, advice: &str) -> String {
    let mut room = MAX_RESULT_CHARS;
    let fits = |line: &&String| room.checked_sub(line.chars().count() + 1).map(|left| room = left).is_some();
    let (kept, all) = (lines.iter().take_while(fits).count(), lines.len());
    if kept < all {
        let start = (kept == 0).then(|| lines[0].chars().take(MAX_RESULT_CHARS).collect::<String>());
        lines.truncate(kept);
        lines.extend(start);
        lines.push(format!("[cut after {kept} of {all} lines; {advice}]"));
    }
    lines.join("\n")
}

/// Each line behind a bar, so that none can pass for a remark.
pub fn barred(text: &str) -> Vec<String> {
    printable(text).lines().map(|line| format!("| {line}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_result_is_cut_and_says_so() {
        let cut = bounded(vec!["a".repeat(9999); 5], "narrow it");
        assert!(cut.ends_with("a\n[cut after 2 of 5 lines; narrow it]") && cut.len() < MAX_RESULT_CHARS);
        assert!(bounded(vec!["é".repeat(50_000)], "x").ends_with("é\n[cut after 0 of 1 lines; x]"));
    }
}
