//! Real items and submissions to try a gate on, field by field.
//!
//! The item and the submission are cut into *leaves*, the fields that are given values whole. Each
//! leaf learns the constants and patterns of the atoms that read it, and makes a pool from them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::abstraction::Abstraction;
use super::formula::atoms;
use super::keys::Keys;
use super::logic::Budget;
use super::pool::Hints;
use super::{drop_repeats, entries_or_self};
use crate::document::examples::{example_inputs, with_path};
use crate::eval::{Answer, Question};
use crate::gate::{Gate, GateStep, JudgeContext, Ruling};
use crate::program::{
    Check, Condition, ConditionKind, Expr, ExprKind, ITEM, Part, Program, SUBMISSION,
};
use crate::syntax::tree::Relation;
use crate::value::moment::Moment;
use crate::value::{Text, Type, Value};

/// An item and a submission. A submission that is text is a raw reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub item: Value,
    pub submission: Value,
}

/// A place in a sample.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct FieldPath {
    /// [`ITEM`] or [`SUBMISSION`].
    pub input: usize,
    pub names: Vec<Text>,
}

impl FieldPath {
    fn root(input: usize) -> Self {
        Self {
            input,
            names: Vec::new(),
        }
    }

    fn child(&self, name: &Text) -> Self {
        let mut child = self.clone();
        child.names.push(name.clone());
        child
    }

    /// Whether it is `other`, or lies below it.
    fn is_within(&self, other: &Self) -> bool {
        self.input == other.input && self.names.starts_with(&other.names)
    }
}

impl Sample {
    pub(super) fn blank() -> Self {
        Self {
            item: Value::object::<&str>([]),
            submission: Value::object::<&str>([]),
        }
    }

    /// Roughly the work of reading it once.
    pub(super) fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            match value {
                Value::Text(text) => 1 + text.len() / 4,
                Value::List(list) => list.iter().map(|entry| 4 + size(entry)).sum(),
                other => 1 + other.fields().map(|(_, field)| size(field)).sum::<usize>(),
            }
        }
        size(&self.item) + size(&self.submission)
    }

    /// The real gate's judgment, with no ground fetched, and as the first item to be judged.
    pub fn judge(&self, gate: &Gate, now: &Text) -> GateStep {
        let submission = gate.read(&self.submission.to_string());
        let answer = |question: &Question, _: JudgeContext| match question {
            Question::AlreadyPassed(_) => Ok(Answer::Value(false.into())),
            ground => Err(ground.clone()),
        };
        match gate.judge_with(&submission, &self.item, now, answer) {
            Ok(Ruling::Verdict(verdict)) => GateStep::Verdict(verdict),
            Ok(Ruling::Trouble(why)) => GateStep::Trouble(why),
            Err(ground) => GateStep::Ask(ground),
        }
    }

    /// The value at `path`, or null.
    pub(super) fn at(&self, path: &FieldPath) -> &Value {
        let root = if path.input == ITEM {
            &self.item
        } else {
            &self.submission
        };
        path.names
            .iter()
            .fold(root, |owner, name| owner.field(name))
    }

    /// The rows of the gate's examples.
    pub fn examples(gate: &Gate) -> impl Iterator<Item = Self> {
        example_inputs(gate).into_iter().map(|(item, reply)| {
            let submission = gate
                .read(&reply)
                .exported(gate.reply_type())
                .unwrap_or_else(|| reply.into());
            Self { item, submission }
        })
    }

    #[must_use]
    pub(super) fn with(mut self, path: &FieldPath, value: Value) -> Self {
        let root = if path.input == ITEM {
            &mut self.item
        } else {
            &mut self.submission
        };
        *root = with_path(root, &path.names, value);
        self
    }
}

/// A field that is given its values whole: anything but a required shape.
pub(super) struct Leaf {
    pub path: FieldPath,
    /// One for each gate that declares it.
    declarations: Vec<Declaration>,
    pub hints: Hints,
}

struct Declaration {
    ty: Type,
    optional: bool,
}

