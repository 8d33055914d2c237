//! Damaged records, from their bytes to a replay, a report and a new verdict.

use phoned_proto::text::is_disruptive;

use super::*;

const SAMPLE: &str =
    include_str!("../../../tests/formats/v1/callers/laptop-4ff08ca38eb3/runs/20261226-072633029-7bea.jsonl");

#[test]
fn fuzz_run_records() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jsonl");
    phoned_fuzz::fuzz("run records", &[SAMPLE], "", 100, |damaged| {
        std::fs::write(&path, damaged).unwrap();
        let Ok(record) = RunRecord::open(&path) else { return false };
        let is_whole = |line: &&[u8]| SAMPLE.lines().any(|whole| whole.as_bytes() == *line);
        assert!(record.events.len() >= damaged.split(|byte| *byte == b'\n').filter(is_whole).count());
        for text in record.events.iter().filter_map(Event::to_text) {
            assert!(!text.contains(|c| c != '\n' && is_disruptive(c)), "{text:?}");
        }
        assert!(!report::page(&record).contains("<script"));

        let verdict = judge(&record.start.checks, &record.events);
        record.add_verdict(verdict.clone()).unwrap();
        let reopened = RunRecord::open(&path).unwrap();
        assert_eq!((reopened.events.len(), reopened.damaged_lines), (record.events.len() + 1, record.damaged_lines));
        assert_eq!(reopened.verdict().map(RunVerdict::to_text), Some(verdict.to_text()));
        record.damaged_lines == 0
    });
}
