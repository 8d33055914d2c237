//! What `content query` prints. It escapes nothing, so a value can have commas, line breaks and whole false rows in it.

/// The values of `columns` in each row. Only the last column can safely hold free text.
pub fn rows<const N: usize>(text: &str, columns: [&str; N]) -> Vec<[String; N]> {
    let first = columns.first().unwrap_or(&"");
    split(text, (0..).map(|index| format!("Row: {index} {first}=")), columns)
}

/// As [`rows`], for text that strangers write. `heads` is the same query with only its leading columns, among them a
/// time in milliseconds, which no sender can foresee. `None` if the two do not agree.
pub fn guarded_rows<const N: usize>(text: &str, heads: &str, columns: [&str; N]) -> Option<Vec<[String; N]>> {
    let heads: Vec<_> =
        heads.lines().filter(|line| line.starts_with("Row: ")).map(|head| format!("{head}, ")).collect();
    let rows = split(text, heads.iter().cloned(), columns);
    (rows.len() == heads.len()).then_some(rows)
}

fn split<const N: usize>(text: &str, heads: impl Iterator<Item = String>, columns: [&str; N]) -> Vec<[String; N]> {
    let (mut heads, mut rows) = (heads.peekable(), Vec::<String>::new());
    for line in text.lines() {
        if heads.next_if(|head| line.starts_with(head)).is_some() {
            rows.push(line.to_owned());
        } else if let Some(row) = rows.last_mut() {
            row.extend(["\n", line]);
        }
    }
    rows.iter().map(|row| values(row, columns)).collect()
}

fn values<const N: usize>(row: &str, columns: [&str; N]) -> [String; N] {
    let mut rest = row.split_once('=').map_or("", |(_, rest)| rest);
    std::array::from_fn(|index| {
        let next = columns.get(index + 1).and_then(|next| rest.split_once(&format!(", {next}=")));
        let value;
        (value, rest) = next.unwrap_or((rest, ""));
        if value == "NULL" { String::new() } else { value.to_owned() }
    })
}
