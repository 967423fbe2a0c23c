//! Root causes that a turn tests for and its gate cannot give.

use super::promise::UNKNOWN_CAUSE;
use crate::diagnostic::Diagnostic;
use crate::gate::Gate;
use crate::program::{
    Check, Condition, ConditionKind, Expr, ExprKind, Origins, Part, Program, Test, suggest,
};
use crate::search::entries_or_self;
use crate::syntax::tree::Relation;
use crate::turn::{Turn, TurnState};
use crate::value::{Type, text};

/// A warning for each name that `turn` compares with a root cause, and that no rule of `gate` has.
pub fn unknown_causes(turn: &Turn, gate: &Gate) -> Vec<Diagnostic> {
    let program = &turn.program;
    let nodes = gate.case().nodes.iter();
    let mut rules: Vec<_> = nodes.map(|node| node.name.as_str()).collect();
    rules.extend(gate.built_in_rules());
    let mut findings = Vec::new();
    for part in program.reach(program.cases.iter().flat_map(|case| case.parts())) {
        let Part::Condition(Condition {
            kind: ConditionKind::Test(test),
            span,
            ..
        }) = part
        else {
            continue;
        };
        for name in causes_named(program, test) {
            let is_named = |rule: &&str| text::same(rule, name, test.ignoring_case);
            if name == "NONE" || rules.iter().any(is_named) {
                continue;
            }
            let message =
                format!("`{name}` is never a root cause, as no rule of the gate has that name");
            let help = suggest(
                name,
                rules.iter().copied(),
                "`reins rules` lists the gate's rules.",
            );
            findings.push(UNKNOWN_CAUSE.at(*span, message, help));
        }
    }
    findings
}

/// The constants that `test` compares with a root cause.
fn causes_named<'p>(program: &'p Program, test: &'p Test) -> Vec<&'p str> {
    let Check::Against(relation, right, _) = &test.check else {
        return Vec::new();
    };
    let left = program.meaning(&test.left);
    let right = program.meaning(right);
    // `contains` names a whole cause only in a list, of causes or of names.
    let is_whole = match relation {
        Relation::Equals | Relation::In => true,
        Relation::Contains => matches!(left.info.ty, Type::List(_)),
        _ => false,
    };
    let named = match (is_root_cause(left), is_root_cause(right)) {
        (true, false) if is_whole => right,
        (false, true) if is_whole => left,
        _ => return Vec::new(),
    };
    let ExprKind::Constant(constant, _) = &named.kind else {
        return Vec::new();
    };
    let names = entries_or_self(constant);
    names.iter().filter_map(|name| name.as_text()).collect()
}

/// Whether `expr` is this turn's root cause, or that of attempts in the `log`.
fn is_root_cause(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Input(slot) => *slot == TurnState::ROOT_CAUSE,
        ExprKind::Field(owner, field) => {
            field.name == "root cause" && !owner.info.entry_origins.contains(Origins::ITEM)
        }
        _ => false,
    }
}
