//! A judged case in words and numbers: why each node applied, what attacked it, and the arithmetic.

use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::argument::{EPSILON, Weight, carried, establishes, weigh};
use super::evaluator::DOES_NOT_HOLD;
use super::words::{self, Audience};
use super::{Answer, Answers, BoundEntry, Doubt, Evaluator, Question, ask_until_done};
use crate::program::{Case, Check, ConditionKind, Expr, ExprKind, Node, Program};
use crate::syntax::Locale;
use crate::syntax::facts::TestSide;
use crate::syntax::tree::Role;
use crate::value::{Text, Value, text};

const MAX_VALUE_LENGTH: usize = 80;

/// How a case was judged, node by node. Its `Display` is the text that `reins eval` prints.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The name of the case.
    pub case: Text,
    /// Whether a claim prevails and every rule that must hold does.
    pub established: bool,
    /// In declared order.
    pub nodes: Vec<NodeAccount>,
}

/// How one node of a case was judged.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeAccount {
    /// The name of the node.
    pub name: Text,
    /// Whether its condition holds. For a rule that must hold, whether it is broken.
    pub applies: bool,
    /// From -1 to 1. The node prevails above 0.
    pub verdict: f64,
    /// Its role, why it applies or not, its attackers and its arithmetic, a line each.
    pub lines: Vec<String>,
}

/// Explains the case of this index, calling `answer` for each question that comes up. The error
/// says why a rule was undecided. `inputs` are in the order of [`Program::inputs`].
pub fn explain_with(
    program: &Program,
    case: usize,
    inputs: &[Value],
    mut answer: impl FnMut(&Question) -> Answer,
) -> Result<Explanation, String> {
    let explain = |answers: &Answers| {
        let evaluator = Evaluator::new(program, inputs, answers);
        match evaluator.explain(&program.cases[case]) {
            Ok(explanation) => ControlFlow::Break(Ok(explanation)),
            Err(doubt) => match &*doubt {
                Doubt::Pending(question) => ControlFlow::Continue(question.clone()),
                other => ControlFlow::Break(Err(evaluator.describe(other))),
            },
        }
    };
    ask_until_done(explain, |question, _| Ok::<_, String>(answer(question)))?
}

impl<'a> Evaluator<'a> {
    /// Judges `case`, and says why each node came out as it did.
    pub fn explain(&self, case: &'a Case) -> Result<Explanation, Rc<Doubt<'a>>> {
        let degrees = self.degrees(case)?;
        let weights = weigh(case, &degrees);
        let mut nodes = Vec::new();
        for (index, node) in case.nodes.iter().enumerate() {
            let degree = degrees[index].low;
            let applies = degree > DOES_NOT_HOLD;
            let mut lines = vec![self.standing_of(node, applies)];
            if applies {
                lines.extend(arithmetic(case, index, degree, &weights));
            }
            nodes.push(NodeAccount {
                name: node.name.clone(),
                applies,
                verdict: weights[index].verdict.low,
                lines,
            });
        }
        Ok(Explanation {
            case: case.name.clone(),
            established: establishes(case, &weights) == Some(true),
            nodes,
        })
    }

    /// Such as `this counter rule applies, because tax (-3) is less than 0`.
    pub fn standing_of(&self, node: &'a Node, applies: bool) -> String {
        let role = match node.role {
            Some(Role::General) => "general rule",
            Some(Role::Counter) => "counter rule",
            Some(Role::Except) => "except rule",
            Some(Role::MustHold) => "requirement",
            None => "rule",
        };
        if let Err(doubt) = self.truth(&node.condition, &[]) {
            let why = self.describe(&doubt);
            return format!("this {role} is undecided, and could not change the case: {why}");
        }
        let standing = match (node.role, applies) {
            (Some(Role::MustHold), true) => "is broken",
            (Some(Role::MustHold), false) => "is met",
            (_, true) => "applies",
            (_, false) => "does not apply",
        };
        let reason = self.reason(node, applies);
        format!("this {role} {standing}, because {reason}")
    }

    fn reason(&self, node: &'a Node, applies: bool) -> String {
        let decisive = self.decisive_condition(&node.condition, applies);
        let holds = decisive.holds;
        let bound = &decisive.bound;
        let as_written = || words::condition(self.program, decisive.condition, &|_| None);
        let describe = |side| self.place_and_value(side, bound);
        if let Some((value, demand)) =
            words::shorthand_demand(Locale::English, decisive.condition, holds, describe)
            && !self
                .value_or_null(value, bound)
                .is_ok_and(|it| it.is_null())
        {
            return format!("{} is {demand}", describe(value));
        }
        match &decisive.condition.kind {
            ConditionKind::Always => "it is bound to nothing".to_owned(),
            ConditionKind::Test(test)
                if self.is_omitted(test, bound) && !matches!(test.check, Check::Empty) =>
            {
                format!("an optional field is absent in: {}", as_written())
            }
            ConditionKind::Test(test) => {
                let left = describe(&test.left);
                let demand = words::demand(Locale::English, test, holds, TestSide::Left, describe);
                format!("{left} is {demand}")
            }
            _ => format!("it is {holds} that {}", as_written()),
        }
    }

    /// Such as `tax (-3)`. A constant is its own place.
    fn place_and_value(&self, expr: &'a Expr, bound: &[BoundEntry<'a>]) -> String {
        let value = self.value_or_null(expr, bound);
        let place = self.place(Audience::Author, expr, bound);
        match value {
            Ok(value) if !matches!(expr.kind, ExprKind::Constant(..)) => {
                let value = text::truncated(value.to_json(), MAX_VALUE_LENGTH);
                format!("{place} ({value})")
            }
            _ => place,
        }
    }
}

