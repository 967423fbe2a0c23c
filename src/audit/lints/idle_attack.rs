//! An attack that cannot do what it appears to.

use super::{Document, Find, Lint, warning};
use crate::diagnostic::Diagnostic;
use crate::program::{Attack, Case, Node};
use crate::syntax::tree::Role;

pub static LINT: Lint = Lint {
    code: warning(
        "idle-attack",
        "An attack with no force changes nothing. In a gate, only an except rule at full force stops a rule \
         from counting: any other attack leaves the verdict as it was.",
    ),
    bad: "\
## tangl:Definitions
- `submission` means
  - has `amount` as Number
  - has `approved` as Boolean

## tangl:Rules
- `too large` when `amount` is greater than 100
- `signed off` when `approved` equals true

## tangl:Cases
- in case of `can pass`
  - `too large` is a counter rule
  - `signed off` is a counter rule
  - don't `too large` when `signed off`
",
    mend: ("`signed off` is a counter", "`signed off` is an except"),
    find: Find::Anywhere(find),
};

fn find(document: &Document) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for case in &document.program().cases {
        let is_tallied = document.gate().is_some_and(|gate| std::ptr::eq(gate.case(), case));
        for target in &case.nodes {
            findings.extend(target.attackers.iter().filter_map(|attack| idle(case, target, attack, is_tallied)));
        }
    }
    findings
}

fn idle(case: &Case, target: &Node, attack: &Attack, is_tallied: bool) -> Option<Diagnostic> {
    let attacker = &case.nodes[attack.attacker];
    let strength = attack.force * attacker.qualifier;
    // Weakening an except rule does matter: it then excuses nothing.
    let counts = is_tallied && target.level.is_some() && target.role != Some(Role::Except);
    let (effect, help) = match attacker.role {
        _ if strength == 0.0 => ("has no force against", "Give it a force and a qualifier above 0, or remove it."),
        _ if !counts => return None,
        Some(Role::Except) if strength >= 1.0 => return None,
        Some(Role::Except) => ("is too weak to excuse", "Only a force and a qualifier of 1 stop a rule from counting."),
        _ => ("does not excuse", "Make it an except rule. To count it in the other's place, write `supersedes`."),
    };
    Some(LINT.code.at(attack.span, format!("`{}` {effect} `{}`", attacker.name, target.name), help))
}
