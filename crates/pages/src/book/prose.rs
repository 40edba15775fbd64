//! A book's own words as HTML that can do no harm.

use houserule_rules::book::{Meaning, SectionId};
use houserule_rules::{Formula, Span};
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::Pages;

/// Whether a browser would take it as a web address, or as a path beside the page.
fn is_safe(target: &str) -> bool {
    let lower = target.to_ascii_lowercase();
    let start = lower.split(['/', '?', '#']).next().unwrap_or_default();
    let is_relative = !start.contains(':') && !target.starts_with("//") && !target.starts_with(' ');
    (is_web(target) || is_relative) && !target.contains(|letter: char| letter.is_control() || letter == '\\')
}

fn is_web(target: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|start| target.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}

fn raw<'a>(markup: Markup) -> Event<'a> {
    Event::InlineHtml(markup.into_string().into())
}

impl Pages<'_> {
    /// The Markdown at a place in a section.
    pub(crate) fn prose(&self, place: Span, section: SectionId) -> Markup {
        let text = self.edition.book.sources.excerpt(place, "");
        if text.trim().is_empty() {
            return html! {};
        }
        let defined = |link: BrokenLink<'_>| {
            Some((CowStr::from(self.edition.defined_link(place.file, &link.reference)?), CowStr::from("")))
        };
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_SMART_PUNCTUATION;
        let parser = Parser::new_with_broken_link_callback(text, options, Some(defined));
        let (mut links, mut is_code, mut is_comment) = (Vec::new(), false, false);
        let events = TextMergeStream::new(parser).filter_map(|event| {
            Some(match event {
                Event::Html(tag) | Event::InlineHtml(tag) => {
                    let is_hidden = is_comment || tag.trim_start().starts_with("<!--");
                    is_comment = is_hidden && !tag.contains("-->");
                    let is_break = ["<br>", "<br/>", "<br />"].contains(&tag.trim());
                    (!is_hidden).then_some(if is_break { Event::HardBreak } else { Event::Text(tag) })?
                }
                // A picture could only be fetched from elsewhere, so it is linked instead.
                Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                    let is_note = matches!(link_type, LinkType::WikiLink { .. });
                    let address = self.address(&dest_url, is_note, section).filter(|_| link_type != LinkType::Email);
                    links.push(address.is_some());
                    Event::Start(Tag::Link {
                        link_type: LinkType::Inline,
                        dest_url: address?.into(),
                        title: "".into(),
                        id: "".into(),
                    })
                }
                Event::End(TagEnd::Link | TagEnd::Image) => links.pop()?.then_some(Event::End(TagEnd::Link))?,
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                    is_code = !is_code;
                    event
                }
                Event::Start(Tag::Table(columns)) => {
                    Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
                }
                Event::Code(name) if links.is_empty() => raw(self.code_word(&name, section)),
                Event::Text(words) if links.is_empty() && !is_code => raw(self.with_dice(&words)),
                other => other,
            })
        });
        let mut rendered = String::new();
        pulldown_cmark::html::push_html(&mut rendered, events);
        PreEscaped(rendered)
    }

    /// Where a link leads, if it leads anywhere that the reader can safely go.
    pub(super) fn address(&self, target: &str, is_note: bool, from: SectionId) -> Option<String> {
        let (path, heading) = target.split_once('#').unwrap_or((target, ""));
        let is_inward = is_note || path.is_empty() || path.ends_with(".md");
        if is_web(target) || !is_inward {
            return is_safe(target).then(|| target.to_owned());
        }
        let found = self.edition.linked_section(path, heading, from)?;
        Some(self.medium.link(self.edition.anchor(found)))
    }

    /// A name in backticks leads to where it is defined.
    fn code_word(&self, code: &str, from: SectionId) -> Markup {
        let (edition, book) = (self.edition, self.edition.book);
        let home = match book.resolve(code.split('(').next().unwrap_or(code), book.section(from).book) {
            Meaning::Def(id) => Some(book.def(id).section).filter(|home| *home != from && edition.shows(*home)),
            _ => None,
        };
        html! {
            @if let Some(home) = home { a href=(self.medium.link(edition.anchor(home))) { code { (code) } } }
            @else { code { (self.with_dice(code)) } }
        }
    }

    /// Plain text, with each piece of dice notation as the medium sets it.
    pub(super) fn with_dice(&self, text: &str) -> Markup {
        let is_dice = |word: &str| {
            word.starts_with(|letter: char| letter.is_ascii_digit() || letter == 'd')
                && word.as_bytes().windows(2).any(|pair| matches!(pair, [b'd', b'1'..=b'9' | b'%']))
                && Formula::parse(word).is_ok()
        };
        html! {
            @for piece in text.split_inclusive([' ', '\n', '(', '/', '{']) {
                @let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric() && letter != '%');
                @if is_dice(word) { (self.medium.dice(word)) (&piece[word.len()..]) } @else { (piece) }
            }
        }
    }
}
