//! HTML as the text that a reader sees. No tree is built, so nesting costs nothing.

use encoding_rs::Encoding;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const UNSEEN: &str = "script style template title noscript iframe noembed noframes";
const BLOCKS: &str = "address article aside blockquote br caption dd details dialog div dl dt fieldset figcaption \
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary table tr ul";
/// Elements that may have no end tag, so that without a tree there is no telling where `hidden` stops.
const OPEN_ENDED: &str = "area base br col embed hr img input link meta source track wbr \
    body caption colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr";

fn is_among(names: &str, name: &[u8]) -> bool {
    names.as_bytes().split(|byte| *byte == b' ').any(|known| known == name)
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<&'a [u8]> {
    tag.attributes.get(name.as_bytes()).map(|value| value.as_slice())
}

/// The encoding that a `<meta>` near the start declares.
pub fn declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    let declared = tokens(html.get(..4096).unwrap_or(html)).find_map(|token| match token {
        Token::StartTag(tag) if tag.name.as_slice() == b"meta" => {
            let in_content =
                || attribute(&tag, "http-equiv").and(attribute(&tag, "content"))?.rsplit(|b| *b == b'=').next();
            Encoding::for_label(attribute(&tag, "charset").or_else(in_content)?)
        }
        _ => None,
    });
    // A page whose tags could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

/// A line for each block, with single spaces inside it and no markup.
pub fn visible_text(html: &str) -> String {
    let mut text = Lines::default();
    // The element being skipped, and how many of its name are open.
    let mut unseen: Option<(Vec<u8>, usize)> = None;
    for token in tokens(html.as_bytes()) {
        match (token, &mut unseen) {
            (Token::StartTag(tag), Some((name, open))) if **name == **tag.name => *open += 1,
            (Token::EndTag(tag), Some((name, 1))) if **name == **tag.name => unseen = None,
            (Token::EndTag(tag), Some((name, open))) if **name == **tag.name => *open -= 1,
            (Token::StartTag(tag), None) if is_unseen(&tag) => unseen = Some((tag.name.to_vec(), 1)),
            (Token::StartTag(tag), None) => text.tag(&tag.name, true),
            (Token::EndTag(tag), None) => text.tag(&tag.name, false),
            (Token::String(words), None) => text.push(&String::from_utf8_lossy(&words)),
            _ => {}
        }
    }
    text.written
}

fn is_unseen(tag: &StartTag<()>) -> bool {
    let is_hidden = attribute(tag, "hidden").is_some() && !tag.self_closing && !is_among(OPEN_ENDED, &tag.name);
    is_hidden || is_among(UNSEEN, &tag.name)
}

#[derive(Default)]
struct Lines {
    written: String,
    /// What is owed before the next word.
    gap: Option<char>,
    preformatted: bool,
}

impl Lines {
    fn tag(&mut self, name: &[u8], opens: bool) {
        if name == b"pre" {
            self.preformatted = opens;
        }
        if is_among(BLOCKS, name) {
            self.gap = Some('\n');
        } else if matches!(name, b"td" | b"th") {
            self.gap.get_or_insert(' ');
        }
    }

    fn push(&mut self, words: &str) {
        for c in words.chars() {
            if c.is_ascii_whitespace() && !self.preformatted {
                self.gap.get_or_insert(' ');
            } else {
                let gap = self.gap.take().filter(|_| !self.written.is_empty());
                self.written.extend(gap.into_iter().chain([c]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_reader_sees_is_kept() {
        for (html, text) in [
            ("<p>Kim &amp; <b>Lee</b></p>", "Kim & Lee"),
            (
                "<h1>One</h1><ul><li>t<i>w</i>o<li><a href=x>three</a>\n  four<br>five</ul>",
                "One\ntwo\nthree four\nfive",
            ),
            ("<title>a</title><style>p{}</style><script>if (1<2) '<p>b'</script><!-- c -->d", "d"),
            ("<div hidden><div>a</div>b</div>c<input hidden>d", "cd"),
            ("<table><tr><td>1<td>2<tr><td>3</table><pre>a\n  b</pre>", "1 2\n3\na\n  b"),
        ] {
            assert_eq!(visible_text(html), text);
        }
        assert_eq!(visible_text(&format!("{}deep", "<div>".repeat(20_000))), "deep");
    }
}
