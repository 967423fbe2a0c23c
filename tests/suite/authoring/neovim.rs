//! A real editor drives the server. `REINS_TEST_NEOVIM` names its program.

use std::process::{Command, Stdio};

use super::lsp::CLAIMS;
use crate::support::{Folder, edit};

#[test]
fn neovim_mends_renames_and_formats_a_gate() {
    let Some(neovim) = std::env::var_os("REINS_TEST_NEOVIM") else {
        return;
    };
    let folder = Folder::empty();
    let good = CLAIMS.replace("`refund`", "`🙂 환불`");
    let untidy = edit(&good, "means 500", "MEANS  500");
    folder.write("gate.md", edit(&untidy, "is less than 0", "is under $0"));
    folder.write("drive.lua", include_str!("neovim.lua"));

    let run = Command::new(neovim)
        .args([
            "--headless",
            "--clean",
            "-n",
            "gate.md",
            "-c",
            "luafile drive.lua",
        ])
        .current_dir(folder.path(""))
        .env("HOME", folder.path("home"))
        .env("REINS", env!("CARGO_BIN_EXE_reins"))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    assert_eq!(folder.read("gate.md"), good.replace("too large", "over"));
}
