//! The plain words and links of one cell or heading, and the way back to Markdown.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::html;
use crate::source::Span;
use crate::table::{Cell, Mark};

fn is_plain(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b'*' | b'_' | b'`' | b'[' | b'<' | b'&' | b'\\' | b'\n' | b'\r' | b'\t'))
}

pub fn read(markdown: &str, span: Span) -> Cell {
    // Nearly every cell is plain or just bold, and starting a parser for each would dominate loading.
    if is_plain(markdown) {
        return Cell::plain(markdown, span);
    }
    if let Some(inside) =
        markdown.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).filter(|inside| is_plain(inside))
    {
        return Cell { is_bold: true, ..Cell::plain(inside.trim(), span) };
    }
    // The full stop keeps a leading `1.`, `-` or `#` from starting a block.
    let source = format!(". {}", markdown.replace("\\|", "|").replace(['\n', '\r', '\t'], " "));
    let mut words = Words::default();
    for (event, bytes) in Parser::new_ext(&source, Options::ENABLE_WIKILINKS).into_offset_iter() {
        words.take(event, &source[..bytes.start], &source[bytes.clone()]);
    }
    let is_bold = [("**", "**"), ("__", "__"), ("<b>", "</b>"), ("<strong>", "</strong>")]
        .iter()
        .any(|(open, close)| markdown.starts_with(open) && markdown.ends_with(close));
    Cell { is_bold, ..words.finish(span) }
}

#[derive(Default)]
struct Words {
    text: String,
    marks: Vec<Mark>,
    /// For each open emphasis, the marks to put back when it ends.
    emphasis: Vec<&'static str>,
    /// Where the open link's label starts, and where it leads.
    link: Option<(usize, String)>,
    in_braces: bool,
    in_picture: bool,
    is_raised: bool,
}

impl Words {
    fn take(&mut self, event: Event<'_>, before: &str, written: &str) {
        match event {
            Event::Text(_) if self.in_picture => {}
            Event::Text(text) => {
                if before.ends_with('\\') && text.starts_with(['{', '?', '>']) {
                    self.marks.push(Mark { bytes: self.text.len()..self.text.len() + 1, target: None });
                }
                self.push(&text);
            }
            Event::Code(code) => self.code(&code),
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) => {
                // The stars of `2*3*4` multiply.
                let multiplies = before.ends_with(|last: char| last.is_ascii_digit() || last == ')')
                    && written
                        .trim_start_matches('*')
                        .starts_with(|first: char| first.is_ascii_digit() || "d(".contains(first));

                let is_kept = tag == Tag::Emphasis && written.starts_with('*') && (multiplies || self.in_braces);
                self.emphasis.push(if is_kept { "*" } else { "" });
                self.text.push_str(if is_kept { "*" } else { "" });
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
                self.text.push_str(self.emphasis.pop().unwrap_or_default())
            }
            Event::Start(
                Tag::Link { dest_url, .. } | Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. },
            ) => {
                self.link = Some((self.text.len(), dest_url.replace("%20", " ")));
            }
            Event::Start(Tag::Image { .. }) => self.in_picture = true,
            Event::End(TagEnd::Image) if self.in_picture => self.in_picture = false,
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((start, target)) = self.link.take() {
                    self.close_link(start, &target);
                }
            }
            Event::InlineHtml(tag) => match html::tag_name(&tag).as_deref() {
                Some("sup") => self.is_raised = !tag.starts_with("</"),
                Some("br" | "p" | "li" | "div") => self.push(" "),
                Some(_) => {}
                None if tag.starts_with("<!--") => {}
                None => self.push(&tag),
            },
            _ => {}
        }
    }

    fn push(&mut self, text: &str) {
        for letter in text.chars() {
            self.in_braces = letter == '{' || (self.in_braces && letter != '}');
            match letter.to_digit(10).filter(|_| self.is_raised) {
                Some(digit) => self.text.extend("⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)),
                None if letter == ' ' && self.text.ends_with(' ') => {}
                None => self.text.push(letter),
            }
        }
    }

    fn close_link(&mut self, start: usize, target: &str) {
        if self.text[start..] == *target {
            self.text.truncate(start);
            self.text.push_str(label_of(target));
        }
        if !target.contains("://") && start < self.text.len() {
            self.marks.truncate(self.marks.partition_point(|mark| mark.bytes.start < start));
            self.marks.push(Mark { bytes: start..self.text.len(), target: Some(target.into()) });
        }
    }

    /// Obsidian's Dice Roller writes `dice: 1d6` for a roll, and `dice: 2[[Note^id]]` for rolls on a table.
    fn code(&mut self, code: &str) {
        let Some(roll) = ["dice:", "dice+:", "dice-:", "dice-mod:"].iter().find_map(|start| code.strip_prefix(start))
        else {
            return self.push(code);
        };
        let Some((count, target)) =
            roll.split_once("[[").and_then(|(count, rest)| Some((count.trim(), rest.split_once("]]")?.0)))
        else {
            return self.push(&format!("{{{}}}", roll.split('|').next().unwrap_or_default().trim()));
        };
        let target = if target.contains('#') { target.to_owned() } else { target.replace('^', "#^") };
        let times = count.parse::<u8>().ok().filter(|_| !count.is_empty());
        if times.is_none() && !count.is_empty() {
            self.push(&format!("{{{count}}} × "));
        }
        for index in 0..times.unwrap_or(1) {
            self.push(if index == 0 { "" } else { ", " });
            let start = self.text.len();
            self.text.push_str(&target);
            self.close_link(start, &target);
        }
    }

    fn finish(mut self, span: Span) -> Cell {
        self.text.truncate(self.text.trim_end().len());
        let end = self.text.len();
        self.marks.iter_mut().for_each(|mark| mark.bytes.end = mark.bytes.end.min(end));
        self.marks.retain(|mark| !mark.bytes.is_empty());
        let start = end - self.text[1.min(end)..].trim_start().len();
        Cell { marks: self.marks, ..Cell::plain(self.text, span) }.after(start)
    }
}

/// What a bare wiki link reads as: the last heading or note that it names.
fn label_of(target: &str) -> &str {
    if target.contains("://") {
        return target;
    }
    let last = target.rsplit('#').find(|part| !part.is_empty() && !part.starts_with('^'));
    last.map_or(target.trim_start_matches(['#', '^']), |name| name.rsplit('/').next().unwrap_or(name))
}

/// Markdown for a cell that reads back as just these words. Braces are left to be rolled.
pub fn escape(words: &str) -> String {
    let mut markdown = String::with_capacity(words.len());
    let mut before = ' ';
    let mut letters = words.trim().chars().peekable();
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied().unwrap_or(' ');
        let is_special = match letter {
            '\\' | '|' | '`' | '*' | '[' | ']' => true,
            '_' => !before.is_alphanumeric() || !next.is_alphanumeric(),
            '<' => next.is_alphabetic() || "/!?".contains(next),
            '&' => next.is_alphabetic() || next == '#',
            _ => false,
        };
        markdown.extend(is_special.then_some('\\'));
        markdown.push(if letter.is_control() { ' ' } else { letter });
        before = letter;
    }
    markdown
}
