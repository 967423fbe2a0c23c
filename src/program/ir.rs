//! The rule IR: a document whose names are indexes and whose patterns are compiled.
//!
//! A [`Program`] holds flat lists of Definitions, rules, cases and actions, and a `usize` anywhere
//! below indexes one of them. Every part keeps its span, so that it can be quoted as it was
//! written.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex::Regex;

use crate::diagnostic::{Source, Span};
use crate::syntax::Locale;
use crate::syntax::tree::{
    self, Binary, Certainty, Connective, Level, Quantifier, Relation, Role, Schedule, Unary,
};
use crate::value::{Members, Text, Type, Value};

/// A document and its siblings, resolved.
#[derive(Debug, Default)]
pub struct Program {
    /// The document, then its siblings and the files that it reads.
    pub sources: Vec<Source>,
    /// The statements of the first source.
    pub document: tree::Document,
    /// The language that they were written in, which is also that of a gate's facts.
    pub locale: Locale,
    /// In a gate, an undecided node that could not change its case is ignored.
    pub is_gate: bool,
    /// It is the gate of a quest on a repository, whose submission is a change.
    pub in_repository: bool,
    /// For each test of what `was already passed`, by the id of its condition, the name under which
    /// a Log keeps the values that it tests.
    pub tested_names: BTreeMap<u32, Text>,
    /// It was read back from a Log, and so is not refused for what an earlier release let through.
    pub is_stored: bool,
    /// The context's names. A caller supplies their values in this order.
    pub inputs: Vec<Input>,
    /// The values that are computed. A Definition that is a constant is copied to each mention.
    pub definitions: Vec<Definition>,
    /// The document's own Definitions that have a value, each as a rule would read it.
    pub named: Vec<(Text, Expr)>,
    pub rules: Vec<Rule>,
    /// The document's own cases come first.
    pub cases: Vec<Case>,
    pub actions: Vec<Action>,
    pub endpoints: Vec<Endpoint>,
    pub triggers: Vec<Trigger>,
    /// The paths below `item` that are read and not declared optional, and where each is read. A
    /// path goes through a list straight to the fields of its entries.
    pub item_paths: Vec<(Vec<Text>, Span)>,
}

/// The index of `item` among a gate's inputs.
pub const ITEM: usize = 0;
/// The index of `submission` among a gate's inputs. Its fields are [`ExprKind::Submitted`].
pub const SUBMISSION: usize = 1;
/// The index of `now` among a gate's inputs.
pub const NOW: usize = 2;

/// A name that the document reads from its context.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: Text,
    pub ty: Type,
    pub origins: Origins,
    pub optional: bool,
    /// It runs from 0 to 100, so the `80%` that it is compared with is 80, and not 0.8.
    pub is_out_of_100: bool,
}

impl Input {
    /// An input that is not optional.
    pub fn new(name: impl Into<Text>, ty: Type, origins: Origins) -> Self {
        Self {
            name: name.into(),
            ty,
            origins,
            optional: false,
            is_out_of_100: false,
        }
    }
}

bitflags::bitflags! {
    /// What a value depends on. A constant depends on nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Origins: u8 {
        const SUBMISSION = 1;
        const ITEM = 1 << 1;
        const GROUND = 1 << 2;
        /// A `reads` Definition or a file ground.
        const FILE = 1 << 3;
        const HOST = 1 << 4;
        /// A turn's inputs of unbounded range: `log`, `root cause`, `quest` and the counters.
        const HISTORY = 1 << 5;
        /// Any other input.
        const CONTEXT = 1 << 6;
    }
}

/// A value that is computed at most once per judgment.
#[derive(Debug)]
pub struct Definition {
    /// Empty for a part of a quantifier's body that is the same for every entry.
    pub name: Text,
    pub value: Expr,
}

