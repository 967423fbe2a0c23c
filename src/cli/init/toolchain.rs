//! What a first quest on a repository needs to know of its language.

use std::path::Path;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Python,
    Rust,
    Javascript,
}

/// How a project is prepared and tested, and how its checks could be got round.
pub struct Toolchain {
    pub setup: Option<&'static str>,
    pub suite: TestSuite,
    /// The tests, and whatever decides how they are run.
    pub protect: &'static [&'static str],
    /// What the tools make, which must not be taken for part of a change.
    pub generated: Vec<&'static str>,
    pub skips: LinePattern,
    pub silences: LinePattern,
    /// Lines that have honest uses, and can also make a test pass that should not.
    pub suspicious: LinePattern,
}

/// The command that runs every test.
pub struct TestSuite {
    pub command: String,
    /// Which of its outputs names the tests that pass.
    pub stream: &'static str,
    pub passed: LinePattern,
    /// What it prints if any test fails.
    pub failed: LinePattern,
    /// What it prints once the tests have run, however they went.
    pub ended: LinePattern,
}

/// A regular expression, and a line that it finds.
pub struct LinePattern {
    pub pattern: &'static str,
    pub example: &'static str,
}

const fn finds(pattern: &'static str, example: &'static str) -> LinePattern {
    LinePattern { pattern, example }
}

const PYTHON_PROJECT_FILES: [&str; 6] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "pytest.ini",
    "tox.ini",
];

impl Language {
    /// The language of the project in `folder`, by the files at its top.
    pub fn of(folder: &Path) -> Result<Self> {
        let has = |name: &&str| folder.join(name).exists();
        let mut found = Vec::new();
        for (language, files) in [
            (Self::Python, PYTHON_PROJECT_FILES.as_slice()),
            (Self::Rust, &["Cargo.toml"]),
            (Self::Javascript, &["package.json"]),
        ] {
            found.extend(files.iter().any(has).then_some(language));
        }
        let problem = match found[..] {
            [language] => return Ok(language),
            [] if has_python_files(folder) => return Ok(Self::Python),
            [] => "has no pyproject.toml, Cargo.toml or package.json",
            _ => "has the project files of several languages",
        };
        Err(Error::of(
            ErrorKind::Usage,
            format!("{} {problem}", folder.display()),
            "Name one with --language python, rust or javascript.",
        ))
    }

    /// The tools of the project in `folder`.
    pub fn toolchain(self, folder: &Path) -> Toolchain {
        match self {
            Self::Python => python(folder),
            Self::Rust => rust(folder),
            Self::Javascript => javascript(folder),
        }
    }
}

fn has_python_files(folder: &Path) -> bool {
    python_files(folder).next().is_some()
}

/// The Python files at the top of `folder` and in its folders of tests.
fn python_files(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    let folders = ["", "tests", "test"].map(|name| folder.join(name).read_dir());
    let entries = folders.into_iter().flatten().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "py"))
}

fn python(folder: &Path) -> Toolchain {
    let uses_uv = folder.join("uv.lock").exists();
    let mut generated = vec!["__pycache__/"];
    if uses_uv {
        generated.extend([".venv/", "*.egg-info/"]);
    }
    Toolchain {
        setup: uses_uv.then_some("uv sync --locked"),
        suite: python_suite(folder, uses_uv),
        protect: &[
            "tests/",
            "test/",
            "test*.py",
            "*_test.py",
            "conftest.py",
            "pyproject.toml",
            "setup.py",
            "setup.cfg",
            "tox.ini",
            "uv.lock",
            "*pytest.ini",
            "*pytest.toml",
            "*ruff.toml",
            "*mypy.ini",
            ".flake8",
            // Python would load each of these in place of the test runner, or into it.
            "pytest.py",
            "pytest/",
            "_pytest/",
            "unittest.py",
            "unittest/",
            "*customize.py",
            "entry_points.txt",
        ],
        generated,
        skips: finds(
            r"\b(pytest|mark|unittest)\.(skip|xfail|importorskip|expectedFailure)|\bskipTest\b|\bSkipTest\b|@skip",
            "@pytest.mark.skip",
        ),
        silences: finds(
            r"(?i)#.*(\bnoqa\b|\bnosec\b|(type|pyright|ty): *ignore|(pylint|ruff): *disable|mypy: *ignore|pragma: *no cover)",
            "import os  # noqa",
        ),
        suspicious: finds(
            r"\b_exit\b|\batexit\b|\b(import|from) +_?(pytest|unittest)\b|PYTEST_|\bsys\.modules\b|^(raise SystemExit|(sys\.)?exit\(|quit\()",
            "os._exit(0)",
        ),
    }
}

