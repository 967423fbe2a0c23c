//! From the nodes of a gate's case to one verdict.
//!
//! A node *counts* if it has a level, applies, and is not superseded by another that applies. If
//! the case has claims and none holds, the first claim counts too, as a failure. The outcome is
//! the most severe level that counts, or PASS if nothing does.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{GateStep, Outcome, Verdict, facts, needs_submission, step_without_verdict};
use crate::eval::{Doubt, Evaluator, NodeDoubt, Range, ResultSet, Weight, weigh};
use crate::program::{Case, Node};
use crate::syntax::tree::Level;

/// A node that counts.
struct CountedNode<'a> {
    /// Its index in the case.
    node: usize,
    level: Level,
    /// Whether its condition holds, which it does not for an unmet claim. A node that the
    /// submission has left undecided has its doubt here.
    holds: Result<bool, Rc<Doubt<'a>>>,
}

/// A node that counts, or may yet once the undecided nodes are decided.
struct Contender {
    node: usize,
    level: Level,
    is_certain: bool,
}

/// Judges a submission that fits its shape.
pub(super) fn judge<'a>(evaluator: &Evaluator<'a>, case: &'a Case) -> GateStep {
    let nodes = match evaluator.evaluate_nodes(case, |_| false) {
        Ok(nodes) => nodes,
        Err(doubt) => {
            return step_without_verdict(evaluator, [&doubt])
                .unwrap_or_else(|| GateStep::Trouble(evaluator.describe(&doubt)));
        }
    };
    // The usual PASS needs no weighing.
    if nodes.none_applies() && case.claims.is_empty() {
        return GateStep::Verdict(Verdict::PASS);
    }

    let settled = nodes.settle(|degrees| possible_outcomes(case, degrees));
    let doubts = settled.relevant_doubts.iter().map(|node| &node.doubt);
    if let Some(step) = step_without_verdict(evaluator, doubts) {
        return step;
    }

    // Any doubt that is left is the submission's fault, and fails it.
    let mut counted = counted_nodes(case, &settled.degrees);
    for NodeDoubt { node, doubt } in settled.relevant_doubts {
        counted.retain(|other| other.node != node);
        counted.push(CountedNode {
            node,
            level: Level::Fail,
            holds: Err(doubt),
        });
    }
    GateStep::Verdict(verdict(evaluator, case, counted))
}

/// How far each node holds. One that is undecided is taken not to.
pub(super) fn settled_degrees<'a>(evaluator: &Evaluator<'a>, case: &'a Case) -> Vec<Range> {
    match evaluator.evaluate_nodes(case, |_| false) {
        Ok(nodes) => {
            nodes
                .settle(|degrees| possible_outcomes(case, degrees))
                .degrees
        }
        Err(_) => vec![Range::FALSE; case.nodes.len()],
    }
}

/// Judges an item before there is a submission: SKIPPED or BLOCKED if no submission could change
/// that, or a question whose answer might show it.
pub(super) fn screen<'a>(evaluator: &Evaluator<'a>, case: &'a Case) -> Option<GateStep> {
    let nodes = evaluator.evaluate_nodes(case, needs_submission).ok()?;
    // PASS, REVIEW and FAIL all mean the same here: a submission is needed.
    let settled =
        nodes.settle(|degrees| possible_outcomes(case, degrees).merge_below(rank(Level::Skip)));
    if !settled.relevant_doubts.is_empty() {
        let doubts = settled.relevant_doubts.iter().map(|node| &node.doubt);
        let step = step_without_verdict(evaluator, doubts);
        return step.filter(|step| matches!(step, GateStep::Ask(_)));
    }

    let mut counted = counted_nodes(case, &settled.degrees);
    counted.retain(|counted| counted.level >= Level::Skip);
    if counted.is_empty() {
        return None;
    }
    Some(GateStep::Verdict(verdict(evaluator, case, counted)))
}

/// The rank of PASS in a [`ResultSet`], below that of every level.
const PASS_RANK: u8 = 0;

/// The rank in a [`ResultSet`] of the outcome that a level gives.
fn rank(level: Level) -> u8 {
    PASS_RANK + 1 + level as u8
}

/// The outcomes that the case could still have.
///
/// Suppose that a `fail` node surely counts, and a `review` node and a `block` node are undecided.
/// Then the outcome is FAIL or BLOCKED, so the `review` node need never be decided.
fn possible_outcomes(case: &Case, degrees: &[Range]) -> ResultSet {
    let mut possible = ResultSet::EMPTY;
    let mut certain = PASS_RANK;
    for contender in contenders(case, degrees) {
        possible = possible.with(rank(contender.level));
        if contender.is_certain {
            certain = certain.max(rank(contender.level));
        }
    }
    // A node that surely counts rules out every milder outcome.
    possible.at_least(certain).with(certain)
}

