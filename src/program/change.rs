//! The name `change`, which a quest on a repository has: what a submission does to the files.

use std::sync::LazyLock;

use super::definitions::Defined;
use super::ir::{Expr, ExprKind, Ground, Origins, StaticInfo};
use super::resolver::Resolver;
use super::types::{list_of, object_type};
use crate::diagnostic::Span;
use crate::value::{Shape, Text, Type, Value};

/// The name of the change, and of the Definition that asks for it.
pub const NAME: &str = "change";

/// Each Korean name, and the English one that it stands for.
const KOREAN_NAMES: [(&str, &str); 7] = [
    ("변경", NAME),
    ("경로들", "paths"),
    ("추가된 줄들", "added lines"),
    ("삭제된 줄들", "removed lines"),
    ("파일들", "files"),
    ("경로", "path"),
    ("상태", "status"),
];

static FILE: LazyLock<Type> = LazyLock::new(|| {
    let statuses = [FileStatus::Added, FileStatus::Modified, FileStatus::Deleted].map(Value::from);
    let fields = [
        ("path", Type::Text),
        ("status", Type::OneOf(statuses.into_iter().collect())),
        ("added lines", list_of(Type::Text)),
        ("removed lines", list_of(Type::Text)),
    ];
    object_type("changed file", fields)
});

static CHANGE: LazyLock<Type> = LazyLock::new(|| {
    let fields = [
        ("paths", list_of(Type::Text)),
        ("added lines", list_of(Type::Text)),
        ("removed lines", list_of(Type::Text)),
        ("files", list_of(FILE.clone())),
    ];
    object_type(NAME, fields)
});

/// What a change does to one file. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    /// From the root of the repository.
    pub path: Text,
    pub status: FileStatus,
    /// Without their line ends.
    pub added_lines: Vec<Text>,
    pub removed_lines: Vec<Text>,
}

/// Whether a changed file was there before, and is there after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
}

impl From<FileStatus> for Value {
    fn from(status: FileStatus) -> Self {
        Self::from(match status {
            FileStatus::Added => "added",
            FileStatus::Modified => "modified",
            FileStatus::Deleted => "deleted",
        })
    }
}

impl From<ChangedFile> for Value {
    fn from(file: ChangedFile) -> Self {
        Self::object([
            ("path", file.path.into()),
            ("status", file.status.into()),
            ("added lines", Self::from_iter(file.added_lines)),
            ("removed lines", Self::from_iter(file.removed_lines)),
        ])
    }
}

/// The value of `change`, which is the answer to its question. Each of `files` is a
/// [`ChangedFile`], or an object with the same fields.
pub fn of_files(files: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    let files: Vec<Value> = files.into_iter().map(Into::into).collect();
    let lines = |name| {
        let lists = files.iter().filter_map(|file| file.field(name).as_list());
        lists.flatten().cloned().collect()
    };
    let paths = files.iter().map(|file| file.field("path").clone());
    Value::object([
        ("paths", paths.collect()),
        ("added lines", lines("added lines")),
        ("removed lines", lines("removed lines")),
        ("files", files.iter().cloned().collect()),
    ])
}

/// The English for a Korean name of the change or of one of its fields. Any other is left as it is.
pub fn english_name(name: &str) -> &str {
    let row = KOREAN_NAMES.iter().find(|(korean, _)| *korean == name);
    row.map_or(name, |(_, english)| english)
}

/// Whether `shape` is that of the change or of one of its files.
pub(super) fn is_part_of_change(shape: &Shape) -> bool {
    let is_it = |ty: &Type| matches!(ty, Type::Shape(own) if std::ptr::eq(&**own, shape));
    is_it(&CHANGE) || is_it(&FILE)
}

impl Resolver<'_> {
    /// Gives a quest on a repository the Definition `change`.
    pub(super) fn declare_change(&mut self) {
        if self.program.in_repository {
            let info = StaticInfo::of(CHANGE.clone(), Origins::SUBMISSION | Origins::GROUND);
            let kind = ExprKind::Ground(Ground::Change);
            let value = Expr::new(kind, info.clone(), Span::default());
            let index = self.add_definition(NAME.into(), value);
            self.change = Some(Defined::Computed(index, info));
        }
    }

    /// What `name` stands for, if it names the change in a quest that has one.
    pub(super) fn change_named(&self, name: &str) -> Option<&Defined> {
        self.change.as_ref().filter(|_| english_name(name) == NAME)
    }
}
