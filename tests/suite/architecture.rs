//! The code map of docs/architecture.md holds.

use regex::Regex;

use crate::support::project;

/// Each layer may import only from those before it.
const LAYERS: [&[&str]; 20] = [
    &["value"],
    &["diagnostic"],
    &["syntax"],
    &["program"],
    &["eval"],
    &["gate"],
    &["turn"],
    &["document"],
    &["search"],
    &["proof", "replay", "picture", "mend"],
    &["lint", "diff"],
    &["platform"],
    &["child", "environment", "http", "repository"],
    &["items", "models", "grounds", "log"],
    &["interrupt"],
    &["load"],
    &["referee", "rulebook", "runner"],
    &["page"],
    &["report", "serve", "lsp"],
    &["cli"],
];
const PURE_LAYERS: usize = 11;

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Each source file's top module, path and text.
fn sources() -> impl Iterator<Item = (String, String, String)> {
    let files = glob::glob(project("src/**/*.rs").to_str().unwrap())
        .unwrap()
        .map(Result::unwrap);
    files
        .filter(|path| !path.iter().any(|folder| folder == "tests"))
        .map(|path| {
            let name = path
                .strip_prefix(project("src"))
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            (
                name.split(['/', '\\', '.']).next().unwrap().to_owned(),
                name,
                std::fs::read_to_string(path).unwrap(),
            )
        })
}

#[test]
fn imports_run_one_way() {
    let import = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for (module, path, text) in sources() {
        let Some(own) = layer_of(&module) else {
            continue;
        };
        let named = import
            .captures_iter(&text)
            .flat_map(|found| found.extract::<1>().1[0].split(['{', '}', ',', ' ', '\n']));
        for other in named.filter(|other| *other != module) {
            assert!(
                layer_of(other).is_none_or(|layer| layer < own),
                "{path} imports {other}"
            );
        }
    }
}

#[test]
fn the_core_is_pure() {
    let impure =
        Regex::new(r"std::(fs|net|process|env|io|thread)\b|tokio|::now\(\)|RandomState|Rng::new")
            .unwrap();
    let pure: Vec<_> = sources()
        .filter(|(module, ..)| layer_of(module).is_some_and(|layer| layer < PURE_LAYERS))
        .collect();
    assert!(!pure.is_empty());
    for (_, path, text) in pure {
        assert_eq!(
            impure.find(&text).map(|found| found.as_str()),
            None,
            "{path}"
        );
    }
}

/// The files outside `allowed` in which `pattern` is found.
fn files_with(pattern: &str, allowed: impl Fn(&str) -> bool) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    sources()
        .filter(|(module, _, text)| !allowed(module) && pattern.is_match(text))
        .map(|(_, path, _)| path)
        .collect()
}

#[test]
fn only_the_platform_calls_the_system() {
    let system = r"std::os::(unix|windows)|rustix::|libc::|windows_sys::|signal::(unix|windows)";
    assert_eq!(files_with(system, |module| module == "platform"), [""; 0]);
}

#[test]
fn the_commands_do_not_reach_into_the_log() {
    assert_eq!(
        files_with(r"crate::log\b", |module| module != "cli"),
        [""; 0]
    );
}
