//! What the resolver can find wrong.

crate::diagnostic::codes! {
    /// A name that nothing declares. In a quest or a turn every name must be known, so that a
    /// misspelt field cannot silence a rule.
    Error UNKNOWN_NAME = "unknown-name";
    /// One name is given to two things.
    Error DUPLICATE_NAME = "duplicate-name";
    /// Definitions, rules, shapes, attacks, supersessions, `checking` or `run` go round in a circle.
    Error CYCLE = "cycle";
    /// A test or a computation is given a kind of value that it can never use, in a quest or a turn.
    Error WRONG_TYPE = "wrong-type";
    /// As `wrong-type`, in another document. Reaching that test stops the pass.
    Warning NEVER_DECIDED = "never-decided";
    /// A value is compared with something that is not among its choices.
    Warning IMPOSSIBLE_CHOICE = "impossible-choice";
    /// Arithmetic on an optional field without `otherwise`. Leaving the field out would silence the rule.
    Error OPTIONAL_ARITHMETIC = "optional-arithmetic";
    /// Words without quotes or backticks in a quest or a turn. They are usually a name that lost its backticks.
    Error BARE_WORD = "bare-word";
    /// A pattern that is not a regular expression that runs in linear time.
    Error BAD_PATTERN = "bad-pattern";
    /// A command with no words, or with a quotation left open.
    Error BAD_COMMAND = "bad-command";
    /// A sibling document or a `reads` file that cannot be read.
    Error UNREADABLE_FILE = "unreadable-file";
    /// `spec` names no Definition, so its value is absent.
    Warning UNKNOWN_SPEC = "unknown-spec";
    /// A node of a quest or a turn with no rule of its name.
    Error UNBOUND_NODE = "unbound-node";
    /// A node or a `holds` with no rule of its name, which the host will be asked for.
    Warning NODE_NEEDS_HOST = "node-needs-host";
    /// A node is given two meanings: two of a rule of its name, `using` and `checking`.
    Error NODE_BOUND_TWICE = "node-bound-twice";
    /// An `undo` with no `do` before it on the same node.
    Error UNDO_WITHOUT_DO = "undo-without-do";
    /// A case has both numbered and bulleted steps, which fire in different orders.
    Error MIXED_STEPS = "mixed-steps";
    /// A nested list has both `and` and `or`. They fold from the top; `and` does not bind tighter.
    Warning MIXED_AND_OR = "mixed-and-or";
}