/// The nodes that count, given degrees of which none is undecided.
fn counted_nodes<'a>(case: &Case, degrees: &[Range]) -> Vec<CountedNode<'a>> {
    if case.claims.is_empty() && degrees.iter().all(|degree| *degree == Range::FALSE) {
        return Vec::new();
    }
    let counted = contenders(case, degrees).map(|contender| CountedNode {
        node: contender.node,
        level: contender.level,
        holds: Ok(degrees[contender.node].above(-1.0) == Some(true)),
    });
    counted.collect()
}

/// Each node that counts or may count.
fn contenders(case: &Case, degrees: &[Range]) -> impl Iterator<Item = Contender> {
    let weights = weigh(case, degrees);
    let nodes = case.nodes.iter().enumerate();
    let with_levels = nodes.filter_map(move |(index, node)| {
        let counts = counts(node, &weights[index], &weights);
        if counts == Some(false) {
            return None;
        }
        Some(Contender {
            node: index,
            level: node.level?,
            is_certain: counts.is_some(),
        })
    });
    with_levels.chain(unmet_claim(case, degrees))
}

/// Whether a node applies and is not superseded, if that is settled.
fn counts(node: &Node, weight: &Weight, weights: &[Weight]) -> Option<bool> {
    let applies = weight.applies();
    if applies == Some(false) {
        return applies;
    }
    let superseders = node.superseders.iter();
    let is_superseded = Range::any(superseders.map(|(upper, _)| weights[*upper].applies()))?;
    if is_superseded { Some(false) } else { applies }
}

/// The first claim, unless some claim surely holds.
fn unmet_claim(case: &Case, degrees: &[Range]) -> Option<Contender> {
    let first = *case.claims.first()?;
    let any_holds = Range::any(case.claims.iter().map(|&claim| degrees[claim].above(-1.0)));
    (any_holds != Some(true)).then_some(Contender {
        node: first,
        level: Level::Fail,
        is_certain: any_holds.is_some(),
    })
}

/// The verdict that these nodes give, with a fact for each.
fn verdict<'a>(
    evaluator: &Evaluator<'a>,
    case: &'a Case,
    mut counted: Vec<CountedNode<'a>>,
) -> Verdict {
    let Some(level) = counted.iter().map(|counted| counted.level).max() else {
        return Verdict::PASS;
    };
    let root = root_cause(case, &counted, level);
    // The root cause comes first, and the rest in declared order.
    counted.sort_by_key(|counted| (Some(counted.node) != root, counted.node));
    let facts = counted
        .iter()
        .map(|counted| facts::of_node(evaluator, &case.nodes[counted.node], &counted.holds))
        .collect();
    let outcome = match level {
        Level::Review => Outcome::Review,
        Level::Fail => Outcome::Fail,
        Level::Skip => Outcome::Skipped,
        Level::Block => Outcome::Blocked,
    };
    Verdict {
        outcome,
        root_cause: root.map(|root| case.nodes[root].name.clone()),
        facts,
    }
}

/// The first declared of the nodes that count at `level`. Among failures, one that supersedes more
/// nodes goes before that, as the author has marked it as the deeper fault.
fn root_cause(case: &Case, counted: &[CountedNode], level: Level) -> Option<usize> {
    let at_level = counted.iter().filter(|counted| counted.level == level);
    let nodes = at_level.map(|counted| counted.node);
    let has_supersession = || case.nodes.iter().any(|node| !node.superseders.is_empty());
    if level != Level::Fail || counted.len() == 1 || !has_supersession() {
        return nodes.min();
    }
    let superseded = superseded_by_each(case);
    nodes.min_by_key(|&node| (Reverse(count_reachable(&superseded, node)), node))
}

/// For each node, the nodes that it supersedes directly.
fn superseded_by_each(case: &Case) -> Vec<Vec<usize>> {
    let mut superseded = vec![Vec::new(); case.nodes.len()];
    for (index, node) in case.nodes.iter().enumerate() {
        for (upper, _) in &node.superseders {
            superseded[*upper].push(index);
        }
    }
    superseded
}

/// How many nodes can be reached from `start` along `edges`.
fn count_reachable(edges: &[Vec<usize>], start: usize) -> usize {
    let mut reached = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        for &next in &edges[node] {
            if reached.insert(next) {
                pending.push(next);
            }
        }
    }
    reached.len()
}