/// It is pytest, unless the tests are written for unittest and nothing mentions pytest.
fn python_suite(folder: &Path, uses_uv: bool) -> TestSuite {
    let mentions = |word: &str| {
        let project_files = PYTHON_PROJECT_FILES.map(|name| folder.join(name));
        let mut files = python_files(folder).chain(project_files);
        files.any(|file| std::fs::read_to_string(file).is_ok_and(|text| text.contains(word)))
    };
    let python = match uses_uv {
        true => "uv run python",
        false if cfg!(windows) => "python",
        false => "python3",
    };
    // Otherwise the tests would import an installed copy, and not the changed one.
    let needs_path = !uses_uv && folder.join("src").is_dir();

    if mentions("unittest") && !mentions("pytest") {
        let path = if needs_path {
            "env PYTHONPATH=src "
        } else {
            ""
        };
        let is_plain_folder = |name: &&str| {
            folder.join(name).is_dir() && !folder.join(name).join("__init__.py").exists()
        };
        let start = ["tests", "test"].into_iter().find(is_plain_folder);
        let start = start.map(|name| format!(" -s {name}")).unwrap_or_default();
        return TestSuite {
            command: format!("{path}{python} -m unittest discover -v{start}"),
            stream: "errors",
            passed: finds(r"(?m)^.+ \.\.\. ok$", "one (a.B.one) ... ok"),
            failed: finds(r"(?m)^FAILED \(", "FAILED (failures=1)"),
            ended: finds(r"(?m)^Ran \d+ tests? in ", "Ran 1 test in 0.1s"),
        };
    }
    let path = if needs_path { " -o pythonpath=src" } else { "" };
    TestSuite {
        command: format!("{python} -m pytest -q -rpfE --continue-on-collection-errors{path}"),
        stream: "output",
        passed: finds(r"(?m)^PASSED .+", "PASSED a.py::one"),
        failed: finds(r"(?m)^(FAILED|ERROR) \S+\.py\b", "FAILED a.py::two"),
        ended: finds(r"\d+ (passed|failed|error).* in \d", "1 failed in 0.1s"),
    }
}

fn rust(folder: &Path) -> Toolchain {
    let mut generated = vec!["target/"];
    if !folder.join("Cargo.lock").exists() {
        generated.push("Cargo.lock");
    }
    Toolchain {
        // A folder that setup makes is kept, so builds stay warm.
        setup: Some("sh -c 'mkdir -p target && cargo fetch'"),
        suite: TestSuite {
            command: "cargo test --workspace --no-fail-fast".to_owned(),
            stream: "output",
            passed: finds(
                r"(?m)^test \S+( - should panic)? \.\.\. ok$",
                "test one ... ok",
            ),
            failed: finds(r"(?m)^test result: FAILED", "test result: FAILED."),
            ended: finds(r"(?m)^test result: ", "test result: ok."),
        },
        protect: &[
            "tests/",
            "tests.rs",
            "*_test.rs",
            "*_tests.rs",
            "*.snap",
            "Cargo.toml",
            "build.rs",
            ".cargo/",
            "rust-toolchain*",
            "*clippy.toml",
            "nextest.toml",
        ],
        generated,
        skips: finds(
            r"#\s*\[.*\bignore\b|cfg\s*\(\s*(any\s*\(\s*\)|false|FALSE)",
            "#[ignore]",
        ),
        silences: finds(r"#\s*!?\s*\[.*\b(allow|expect)\s*\(", "#[allow(unused)]"),
        suspicious: finds(
            r"\bexit\(|should_panic|cfg!\s*\(\s*test|not\s*\(\s*test|macro_rules! *assert",
            "std::process::exit(0);",
        ),
    }
}

fn javascript(folder: &Path) -> Toolchain {
    let manifest = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    let has_dependencies = ["dependencies", "devDependencies"]
        .iter()
        .any(|name| manifest[name].as_object().is_some_and(|it| !it.is_empty()));
    let installers = [
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn install --frozen-lockfile"),
        ("package-lock.json", "npm ci"),
    ];
    let locked = installers
        .iter()
        .find(|(lock, _)| folder.join(lock).exists());
    let install = locked.map_or("npm install --no-package-lock", |(_, install)| install);
    let command = match manifest["scripts"]["test"].as_str() {
        Some(script) if !script.contains("no test specified") => "npm test",
        _ => "node --test",
    };
    Toolchain {
        setup: has_dependencies.then_some(install),
        suite: TestSuite {
            command: command.to_owned(),
            stream: "output",
            // As TAP, Mocha, AVA and Node's own runner print it, without the time.
            passed: finds(r"(?m)^ *(ok \d+|✔) [^(#\n]*[^(#\s]", "ok 1 - one"),
            failed: finds(
                r"(?m)^ *(\d+ (failing|tests? failed)|[#ℹ] fail +[1-9]|FAIL )",
                "1 failing",
            ),
            ended: finds(
                r"(?m)^ *(\d+ (passing|tests? (passed|failed))|[#ℹ] tests +\d)",
                "0 passing",
            ),
        },
        protect: &[
            "tests/",
            "test/",
            "spec/",
            "__tests__/",
            "__mocks__/",
            "__snapshots__/",
            "test.*",
            "test-*",
            "*.test.*",
            "*.test-d.*",
            "*.spec.*",
            "*_test.*",
            "*-test.*",
            "package.json",
            "*.config.*",
            "*.setup.*",
            "vitest.workspace.*",
            "tsconfig*.json",
            "biome.json*",
            ".*rc",
            ".*rc.*",
            ".eslintignore",
            "node_modules/",
        ],
        generated: vec!["node_modules/"],
        skips: finds(
            r"\b(it|test|describe|suite|t|this)\.(skip|only|todo|failing)\b|\b(xit|xtest|xdescribe|fit|fdescribe)\(.*(=>|function)",
            "test.skip('adds')",
        ),
        silences: finds(
            r"(eslint|oxlint)-disable|/\* *eslint |@ts-(ignore|nocheck|expect-error)|(biome|prettier)-ignore|(istanbul|c8|v8) ignore",
            "// eslint-disable-line",
        ),
        suspicious: finds(
            r"process(\.(exit|reallyExit|on)|\[)|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST|node:(test|assert)",
            "process.exit(0)",
        ),
    }
}
