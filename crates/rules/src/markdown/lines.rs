//! Lines of a file, seen past their quote marks.

/// Each line without its end, whichever system wrote it.
pub fn of(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line))
}

/// Without indentation, and the `>` of quotes and callouts.
pub fn content(line: &str) -> &str {
    let mut rest = line.trim();
    while let Some(inner) =
        rest.strip_prefix('>').filter(|inner| inner.is_empty() || inner.starts_with([' ', '>', '|', '\t']))
    {
        rest = inner.trim_start();
    }
    rest
}

/// The Obsidian block id that ends a text, and what stands before it.
pub fn split_block_id(text: &str) -> Option<(&str, &str)> {
    let (before, id) = text.trim_end().rsplit_once('^')?;
    let is_id = !id.is_empty() && id.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    (is_id && (before.is_empty() || before.ends_with([' ', '\n', '|']))).then_some((before, id))
}

/// Without the bullet that starts it.
pub fn without_bullet(line: &str) -> &str {
    line.strip_prefix(['-', '*', '+', '•', '·', '▪', '◦', '–'])
        .filter(|rest| rest.starts_with([' ', '\t']))
        .map_or(line, str::trim_start)
}

/// Whether a line is set as the title of what follows it.
pub fn is_title(line: &str) -> bool {
    let is_bold = line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
    let starts_with_die = || {
        crate::table::die::mentions(line)
            .next()
            .is_some_and(|first| first.bytes.start == 0 && !line.starts_with(char::is_numeric))
    };
    line.len() < 100 && (is_bold || line.ends_with(':') || line.starts_with('#') || starts_with_die())
}

/// Whether a line only tells a site or Homebrewery how to set the page: `{: .wide}`, `}}`, `\page`.
pub fn is_layout(line: &str) -> bool {
    line.starts_with("{:") || matches!(line, "}}" | ":::" | "\\page" | "\\column")
}

/// Whether a line only rules off others: `|---|:-:|`, `+===+`, `├───┤`.
pub fn is_rule(line: &str) -> bool {
    let is_stroke = |letter: char| matches!(letter, '-' | '=' | '–' | '—' | '\u{2500}'..='\u{257f}');
    line.chars().all(|letter| is_stroke(letter) || "|:+ \t".contains(letter))
        && line.contains(|letter| is_stroke(letter) && !is_upright(letter))
}

/// The bars of a table that is drawn as a box.
pub fn is_upright(letter: char) -> bool {
    matches!(letter, '│' | '┃' | '║' | '｜')
}