/// A named condition, from the document's Rules.
#[derive(Debug)]
pub struct Rule {
    pub name: Text,
    pub condition: Condition,
    pub span: Span,
    /// Whether a node, a step or another rule names it.
    pub used: bool,
}

/// A value, as it is to be computed.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub info: StaticInfo,
    pub span: Span,
}

/// What is known of a value before any judgment.
#[derive(Clone, Debug, Default)]
pub struct StaticInfo {
    pub ty: Type,
    pub origins: Origins,
    /// What a list's entries depend on, leaving out any filter that only chose among them.
    pub entry_origins: Origins,
    /// It may be absent: it is a field declared optional, or lies below or is computed from one.
    pub optional: bool,
    /// It is a list, some of whose entries may be absent.
    pub optional_entries: bool,
    /// It is, or its entries are, the `domain of` something, and so in lower case.
    pub is_domain: bool,
    /// It is a constant that was written as a percentage.
    pub is_percent: bool,
    /// It is a list that a reader may take for one text: the lines or sentences of a text, or one
    /// field of each entry of a list.
    pub reads_as_text: bool,
    /// The binders that it reads: bit 0 for the outermost in scope, bit 1 for the next, and so on.
    pub binders: u128,
    /// Its path below `item`, if it has one.
    pub item_path: Option<Arc<[Text]>>,
}

/// How an [`Expr`] is computed.
#[derive(Debug)]
pub enum ExprKind {
    /// With the name of the Definition that gave it, if one did.
    Constant(Value, Option<Text>),
    /// An index into [`Program::inputs`].
    Input(usize),
    /// A declared field of a gate's submission, by its index in the shape.
    Submitted(usize),
    /// An index into [`Program::definitions`].
    Definition(usize),
    /// The current entry of the [`Binding`] that has this name.
    Binder(Text),
    Field(Box<Expr>, FieldName),
    List(Vec<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    PartsAtPattern(Box<Expr>, Regex),
    MatchesOf(Regex, Box<Expr>),
    /// The entries of a list for which a condition holds.
    Where(Box<Binding>, Box<Condition>),
    /// A list of one value for each entry of another.
    ForEach(Box<Binding>, Box<Expr>),
    /// The first value if the condition holds, and else the second.
    If(Box<Condition>, Box<[Expr; 2]>),
    Ground(Ground),
    ResultOf(HostCall),
}

/// The field that an [`ExprKind::Field`] reads.
#[derive(Debug)]
pub struct FieldName {
    pub name: Text,
    /// Its index in its shape. If no shape declares it, this is 0 and the name must be looked up.
    pub slot: usize,
    pub optional: bool,
    /// What must be checked of it while judging, as no declared type settles it.
    pub proviso: Option<Proviso>,
}

/// Something that may leave a field undecided, and can be seen only while judging.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Proviso {
    /// It is a command's `data`, and the command may have printed no JSON.
    Printed,
    /// A text is sought in it, and its owner may turn out to be a list.
    OneOwner,
}

/// `list as name`.
#[derive(Debug)]
pub struct Binding {
    pub list: Expr,
    pub name: Text,
}

/// A value that is fetched from the outside world.
#[derive(Debug)]
pub enum Ground {
    Page(Box<Expr>),
    MailServers(Box<Expr>),
    File(Box<Expr>),
    Command {
        words: Vec<CommandWord>,
        within_seconds: u64,
    },
    /// The command that a text holds.
    CommandIn {
        line: Box<Expr>,
        within_seconds: u64,
    },
    /// A command or a file, as it is at the tip of the repository.
    BeforeChange(Box<Ground>),
    /// The difference that a submission makes to the repository.
    Change,
}

impl Ground {
    /// Whether it runs a program.
    pub fn is_command(&self) -> bool {
        match self {
            Self::Command { .. } | Self::CommandIn { .. } => true,
            Self::BeforeChange(ground) => ground.is_command(),
            _ => false,
        }
    }

