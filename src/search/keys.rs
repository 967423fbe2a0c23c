//! Structural keys: two parts of programs with one key say the same thing.
//!
//! This is hash-consing. A part is reduced to its own [`PartForm`] and the keys of its children,
//! and a table gives each different pair the next number. Equal keys therefore mean equal
//! structure, with no chance of a collision.
//!
//! A form leaves out what cannot change a judgment: places, the language, and the names of
//! Definitions, rules and binders. `a + b` is `b + a`, `a < b` is the negation of `a >= b`, and
//! `none of` is the negation of `any of`. Parts with different keys may still mean the same.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::program::{
    Binding, Case, Check, Condition, ConditionKind, Effect, EndpointOp, Expr, ExprKind, Ground,
    HostCall, Node, Origins, Part, Program, Proviso, Requirement, SUBMISSION, Step, Test,
    with_stack,
};
use crate::syntax::tree::{
    Binary, Certainty, Connective, Level, Quantifier, Relation, Role, Schedule, Unary,
};
use crate::value::{Shape, Text, Type, Value};

/// Stands for a structure. Only keys from one table can be compared: see [`Keys::for_other`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(usize);

/// A condition, as the key of its positive wording and whether it is worded the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignedKey {
    pub key: Key,
    pub is_negated: bool,
}

/// What a part is, apart from its children.
#[derive(PartialEq, Eq, Hash)]
enum PartForm {
    SimpleType(std::mem::Discriminant<Type>),
    ListType,
    OneOf,
    Shape,
    ShapeField {
        name: Text,
        optional: bool,
    },

    Constant(Value),
    Value {
        form: ValueForm,
        binders: u128,
        optional: bool,
        optional_entries: bool,
    },

    Always,
    Not,
    /// A test or a quantifier in its negative wording, which is not always the `Not` of it.
    Negated,
    Joined(Vec<Connective>),
    Predicate(CallForm),
    Quantified {
        is_all: bool,
        binder: Option<Text>,
        binders: u128,
    },
    Test {
        check: CheckForm,
        ignoring_case: bool,
    },

    Requirement {
        optional: bool,
    },
    Step {
        when: Option<usize>,
        certainty: Option<Certainty>,
        effect: EffectForm,
    },
    Case(Vec<NodeForm>),
    Run,
    Check,
    NamedCase(Text),
    Endpoint(Text),
    Trigger {
        schedule: Schedule,
        has_until: bool,
    },
    /// Each alias with its package.
    Aliases(Vec<(Text, Text)>),
    Program,
}

#[derive(PartialEq, Eq, Hash)]
enum ValueForm {
    Input(Text),
    Submitted(Option<Text>),
    Binder,
    Field {
        name: Text,
        optional: bool,
        proviso: Option<Proviso>,
    },
    List,
    Unary(Unary),
    Binary(Binary),
    PartsAt(Text),
    MatchesOf(Text),
    Where(Option<Text>),
    ForEach(Option<Text>),
    If,
    Page,
    MailServers,
    File,
    Command {
        /// For each word, what is written around its placeholders.
        words: Vec<Vec<Text>>,
        within_seconds: u64,
    },
    CommandIn {
        within_seconds: u64,
    },
    BeforeChange(Box<ValueForm>),
    Change,
    ResultOf(CallForm),
}

#[derive(PartialEq, Eq, Hash)]
enum CheckForm {
    Empty,
    Valid(Key),
    Matches(Text),
    Against(Relation),
    /// Which of two values is the greater, whichever way that is asked.
    Order,
    AlreadyPassed,
}

#[derive(PartialEq, Eq, Hash)]
struct CallForm {
    name: Text,
    constructors: Vec<Option<Text>>,
}

#[derive(PartialEq, Eq, Hash)]
enum EffectForm {
    Run(Key),
    Do {
        once: bool,
        /// The package and the call of the action, and then those of its undos.
        calls: Vec<(Text, Text)>,
    },
}

/// A node's place in its case, without what it tests. Floats are held as their bits.
#[derive(PartialEq, Eq, Hash)]
struct NodeForm {
    /// Only a node with a role can be named as a root cause.
    name: Option<Text>,
    role: Option<Role>,
    level: Option<Level>,
    qualifier: u64,
    reads_submission: bool,
    /// Each attacker with its force.
    attackers: Vec<(usize, u64)>,
    superseders: Vec<usize>,
}

/// What many places can name, and is therefore keyed once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Definition(usize),
    Rule(usize),
    Case(usize),
}

type KeyTable = FxHashMap<(PartForm, Vec<Key>), Key>;

/// Gives keys to the parts of one program.
pub struct Keys<'p> {
    program: &'p Program,
    table: Rc<RefCell<KeyTable>>,
    named: FxHashMap<Named, Key>,
    /// By name. A document and its sibling may each have a shape of one name.
    shapes: FxHashMap<Text, Vec<(Arc<Shape>, Key)>>,
}

