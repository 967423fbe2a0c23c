//! Cases: nodes, the attacks and supersessions between them, and steps.

mod graph;
mod nodes;
mod steps;

use rust_decimal::prelude::ToPrimitive;

use super::codes::MISUSED_MUST;
use super::ir::{Attack, Case, ConditionKind, Origins};
use super::names::NameTable;
use super::resolver::Resolver;
use crate::diagnostic::Span;
use crate::syntax::tree::{self, CaseStatementKind, Level, Name, Role};
use crate::value::Decimal;
use graph::{BackEdge, targets_first};

/// A case that is being built.
struct CaseDraft<'t> {
    case: Case,
    /// The index of each of its nodes.
    node_names: NameTable<'t>,
}

impl<'t> Resolver<'t> {
    /// Resolves the cases of every module.
    pub(super) fn resolve_cases(&mut self) {
        for (index, module) in self.modules.iter().enumerate() {
            self.module = index;
            for written in &module.tree.cases {
                let case = self.resolve_case(written);
                self.program.cases.push(case);
            }
        }
        self.link_cases();
    }

    fn resolve_case(&mut self, written: &'t tree::Case) -> Case {
        // Nodes come first, as any other statement may name one that is declared after it.
        let mut draft = self.declare_nodes(written);
        let mut steps = Vec::new();
        for statement in &written.statements {
            let span = statement.span;
            match &statement.kind {
                CaseStatementKind::Node(_) => {}
                CaseStatementKind::Requirement(requirement) => {
                    let requirement = self.resolve_requirement(requirement);
                    draft.case.requirements.push(requirement);
                }
                CaseStatementKind::Step(step) => steps.push((&**step, span)),
                CaseStatementKind::Attack {
                    attacker,
                    target,
                    force,
                } => {
                    let attacker = self.node_named(&draft, attacker);
                    let target = self.node_named(&draft, target);
                    if let Some((attacker, target)) = attacker.zip(target) {
                        let attack = Attack {
                            attacker,
                            force: weight(*force),
                            span,
                        };
                        draft.case.nodes[target].attackers.push(attack);
                    }
                }
                CaseStatementKind::Supersede(names) => {
                    self.add_supersessions(&mut draft, names, span)
                }
            }
        }
        self.resolve_steps(&mut draft, &steps);

        let mut case = draft.case;
        self.order_nodes(&mut case);
        settle_roles(&mut case);
        self.refuse_misused_musts(&case);
        case
    }