impl Leaf {
    fn new(path: FieldPath, declaration: Declaration) -> Self {
        Self {
            path,
            declarations: vec![declaration],
            hints: Hints::default(),
        }
    }

    /// What any gate takes here, with null for leaving it out. The first is an ordinary value.
    pub fn pool(&self) -> Vec<Value> {
        let mut pool = Vec::new();
        for declaration in &self.declarations {
            pool.extend(self.hints.pool(&declaration.ty));
        }
        if self.declarations.iter().any(|it| it.optional) {
            pool.insert(pool.len().min(1), Value::Null);
        }
        drop_repeats(&mut pool);
        pool
    }

    /// Whether every gate takes `value` here.
    pub fn suits_all(&self, value: &Value) -> bool {
        let suits = |it: &Declaration| it.ty.accepts(value) || (it.optional && value.is_null());
        self.declarations.iter().all(suits)
    }
}

/// The fields that one or two gates read, each with values that are worth trying.
pub struct Samples {
    pub(super) leaves: Vec<Leaf>,
    /// For each gate, by the id of an atom: the leaves that the atom reads, in order.
    pub(super) reads: Vec<FxHashMap<u32, Vec<usize>>>,
}

/// How often each constant is mentioned by atoms.
type Mentions<'g> = FxHashMap<&'g Value, usize>;

impl Samples {
    /// `None` if the gates are too large for the budget.
    pub fn new(gates: &[&Gate], budget: &Budget) -> Option<Self> {
        let mut samples = Self {
            leaves: Vec::new(),
            reads: Vec::new(),
        };
        for gate in gates {
            samples.declare(
                FieldPath::root(SUBMISSION),
                gate.reply_type(),
                false,
                budget,
            )?;
            if gate.item_shape().is_some() {
                samples.declare(FieldPath::root(ITEM), gate.item_type(), false, budget)?;
            }
        }
        let mut mentions = Mentions::default();
        for gate in gates {
            samples.gather_hints(gate, &mut mentions, budget)?;
        }
        // What only one of two gates mentions is the likeliest to tell them apart. What both
        // mention alike is mentioned an even number of times.
        let is_telling = |constant: &Value| mentions.get(constant).is_some_and(|n| n % 2 == 1);
        for leaf in &mut samples.leaves {
            leaf.hints.tidy(is_telling);
        }
        samples.share_hints(is_telling, budget)?;
        Some(samples)
    }

