//! Whether `next` shows the prompt that `loop` sends.

use super::path::{PathPoint, Start, TurnPath};
use super::story::listed;
use super::walk::{AfterVisit, Obstacle, Walker};
use crate::turn::{Driver, Verb};

/// Reports each path of `loop` that sends another prompt than `next` shows for the same item and
/// log. Each path of `next` is walked to its end, and `loop` is then walked under its constraints.
pub(super) fn find_differing_prompts<'t>(
    walker: &Walker<'t>,
    report: &mut dyn FnMut(&TurnPath<'t>, PathPoint, String),
) -> Result<(), Obstacle> {
    for start in Start::all() {
        if start.driver == Driver::Next && start.state.is_open() {
            let path = TurnPath::new(walker.turn, start);
            walker.walk_to_ends(path, &mut |shown| compare_with_loop(walker, shown, report))?;
        }
    }
    Ok(())
}

fn compare_with_loop<'t>(
    walker: &Walker<'t>,
    shown: &TurnPath<'t>,
    report: &mut dyn FnMut(&TurnPath<'t>, PathPoint, String),
) -> Result<(), Obstacle> {
    let shows_prompt = shown.stored_state().is_open()
        && shown.turn_state.trouble.is_none()
        && shown.failure.is_none();
    if !shows_prompt {
        return Ok(());
    }
    let start = Start {
        driver: Driver::Loop,
        ..shown.start
    };
    // The two are different runs, each with streaks of its own.
    let epoch = shown.epoch + 1;
    let looped = TurnPath::under(walker.turn, start, shown.constraints.clone(), epoch);
    walker.walk(looped, &mut |sent, point| {
        let sends_now = matches!(point, PathPoint::Before(_, Verb::Generate))
            && !sent.turn_state.ignores(Verb::Generate);
        if sends_now && prompt_parts(shown) != prompt_parts(sent) {
            let by_next = listed(&prompt_parts(shown));
            let by_loop = listed(&prompt_parts(sent));
            report(
                sent,
                point,
                format!("`next` has {by_next}, while `loop` has {by_loop}"),
            );
        }
        let is_past_prompt = sends_now || sent.turn_state.has_attempt();
        Ok(if is_past_prompt {
            AfterVisit::Drop
        } else {
            AfterVisit::Follow
        })
    })
}

/// What a path has composed, in words: the parts of the system text, and then those of the prompt.
pub(super) fn prompt_parts(path: &TurnPath) -> Vec<&'static str> {
    let mut system = Vec::new();
    let mut prompt = Vec::new();
    // A part that met trouble was not written.
    for taken in path.effective_moves().filter(|it| it.event.is_none()) {
        match taken.verb {
            Verb::AddManual => system.push("the manual"),
            Verb::AddCoaching => system.push("the coaching"),
            Verb::AddTask => prompt.push("the task"),
            Verb::AddLastReply => prompt.push("the last reply"),
            Verb::AddFeedback => prompt.push("the feedback"),
            _ => {}
        }
    }
    system.append(&mut prompt);
    system
}
