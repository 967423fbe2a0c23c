//! PDFs, Word files, images and `read_with`.

use std::io::Write;

use serde_json::json;

use super::{assert_says, with_settings};

/// A PDF with these instructions on each page. `more` are the objects from number 4 on, and
/// `catalog` goes into the catalog.
fn pdf_with(pages: &[&str], catalog: &str, more: &[String]) -> Vec<u8> {
    let first_page = 4 + more.len();
    let kids = (0..pages.len()).map(|n| format!("{} 0 R ", first_page + 2 * n));
    let kids: String = kids.collect();
    let mut objects = vec![
        format!("<< /Type /Catalog /Pages 2 0 R {catalog} >>"),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >>".into(),
    ];
    objects.extend_from_slice(more);
    for page in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {} 0 R \
             /Resources << /Font << /F 3 0 R >> /XObject << /X 4 0 R >> >> >>",
            objects.len() + 2
        ));
        objects.push(stream("", page));
    }

    let mut file = "%PDF-1.4\n".to_owned();
    let mut index = String::new();
    for (number, object) in (1..).zip(&objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    let start = file.len();
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{index}");
    file += &format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    file.into_bytes()
}

fn stream(entries: &str, data: &str) -> String {
    let length = data.len();
    format!("<< {entries} /Length {length} >>\nstream\n{data}\nendstream")
}

pub fn pdf(pages: &[&str]) -> Vec<u8> {
    pdf_with(pages, "", &[])
}

/// Draws `text` at a place, a glyph at a time as many programs do.
pub fn at(x: usize, y: usize, text: &str) -> String {
    let glyph = |(n, c)| format!("BT /F 10 Tf {} {y} Td ({c}) Tj ET ", x + 6 * n);
    text.chars().enumerate().map(glyph).collect()
}

