//! Tables for a terminal.

/// Rows in aligned columns under a heading. Control characters in them become spaces.
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(heading);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| cell.replace(char::is_control, " "))));
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    table.trim_fmt()
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A line of moves, where an empty cell would not read as the initial position.
pub fn or_start(line: &str) -> String {
    if line.is_empty() { "(start)" } else { line }.to_owned()
}
