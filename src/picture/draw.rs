//! Which cards and arrows a program makes.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};

use super::captions::{self, Caption};
use super::line::{StyledLine, printable};
use super::statements::{Statements, gate_case};
use super::{Arrow, ArrowKind, Card, CardKind, Picture};
use crate::gate::{BREAKS_RULE, Gate, Outcome, PROTECTED_RULE};
use crate::program::{Case, Effect, EndpointOp, Program};
use crate::syntax::print;
use crate::syntax::tree::{self, CaseStatementKind, Level, Meaning, ValueKind};

/// The verdicts that levels lead to, from the one that decides over all others.
const VERDICTS: [(Level, Outcome); 4] = [
    (Level::Block, Outcome::Blocked),
    (Level::Skip, Outcome::Skipped),
    (Level::Fail, Outcome::Fail),
    (Level::Review, Outcome::Review),
];

/// A case with more declared nodes than this has them drawn as a column.
const MAX_NODES_IN_ROW: usize = 3;

/// Adds cards and arrows to a picture. A card is known by its index.
struct PictureBuilder<'p> {
    program: &'p Program,
    statements: Statements<'p>,
    picture: Picture,
    /// The card of each case that has one so far.
    case_cards: FxHashMap<usize, usize>,
}

/// All of the document's cases, or `only` one. The case that a `gate` judges by leads to verdicts.
pub fn cases(program: &Program, gate: Option<&Gate>, only: Option<usize>) -> Picture {
    let mut builder = PictureBuilder {
        program,
        statements: Statements::new(program),
        picture: Picture {
            title: String::new(),
            locale: program.locale,
            cards: Vec::new(),
            arrows: Vec::new(),
            horizontal: false,
        },
        case_cards: FxHashMap::default(),
    };
    if let Some(subject) = &program.document.subject {
        builder.picture.title = printable(&subject.text);
    }
    if only.is_none() {
        builder.entries(gate.is_some());
    }
    for ((index, case), written) in program.own_cases().zip(&program.document.cases) {
        if only.is_none_or(|only| only == index) {
            let gate = gate.filter(|gate| gate_case(gate) == Some(index));
            builder.case(index, case, written, gate);
        }
    }
    if only.is_none() {
        builder.terms(gate.is_some());
    }
    builder.picture
}