    /// Gives each leaf the constants and patterns of the atoms that read it.
    fn gather_hints<'g>(
        &mut self,
        gate: &'g Gate,
        mentions: &mut Mentions<'g>,
        budget: &Budget,
    ) -> Option<()> {
        let mut reads = FxHashMap::default();
        for atom in atoms(gate) {
            let parts: Vec<_> = gate.program.reach([Part::Condition(atom)]).collect();
            let constants: Vec<_> = parts.iter().flat_map(|part| constants(*part)).collect();
            for &constant in &constants {
                *mentions.entry(constant).or_default() += 1;
            }
            let leaves = self.leaves_read_by(&gate.program, &parts);
            budget.spend(100 + self.leaves.len() + parts.len() + constants.len() * leaves.len())?;
            for &leaf in &leaves {
                let hints = &mut self.leaves[leaf].hints;
                let patterns = parts.iter().filter_map(|part| pattern(*part));
                hints.constants.extend(constants.iter().copied().cloned());
                hints.patterns.extend(patterns.map(str::to_owned));
            }
            reads.insert(atom.id, leaves);
        }
        self.reads.push(reads);
        Some(())
    }

    /// Pools the hints of leaves that one atom reads together. A value may have to stand in the
    /// item as well as in the submission before it gets past another rule.
    fn share_hints(&mut self, is_telling: impl Fn(&Value) -> bool, budget: &Budget) -> Option<()> {
        let groups: BTreeSet<_> = self.joint_reads().map(<[_]>::to_vec).collect();
        for group in groups {
            budget.spend(group.len() * group.len())?;
            let mut shared = Hints::default();
            for &leaf in &group {
                shared.add_mentions(&self.leaves[leaf].hints);
            }
            for leaf in group {
                let hints = &mut self.leaves[leaf].hints;
                hints.add_mentions(&shared);
                hints.tidy(&is_telling);
            }
        }
        Some(())
    }

    /// The leaves of the atoms that only one of the two gates has.
    pub(super) fn telling_leaves(&self, gates: [&Gate; 2]) -> Vec<usize> {
        let shared = Keys::new(&gates[0].program);
        let mut by_key: BTreeMap<_, [Option<&Vec<usize>>; 2]> = BTreeMap::new();
        for (side, gate) in gates.into_iter().enumerate() {
            let mut keys = shared.for_other(&gate.program);
            for atom in atoms(gate) {
                by_key.entry(keys.condition(atom)).or_default()[side] =
                    self.reads[side].get(&atom.id);
            }
        }
        let in_one = by_key.into_values().filter_map(|[old, new]| old.xor(new));
        in_one.flatten().copied().collect()
    }

    /// The leaves of each atom that reads more than one.
    pub(super) fn joint_reads(&self) -> impl Iterator<Item = &[usize]> {
        let reads = self.reads.iter().flat_map(FxHashMap::values);
        reads.map(Vec::as_slice).filter(|leaves| leaves.len() > 1)
    }

    /// Adds the leaves of a value of this type.
    fn declare(
        &mut self,
        path: FieldPath,
        ty: &Type,
        optional: bool,
        budget: &Budget,
    ) -> Option<()> {
        if !optional && let Type::Shape(shape) = ty {
            for field in &shape.fields {
                self.declare(path.child(&field.name), &field.kind, field.optional, budget)?;
            }
            return Some(());
        }
        budget.spend(self.leaves.len())?;
        pay_for_type(ty, budget)?;
        let declaration = Declaration {
            ty: ty.clone(),
            optional,
        };
        match self.leaves.iter_mut().find(|leaf| leaf.path == path) {
            Some(leaf) => leaf.declarations.push(declaration),
            None => self.leaves.push(Leaf::new(path, declaration)),
        }
        Some(())
    }

    /// The leaves that `parts` read. A field of the item that no shape declares gets a new one.
    fn leaves_read_by(&mut self, program: &Program, parts: &[Part]) -> Vec<usize> {
        let path_of_part = |part: &Part| match part {
            Part::Value(value) => path_of(program, value),
            Part::Condition(_) => None,
        };
        let paths: Vec<_> = parts.iter().filter_map(path_of_part).collect();
        let mut leaves = Vec::new();
        for path in &paths {
            // `item` is among the parts of `item.text`, but is not itself read.
            if paths
                .iter()
                .any(|other| other != path && other.is_within(path))
            {
                continue;
            }
            let before = leaves.len();
            let overlaps = |leaf: &Leaf| path.is_within(&leaf.path) || leaf.path.is_within(path);
            leaves.extend((0..self.leaves.len()).filter(|&leaf| overlaps(&self.leaves[leaf])));
            if leaves.len() == before && !path.names.is_empty() {
                let undeclared = Declaration {
                    ty: Type::Anything,
                    optional: false,
                };
                leaves.push(self.leaves.len());
                self.leaves.push(Leaf::new(path.clone(), undeclared));
            }
        }
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    /// Adds the abstraction's representatives of each field, so that what it finds can be shown.
    pub(super) fn add_representatives(&mut self, abstraction: &Abstraction) {
        for tested in abstraction.tested_values() {
            let Some(path) = path_of(tested.program, tested.expr) else {
                continue;
            };
            if let Some(leaf) = self.leaves.iter_mut().find(|leaf| leaf.path == path) {
                leaf.hints.values.extend(tested.values.iter().cloned());
            }
        }
    }

    /// Has each date tried at `now` and at the distances from it that its tests mention.
    pub(super) fn add_today(&mut self, now: &str) {
        let Some(today) = Moment::parse(now).and_then(Moment::date) else {
            return;
        };
        let is_date = |leaf: &&mut Leaf| leaf.declarations.iter().any(|it| it.ty == Type::Date);
        for leaf in self.leaves.iter_mut().filter(is_date) {
            leaf.hints.constants.push(today.to_string().into());
        }
    }

    /// Takes for text each field of no declared type that the gate searches with `contains`.
    pub fn assume_text_is_searched(&mut self, gate: &Gate) {
        let mut searched = FxHashSet::default();
        for part in gate.program.reach(gate.case().parts()) {
            if let Part::Condition(condition) = part
                && let ConditionKind::Test(test) = &condition.kind
                && matches!(test.check, Check::Against(Relation::Contains, ..))
            {
                searched.extend(path_of(&gate.program, &test.left));
            }
        }
        let leaves = self.leaves.iter_mut();
        for leaf in leaves.filter(|leaf| searched.contains(&leaf.path)) {
            for declaration in &mut leaf.declarations {
                if declaration.ty == Type::Anything {
                    declaration.ty = Type::Text;
                }
            }
        }
    }

    /// An ordinary item, then ones that differ from it in one field, the likeliest values first.
    /// None has a value that `is_unwanted`.
    pub fn items(&self, is_unwanted: impl Fn(&Value) -> bool) -> impl Iterator<Item = Value> {
        let mut ordinary = Sample::blank();
        let mut changes = Vec::new();
        for leaf in self.leaves.iter().filter(|leaf| leaf.path.input == ITEM) {
            let mut pool = leaf.pool().into_iter().filter(|value| !is_unwanted(value));
            ordinary = ordinary.with(&leaf.path, pool.next().into());
            changes.extend(
                pool.enumerate()
                    .map(|(rank, value)| (rank, &leaf.path, value)),
            );
        }
        changes.sort_by_key(|(rank, ..)| *rank);
        let first = ordinary.item.clone();
        let changed = changes
            .into_iter()
            .map(move |(_, path, value)| ordinary.clone().with(path, value).item);
        std::iter::once(first).chain(changed)
    }
}

