//! Lines of a file, seen past their quote marks.

/// Each line without its end, whichever system wrote it.
pub fn of(text: &str) -> impl Iterator<Item = &str> {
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
