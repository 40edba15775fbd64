//! A whole HTML document, made for paper.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// For all that stands inside an element of class `pages`. It takes its colours and type from the page around it.
pub const STYLE: &str = include_str!("../assets/pages.css");

/// What a [`Printable`] needs as well.
pub const PAPER_STYLE: &str = concat!(
    include_str!("../assets/paper.css"),
    include_str!("../assets/screen.css"),
    include_str!("../assets/sheet.css")
);

#[derive(Clone, Debug)]
pub struct Printable {
    pub title: String,
    pub(crate) class: &'static str,
    pub(crate) body: Markup,
}

impl Printable {
    /// Anything else that this crate renders, under a heading.
    pub fn of(title: &str, body: Markup) -> Printable {
        Printable { title: title.to_owned(), class: "book", body: html! { main { h1 { (title) } (body) } } }
    }

    /// One file that needs no other, and may load none.
    pub fn standalone(&self) -> String {
        let head = html! {
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            style { (PreEscaped(STYLE)) (PreEscaped(PAPER_STYLE)) }
        };
        self.document(head, html! {}).into_string()
    }

    /// For a server, whose `head` must link to both styles. The `tools` are not printed.
    pub fn served(&self, head: Markup, tools: Markup) -> Markup {
        self.document(head, html! { nav.tools { (tools) } })
    }

    fn document(&self, head: Markup, tools: Markup) -> Markup {
        document(&self.title, head, html! { body.pages.(self.class) { (tools) (self.body) } })
    }
}

/// Any whole page. `body` is the element itself.
pub fn document(title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                (head)
            }
            (body)
        }
    }
}
