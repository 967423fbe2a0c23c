//! A turn document, with its actions bound to the vocabulary.

use super::codes::{MISSING_ENDPOINT, NOT_IN_A_TURN};
use super::context::REPLY_FIELDS;
use super::quest::Quest;
use super::record::Driver;
use super::state::TurnState;
use super::verb::Verb;
use crate::diagnostic::{Built, Diagnostic, Span};
use crate::eval::fold_constant;
use crate::program::{
    Action, Bundle, Context, Effect, EndpointOp, ExprKind, Part, Program, suggest,
};
use crate::value::text;

/// The turn that runs where a quest has none beside it.
pub const BUILT_IN_TURN: &str = include_str!("../../turn.md");

/// A `turn.md` that has been resolved and checked, and can be run.
#[derive(Debug)]
pub struct Turn {
    pub program: Program,
    /// What each of [`Program::actions`] does.
    pub verbs: Vec<Verb>,
    reads: ContextReads,
}

/// What a turn's rules read, so that nothing else need be worked out or recorded.
#[derive(Debug, Default)]
struct ContextReads {
    slots: [bool; TurnState::CONTEXT_LEN],
    /// Whether they read the reply or the submission of an entry of `log`.
    earlier_replies: bool,
}

impl ContextReads {
    fn of(program: &Program) -> Self {
        let mut reads = Self::default();
        let in_cases = program.cases.iter().flat_map(|case| case.parts());
        let operations = program.endpoints.iter().flat_map(|it| &it.orders);
        let required = operations.filter_map(|operation| match operation {
            EndpointOp::Require(requirement) => Some(Part::Value(&requirement.value)),
            EndpointOp::Run(_) | EndpointOp::Check(_) => None,
        });
        for part in program.reach(in_cases.chain(required)) {
            let Part::Value(value) = part else { continue };
            match &value.kind {
                ExprKind::Input(slot) => reads.slots[*slot] = true,
                ExprKind::Field(_, field) if value.info.item_path.is_none() => {
                    reads.earlier_replies |= REPLY_FIELDS.contains(&field.name.as_str());
                }
                _ => {}
            }
        }
        reads
    }
}

impl Turn {
    /// Resolves a turn document, for the `quest` that it will serve if that is known.
    pub fn build(bundle: Bundle, quest: Option<&Quest>) -> Built<Self> {
        let inputs = TurnState::inputs(quest.map(|quest| &quest.gate));
        let (program, mut diagnostics) = bundle.resolve(Context::Closed(inputs), fold_constant);
        let verbs = program
            .actions
            .iter()
            .filter_map(|action| resolve_verb(action, &mut diagnostics))
            .collect();
        check_endpoints(&program, &mut diagnostics);
        refuse_outside_world(&program, &mut diagnostics);
        if let Some(quest) = quest {
            quest.truth.refuse_readers(&program, &mut diagnostics);
        }
        let sources = program.sources.clone();
        let turn = Self {
            reads: ContextReads::of(&program),
            program,
            verbs,
        };
        Built::new(turn, sources, diagnostics)
    }

    /// Whether any rule reads this slot of the context, such as [`TurnState::SPEND`].
    pub fn reads(&self, slot: usize) -> bool {
        self.reads.slots[slot]
    }

    /// Whether any rule reads what the run has used or concluded.
    pub fn reads_figures(&self) -> bool {
        let figures = [
            TurnState::SPEND,
            TurnState::TOKENS_USED,
            TurnState::PASS_RATE,
        ];
        figures.into_iter().any(|slot| self.reads(slot))
    }

    pub(super) fn reads_earlier_replies(&self) -> bool {
        self.reads.earlier_replies
    }

    /// Whether any step is an action of the host.
    pub fn has_host_action(&self) -> bool {
        self.verbs.contains(&Verb::Host)
    }

    /// The statements of the endpoint that `driver` runs.
    pub fn orders(&self, driver: Driver) -> &[EndpointOp] {
        self.program
            .endpoint(driver.name())
            .map_or(&[], |endpoint| &endpoint.orders)
    }

    /// Whether any step adds to the results file.
    pub fn exports(&self) -> bool {
        self.verbs.contains(&Verb::Export)
    }
}

