//! What a document says, whatever its locale or layout.
//!
//! `==` compares spans too. To ask whether two trees say the same, compare them [`WithoutSpans`].

mod spans;

pub use spans::WithoutSpans;

use crate::diagnostic::Span;
use crate::value::{Decimal, Text};

/// The statements of one file, section by section, and its other parts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub subject: Option<Name>,
    pub sees: Vec<See>,
    pub definitions: Vec<Definition>,
    pub rules: Vec<Rule>,
    pub cases: Vec<Case>,
    pub endpoints: Vec<Endpoint>,
    pub triggers: Vec<Trigger>,
    /// The YAML between the `---` lines.
    pub front_matter: Option<Block>,
    /// The fenced block of `reins:Manual`, with `\n` line ends and no final one.
    pub manual: Option<Block>,
    /// The fenced block of `reins:Task`, likewise.
    pub task: Option<Block>,
    /// The tables of `reins:Examples`.
    pub examples: Vec<Table>,
    /// Every name in a statement that could not be read. Whatever such a statement declared or
    /// used is not reported a second time as unknown or unused.
    pub unread_names: Vec<Text>,
}

impl Document {
    /// Whether it sees `reins/ratchet`.
    pub fn is_turn(&self) -> bool {
        let mut sees = self.sees.iter();
        sees.any(|see| see.package.text == "reins/ratchet")
    }

    /// Whether it has a task or a `submission` shape.
    pub fn is_gate(&self) -> bool {
        let is_submission = |definition: &Definition| {
            definition.name.text == "submission" && matches!(definition.meaning, Meaning::Shape(_))
        };
        self.task.is_some() || self.definitions.iter().any(is_submission)
    }
}

/// A name in backticks, in NFC. The span includes the backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

/// Text that is not TANGEUL: a prompt, front matter or a table cell. The span is the text's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub text: String,
    pub span: Span,
}

/// A cell holds its text as rendered: a code span gives its content, and `<br>` a line break.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub header: Vec<Block>,
    pub rows: Vec<Vec<Block>>,
}

/// `` `name` `` or `` `alias`.`name` ``.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub alias: Option<Name>,
    pub name: Name,
}

impl Function {
    pub fn span(&self) -> Span {
        self.alias
            .as_ref()
            .map_or(self.name.span, |alias| alias.span.join(self.name.span))
    }
}

/// `see alias from package`.
#[derive(Clone, Debug, PartialEq)]
pub struct See {
    pub alias: Name,
    pub package: Name,
}

/// A name, and what it stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: Name,
    pub meaning: Meaning,
    /// Here and on every other statement: its own text, without its nested list.
    pub span: Span,
}

/// What a Definition stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// `means value [as FN]`.
    Value {
        value: Value,
        constructor: Option<Function>,
    },
    /// `` reads `format` from "path" ``.
    Reads {
        format: Name,
        path: Text,
    },
    Shape(Vec<Field>),
    Page(Value),
    MailServers(Value),
    File(Value),
    /// `words` is the code span's content, unsplit.
    Command {
        words: Name,
        within_seconds: Option<u64>,
    },
    /// `the outcome of the command in line`.
    CommandIn {
        line: Value,
        within_seconds: Option<u64>,
    },
    /// A command or a file, `before the change`.
    BeforeChange(Box<Meaning>),
}

/// `has`, or `may have`, N as Type.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    pub kind: Type,
    pub optional: bool,
}

/// A type as it is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// One bare word, as written: `Text`, `URL`, `JSON`. The resolver knows which exist.
    Word(Name),
    /// The name of a shape, in backticks.
    Shape(Name),
    /// `one of` literals, or of the entries of one path.
    OneOf(Vec<Value>),
    List(Box<Type>),
}

/// A named condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub name: Name,
    pub body: RuleBody,
    pub span: Span,
}

/// `when` a condition holds, or `uses` a host function.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleBody {
    When(Condition),
    Uses {
        function: Function,
        with: Vec<Name>,
        grounded_on: Vec<Name>,
    },
}

/// A nested list of one condition is that condition, not a [`ConditionKind::List`].
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub kind: ConditionKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConditionKind {
    /// A nested list of two or more, folded from the top. Inside another list it is written under
    /// `either` or `both`.
    List {
        first: Box<Condition>,
        rest: Vec<(Connective, Condition)>,
    },
    Not(Box<Condition>),
    /// `negative` is the negative wording (`does not equal`), which is not the same as `not`.
    Test {
        left: Value,
        test: Test,
        negative: bool,
        ignoring_case: bool,
        /// It ends in `if given`, which says that the test is meant to be false of an absent field.
        if_given: bool,
    },
    Holds(Function),
    Quantified {
        quantifier: Quantifier,
        list: Value,
        binder: Name,
        body: Box<Condition>,
    },
}

/// What joins an entry of a list of conditions to those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    And,
    Or,
}

/// `any of`, `all of` or `none of`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Any,
    All,
    None,
}

/// What a test asks of its left side.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Empty,
    Valid(Type),
    /// The code span's content.
    Matches(Name),
    Against(Relation, Value),
    AlreadyPassed,
    /// `is between low and high`, which takes in both ends.
    Between(Box<[Value; 2]>),
    InTime(TimeOrder, Value),
    /// `contains any of` or `contains all of`. Its entries are written as those of `is in` are.
    ContainsEntries(Quantifier, Value),
}

/// `is before` or `is after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeOrder {
    Before,
    After,
}

