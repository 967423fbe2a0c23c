//! What the resolver can find wrong.

crate::diagnostic::codes! {
    /// A name that nothing declares. In a gate or a turn every name must be known, so that a
    /// misspelt field cannot silence a rule.
    Error UNKNOWN_NAME = "unknown-name";
    /// One name is given to two things.
    Error DUPLICATE_NAME = "duplicate-name";
    /// Definitions, rules, shapes, attacks, supersessions, `checking` or `run` go round in a
    /// circle.
    Error CYCLE = "cycle";
    /// A test or a computation is given a kind of value that it can never use, in a gate or a turn.
    Error WRONG_TYPE = "wrong-type";
    /// As `wrong-type`, in another document. Reaching that test stops the pass.
    Warning NEVER_DECIDED = "never-decided";
    /// A value is compared with something that is not among its choices. In a gate, this is left a
    /// warning only for a named list, which may serve other fields too.
    Warning IMPOSSIBLE_CHOICE = "impossible-choice";
    /// Arithmetic on an optional field without `otherwise`. Leaving the field out would silence the
    /// rule.
    Error OPTIONAL_ARITHMETIC = "optional-arithmetic";
    /// Words without quotes or backticks in a gate or a turn. They are usually a name that lost its
    /// backticks.
    Error BARE_WORD = "bare-word";
    /// A pattern that is not a regular expression that runs in linear time.
    Error BAD_PATTERN = "bad-pattern";
    /// A command with no words, with a quotation left open, or with a `{{ }}` that is not a field
    /// of `item` or a Definition that needs no submission. Or `the command in` a value that comes
    /// from the reply or from a ground.
    Error BAD_COMMAND = "bad-command";
    /// `before the change` in a document that is not a quest with `repository`.
    Error NO_REPOSITORY = "no-repository";
    /// `was already passed` outside a gate, or of a value that cannot be worked out from an item
    /// and its answer alone.
    Error MISPLACED_ALREADY_PASSED = "misplaced-already-passed";
    /// A `{{ }}` inside the script of a shell or an interpreter, where the item's text would run as
    /// code.
    Error PLACEHOLDER_IN_SCRIPT = "placeholder-in-script";
    /// In a gate, a negative wording, `is less than`, `is at most` or `equals false` on an optional
    /// field, in a rule that does not say what leaving the field out means. The test would be
    /// false, which a reader does not expect.
    Error UNSAID_ABSENCE = "unsaid-absence";
    /// `if given` makes a test false of an absent field. That reads backwards under `not`, `all of`
    /// or `none of`, in a claim and in a rule that must hold, and says nothing of a value that is
    /// not optional.
    Error MISPLACED_IF_GIVEN = "misplaced-if-given";
    /// A rule that must hold attacks another, or shares its case with steps, which it could not
    /// hold back.
    Error MISUSED_MUST = "misused-must-hold";
    /// In a gate, a pattern that spells the name of a Definition or of a list's entry. It would
    /// look for that word.
    Error NAME_AS_PATTERN = "name-as-pattern";
    /// In a gate, `\n`, `\r`, `\t`, `\u` or `{{ item.name }}` in a value in quotes. Text has no
    /// escapes and no placeholders, so those very characters would be used.
    Error ESCAPE_IN_TEXT = "escape-in-text";
    /// In a gate, a list is tested as if it were one value: text is sought in a list of lines or of
    /// one field's values, where only a whole entry would be found, or such a list is tested with
    /// `is empty` or `is a valid`.
    Error LIST_AS_ONE_VALUE = "list-as-one-value";
    /// In a gate, a value is compared with what it can never be or hold: a choice that it does not
    /// have, a date in another layout, a capital letter with `lower case of`, `@` with `domain of`,
    /// or a pattern that goes on after `$`. In any document, `is between` with its ends reversed.
    Error NEVER_MATCHES = "never-matches";
    /// In a gate, something that is commonly read in another way than it would act:
    /// `absolute value of` before `plus` or `minus` with no brackets, `1,500` among other entries,
    /// `is in "a, b"`, or a pattern between slashes. In any document, `plus 10%`, or `80%` against
    /// a whole number.
    Error AMBIGUOUS_NOTATION = "ambiguous-notation";
    /// In a gate, `is optional` names a field that its shape requires, so a reply without it would
    /// still fail.
    Error STILL_REQUIRED = "still-required";
    /// A sibling document or a `reads` file that cannot be read.
    Error UNREADABLE_FILE = "unreadable-file";
    /// `spec` names no Definition, so its value is absent.
    Warning UNKNOWN_SPEC = "unknown-spec";
    /// A node of a gate or a turn with no rule of its name. A general rule may have none, and then
    /// always applies, unless it is named after a value or has feedback that could never be given.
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