/// The verb that `action` names. Reports an action that is not in the vocabulary.
fn resolve_verb(action: &Action, diagnostics: &mut Vec<Diagnostic>) -> Option<Verb> {
    let verbs = Verb::in_package(&action.package);
    if let Some((_, verb)) = verbs.iter().find(|(name, _)| *name == action.function) {
        return Some(*verb);
    }
    // The resolver has already reported an alias that stands for no package.
    let has_unknown_alias = action.package.is_empty() && action.call != action.function;
    if has_unknown_alias {
        return None;
    }
    if is_for_host(action) {
        return Some(Verb::Host);
    }
    let names: Vec<_> = verbs.iter().map(|(name, _)| *name).collect();
    let help = if names.is_empty() {
        "A turn acts through reins/prompt, reins/model, reins/gate and reins/ratchet, or through \
         a package of the host's."
            .to_owned()
    } else {
        let otherwise = format!("{} has: `{}`.", action.package, names.join("`, `"));
        suggest(&action.function, names, &otherwise)
    };
    let message = format!("a turn has no action `{}`", action.call);
    diagnostics.push(NOT_IN_A_TURN.at(action.span, message, help));
    None
}

/// Whether `action` is the host's. A slip in naming one of reins's own is not taken for that.
fn is_for_host(action: &Action) -> bool {
    let package = action.package.as_str();
    if package.is_empty() {
        let mut verbs = Verb::PACKAGES.into_iter().flat_map(Verb::in_package);
        return !verbs.any(|(name, _)| *name == action.function);
    }
    let is_built_in = package.starts_with("reins/") || package.starts_with("tangl/");
    !is_built_in && text::nearest(package, Verb::PACKAGES).is_none()
}

/// Reports each driver that has no endpoint to run.
fn check_endpoints(program: &Program, diagnostics: &mut Vec<Diagnostic>) {
    let unread_names = &program.document.unread_names;
    for name in Driver::ALL.map(Driver::name) {
        // A statement that could not be parsed may have been meant to provide it.
        let is_unread = unread_names.iter().any(|unread| unread == name);
        if program.endpoint(name).is_some() || is_unread {
            continue;
        }
        let message = format!("`reins {name}` has nothing to run");
        let help =
            format!("Under Provides, write: provides `{name}`, and beneath it the case to run.");
        diagnostics.push(MISSING_ENDPOINT.at(program.span(), message, help));
    }
}

/// Refuses whatever would make a turn depend on more than its context. The proof and replay both
/// rest on that.
fn refuse_outside_world(program: &Program, diagnostics: &mut Vec<Diagnostic>) {
    // A name that is already reported as unknown also looks like a call to a host.
    let host_call = first_host_call(program, diagnostics);

    for step in program.cases.iter().flat_map(|case| &case.steps) {
        let Effect::Do { once, undos, .. } = &step.effect else {
            continue;
        };
        if *once {
            diagnostics.push(cannot_use(step.span, "`once`", "Every turn starts afresh."));
        }
        for &undo in undos {
            let why = "Nothing is written until `save`, and nothing after it is undone.";
            diagnostics.push(cannot_use(program.actions[undo].span, "`undo`", why));
        }
    }
    for definition in &program.definitions {
        if matches!(definition.value.kind, ExprKind::Ground(_)) {
            let why = "Grounds belong in the gate.";
            diagnostics.push(cannot_use(definition.value.span, "a ground", why));
        }
    }
    for trigger in &program.triggers {
        let why = "A turn starts only from `next`, `submit` or `loop`.";
        diagnostics.push(cannot_use(trigger.span, "`on` or `every`", why));
    }
    diagnostics.extend(host_call);
}

/// The refusal of the rules' first call to a host, unless an error is `reported` at that place.
fn first_host_call(program: &Program, reported: &[Diagnostic]) -> Option<Diagnostic> {
    let check_every_case: Vec<_> = program
        .own_cases()
        .map(|(case, _)| EndpointOp::Check(case))
        .collect();
    let (name, span) = program.host_needed(&check_every_case)?;
    let is_error_here = |other: &Diagnostic| other.is_error() && other.span == span;
    if reported.iter().any(is_error_here) {
        return None;
    }
    let what = format!("the host function `{name}`");
    let why = "Its rules can read only the turn's context.";
    Some(cannot_use(span, &what, why))
}

fn cannot_use(span: Span, what: &str, why: &str) -> Diagnostic {
    let message = format!("a turn cannot use {what}");
    NOT_IN_A_TURN.at(span, message, format!("Remove it. {why}"))
}