/// The lines that show how the node at `index` came by its weight.
fn arithmetic(case: &Case, index: usize, degree: f64, weights: &[Weight]) -> Vec<String> {
    let node = &case.nodes[index];
    let mut lines = Vec::new();
    let mut exception_factors = String::new();
    let mut attack_terms = String::new();
    for attack in &node.attackers {
        let attacker = &case.nodes[attack.attacker];
        let verdict = weights[attack.attacker].verdict.low;
        if verdict <= -1.0 {
            continue;
        }
        let carried = Rounded(carried(attack.force, verdict));
        let verb = if attacker.role == Some(Role::Except) {
            exception_factors += &format!(" × (1 - {carried})");
            "excepted"
        } else {
            attack_terms += &format!(" + {carried}");
            "attacked"
        };
        lines.push(format!(
            "{verb} by `{}`, which carries {} × ({} + 1) / 2 = {carried}",
            attacker.name,
            attack.force,
            Rounded(verdict)
        ));
    }

    for &(upper, _) in &node.superseders {
        if weights[upper].applicability.low > EPSILON {
            let name = &case.nodes[upper].name;
            lines.push(format!("superseded by `{name}`, so it is out of the tally"));
        }
    }

    let degree = Rounded(degree);
    let qualifier = node.qualifier;
    let applicability = Rounded(weights[index].applicability.low);
    let verdict = Rounded(weights[index].verdict.low);
    lines.push(format!(
        "applicability = ({degree} + 1) / 2{exception_factors} = {applicability}"
    ));
    lines.push(format!(
        "verdict = 2 × {qualifier} × {applicability} / (1{attack_terms}) - 1 = {verdict}"
    ));
    lines
}

/// A number that is shown to four decimal places.
struct Rounded(f64);

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns a negative zero into zero.
        write!(f, "{}", (self.0 * 1e4).round() / 1e4 + 0.0)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = if self.established { "" } else { "not " };
        write!(f, "`{}` is {not}established.", self.case)?;
        for node in &self.nodes {
            let name = &node.name;
            let standing = if node.verdict > EPSILON {
                "prevails"
            } else {
                "does not prevail"
            };
            let verdict = Rounded(node.verdict);
            let percent = Rounded((node.verdict + 1.0) * 50.0);
            write!(
                f,
                "\n  `{name}` {standing}: verdict {verdict}, {percent}% certain"
            )?;
            for line in &node.lines {
                write!(f, "\n    {line}")?;
            }
        }
        Ok(())
    }
}