impl<'p> Keys<'p> {
    /// Starts a new table.
    pub fn new(program: &'p Program) -> Self {
        Self::with_table(program, Rc::default())
    }

    /// Keys for another program, which can be compared with these.
    pub fn for_other(&self, program: &'p Program) -> Self {
        Self::with_table(program, self.table.clone())
    }

    fn with_table(program: &'p Program, table: Rc<RefCell<KeyTable>>) -> Self {
        Self {
            program,
            table,
            named: FxHashMap::default(),
            shapes: FxHashMap::default(),
        }
    }

    fn intern(&self, form: PartForm, children: Vec<Key>) -> Key {
        let mut table = self.table.borrow_mut();
        let next = Key(table.len());
        *table.entry((form, children)).or_insert(next)
    }

    fn named(&mut self, named: Named) -> Key {
        if let Some(key) = self.named.get(&named) {
            return *key;
        }
        let program = self.program;
        let key = with_stack(|| match named {
            Named::Definition(index) => self.value(&program.definitions[index].value),
            Named::Rule(index) => self.condition(&program.rules[index].condition),
            Named::Case(index) => self.case(&program.cases[index]),
        });
        self.named.insert(named, key);
        key
    }

    fn children(&mut self, part: Part) -> Vec<Key> {
        let key = |child| match child {
            Part::Value(value) => self.value(value),
            Part::Condition(condition) => self.condition(condition),
        };
        with_stack(|| part.children().into_iter().map(key).collect())
    }

    /// The same for types that accept the same values.
    pub fn of_type(&mut self, ty: &Type) -> Key {
        match ty {
            Type::Shape(shape) => self.shape(shape),
            Type::List(entry) => {
                let entry = self.of_type(entry);
                self.intern(PartForm::ListType, vec![entry])
            }
            Type::OneOf(choices) => {
                let mut choices: Vec<_> = choices.iter().map(|it| self.constant(it)).collect();
                choices.sort_unstable();
                self.intern(PartForm::OneOf, choices)
            }
            simple => self.intern(
                PartForm::SimpleType(std::mem::discriminant(simple)),
                Vec::new(),
            ),
        }
    }

    fn shape(&mut self, shape: &Arc<Shape>) -> Key {
        let mut namesakes = self.shapes.get(&shape.name).into_iter().flatten();
        if let Some((_, key)) = namesakes.find(|(other, _)| Arc::ptr_eq(other, shape)) {
            return *key;
        }
        let mut fields = Vec::new();
        for field in &shape.fields {
            let ty = with_stack(|| self.of_type(&field.kind));
            let form = PartForm::ShapeField {
                name: field.name.clone(),
                optional: field.optional,
            };
            fields.push(self.intern(form, vec![ty]));
        }
        fields.sort_unstable();
        let key = self.intern(PartForm::Shape, fields);
        let namesakes = self.shapes.entry(shape.name.clone()).or_default();
        namesakes.push((shape.clone(), key));
        key
    }

    pub fn constant(&self, value: &Value) -> Key {
        self.intern(PartForm::Constant(value.clone()), Vec::new())
    }

    /// The same for values that are computed in the same way.
    pub fn value(&mut self, value: &Expr) -> Key {
        let info = &value.info;
        let form = match &value.kind {
            ExprKind::Constant(constant, _) => return self.constant(constant),
            ExprKind::Definition(index) => return self.named(Named::Definition(*index)),
            ExprKind::Input(slot) => ValueForm::Input(self.program.inputs[*slot].name.clone()),
            ExprKind::Submitted(slot) => ValueForm::Submitted(self.submitted_name(*slot)),
            ExprKind::Binder(_) => ValueForm::Binder,
            ExprKind::Field(_, field) => ValueForm::Field {
                name: field.name.clone(),
                optional: field.optional,
                proviso: field.proviso,
            },
            ExprKind::List(_) => ValueForm::List,
            ExprKind::Unary(operator, _) => ValueForm::Unary(*operator),
            ExprKind::Binary(operator, ..) => ValueForm::Binary(*operator),
            ExprKind::PartsAtPattern(_, pattern) => ValueForm::PartsAt(pattern.as_str().into()),
            ExprKind::MatchesOf(pattern, _) => ValueForm::MatchesOf(pattern.as_str().into()),
            ExprKind::Where(binding, _) => ValueForm::Where(binder_name(binding, info.origins)),
            ExprKind::ForEach(binding, _) => ValueForm::ForEach(binder_name(binding, info.origins)),
            ExprKind::If(..) => ValueForm::If,
            ExprKind::Ground(ground) => ground_form(ground),
            ExprKind::ResultOf(call) => ValueForm::ResultOf(call_form(call)),
        };
        let mut children = self.children(Part::Value(value));
        if matches!(form, ValueForm::Binary(Binary::Plus | Binary::Times)) {
            children.sort_unstable();
        }
        // Of a shape, only the fields that are read matter, and each has a type of its own.
        if !matches!(value.info.ty, Type::Shape(_)) {
            children.push(self.of_type(&value.info.ty));
        }
        let form = PartForm::Value {
            form,
            binders: info.binders,
            optional: info.optional,
            optional_entries: info.optional_entries,
        };
        self.intern(form, children)
    }