    fn declare_nodes(&mut self, written: &'t tree::Case) -> CaseDraft<'t> {
        let mut nodes = Vec::with_capacity(written.statements.len());
        for statement in &written.statements {
            if let CaseStatementKind::Node(node) = &statement.kind {
                nodes.push(&**node);
            }
        }
        let names = nodes.iter().map(|node| &node.name);
        let node_names = self.name_table("a node in this case", 0, names);
        let case = Case {
            name: written.name.text.clone(),
            nodes: nodes.iter().map(|node| self.resolve_node(node)).collect(),
            span: written.name.span,
            ..Case::default()
        };
        CaseDraft { case, node_names }
    }

    /// The index of a node of this case. Reports one that does not exist.
    fn node_named(&mut self, draft: &CaseDraft, name: &Name) -> Option<usize> {
        if let Some(&node) = draft.node_names.get(name.text.as_str()) {
            return Some(node);
        }
        let declare = format!(
            "Declare it in this case, as in: `{}` is a counter rule.",
            name.text
        );
        let help = if self.scope().rules.contains_key(name.text.as_str()) {
            declare
        } else {
            self.suggest(name, draft.node_names.keys().copied(), &declare)
        };
        let lead = format!("the case `{}` has no node", draft.case.name);
        self.report_unknown(name, &lead, help);
        None
    }

    /// In `a supersedes b supersedes c`, each node is superseded by all that come before it.
    fn add_supersessions(&mut self, draft: &mut CaseDraft, names: &[Name], span: Span) {
        let chain: Vec<_> = names
            .iter()
            .filter_map(|name| self.node_named(draft, name))
            .collect();
        for (rank, &lower) in chain.iter().enumerate() {
            let above = chain.iter().take(rank).map(|&upper| (upper, span));
            draft.case.nodes[lower].superseders.extend(above);
        }
    }

    /// A rule that must hold applies when it is false, so an attack or a step by it would read
    /// backwards.
    fn refuse_misused_musts(&mut self, case: &Case) {
        let Some(&first_must) = case.musts.first() else {
            return;
        };
        for attack in case.nodes.iter().flat_map(|node| &node.attackers) {
            if case.musts.contains(&attack.attacker) {
                let attacker = &case.nodes[attack.attacker].name;
                let message = format!("`{attacker}` must hold, so it cannot attack");
                let help = "Remove this line. To leave the other rule out when this one is broken, \
                            write `supersedes`.";
                self.report(MISUSED_MUST.at(attack.span, message, help));
            }
        }
        if let Some(step) = case.steps.first() {
            let must = &case.nodes[first_must];
            let message = format!(
                "this step would be taken whether or not `{}` holds",
                must.name
            );
            let help = "Put what must hold in a case of its own, \
                        and take the step on a general rule `checking` it.";
            let diagnostic = MISUSED_MUST.at(step.span, message, help);
            self.report(diagnostic.and(must.span, "must hold"));
        }
    }

    /// Fills in [`Case::attackers_first`], and refuses circles of attacks or of supersessions.
    fn order_nodes(&mut self, case: &mut Case) {
        let nodes = &case.nodes;
        let attackers = |node: usize| {
            let attacks = nodes[node].attackers.iter();
            attacks.map(|attack| (attack.attacker, attack.span))
        };
        let superseders = |node: usize| nodes[node].superseders.iter().copied();
        let by_attack = targets_first(nodes.len(), attackers);
        let by_supersession = targets_first(nodes.len(), superseders);
        for (verb, sorted) in [("attacks", &by_attack), ("supersedes", &by_supersession)] {
            for &BackEdge { to, span } in &sorted.back_edges {
                let message = format!("in the end `{}` {verb} itself", nodes[to].name);
                self.report_cycle(span, message);
            }
        }
        case.attackers_first = by_attack.order;
    }

    /// Refuses circles of cases, and works out what each case and `checking` node depends on.
    fn link_cases(&mut self) {
        let mut cases = std::mem::take(&mut self.program.cases);
        let by_check = targets_first(cases.len(), |case| cases[case].checks());
        let by_run = targets_first(cases.len(), |case| cases[case].runs());
        for (verb, sorted) in [("checks", &by_check), ("runs", &by_run)] {
            for &BackEdge { to, span } in &sorted.back_edges {
                let message = format!("in the end the case `{}` {verb} itself", cases[to].name);
                self.report_cycle(span, message);
            }
        }
        // A case comes after those that it checks, so their origins are known by then.
        for index in by_check.order {
            let mut case = std::mem::take(&mut cases[index]);
            settle_origins(&mut case, &cases);
            cases[index] = case;
        }
        self.program.cases = cases;
    }
}

fn weight(written: Decimal) -> f64 {
    written.to_f64().unwrap_or_default()
}

/// Gives each `checking` node the origins of the case that it checks, and `case` those of all its
/// nodes and requirements.
fn settle_origins(case: &mut Case, cases: &[Case]) {
    let mut origins = Origins::empty();
    for node in &mut case.nodes {
        if let Some((checked, _)) = node.checked_case() {
            node.condition.origins = cases[checked].origins;
            if let ConditionKind::Not(required) = &mut node.condition.kind {
                required.origins = cases[checked].origins;
            }
        }
        origins |= node.condition.origins;
    }
    for requirement in &case.requirements {
        origins |= requirement.value.info.origins;
    }
    case.origins = origins;
}

/// What a node attacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Targets {
    Nothing,
    /// Only counter rules and rules that must hold, so it can only excuse a reply.
    OnlyObjections,
    Others,
}

/// Fills in the levels that were left unwritten, and lists the case's claims and musts.
fn settle_roles(case: &mut Case) {
    let mut targets = vec![Targets::Nothing; case.nodes.len()];
    for target in &case.nodes {
        let this_target = match target.role {
            Some(Role::Counter | Role::MustHold) => Targets::OnlyObjections,
            _ => Targets::Others,
        };
        for attack in &target.attackers {
            targets[attack.attacker] = targets[attack.attacker].max(this_target);
        }
    }
    for (index, node) in case.nodes.iter_mut().enumerate() {
        let default_level = match (node.role, targets[index]) {
            (Some(Role::Counter | Role::MustHold), _) => Some(Level::Fail),
            (Some(Role::Except), Targets::Nothing | Targets::Others) => Some(Level::Review),
            _ => None,
        };
        node.level = node.level.or(default_level);
        match (node.role, targets[index]) {
            (Some(Role::General), Targets::Nothing) => case.claims.push(index),
            (Some(Role::MustHold), _) => case.musts.push(index),
            _ => {}
        }
    }
}