    /// The values that say what is to be fetched or run.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Page(operand)
            | Self::MailServers(operand)
            | Self::File(operand)
            | Self::CommandIn { line: operand, .. } => vec![operand],
            Self::Command { words, .. } => {
                let placeholders = words.iter().flat_map(|word| &word.rest);
                placeholders.map(|(value, _)| value).collect()
            }
            Self::BeforeChange(ground) => ground.operands(),
            Self::Change => Vec::new(),
        }
    }
}

/// One word of a command line. Whatever its placeholders hold, it stays one word.
#[derive(Debug)]
pub struct CommandWord {
    /// The text before the first placeholder.
    pub start: Text,
    /// Each placeholder, with the text after it.
    pub rest: Vec<(Expr, Text)>,
}

impl CommandWord {
    /// What is written around its placeholders.
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        std::iter::once(&self.start).chain(self.rest.iter().map(|(_, after)| after))
    }
}

/// A call to a function of the host.
#[derive(Debug)]
pub struct HostCall {
    /// The alias and the name as written.
    pub name: Text,
    /// Each `with` Definition, and the function that it is given `as`.
    pub with: Vec<(Expr, Option<Text>)>,
}

/// Something that is true or false, or cannot be decided.
#[derive(Debug)]
pub struct Condition {
    pub kind: ConditionKind,
    pub origins: Origins,
    /// As in [`StaticInfo::binders`].
    pub binders: u128,
    /// Unique in the program.
    pub id: u32,
    pub span: Span,
}

/// How a [`Condition`] is decided.
#[derive(Debug)]
pub enum ConditionKind {
    /// A general rule that is bound to nothing, in a gate.
    Always,
    /// Folded from the top. The first connective is `and`.
    List(Vec<(Connective, Condition)>),
    Not(Box<Condition>),
    Test(Box<Test>),
    /// The rule at this index of [`Program::rules`] holds.
    Rule(usize),
    /// The case at this index of [`Program::cases`] is established.
    Established(usize),
    Predicate(HostCall),
    Quantified(Quantifier, Box<Binding>, Box<Condition>),
}

/// One value checked, or two compared.
#[derive(Debug)]
pub struct Test {
    pub left: Expr,
    pub check: Check,
    /// It is worded with `not`.
    pub negative: bool,
    pub ignoring_case: bool,
    /// It has the words `if given`: its author means it to be false of an absent field, as every
    /// test but `is empty` is.
    pub if_given: bool,
    /// It is a comparison of size that was written with `before` or `after`.
    pub is_in_time: bool,
}

impl Test {
    /// The left side, and the right one if there is one.
    pub fn sides(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.left).chain(self.right())
    }

    /// The right side, if the test compares two values.
    pub fn right(&self) -> Option<&Expr> {
        match &self.check {
            Check::Against(_, right, _) => Some(right),
            _ => None,
        }
    }
}

/// What a [`Test`] asks of its left side.
#[derive(Debug)]
pub enum Check {
    Empty,
    Valid(Type),
    Matches(Regex),
    /// A comparison with a right side. If the list that is searched is a long constant, an index of
    /// it is built on first use.
    Against(Relation, Expr, OnceLock<Arc<Members>>),
    AlreadyPassed,
}

/// An argument: nodes that attack or supersede one another, and the steps that follow from them.
#[derive(Debug, Default)]
pub struct Case {
    pub name: Text,
    pub requirements: Vec<Requirement>,
    /// In declared order.
    pub nodes: Vec<Node>,
    /// The nodes, each after all that attack it.
    pub attackers_first: Vec<usize>,
    /// The general rules that attack nothing, which can establish the case.
    pub claims: Vec<usize>,
    /// The nodes that must hold. While one applies, the case is not established.
    pub musts: Vec<usize>,
    /// In firing order.
    pub steps: Vec<Step>,
    pub origins: Origins,
    pub span: Span,
}

