//! A field of the submission that no rule reads.
//!
//! Each value is traced back to the fields of the submission that it is made of. A field is read if
//! any value names it. A value that is tested or computed with is read whole, with all below it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Find, Lint, warning};
use crate::diagnostic::{Diagnostic, Span};
use crate::gate::Gate;
use crate::program::{
    Binding, Check, Condition, ConditionKind, Expr, ExprKind, Ground, Part, Program, SUBMISSION,
    with_stack,
};
use crate::syntax::tree::{Binary, Meaning, Unary};
use crate::value::{Shape, Text, Type};

pub static LINT: Lint = Lint {
    code: warning(
        "unchecked-field",
        "No rule reads this field of the submission, so whatever a model puts there is exported as \
         if it had been checked. Counting a list's entries does not read their fields.",
    ),
    bad: "\
## tangl:Definitions
- `submission` means
  - has `name` as Text
  - has `city` as Text

## tangl:Rules
- `invented` when `name` does not appear in `item`.`text`

## tangl:Cases
- in case of `can pass`
  - `invented` is a counter rule
",
    mend: (
        "when `name` does",
        "when any of [`name`, `city`] as `answer` satisfies `answer` does",
    ),
    find: Find::OnGate(find),
};

/// The parts of the submission that a value is made of, as paths to which lists add no name.
type FieldPaths = BTreeSet<Vec<Text>>;

struct ReadTracker<'p> {
    program: &'p Program,
    /// The submission's own fields, by slot.
    fields: &'p [Text],
    /// Those in scope, innermost last.
    binders: Vec<(&'p Text, FieldPaths)>,
    definitions: FxHashMap<usize, FieldPaths>,
    named: FxHashSet<Vec<Text>>,
    /// Read with everything below them.
    whole: FxHashSet<Vec<Text>>,
}

fn find(gate: &Gate) -> Vec<Diagnostic> {
    let Type::Shape(shape) = gate.reply_type() else {
        return Vec::new();
    };
    let program = &gate.program;
    let mut tracker = ReadTracker {
        program,
        fields: &shape.keys,
        binders: Vec::new(),
        definitions: FxHashMap::default(),
        named: FxHashSet::default(),
        whole: FxHashSet::default(),
    };
    for part in program.reach(gate.case().parts()) {
        if let Part::Condition(condition) = part
            && condition.binders == 0
        {
            tracker.condition(condition);
        }
    }
    for requirement in &gate.case().requirements {
        tracker.trace(&requirement.value);
    }
    let mut findings = Vec::new();
    tracker.report(shape, &[], &mut findings);
    findings
}

impl<'p> ReadTracker<'p> {
    fn report(&self, shape: &Shape, above: &[Text], findings: &mut Vec<Diagnostic>) {
        if self.whole.contains(above) {
            return;
        }
        for field in &shape.fields {
            let path = [above, std::slice::from_ref(&field.name)].concat();
            let mut kind = &field.kind;
            while let Type::List(entry) = kind {
                kind = entry;
            }
            if !self.named.contains(&path) {
                let help = "Add a rule that tests it, or take it out of the shape.";
                let message = format!("no rule reads `{}`", path.join("."));
                findings.push(
                    LINT.code
                        .at(self.declaration(shape, &field.name), message, help),
                );
            } else if let Type::Shape(inner) = kind {
                self.report(inner, &path, findings);
            }
        }
    }

    fn declaration(&self, shape: &Shape, name: &Text) -> Span {
        let mut definitions = self.program.document.definitions.iter();
        let definition = definitions.find(|it| it.name.text == shape.name);
        let field = definition.and_then(|definition| match &definition.meaning {
            Meaning::Shape(fields) => fields.iter().find(|field| field.name.text == *name),
            _ => None,
        });
        field.map_or(self.program.span(), |field| field.name.span)
    }

    fn condition(&mut self, condition: &'p Condition) {
        match &condition.kind {
            // A host is given the whole submission.
            ConditionKind::Predicate(_) => {
                self.whole.insert(Vec::new());
            }
            // Whether a list is empty says nothing of its entries' fields.
            ConditionKind::Test(test) if matches!(test.check, Check::Empty) => {
                self.trace(&test.left);
            }
            ConditionKind::Quantified(_, binding, body) => {
                self.with_binder(binding, |this| this.condition(body));
            }
            _ => self.read_children(Part::Condition(condition)),
        }
    }

    fn read_children(&mut self, part: Part<'p>) {
        for child in part.children() {
            match child {
                Part::Condition(condition) => self.condition(condition),
                Part::Value(value) => {
                    let paths = self.trace(value);
                    self.whole.extend(paths);
                }
            }
        }
    }

    /// The list's fields, and what `work` gives with the binder standing for them.
    fn with_binder<T>(
        &mut self,
        binding: &'p Binding,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (FieldPaths, T) {
        let entries = self.trace(&binding.list);
        self.binders.push((&binding.name, entries.clone()));
        let result = work(self);
        self.binders.pop();
        (entries, result)
    }

    fn below(&mut self, owners: FieldPaths, name: &[Text]) -> FieldPaths {
        let paths: FieldPaths = owners.iter().map(|owner| [owner, name].concat()).collect();
        self.named.extend(paths.iter().cloned());
        paths
    }

    /// The fields that `value` is made of, as they stand. Notes all that it reads on the way.
    fn trace(&mut self, value: &'p Expr) -> FieldPaths {
        let submission = || FieldPaths::from([Vec::new()]);
        match &value.kind {
            ExprKind::Input(SUBMISSION) => submission(),
            ExprKind::Submitted(slot) => self.below(
                submission(),
                self.fields.get(*slot..=*slot).unwrap_or_default(),
            ),
            ExprKind::Field(owner, field) => {
                let owners = self.trace(owner);
                self.below(owners, std::slice::from_ref(&field.name))
            }
            ExprKind::Binder(name) => {
                let innermost = self.binders.iter().rfind(|(binder, _)| *binder == name);
                innermost.map(|(_, it)| it.clone()).unwrap_or_default()
            }
            ExprKind::Definition(index) => {
                self.definitions.get(index).cloned().unwrap_or_else(|| {
                    let paths = with_stack(|| self.trace(&self.program.definitions[*index].value));
                    self.definitions.insert(*index, paths.clone());
                    paths
                })
            }
            ExprKind::List(entries) => entries.iter().flat_map(|entry| self.trace(entry)).collect(),
            ExprKind::Unary(Unary::First | Unary::Last, list) => self.trace(list),
            ExprKind::Binary(Binary::Otherwise | Binary::Entry, a, b) => {
                &self.trace(a) | &self.trace(b)
            }
            ExprKind::Where(binding, test) => {
                self.with_binder(binding, |this| this.condition(test)).0
            }
            ExprKind::ForEach(binding, each) => {
                self.with_binder(binding, |this| this.trace(each)).1
            }
            ExprKind::Unary(Unary::Count, list) => {
                self.trace(list);
                FieldPaths::new()
            }
            ExprKind::Ground(Ground::Command { .. } | Ground::CommandIn { .. })
            | ExprKind::ResultOf(_) => {
                self.whole.extend(submission());
                FieldPaths::new()
            }
            _ => {
                self.read_children(Part::Value(value));
                FieldPaths::new()
            }
        }
    }
}
