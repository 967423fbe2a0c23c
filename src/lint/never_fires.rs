//! A rule that can never count.

use super::impossible::{Impossible, NeverCounts};
use super::{Find, Lint, warning};
use crate::diagnostic::Diagnostic;
use crate::gate::Gate;

pub static LINT: Lint = Lint {
    code: warning(
        "never-fires",
        "No item and submission can make this rule count: its tests contradict each other, or it \
         is always excused or superseded. Whatever it was written to catch gets past it. A \
         rule that a reply can leave undecided fails that reply, and so is not reported.",
    ),
    bad: "\
## tangl:Definitions
- `submission` means
  - has `age` as Integer

## tangl:Rules
- `out of range` when
  - `age` is less than 1
  - and `age` is greater than 120

## tangl:Cases
- in case of `can pass`
  - `out of range` is a counter rule
",
    mend: ("- and", "- or"),
    find: Find::ByProof(find),
};

fn find(gate: &Gate, impossible: &Impossible) -> Vec<Diagnostic> {
    let finding = |(node, why): &(usize, NeverCounts)| {
        let (message, help) = match why {
            NeverCounts::NeverHolds if gate.case().musts.contains(node) => (
                "always holds",
                "Check its limits, and whether an `or` should be an `and`.",
            ),
            NeverCounts::NeverHolds => (
                "can never hold",
                "Check its limits, and whether an `and` should be an `or`.",
            ),
            NeverCounts::Excused => (
                "is excused whenever it holds",
                "Narrow the except rule, or remove both.",
            ),
            NeverCounts::Superseded => (
                "is superseded whenever it holds",
                "Turn the `supersedes` round, or remove the rule.",
            ),
        };
        let node = &gate.case().nodes[*node];
        LINT.code
            .at(node.span, format!("`{}` {message}", node.name), help)
    };
    impossible.never_counting.iter().map(finding).collect()
}
