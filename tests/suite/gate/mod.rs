//! What a gate makes of a reply: conditions, values, the tally and facts.

mod absence;
mod across_items;
mod batch;
mod change;
mod choices;
mod commands;
mod conditions;
mod facts;
mod korean_facts;
mod musts;
mod policies;
mod replies;
mod tally;
mod traps;

use tangeul::diagnostic::Source;
use tangeul::eval::{Answer, Answers, Question};
use tangeul::gate::{Gate, GateStep, JudgeContext, Verdict};
use tangeul::program::Bundle;
use tangeul::syntax::Locale;
use tangeul::turn::Quest;
use tangeul::value::Value;

fn bundle_of(document: &str) -> Bundle {
    let source = Source {
        name: "gate.md".into(),
        text: document.into(),
    };
    let lists = vec![
        source.clone(),
        Source {
            name: "secret.txt".into(),
            text: "Canberra\r\nOttawa\r\n".into(),
        },
        Source {
            name: "intents.csv (table)".into(),
            text: r#"[{"name": "refund", "live": "yes"}, {"name": "track", "live": "no"},
                {"name": "refund", "live": "yes"}, {"name": null, "live": "no"}, {"name": " ", "live": "no"}]"#.into(),
        },
    ];
    Bundle::read(source, &lists)
}

/// A gate with these Definitions, whose one rule `wrong` fails a reply.
fn one_rule(definitions: &[&str], condition: &str) -> String {
    let definitions: String = definitions.iter().map(|it| format!("- {it}\n")).collect();
    format!(
        "## tangl:Subject\n- this document is `g`\n\n## tangl:Definitions\n{definitions}\n\
         ## tangl:Rules\n- `wrong` when {condition}\n\n\
         ## tangl:Cases\n- in case of `can pass`\n  - `wrong` is a counter rule\n\n\
         ## reins:Task\n```\nAnswer.\n```\n"
    )
}

/// The messages of the examples that the gate does not bear out.
fn failed_examples(document: &str, table: &str) -> Vec<String> {
    let gate = gate_of(&format!("{document}\n## reins:Examples\n\n{table}"));
    let findings = tangeul::document::check_examples(&gate, &"2027-01-02T03:04:05Z".into());
    findings.iter().map(|it| it.message.to_string()).collect()
}

#[track_caller]
pub fn gate_of(document: &str) -> Gate {
    Quest::build(bundle_of(document))
        .into_result()
        .unwrap_or_else(|error| panic!("{error}"))
        .gate
}

/// The gate as a Log would give it back, with whatever in it is idle or misleading.
#[track_caller]
fn stored_gate_of(document: &str) -> Gate {
    Quest::build(bundle_of(document).stored())
        .into_result()
        .unwrap_or_else(|error| panic!("{error}"))
        .gate
}

/// The codes of the document's errors, which must be the same in Korean.
#[track_caller]
fn errors(document: &str) -> Vec<&'static str> {
    let codes = |document: &str| -> Vec<_> {
        let findings = Quest::build(bundle_of(document)).diagnostics;
        findings
            .iter()
            .filter(|finding| finding.is_error())
            .map(|finding| finding.code.name)
            .collect()
    };
    assert_eq!(codes(&korean(document)), codes(document), "{document}");
    codes(document)
}

#[track_caller]
fn korean(document: &str) -> String {
    tangeul::syntax::format(document, Some(Locale::Korean)).unwrap()
}

/// The code of the document's error, or else the judgment, which must be the same in Korean but
/// for the words of its facts.
#[track_caller]
fn outcome(document: &str, item: &str, reply: &str) -> String {
    if let Some(code) = errors(document).first() {
        return code.to_string();
    }
    let judgment = judge(&gate_of(document), item, reply);
    let in_korean = judge(&gate_of(&korean(document)), item, reply);
    assert_eq!(without_words(in_korean), without_words(judgment.clone()));
    summary(&judgment)
}

/// The judgment, with only the rule of each fact.
fn without_words(mut judgment: GateStep) -> GateStep {
    if let GateStep::Verdict(verdict) = &mut judgment {
        for fact in &mut verdict.facts {
            fact.place.clear();
            fact.expected.clear();
            fact.actual.clear();
        }
    }
    judgment
}

/// The judgment, and the questions that it took. `world` answers them.
fn inquire(
    gate: &Gate,
    item: &str,
    reply: &str,
    world: impl Fn(&Question) -> Answer,
) -> (GateStep, Vec<Question>) {
    let (item, now) = (
        Value::from_json(item).unwrap(),
        "2027-01-02T03:04:05Z".into(),
    );
    let mut answers = Answers::default();
    loop {
        match gate.judge(
            &gate.read(reply),
            JudgeContext {
                item: &item,
                now: &now,
                answers: &answers,
            },
        ) {
            GateStep::Ask(question) => answers.insert(question.clone(), world(&question)),
            settled => {
                return (
                    settled,
                    answers
                        .iter()
                        .map(|(question, _)| question.clone())
                        .collect(),
                );
            }
        }
    }
}

fn judge(gate: &Gate, item: &str, reply: &str) -> GateStep {
    inquire(gate, item, reply, |question| panic!("asked {question:?}")).0
}

#[track_caller]
fn verdict(gate: &Gate, item: &str, reply: &str) -> Verdict {
    match judge(gate, item, reply) {
        GateStep::Verdict(verdict) => verdict,
        other => panic!("{other:?}"),
    }
}

/// Such as `FAIL low`, `PASS` or `TROUBLE`.
fn summary(judgment: &GateStep) -> String {
    match judgment {
        GateStep::Verdict(Verdict {
            outcome,
            root_cause: Some(cause),
            ..
        }) => format!("{outcome} {cause}"),
        GateStep::Verdict(verdict) => verdict.outcome.to_string(),
        _ => "TROUBLE".to_owned(),
    }
}