/// Shapes that share shapes can describe a value far larger than their document.
fn pay_for_type(ty: &Type, budget: &Budget) -> Option<()> {
    budget.spend(100)?;
    match ty {
        Type::List(entry) => pay_for_type(entry, budget),
        Type::Shape(shape) => shape
            .fields
            .iter()
            .try_for_each(|field| pay_for_type(&field.kind, budget)),
        _ => Some(()),
    }
}

/// The place in a sample that `value` reads, if it is one as it stands.
fn path_of<'p>(program: &'p Program, mut value: &'p Expr) -> Option<FieldPath> {
    let mut names = Vec::new();
    let input = loop {
        value = match (&value.kind, &program.inputs[SUBMISSION].ty) {
            (ExprKind::Definition(index), _) => &program.definitions[*index].value,
            (ExprKind::Field(owner, field), _) => {
                names.push(field.name.clone());
                owner
            }
            (ExprKind::Submitted(slot), Type::Shape(shape)) => {
                names.push(shape.keys.get(*slot)?.clone());
                break SUBMISSION;
            }
            (ExprKind::Input(input @ (ITEM | SUBMISSION)), _) => break *input,
            _ => return None,
        };
    };
    names.reverse();
    Some(FieldPath { input, names })
}

fn constants(part: Part<'_>) -> &[Value] {
    match part {
        Part::Value(Expr {
            kind: ExprKind::Constant(value, _),
            ..
        }) => entries_or_self(value),
        _ => &[],
    }
}

fn pattern(part: Part<'_>) -> Option<&str> {
    match part {
        Part::Value(Expr {
            kind: ExprKind::MatchesOf(pattern, _) | ExprKind::PartsAtPattern(_, pattern),
            ..
        }) => Some(pattern.as_str()),
        Part::Condition(Condition {
            kind: ConditionKind::Test(test),
            ..
        }) if let Check::Matches(pattern) = &test.check => Some(pattern.as_str()),
        _ => None,
    }
}
