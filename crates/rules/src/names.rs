//! Turning headings into names, and names into words.

/// `Open Doors` becomes `open_doors`. Apostrophes vanish, and other punctuation parts words.
pub fn snake_case(words: &str) -> String {
    let mut name = String::with_capacity(words.len());
    for letter in words.chars() {
        if letter.is_ascii_alphanumeric() {
            name.push(letter.to_ascii_lowercase());
        } else if letter.is_alphanumeric() {
            name.extend(letter.to_lowercase());
        } else if !matches!(letter, '\'' | '’') && !name.is_empty() && !name.ends_with('_') {
            name.push('_');
        }
    }
    name.truncate(name.trim_end_matches('_').len());
    name
}

/// `open_doors` becomes `Open doors`.
pub fn as_words(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What a link is matched by. Tools differ in what they do with spaces and punctuation, so only letters and digits count.
pub fn anchor(words: &str) -> String {
    words.chars().filter(|letter| letter.is_alphanumeric() || *letter == '^').flat_map(char::to_lowercase).collect()
}

/// The folders and the note of a path, innermost first.
pub fn path_anchors(path: &str) -> impl Iterator<Item = String> {
    let path = [".md", ".MD", ".markdown", ".html"].iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
    path.rsplit(['/', '\\']).map(anchor)
}

/// A link's target with `%20` and the like spelt out.
pub fn unescaped(target: &str) -> std::borrow::Cow<'_, str> {
    percent_encoding::percent_decode_str(target).decode_utf8_lossy()
}

/// However each is spelt. A tag, in brackets, is never a section or an option.
pub fn is_same_switch(one: &str, other: &str) -> bool {
    let key = |name: &str| (name.trim().starts_with('['), snake_case(name));
    key(one) == key(other)
}

/// A hint that names the candidate nearest to a misspelt name, or failing that one whose first word it is.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wanted = name.to_lowercase();
    let slack = wanted.chars().count() / 3;
    let distance = |candidate: &str| {
        let is_near = candidate.len().abs_diff(name.len()) <= 2 * slack && name.len() < 200;
        let edits = is_near.then(|| strsim::osa_distance(&wanted, &candidate.to_lowercase()));
        let begins = || candidate.split_once([' ', '_']).is_some_and(|(first, _)| first.eq_ignore_ascii_case(name));
        edits.filter(|edits| *edits <= slack).or_else(|| begins().then_some(slack + candidate.len()))
    };
    let others = candidates.into_iter().filter(|candidate| *candidate != name);
    let (_, nearest) = others.filter_map(|candidate| Some((distance(candidate)?, candidate))).min()?;
    Some(format!("Did you mean `{nearest}`?"))
}

/// `a, b or c`, cut short after a dozen.
pub fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, last_joint: &str) -> String {
    const SHOWN: usize = 12;
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > SHOWN + 1 {
        let rest = items.len() - SHOWN;
        items.truncate(SHOWN);
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {last_joint} {last}", others.join(", ")),
        None => "nothing".to_owned(),
    }
}

/// `1200` becomes `1,200`.
pub fn with_commas(number: impl std::fmt::Display) -> String {
    let mut text = number.to_string();
    let sign = usize::from(text.starts_with('-'));
    for at in (sign + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// `1 error`, `2 errors`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = with_commas(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Text from a book must not be able to steer the terminal.
pub fn harmless(text: &str) -> std::borrow::Cow<'_, str> {
    let is_control = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    if text.contains(is_control) { text.replace(is_control, "\u{fffd}").into() } else { text.into() }
}