fn docx(body: &str) -> Vec<u8> {
    let site = "http://schemas.openxmlformats.org";
    let main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
    let types = format!(
        r#"<Types xmlns="{site}/package/2006/content-types">
           <Override PartName="/word/document.xml" ContentType="{main}"/></Types>"#
    );
    let relationships = format!(
        r#"<Relationships xmlns="{site}/package/2006/relationships"><Relationship Id="r1"
           Type="{site}/officeDocument/2006/relationships/officeDocument"
           Target="word/document.xml"/></Relationships>"#
    );
    let document = format!(
        r#"<w:document xmlns:w="{site}/wordprocessingml/2006/main">
           <w:body>{body}</w:body></w:document>"#
    );
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relationships),
        ("word/document.xml", document),
    ] {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(name, options).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The text of the file, and what the scan said of it.
#[track_caller]
fn text_of(name: &str, bytes: Vec<u8>) -> (String, String) {
    let folder = with_settings("items: in/*");
    folder.write(&format!("in/{name}"), bytes);
    let said = folder.run("scan").exits(0).stderr;
    let (key, item) = folder.keyed_items("gate.md").remove(0);
    assert_eq!(key, format!("in/{name}"));
    (item["text"].as_str().unwrap().to_owned(), said)
}

#[test]
fn columns_are_read_one_after_the_other_and_rows_across() {
    let columns = [(72, 700, "left one"), (72, 688, "left two")];
    let columns = [columns, [(320, 700, "right one"), (320, 688, "right two")]];
    let first: String = (columns.as_flattened().iter())
        .map(|&(x, y, text)| at(x, y, text))
        .collect();
    let second = at(400, 700, "136.40") + &at(72, 700, "Total") + &at(72, 640, "Thanks");
    let (text, _) = text_of("a.PDF", pdf(&[&first, &second]));
    let expected = "left one\nleft two\nright one\nright two\n\nTotal 136.40\n\nThanks\n";
    assert_eq!(text, expected);
}

#[test]
fn an_amount_that_is_printed_over_its_label_keeps_its_digits_together() {
    let page = at(72, 700, "Amount payable:") + &at(141, 700, "29.99");
    assert_eq!(
        text_of("a.pdf", pdf(&[&page])).0,
        "Amount payable:\n29.99\n"
    );
}

#[test]
fn what_was_filled_into_a_form_is_read_and_a_page_without_text_is_named() {
    let field = "<< /FT /Tx /T (Payee) /V (Mina Park) >>".to_owned();
    let pages = [at(72, 700, "Claim"), String::new()];
    let pages = [pages[0].as_str(), &pages[1]];
    let form = pdf_with(&pages, "/AcroForm << /Fields [4 0 R] >>", &[field]);
    let (text, said) = text_of("a.pdf", form);
    assert_eq!(text, "Claim\n\nPayee: Mina Park\n");
    assert_says(&said, &["in/a.pdf: no text could be read on page 2."]);
}

#[test]
fn a_word_file_is_read_with_its_changes_accepted() {
    let body = r#"<w:p><w:r><w:t xml:space="preserve">Pay </w:t></w:r>
        <w:del><w:r><w:delText>100</w:delText></w:r></w:del><w:ins><w:r><w:t>200</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>Tax</w:t></w:r></w:p></w:tc>
        <w:tc><w:p><w:r><w:t>20</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"#;
    assert_eq!(text_of("a.docx", docx(body)).0.trim(), "Pay 200\nTax\t20");
}

#[test]
fn every_file_that_cannot_be_read_is_named_and_nothing_is_added() {
    let folder = with_settings("items: in/*");
    let form = "/Type /XObject /Subtype /Form /BBox [0 0 9 9]";
    let many_texts = format!("BT /F 9 Tf [{}] TJ ET", "(a)".repeat(260_000));
    let bomb = pdf_with(&[&"/X Do ".repeat(4000)], "", &[stream(form, &many_texts)]);
    folder.write("in/bomb.pdf", bomb);
    folder.write("in/fine.pdf", pdf(&[&at(72, 700, "Fine")]));
    folder.write("in/scan.pdf", pdf(&[""]));
    let whole = pdf(&[&at(72, 700, "Half")]);
    folder.write("in/half.pdf", &whole[..whole.len() - 30]);
    folder.write("in/page.pdf", "<html>Not found</html>");
    folder.write("in/cut.docx", &docx("<w:p/>")[..90]);
    let said = folder.run("scan").exits(2).stderr;
    assert_says(
        &said,
        &[
            "in/bomb.pdf: page 1 is too large",
            "in/half.pdf: the file is cut short",
            "in/scan.pdf: it has no text",
            "in/page.pdf: it cannot be read as a PDF",
            "in/cut.docx: it cannot be read as a Word document",
            "attach: path",
        ],
    );
    assert!(folder.item_keys("gate.md").is_empty());
}

#[test]
fn an_image_or_an_attached_scan_has_only_its_path() {
    let folder = with_settings("items: in/*\nattach: path");
    folder.write("in/a.jpg", b"\xff\xd8\xff\xe0");
    folder.write("in/b.pdf", pdf(&[""]));
    folder.run("scan").exits(0);
    let only_path = |path: &str| (path.to_owned(), json!({"path": path}));
    let expected = [only_path("in/a.jpg"), only_path("in/b.pdf")];
    assert_eq!(folder.keyed_items("gate.md"), expected);
}

#[test]
fn a_converter_reads_each_file_once_whatever_it_is_called() {
    let folder = with_settings("items: ['*.rtf', rows.csv]\nread_with: sh read.sh {{ path }}");
    folder.write("read.sh", r#"echo "$1" >> calls; cat "$1" | tr a-z A-Z"#);
    folder.write("rows.csv", "id,text\nrow,as it is\n");
    folder.write("-n $(x) 'y.rtf", "first");
    folder.run("scan").exits(0);
    folder.write("b.rtf", "second");
    folder.run("status").exits(0);
    assert_eq!(folder.calls().len(), 1);
    folder.run("scan").exits(0);
    let texts = folder.keyed_items("gate.md").into_iter();
    let texts: Vec<_> = texts.map(|(_, item)| item["text"].clone()).collect();
    assert_eq!(texts, ["FIRST", "as it is", "SECOND"]);
    assert_eq!(folder.calls(), ["./-n $(x) 'y.rtf", "b.rtf"]);

    folder.write("read.sh", "echo half; echo 'out of memory' >&2; exit 3");
    let said = folder.run("scan").exits(2).stderr;
    assert_says(&said, &["b.rtf: `sh` exited with 3: out of memory"]);
}