/// How one value may stand to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equals,
    /// Literals separated by commas are a [`ValueKind::List`], even a lone one.
    In,
    GreaterThan,
    LessThan,
    AtLeast,
    AtMost,
    Contains,
    ContainsWord,
    StartsWith,
    EndsWith,
    AppearsIn,
}

/// Round brackets leave no trace in the tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub kind: ValueKind,
    pub span: Span,
}

/// The rarer kinds box their names, as a large document holds very many values.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    Number(Decimal),
    /// `43%`, with the 43.
    Percent(Decimal),
    /// `80% of value`, with the 80.
    PercentOf(Decimal, Box<Value>),
    Today,
    Bool(bool),
    /// `"text"`, or ``text `verbatim` ``.
    Text(Text),
    /// Bare words, such as `VIP` or `65°C`.
    Words(Text),
    List(Vec<Value>),
    /// The bare word `now` is the path of that one name.
    Path(Vec<Name>),
    /// Names applied to a value in round brackets: ``(first of `lines`).`amount` ``.
    Fields(Box<Value>, Vec<Name>),
    Spec(Vec<Name>),
    ResultOf(Box<Function>),
    Unary(Unary, Box<Value>),
    Binary(Binary, Box<Value>, Box<Value>),
    /// `parts of a split at pattern`, with the code span's content.
    PartsAtPattern(Box<Value>, Box<Name>),
    /// `matches of pattern ... in a`.
    MatchesOf(Box<Name>, Box<Value>),
    /// `each of list as binder where condition`.
    Where {
        list: Box<Value>,
        binder: Box<Name>,
        condition: Box<Condition>,
    },
    /// `value for each of list as binder`.
    ForEach {
        value: Box<Value>,
        list: Box<Value>,
        binder: Box<Name>,
    },
    /// `then if condition else otherwise`.
    If {
        condition: Box<Condition>,
        then: Box<Value>,
        otherwise: Box<Value>,
    },
}

/// A form that computes a value from one other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    AbsoluteValue,
    NumbersIn,
    DatesIn,
    Count,
    Sum,
    Least,
    Greatest,
    First,
    Last,
    Distinct,
    Length,
    Trimmed,
    LowerCase,
    UpperCase,
    Words,
    Lines,
    Sentences,
    EmailAddressesIn,
    Domain,
    Hour,
    Weekday,
    /// The day of a date and time. It has no wording but `today`, which takes it of `now`.
    Day,
    Average,
    Sorted,
    Paragraphs,
}

/// The operands are in the order of the English wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Plus,
    Minus,
    Times,
    DividedBy,
    /// a rounded to b places
    RoundedTo,
    Otherwise,
    /// entry a of b
    Entry,
    /// parts of a split at b
    Parts,
    /// occurrences of a in b
    Occurrences,
    /// days from a to b
    Days,
    /// years from a to b
    Years,
}

/// `in case of`, with its argument graph and its steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: Name,
    /// In written order.
    pub statements: Vec<CaseStatement>,
    pub span: Span,
}

/// A line directly under a case.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseStatement {
    pub kind: CaseStatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CaseStatementKind {
    Requirement(Requirement),
    Node(Box<Node>),
    /// `don't` has a force of 1, and a force of 1 is printed as `don't`.
    Attack {
        attacker: Name,
        target: Name,
        force: Decimal,
    },
    /// Two names for `supersedes`; three or more for `supersede in order`.
    Supersede(Vec<Name>),
    Step(Box<Step>),
}

/// `is required [as Type]`, or `is optional`.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub name: Name,
    pub kind: Option<Type>,
    pub optional: bool,
}

/// A rule that is given a role in a case.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: Name,
    pub role: Role,
    pub using: Option<Box<Function>>,
    pub with: Vec<Name>,
    pub checking: Option<Box<Function>>,
    pub qualifier: Option<Decimal>,
    pub grounded_on: Vec<Name>,
    pub level: Option<Level>,
    pub expect: Option<Text>,
    pub show: Vec<Value>,
    pub coach: Option<Text>,
}

/// The part that a node plays in its case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    General,
    Counter,
    Except,
    /// `must hold`: it objects when its rule is false.
    MustHold,
}

/// From the weakest to the one that decides over all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Review,
    Fail,
    Skip,
    Block,
}

/// Something that a case does when it is run.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    /// Absent only on a numbered step.
    pub when: Option<Name>,
    pub certainty: Option<Certainty>,
    /// Whether it is an item of a numbered list. Numbered steps fire in written order.
    pub numbered: bool,
}

/// What a step does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Do { function: Function, once: bool },
    Undo(Function),
    Run(Name),
}

/// `if at least n% certain`. `above` is [`Relation::GreaterThan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Certainty {
    pub relation: Relation,
    pub percent: Decimal,
}

/// `provides`: something that a caller can ask for.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    pub name: Name,
    pub orders: Vec<EndpointOp>,
    pub span: Span,
}

/// A line under `provides`, `on` or `every`. Only `provides` holds requirements.
#[derive(Clone, Debug, PartialEq)]
pub enum EndpointOp {
    Require(Requirement),
    Run(Name),
    Check(Name),
}

/// `on` or `every`: something that happens without being asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub schedule: Schedule,
    pub until: Option<Name>,
    pub orders: Vec<EndpointOp>,
    pub span: Span,
}

/// When a trigger fires.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Schedule {
    /// `on EVENT`, in backticks or bare.
    Event(Text),
    /// `every 30s`; never zero.
    Interval(std::time::Duration),
    /// `every 7:00`, in local time.
    Daily { hour: u8, minute: u8 },
}
