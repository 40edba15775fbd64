//! What a request carries in its path, its query and its form.

use std::str::FromStr;

#[derive(Debug, Default)]
pub(crate) struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn push(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn read(&mut self, encoded: &[u8]) {
        self.0.extend(form_urlencoded::parse(encoded).into_owned());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |(known, _)| *known == name).map(|(_, value)| value)
    }

    /// The last value of this name, as it was sent.
    pub fn raw(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    /// Trimmed. `None` if it is missing or was left empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.raw(name).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }
}

/// A path with a query, in which any text stays text.
pub(crate) fn link<K: AsRef<str>, V: AsRef<str>>(path: &str, query: &[(K, V)]) -> String {
    let mut url = form_urlencoded::Serializer::for_suffix(format!("{path}?"), path.len() + 1);
    url.extend_pairs(query.iter().map(|(name, value)| (name.as_ref(), value.as_ref())));
    url.finish().trim_end_matches('?').to_owned()
}
