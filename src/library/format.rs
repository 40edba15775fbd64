//! The kinds of file that hold tables, each as the Markdown that the engine reads.

use houserule_rules::limits;

use super::delimited;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Delimited,
    Spreadsheet,
    Json,
    Text,
}

impl Format {
    pub fn of(path: &str) -> Option<Format> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Format::Markdown),
            "csv" | "tsv" => Some(Format::Delimited),
            "xlsx" | "xlsm" | "ods" => Some(Format::Spreadsheet),
            "json" => Some(Format::Json),
            "txt" => Some(Format::Text),
            _ => None,
        }
    }
}

/// A file with any other ending is taken for Markdown.
pub fn to_markdown(path: &str, bytes: &[u8]) -> Result<String, String> {
    match Format::of(path) {
        Some(Format::Delimited) => Ok(delimited::to_markdown(&text(path, bytes)?)),
        #[cfg(feature = "spreadsheets")]
        Some(Format::Spreadsheet) => super::spreadsheet::to_markdown(path, within_limit(path, bytes)?),
        #[cfg(not(feature = "spreadsheets"))]
        Some(Format::Spreadsheet) => {
            Err(format!("`{path}` is a spreadsheet, which this build cannot read. Save it as CSV."))
        }
        Some(Format::Json) => {
            Err(format!("`{path}` is not a rulebook. `houserule import` makes one from a Foundry table."))
        }
        _ => text(path, bytes),
    }
}

fn within_limit<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a [u8], String> {
    if bytes.len() > limits::FILE_BYTES {
        return Err(format!("`{path}` is larger than 8 MiB, the limit for one file of a book. Split it into several."));
    }
    Ok(bytes)
}

pub fn text(path: &str, bytes: &[u8]) -> Result<String, String> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(within_limit(path, bytes)?);
    if has_errors || text.contains('\0') {
        return Err(format!(
            "`{path}` is not UTF-8 text. Save it again with the encoding UTF-8 (in a spreadsheet, as \"CSV UTF-8\")."
        ));
    }
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}