    fn submitted_name(&self, slot: usize) -> Option<Text> {
        match &self.program.inputs[SUBMISSION].ty {
            Type::Shape(shape) => Some(shape.fields[slot].name.clone()),
            _ => None,
        }
    }

    /// A condition and its negation get one key here. They are opposites wherever they are decided,
    /// unless the test [`can_be_left_out`].
    pub fn signed(&mut self, condition: &Condition) -> SignedKey {
        let positive = |key| SignedKey {
            key,
            is_negated: false,
        };
        let (form, is_negated) = match &condition.kind {
            ConditionKind::Rule(index) => return positive(self.named(Named::Rule(*index))),
            ConditionKind::Established(index) => return positive(self.named(Named::Case(*index))),
            ConditionKind::Always => (PartForm::Always, false),
            ConditionKind::Not(_) => (PartForm::Not, false),
            ConditionKind::List(list) => {
                let connectives = list.iter().map(|(connective, _)| *connective);
                (PartForm::Joined(connectives.collect()), false)
            }
            ConditionKind::Predicate(call) => (PartForm::Predicate(call_form(call)), false),
            ConditionKind::Quantified(quantifier, binding, _) => {
                let form = PartForm::Quantified {
                    is_all: *quantifier == Quantifier::All,
                    binder: binder_name(binding, condition.origins),
                    binders: condition.binders,
                };
                (form, *quantifier == Quantifier::None)
            }
            ConditionKind::Test(test) => self.test_form(test),
        };
        let children = self.children(Part::Condition(condition));
        SignedKey {
            key: self.intern(form, children),
            is_negated,
        }
    }

    /// As [`Self::signed`], for `test` made on values that have these keys.
    pub fn test_on(&mut self, test: &Test, sides: Vec<Key>) -> SignedKey {
        let (form, is_negated) = self.test_form(test);
        SignedKey {
            key: self.intern(form, sides),
            is_negated,
        }
    }

    /// The same for every comparison of the sizes of these two values.
    pub fn order_of(&self, sides: Vec<Key>) -> Key {
        let form = PartForm::Test {
            check: CheckForm::Order,
            ignoring_case: false,
        };
        self.intern(form, sides)
    }

    /// The test's positive form, and whether it says the opposite of that.
    fn test_form(&mut self, test: &Test) -> (PartForm, bool) {
        let (check, is_opposite) = match &test.check {
            Check::Empty => (CheckForm::Empty, false),
            Check::AlreadyPassed => (CheckForm::AlreadyPassed, false),
            Check::Valid(ty) => (CheckForm::Valid(self.of_type(ty)), false),
            Check::Matches(pattern) => (CheckForm::Matches(pattern.as_str().into()), false),
            Check::Against(Relation::LessThan, ..) => (CheckForm::Against(Relation::AtLeast), true),
            Check::Against(Relation::AtMost, ..) => {
                (CheckForm::Against(Relation::GreaterThan), true)
            }
            Check::Against(relation, ..) => (CheckForm::Against(*relation), false),
        };
        let form = PartForm::Test {
            check,
            ignoring_case: test.ignoring_case,
        };
        (form, is_opposite != test.negative)
    }

    /// The same for conditions that always come to the same.
    pub fn condition(&mut self, condition: &Condition) -> Key {
        let SignedKey { key, is_negated } = self.signed(condition);
        if is_negated {
            self.intern(PartForm::Negated, vec![key])
        } else {
            key
        }
    }

    /// The same for requirements that ask the same of the same value.
    pub fn requirement(&mut self, requirement: &Requirement) -> Key {
        let value = self.value(&requirement.value);
        let ty = self.of_type(&requirement.ty);
        let optional = requirement.optional;
        self.intern(PartForm::Requirement { optional }, vec![value, ty])
    }

    /// The same for cases with the same requirements, nodes and steps, in the same order.
    pub fn case(&mut self, case: &Case) -> Key {
        let mut children = Vec::new();
        for requirement in &case.requirements {
            children.push(self.requirement(requirement));
        }
        for node in &case.nodes {
            children.push(self.condition(&node.condition));
        }
        for step in &case.steps {
            children.push(self.step(step));
        }
        let graph = case.nodes.iter().map(node_form).collect();
        self.intern(PartForm::Case(graph), children)
    }