/// A value that a case or an endpoint declares to be required or optional.
#[derive(Debug)]
pub struct Requirement {
    pub value: Expr,
    pub ty: Type,
    pub optional: bool,
}

/// A rule in the role that it has in one case.
#[derive(Debug)]
pub struct Node {
    pub name: Text,
    /// None for a rule that only a numbered step names.
    pub role: Option<Role>,
    /// When it applies. For a rule that must hold, that is when the rule does not.
    pub condition: Condition,
    /// Its weight before any attack, from 0 to 1.
    pub qualifier: f64,
    /// The outcome that it leads to in a gate, as written or by default.
    pub level: Option<Level>,
    pub attackers: Vec<Attack>,
    /// The nodes that supersede it, and where each is said to.
    pub superseders: Vec<(usize, Span)>,
    /// What a fact says was expected.
    pub expect: Option<Text>,
    /// The values that a fact shows.
    pub show: Vec<Expr>,
    /// The template of what a model is told after this node has failed its reply.
    pub coach: Option<Text>,
    pub span: Span,
}

/// An attack on the node that holds this.
#[derive(Clone, Copy, Debug)]
pub struct Attack {
    /// An index into [`Case::nodes`].
    pub attacker: usize,
    pub force: f64,
    pub span: Span,
}

/// A `do` or a `run` of a case.
#[derive(Debug)]
pub struct Step {
    pub effect: Effect,
    /// The node that it waits on, as an index into [`Case::nodes`].
    pub when: Option<usize>,
    pub certainty: Option<Certainty>,
    pub span: Span,
}

/// What a [`Step`] does.
#[derive(Debug)]
pub enum Effect {
    /// An action, and the actions that undo it if a later one fails. All are indexes into
    /// [`Program::actions`].
    Do {
        action: usize,
        once: bool,
        undos: Vec<usize>,
    },
    Run(usize),
}

/// One `do` or `undo` statement.
#[derive(Debug)]
pub struct Action {
    /// The alias and the name as written.
    pub call: Text,
    /// What the alias stands for; empty if there is no alias.
    pub package: Text,
    pub function: Text,
    pub span: Span,
}

impl Action {
    /// Whether it belongs to `tangl/log`, which needs no host.
    pub fn is_log(&self) -> bool {
        self.package == "tangl/log"
    }
}

/// A named way into the document, from its Provides.
#[derive(Debug)]
pub struct Endpoint {
    pub name: Text,
    pub orders: Vec<EndpointOp>,
    pub span: Span,
}

/// One statement of an endpoint or a trigger. A case is an index into [`Program::cases`].
#[derive(Debug)]
pub enum EndpointOp {
    Require(Box<Requirement>),
    Run(usize),
    Check(usize),
}

/// Statements that run `on` an event or `every` so often.
#[derive(Debug)]
pub struct Trigger {
    pub schedule: Schedule,
    /// A check of the `until` case.
    pub until: Option<EndpointOp>,
    pub orders: Vec<EndpointOp>,
    pub span: Span,
}

impl Program {
    /// The endpoint of this name, if the document provides one.
    pub fn endpoint(&self, name: &str) -> Option<&Endpoint> {
        self.endpoints.iter().find(|endpoint| endpoint.name == name)
    }

    /// The cases of the document itself, without those of its siblings.
    pub fn own_cases(&self) -> impl Iterator<Item = (usize, &Case)> {
        self.cases
            .iter()
            .enumerate()
            .take(self.document.cases.len())
    }

    /// Where to point for a finding about the whole document.
    pub fn span(&self) -> Span {
        self.document
            .subject
            .as_ref()
            .map(|name| name.span)
            .unwrap_or_default()
    }

    /// The inputs' values, taken from an object by name.
    pub fn context(&self, object: &Value) -> Vec<Value> {
        self.inputs
            .iter()
            .map(|input| object.field(&input.name).clone())
            .collect()
    }
}
