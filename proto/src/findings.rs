//! The doctor's findings: how they are made, and how they read.

use crate::Named;
use crate::text::one_line;
use crate::v1::{Channel, DoctorReport, Finding, Grade, Part, Trial};

/// This build's version, system and processor.
pub fn build_name() -> String {
    format!("{} ({} {})", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}

impl Part {
    pub fn graded(self, grade: Grade, detail: impl Into<String>, mend: impl Into<String>) -> Finding {
        let (detail, mend) = (detail.into(), mend.into());
        Finding { part: self.into(), grade: grade.into(), detail, mend, ..Finding::default() }
    }

    pub fn ok(self, detail: impl Into<String>) -> Finding {
        self.graded(Grade::Ok, detail, "")
    }

    pub fn warn(self, detail: impl Into<String>, mend: impl Into<String>) -> Finding {
        self.graded(Grade::Warn, detail, mend)
    }

    pub fn fail(self, detail: impl Into<String>, mend: impl Into<String>) -> Finding {
        self.graded(Grade::Fail, detail, mend)
    }

    pub fn skipped(self, why: impl Into<String>) -> Finding {
        self.graded(Grade::Skipped, why, "")
    }
}

impl DoctorReport {
    /// Adds a finding in its place, or replaces the one that is there.
    pub fn note(&mut self, finding: Finding) {
        self.findings.retain(|known| known.part != finding.part);
        self.findings.push(finding);
        self.findings.sort_by_key(|finding| finding.part);
        self.healthy = self.count(Grade::Fail) == 0;
    }

    pub fn note_trial(&mut self, trial: Trial) {
        self.trials.push(trial);
        self.healthy = self.count(Grade::Fail) == 0;
    }

    pub fn grade_of(&self, part: Part) -> Grade {
        self.findings.iter().find(|finding| finding.part() == part).map_or(Grade::Skipped, Finding::grade)
    }

    fn count(&self, grade: Grade) -> usize {
        let grades = self.findings.iter().map(Finding::grade).chain(self.trials.iter().map(Trial::grade));
        grades.filter(|found| *found == grade).count()
    }

    pub fn to_text(&self) -> String {
        let mut lines: Vec<_> = self.findings.iter().flat_map(finding_lines).collect();
        if !self.trials.is_empty() {
            lines.extend([String::new(), one_line(&format!("phoned {} with {}", self.daemon, self.phone))]);
            lines.push(String::new());
            lines.extend(trial_table(&self.trials));
        }
        let [ok, warn, fail, skipped] = [Grade::Ok, Grade::Warn, Grade::Fail, Grade::Skipped].map(|of| self.count(of));
        lines.extend([String::new(), format!("{ok} ok, {warn} warned of, {fail} failed, {skipped} skipped")]);
        lines.join("\n")
    }
}

fn grade_name(grade: Grade) -> String {
    if grade == Grade::Fail { grade.name().to_uppercase() } else { grade.name() }
}

fn finding_lines(finding: &Finding) -> Vec<String> {
    let row = |grade: &str, part: &str, text: &str| format!("{grade:7} {part:19} {}", one_line(text));
    let grade = if finding.fixed { "fixed".to_owned() } else { grade_name(finding.grade()) };
    let mend = (!finding.mend.is_empty()).then(|| row("", "", &format!("mend: {}", finding.mend)));
    [row(&grade, &finding.part().name(), &finding.detail)].into_iter().chain(mend).collect()
}

/// Markdown, padded so that it reads in a terminal too.
fn trial_table(trials: &[Trial]) -> Vec<String> {
    let cells = |trial: &Trial| {
        let if_timed = |text: String| if trial.samples == 0 { String::new() } else { text };
        let channel = if trial.channel() == Channel::Unspecified { "gate".to_owned() } else { trial.channel().name() };
        [
            trial.step.clone(),
            channel,
            grade_name(trial.grade()),
            if_timed(format!("{:.1}", trial.median_ms)),
            if_timed(format!("{:.1}", trial.slowest_ms)),
            if_timed(trial.samples.to_string()),
            trial.detail.clone(),
        ]
        .map(|cell| one_line(&cell).replace('|', "\\|"))
    };
    let headings = ["Step", "Channel", "Result", "Median ms", "Slowest ms", "Runs", "Notes"].map(str::to_owned);
    let mut rows: Vec<_> = [headings].into_iter().chain(trials.iter().map(cells)).collect();
    let mut widths: [_; 7] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default());
    // One long note would otherwise make every row wrap.
    widths[6] = "Notes".len();
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; 7]| {
        let padded: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |", padded.join(" | "))
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_phone_says_cannot_forge_a_row_or_a_cell() {
        let mut report = DoctorReport::default();
        report.note(Part::Adb.ok("a\nok      forged"));
        assert!(report.healthy);
        report.note_trial(Trial {
            step: "tap".into(),
            grade: Grade::Fail.into(),
            detail: "a|b".into(),
            ..Trial::default()
        });
        let text = report.to_text();
        assert!(!report.healthy && !text.contains("\nok      forged") && text.contains("a\\|b"), "{text}");
    }
}