    fn step(&mut self, step: &Step) -> Key {
        let effect = match &step.effect {
            Effect::Run(case) => EffectForm::Run(self.named(Named::Case(*case))),
            Effect::Do {
                action,
                once,
                undos,
            } => {
                let calls = std::iter::once(action).chain(undos).map(|index| {
                    let action = &self.program.actions[*index];
                    (action.package.clone(), action.call.clone())
                });
                EffectForm::Do {
                    once: *once,
                    calls: calls.collect(),
                }
            }
        };
        let form = PartForm::Step {
            when: step.when,
            certainty: step.certainty,
            effect,
        };
        self.intern(form, Vec::new())
    }

    fn operation(&mut self, operation: &EndpointOp) -> Key {
        let (form, case) = match operation {
            EndpointOp::Require(requirement) => return self.requirement(requirement),
            EndpointOp::Run(case) => (PartForm::Run, *case),
            EndpointOp::Check(case) => (PartForm::Check, *case),
        };
        let case = self.named(Named::Case(case));
        self.intern(form, vec![case])
    }

    /// What the names of host functions stand for.
    pub fn aliases(&self) -> Key {
        let sees = self.program.document.sees.iter();
        let mut aliases: Vec<_> = sees
            .map(|see| (see.alias.text.clone(), see.package.text.clone()))
            .collect();
        aliases.sort_unstable();
        self.intern(PartForm::Aliases(aliases), Vec::new())
    }

    /// Everything that a caller can ask of the program: its cases, its endpoints and its triggers.
    pub fn program(&mut self) -> Key {
        let program = self.program;
        let mut children = vec![self.aliases()];
        for (index, case) in program.own_cases() {
            let key = self.named(Named::Case(index));
            children.push(self.intern(PartForm::NamedCase(case.name.clone()), vec![key]));
        }
        for endpoint in &program.endpoints {
            let operations = endpoint.orders.iter();
            let keys = operations.map(|it| self.operation(it)).collect();
            children.push(self.intern(PartForm::Endpoint(endpoint.name.clone()), keys));
        }
        // Those are asked for by name, so their order is nothing. Triggers fire in theirs.
        children.sort_unstable();
        for trigger in &program.triggers {
            let operations = trigger.until.iter().chain(&trigger.orders);
            let keys = operations.map(|it| self.operation(it)).collect();
            let form = PartForm::Trigger {
                schedule: trigger.schedule.clone(),
                has_until: trigger.until.is_some(),
            };
            children.push(self.intern(form, keys));
        }
        self.intern(PartForm::Program, children)
    }
}

/// Whether the condition tests an optional field, and is false in both wordings without it.
pub fn can_be_left_out(condition: &Condition) -> bool {
    let ConditionKind::Test(test) = &condition.kind else {
        return false;
    };
    !matches!(test.check, Check::Empty) && test.sides().any(|side| side.info.optional)
}

/// Whether two cases have the same nodes and edges, whatever the nodes test.
pub fn same_graph(a: &Case, b: &Case) -> bool {
    let theirs = b.nodes.iter().map(node_form);
    a.nodes.iter().map(node_form).eq(theirs)
}

fn node_form(node: &Node) -> NodeForm {
    let attacks = node.attackers.iter();
    NodeForm {
        name: node.role.map(|_| node.name.clone()),
        role: node.role,
        level: node.level,
        qualifier: node.qualifier.to_bits(),
        reads_submission: node.condition.origins.contains(Origins::SUBMISSION),
        attackers: attacks
            .map(|attack| (attack.attacker, attack.force.to_bits()))
            .collect(),
        superseders: node.superseders.iter().map(|(upper, _)| *upper).collect(),
    }
}

fn ground_form(ground: &Ground) -> ValueForm {
    match ground {
        Ground::Page(_) => ValueForm::Page,
        Ground::MailServers(_) => ValueForm::MailServers,
        Ground::File(_) => ValueForm::File,
        Ground::Command {
            words,
            within_seconds,
        } => ValueForm::Command {
            words: words
                .iter()
                .map(|word| word.texts().cloned().collect())
                .collect(),
            within_seconds: *within_seconds,
        },
        Ground::CommandIn { within_seconds, .. } => ValueForm::CommandIn {
            within_seconds: *within_seconds,
        },
        Ground::BeforeChange(ground) => ValueForm::BeforeChange(Box::new(ground_form(ground))),
        Ground::Change => ValueForm::Change,
    }
}

fn call_form(call: &HostCall) -> CallForm {
    CallForm {
        name: call.name.clone(),
        constructors: call.with.iter().map(|(_, name)| name.clone()).collect(),
    }
}

/// A binder's name matters only to a host, which is told it.
fn binder_name(binding: &Binding, origins: Origins) -> Option<Text> {
    origins
        .contains(Origins::HOST)
        .then(|| binding.name.clone())
}
