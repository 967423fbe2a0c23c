//! What the offline report and `reins serve` both show. Their scripts, styles and templates are in
//! the folder `web`, and are built into the binary as they are.
//!
//! | Files | Hold |
//! |---|---|
//! | `assets`, `templates`, `words` | a page's code, its HTML, and its words in each language |
//! | `leaves`, `quotations`, `story` | an item, as data for the script |
//! | `overview` | the tally, the pictures and the promises, as values for the templates |

pub mod assets;
pub mod leaves;
pub mod overview;
pub mod quotations;
pub mod story;
pub mod templates;
mod words;

use crate::value::text;

/// The most characters of users' text in a table's cell.
pub const MAX_CELL_CHARS: usize = 300;
/// The most characters of a document, or of something as long.
pub const MAX_DOCUMENT_CHARS: usize = 200_000;

/// Users' text cut to `max_chars`, with its control characters spelled out.
pub fn displayable(raw: &str, max_chars: usize) -> String {
    if is_longer_than(raw, max_chars) {
        return text::escape_controls(&text::truncate(raw, max_chars)).into_owned();
    }
    text::escape_controls(raw).into_owned()
}

/// Whether [`displayable`] would cut this text.
pub fn is_longer_than(raw: &str, max_chars: usize) -> bool {
    // No text has more characters than bytes, and most are settled by that.
    raw.len() > max_chars && raw.chars().nth(max_chars).is_some()
}

/// Users' text, made fit for a table's cell.
pub fn cell(text: &str) -> String {
    displayable(text, MAX_CELL_CHARS)
}

/// Such as `2027-01-02 07:30:00 UTC`.
pub fn readable_time(rfc_3339: &str) -> String {
    cell(&rfc_3339.replace('T', " ").replace('Z', " UTC"))
}

/// The length of `text` as JavaScript counts it.
pub fn utf16_length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// JSON that can stand in a `<script>` element: with no `<` in it, no text can close the element.
pub fn embeddable_json(data: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}