impl PictureBuilder<'_> {
    fn card(&mut self, kind: CardKind, heading: &str, lines: Vec<StyledLine>) -> usize {
        self.picture.cards.push(Card {
            kind,
            heading: StyledLine::of(heading),
            lines,
        });
        self.picture.cards.len() - 1
    }

    fn arrow(&mut self, from: usize, to: usize, kind: ArrowKind, label: impl Into<String>) {
        self.picture.arrows.push(Arrow {
            from,
            to,
            kind,
            label: label.into(),
        });
    }

    fn say(&self, caption: Caption) -> &'static str {
        caption.text(self.program.locale)
    }

    fn say_with(&self, caption: Caption, filling: impl Display) -> String {
        caption.filled(self.program.locale, filling)
    }

    /// A case's card, which holds only its name until the case itself is drawn.
    fn case_card(&mut self, index: usize) -> usize {
        if let Some(card) = self.case_cards.get(&index) {
            return *card;
        }
        let case = &self.program.cases[index];
        let mut lines = Vec::new();
        let is_in_sibling = case.span.file > 0;
        if is_in_sibling && let Some(file) = self.program.sources.get(case.span.file as usize) {
            let place = self.say_with(captions::ELSEWHERE, format_args!("`{}`", file.name));
            lines.push(StyledLine::of(&place));
        }
        let card = self.card(CardKind::Case, &self.statements.case(&case.name), lines);
        self.case_cards.insert(index, card);
        card
    }

    /// What the names on the cards stand for. For a gate that is every Definition but the shapes.
    /// For another document it is the plain numbers, such as a limit on tries.
    fn terms(&mut self, is_gate: bool) {
        let mut lines = Vec::new();
        for definition in &self.program.document.definitions {
            let is_shown = match &definition.meaning {
                Meaning::Shape(_) => false,
                Meaning::Value { value, .. } => {
                    is_gate || matches!(value.kind, ValueKind::Number(_) | ValueKind::Percent(_))
                }
                _ => is_gate,
            };
            if is_shown {
                let printed = print::definition(definition, self.program.locale);
                lines.push(StyledLine::of(&printed.concat()));
            }
        }
        if !lines.is_empty() {
            self.card(CardKind::Terms, self.say(captions::TERMS), lines);
        }
    }

    /// The endpoints and triggers. A gate's own endpoint only names the case that has the verdicts,
    /// so it is left out.
    fn entries(&mut self, is_gate: bool) {
        let program = self.program;
        for (endpoint, written) in program.endpoints.iter().zip(&program.document.endpoints) {
            if !(is_gate && endpoint.name == "gate") {
                self.entry(&self.statements.endpoint(written), &endpoint.orders);
            }
        }
        for (trigger, written) in program.triggers.iter().zip(&program.document.triggers) {
            let card = self.entry(&self.statements.trigger(written), &trigger.orders);
            if let Some(EndpointOp::Check(until)) = trigger.until {
                let until = self.case_card(until);
                self.arrow(card, until, ArrowKind::Leads, self.say(captions::UNTIL));
            }
        }
    }

    /// The card of an endpoint or a trigger, with an arrow to each case that it runs or checks.
    fn entry(&mut self, lines: &[String], operations: &[EndpointOp]) -> usize {
        let heading = lines.first().map_or("", String::as_str);
        let nested = lines.iter().skip(1).map(|line| StyledLine::of(line));
        let card = self.card(CardKind::Entry, heading, nested.collect());
        for operation in operations {
            if let EndpointOp::Run(case) | EndpointOp::Check(case) = operation {
                let case = self.case_card(*case);
                self.arrow(card, case, ArrowKind::Leads, "");
            }
        }
        card
    }

    fn case(&mut self, index: usize, case: &Case, written: &tree::Case, gate: Option<&Gate>) {
        let card = self.case_card(index);
        let mut lines = Vec::new();
        for statement in &written.statements {
            if let CaseStatementKind::Requirement(_) = statement.kind {
                lines.push(StyledLine::of(&self.statements.statement(statement.span)));
            }
        }
        lines.extend(self.steps(card, case));
        self.picture.cards[card].lines = lines;

        let nodes = self.nodes(case);
        self.edges(case, written, &nodes);
        // A long chain of supersessions makes a column by itself when arrows go down.
        let long = MAX_NODES_IN_ROW.max(nodes.len() / 2);
        let has_long_chain = case.nodes.iter().any(|node| node.superseders.len() > long);
        if (gate.is_some() || nodes.len() > MAX_NODES_IN_ROW) && !has_long_chain {
            self.picture.horizontal = true;
        }
        if let Some(gate) = gate {
            let built_in = self.built_in_rules(gate);
            self.verdicts(card, case, &nodes, &built_in);
            self.turn_into_pass(card);
        } else {
            self.tie_nodes_to_case(card, case, &nodes);
        }
    }

    /// The cards of the rules that fail a reply though the document does not state them.
    fn built_in_rules(&mut self, gate: &Gate) -> Vec<usize> {
        let mut cards = Vec::new();
        for rule in gate.built_in_rules() {
            let heading = self.say_with(captions::BUILT_IN, format_args!("`{rule}`"));
            let lines = match *rule {
                PROTECTED_RULE => vec![StyledLine::of(self.say(captions::PROTECTED))],
                BREAKS_RULE => vec![StyledLine::of(self.say(captions::BREAKS))],
                _ => vec![
                    StyledLine::of(self.say(captions::MISSHAPEN)),
                    StyledLine::plain_aside(&gate.reply_type().to_string()),
                ],
            };
            cards.push(self.card(CardKind::Level(Level::Fail), &heading, lines));
        }
        cards
    }

    /// The gate's own case is drawn as the verdict PASS, with its name as an aside.
    fn turn_into_pass(&mut self, card: usize) {
        let caption = StyledLine::of(self.say(captions::NONE_COUNTS));
        let heading = StyledLine::of(&format!("`{}`", Outcome::Pass));
        let card = &mut self.picture.cards[card];
        let mut name = std::mem::replace(&mut card.heading, heading);
        name.is_aside = true;
        card.kind = CardKind::Pass;
        card.lines.splice(..0, [caption, name]);
    }

    /// A case's steps in firing order. A rule with no card of its own is spelled out where it is
    /// first named.
    fn steps(&mut self, card: usize, case: &Case) -> Vec<StyledLine> {
        let mut lines = Vec::new();
        let mut spelled_out = FxHashSet::default();
        for (number, step) in (1..).zip(&case.steps) {
            let mut line = StyledLine::of(&self.statements.statement(step.span));
            line.number = Some(number);
            lines.push(line);
            if let Some(node) = step.when
                && spelled_out.insert(node)
                && case.nodes[node].role.is_none()
                && let Some(condition) = self.statements.condition(&case.nodes[node].name)
            {
                let explanation = self.say_with(captions::THAT_IS, condition);
                lines.push(StyledLine::aside(&explanation));
            }
            match &step.effect {
                Effect::Do { undos, .. } => {
                    for undo in undos {
                        let span = self.program.actions[*undo].span;
                        lines.push(StyledLine::aside(&self.statements.statement(span)));
                    }
                }
                Effect::Run(other) => {
                    let other = self.case_card(*other);
                    let label = self.say_with(captions::STEP, number);
                    self.arrow(card, other, ArrowKind::Leads, label);
                }
            }
        }
        lines
    }

    /// The card of each declared node. These come first among a case's nodes.
    fn nodes(&mut self, case: &Case) -> Vec<usize> {
        let mut cards = Vec::new();
        for node in &case.nodes {
            let Some((heading, details)) = self.statements.node(node) else {
                break;
            };
            let mut lines = Vec::new();
            if let Some(condition) = self.statements.condition(&node.name) {
                lines.push(StyledLine::of(&condition));
            }
            lines.extend(details.iter().map(|detail| StyledLine::aside(detail)));
            let kind = node.level.map_or(CardKind::Rule, CardKind::Level);
            let card = self.card(kind, &heading, lines);
            if let Some((checked, _)) = node.checked_case() {
                let checked = self.case_card(checked);
                self.arrow(checked, card, ArrowKind::Leads, self.say(captions::CHECKED));
            }
            cards.push(card);
        }
        cards
    }

    /// The attacks and supersessions. A chain is drawn as it is written, not as every pair that it
    /// stands for.
    fn edges(&mut self, case: &Case, written: &tree::Case, cards: &[usize]) {
        let names = case.nodes.iter().map(|node| &node.name);
        let by_name: FxHashMap<_, _> = names.zip(cards.iter().copied()).collect();
        let card_of = |name: &tree::Name| by_name.get(&name.text).copied();
        for statement in &written.statements {
            match &statement.kind {
                CaseStatementKind::Attack {
                    attacker,
                    target,
                    force,
                } => {
                    let caption = if *force == 1.into() {
                        captions::ATTACKS
                    } else {
                        captions::ATTACKS_WITH
                    };
                    let label = self.say_with(caption, force.normalize());
                    if let (Some(attacker), Some(target)) = (card_of(attacker), card_of(target)) {
                        self.arrow(attacker, target, ArrowKind::Attacks, label);
                    }
                }
                CaseStatementKind::Supersede(names) => {
                    let caption = if names.len() > 2 {
                        captions::SUPERSEDES_REST
                    } else {
                        captions::SUPERSEDES
                    };
                    let chain: Vec<_> = names.iter().filter_map(card_of).collect();
                    for [over, under] in chain.array_windows() {
                        self.arrow(*over, *under, ArrowKind::Supersedes, self.say(caption));
                    }
                }
                _ => {}
            }
        }
    }

    /// An arrow to the case from each node that attacks no other.
    fn tie_nodes_to_case(&mut self, card: usize, case: &Case, nodes: &[usize]) {
        let attacks = case.nodes.iter().flat_map(|node| &node.attackers);
        let attackers: FxHashSet<_> = attacks.map(|attack| attack.attacker).collect();
        for (index, node) in nodes.iter().enumerate() {
            if attackers.contains(&index) {
                continue;
            }
            let supports = case.claims.binary_search(&index).is_ok()
                || case.musts.binary_search(&index).is_ok();
            let label = if supports {
                self.say(captions::SUPPORTS)
            } else {
                ""
            };
            self.arrow(*node, card, ArrowKind::Leads, label);
        }
    }

    /// The tally: each level's rules lead to its verdict, and each verdict otherwise to the next.
    fn verdicts(&mut self, pass: usize, case: &Case, nodes: &[usize], built_in: &[usize]) {
        let mut chain = Vec::new();
        for (level, outcome) in VERDICTS {
            // Each card that leads to this verdict, with its arrow's label.
            let mut leading = Vec::new();
            for (node, card) in case.nodes.iter().zip(nodes) {
                if node.level == Some(level) {
                    leading.push((*card, ""));
                }
            }
            if level == Level::Fail {
                leading.extend(built_in.iter().map(|card| (*card, "")));
                for claim in &case.claims {
                    leading.push((nodes[*claim], self.say(captions::NONE_APPLIES)));
                }
            }
            if !leading.is_empty() {
                let lines = vec![StyledLine::of(self.say(captions::ANY_COUNTS))];
                let verdict = self.card(CardKind::Level(level), &format!("`{outcome}`"), lines);
                for (node, label) in leading {
                    self.arrow(node, verdict, ArrowKind::Leads, label);
                }
                chain.push(verdict);
            }
        }
        chain.push(pass);
        for [from, to] in chain.array_windows() {
            self.arrow(*from, *to, ArrowKind::Leads, self.say(captions::OTHERWISE));
        }
    }
}
