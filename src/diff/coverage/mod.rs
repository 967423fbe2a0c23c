//! How well a gate's examples test it.
//!
//! Each small change that an author might make by mistake is made to a copy of the gate, and the
//! examples are judged by the copy. If they all still agree, the change has *survived*, and the
//! witness search looks for a row that would have caught it.

mod mutation;

use serde::Serialize;

use self::mutation::Mutation;
use super::gates::WitnessSearch;
use crate::diagnostic::{Source, Span};
use crate::document::examples::{Examples, check_tables};
use crate::document::new_row::NewRow;
use crate::gate::{Gate, RuleAccount};
use crate::program::{Bundle, DocumentKind};
use crate::search::GateWitness;
use crate::turn::Quest;
use crate::value::Text;

/// What a gate's examples leave untested.
#[derive(Debug, Default)]
pub struct Coverage {
    /// How many rules the gate has.
    pub rules: usize,
    /// How many changes were tried, leaving out those that are proved to change no verdict.
    pub changes: usize,
    /// The rules that no example fires.
    pub unfired: Vec<Gap>,
    /// The changes that no example notices.
    pub survivors: Vec<Gap>,
}

/// One thing that no example tests.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    /// The rule that it concerns.
    pub rule: Text,
    /// The change that went unnoticed, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    #[serde(skip)]
    pub span: Span,
    /// A row that would test it, if one was found.
    pub row: Option<String>,
    /// The first two lines of a table for the row, if it fits none of the gate's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
}

/// Measures the examples of the gate that has these `sources`, and that they agree with. Those with
/// no `now` read this one. Any other kind of document has no coverage.
pub fn coverage(sources: &Vec<Source>, now: &Text) -> Option<Coverage> {
    let gate = &gate_of(sources)?;
    let mut mutant = gate_of(sources)?;
    let mut coverage = Coverage {
        rules: gate.case().nodes.len(),
        ..Coverage::default()
    };
    let examples = Examples::of(gate, now);
    let accounts = examples.accounts(gate);

    for mut mutation in Mutation::all_of(gate) {
        mutation.toggle(&mut mutant);
        let search =
            (!examples.disagree_with(&mutant)).then(|| WitnessSearch::of([gate, &mutant], now));
        let gap = |witness: Option<&GateWitness>| gap_for(&mutation, witness, [gate, &mutant], now);
        let unnoticed = search.as_ref().map(|search| gap(search.witness()));

        if mutation
            .removed_node()
            .is_some_and(|node| !is_fired(gate, node, &accounts))
        {
            let gap = unnoticed.clone().unwrap_or_else(|| gap(None));
            coverage.unfired.push(Gap {
                change: None,
                ..gap
            });
        }
        if !matches!(search, Some(WitnessSearch::Same)) {
            coverage.changes += 1;
            coverage.survivors.extend(unnoticed);
        }
        mutation.toggle(&mut mutant);
    }
    Some(coverage)
}

fn gate_of(sources: &Vec<Source>) -> Option<Gate> {
    let bundle = Bundle::read(sources.first()?.clone(), sources);
    let is_quest = bundle.kind() == DocumentKind::Quest;
    let quest = is_quest.then(|| Quest::build(bundle).into_result().ok());
    Some(quest??.gate)
}

/// A rule fires when it counts, or if it cannot count, as an exception cannot, when it applies.
fn is_fired(gate: &Gate, index: usize, accounts: &[RuleAccount]) -> bool {
    let case = gate.case();
    let node = &case.nodes[index];
    let can_count = node.level.is_some() || case.claims.first() == Some(&index);
    let mut own = accounts.iter().filter(|account| account.rule == node.name);
    own.any(|account| account.counts || (!can_count && account.applies == Some(true)))
}

fn gap_for(
    mutation: &Mutation,
    witness: Option<&GateWitness>,
    [gate, mutant]: [&Gate; 2],
    now: &Text,
) -> Gap {
    let layouts = witness.map(|GateWitness { sample, rulings }| {
        let row = NewRow {
            name: &mutation.rule,
            item: &sample.item,
            submission: &sample.submission,
            now,
            ruling: &rulings[0],
        };
        row.layouts(gate)
    });
    // Only a row that reads back from Markdown, and then tells the two apart, is offered.
    let layout = layouts.into_iter().flatten().find(|layout| {
        let markdown = format!("## reins:Examples\n\n{}\n{}\n", layout.header, layout.row);
        let tables = crate::syntax::parse_for_quest(&markdown, 0)
            .document
            .examples;
        check_tables(gate, &tables, now).is_empty()
            && Examples::in_tables(gate, &tables, now).disagree_with(mutant)
    });
    Gap {
        rule: mutation.rule.clone(),
        change: Some(mutation.description.clone()),
        span: mutation.span,
        row: layout.as_ref().map(|layout| layout.row.clone()),
        header: layout.filter(|it| !it.has_table).map(|it| it.header),
    }
}
