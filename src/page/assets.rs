//! A page's script and style sheet, each joined from its files.
//!
//! The files are ES modules, so that they can be checked one by one. A page must work as a single
//! file, so they are joined into one module without their imports. No two may therefore declare
//! the same name, and each is listed after those that it needs while it loads.

use base64::Engine;
use sha2::{Digest, Sha256};

/// The texts of these files in one folder of `web`.
macro_rules! web_files {
    ($folder:literal: $($name:literal),+) => {
        &[$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/web/", $folder, "/", $name))),+]
    };
}
pub(crate) use web_files;

const SHARED_SCRIPTS: &[&str] = web_files!("script/shared":
    "dom.js", "words.js", "address.js", "tags.js", "verdict.js", "diff.js", "source.js",
    "history.js", "item.js", "search.js", "list.js"
);
const SHARED_STYLES: &[&str] =
    web_files!("style": "base.css", "overview.css", "list.css", "item.css");

/// All the code of one page.
pub struct PageCode {
    pub script: String,
    pub style: String,
}

impl PageCode {
    /// The shared code, followed by the page's own.
    pub fn new(scripts: &[&str], styles: &[&str]) -> Self {
        let scripts = SHARED_SCRIPTS.iter().chain(scripts);
        Self {
            script: scripts.map(|file| without_imports(file)).collect(),
            // A browser hashes the text with any carriage returns taken out.
            style: [SHARED_STYLES, styles].concat().concat().replace('\r', ""),
        }
    }

    /// A content security policy under which a browser runs only this code, and fetches nothing.
    /// The script makes attachments into blobs.
    pub fn policy(&self) -> String {
        let hash = |code| base64::engine::general_purpose::STANDARD.encode(Sha256::digest(code));
        format!(
            "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; \
             img-src blob: data:; frame-src blob:; base-uri 'none'; form-action 'none'",
            hash(&self.style),
            hash(&self.script)
        )
    }
}

fn without_imports(module: &str) -> String {
    let mut kept = String::new();
    let mut is_in_import = false;
    for line in module.lines() {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            kept.extend([line, "\n"]);
        }
    }
    kept
}
