//! What can be wrong with a quest's prompt and front matter, or with a turn's vocabulary.

crate::diagnostic::codes! {
    /// Front matter that is not YAML, or a setting with the wrong kind of value.
    Error BAD_SETTING = "bad-setting";
    /// A key of the front matter that reins does not read.
    Warning UNKNOWN_SETTING = "unknown-setting";
    /// The task, the manual or a `coach` is not a valid Jinja template, or names something that a
    /// prompt cannot have.
    Error BAD_TEMPLATE = "bad-template";
    /// A quest needs a field that the quest which feeds it does not give, or gives as another
    /// type.
    Error NOT_FED = "not-fed";
    /// A turn lacks one of the endpoints `next`, `submit` and `loop`.
    Error MISSING_ENDPOINT = "missing-endpoint";
    /// A prompt, a rule, a turn or a setting reads the item's field that `truth` names as the right
    /// answer.
    Error READS_TRUTH = "reads-truth";
    /// A turn uses `once`, `undo`, a ground, a trigger or an action that reins does not have, or a
    /// rule of it asks a host.
    Error NOT_IN_A_TURN = "not-in-a-turn";
}
