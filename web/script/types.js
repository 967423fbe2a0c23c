// The data that `src/page` and `src/serve` send. This file is for the type checker alone.

/** @typedef {"waiting" | "accepted" | "corrected" | "rejected"} ReviewStanding */

/**
 * One text of an item or of an answer, named by its path.
 * @typedef {{name: string, text: string}} Leaf
 */

/**
 * An item in a list.
 * @typedef {object} Row
 * @property {number} id It rises in the list's order.
 * @property {string} key
 * @property {string} state
 * @property {?ReviewStanding} standing
 * @property {boolean} stale
 * @property {number} attempts
 * @property {string[]} causes The root causes of its attempts.
 * @property {Leaf[]} source
 * @property {Leaf[]} answer
 */

/**
 * Where the answer's value at `path` stands in the source's leaf of the index `leaf`.
 * @typedef {{path: string, leaf: number, start: number, end: number}} Quotation
 */

/** @typedef {Record<"rule" | "place" | "expected" | "actual" | "evidence", string>} Fact */

/**
 * A verdict, or with no `outcome` the reason that there is none.
 * @typedef {{outcome: ?string, cause: ?string, facts: Fact[]}} Verdict
 */

/**
 * @typedef {object} Attempt
 * @property {?string} model
 * @property {boolean} judged_again
 * @property {?string} system
 * @property {?string} prompt
 * @property {?string} reply
 * @property {?Verdict} verdict
 * @property {Leaf[]} grounds
 * @property {?number} prompt_tokens
 * @property {?number} reply_tokens
 * @property {?string} cost
 * @property {?Change} change
 */

/** @typedef {{commit: string, diff: string}} Change */

/** @typedef {{standing: ReviewStanding, note: string, overridden: boolean}} Decision */

/**
 * @typedef {object} Entry
 * @property {"turn" | "decision" | "redo" | "drawn"} kind
 * @property {string} time
 * @property {?number} version Of the documents.
 * @property {string} by A person, or the command that took a turn.
 * @property {string} state
 * @property {?Attempt} attempt
 * @property {?Decision} decision
 */

/** @typedef {{path: string, media_type: string, hash: string}} Attachment */

/**
 * @typedef {object} Story
 * @property {Row} row
 * @property {Quotation[]} quotations
 * @property {Attachment[]} attachments
 * @property {?Change} change
 * @property {?Verdict} verdict
 * @property {Entry[]} entries
 * @property {boolean} is_cut
 */

/**
 * What a search found before it paused. It goes on from the id `resume`, unless that is null.
 * @typedef {object} Found
 * @property {Row[]} rows
 * @property {?Row} exact The item whose whole key was sought.
 * @property {?number} resume
 * @property {number} searched The share of the items that lies behind `resume`.
 * @property {?number} total How many items match, where that is known.
 */

/**
 * Where items come from: the server, or the report's own data. A query has the filters of an
 * address, `after` or `before` an id, and a `limit`.
 * @typedef {object} ItemStore
 * @property {(query: Record<string, string>) => Promise<Found>} find
 * @property {(key: string, attachment: Attachment) => Promise<Blob>} attachment
 */

/**
 * A value to edit. A `literal` is JSON, as JavaScript's own numbers would lose digits.
 * @typedef {object} Editable
 * @property {string} [text]
 * @property {string} [literal]
 * @property {Editable[]} [list]
 * @property {[string, Editable][]} [fields]
 */

/**
 * The type of an answer, or of a part of one.
 * @typedef {object} Shape
 * @property {"text" | "number" | "json" | "choice" | "list" | "fields"} kind
 * @property {Editable[]} [choices]
 * @property {Shape} [entry]
 * @property {{name: string, optional: boolean, shape: Shape}[]} [fields]
 */

/**
 * An item with what it takes to decide on it.
 * @typedef {object} Reviewable
 * @property {Story} story
 * @property {number} version
 * @property {boolean} can_accept
 * @property {?{shape: Shape, value: Editable}} form
 * @property {?string} fault Why the documents cannot be used.
 * @property {{by: string, standing: ReviewStanding, note: string, value: ?Editable}[]} pending
 * @property {number} waiting How many items wait for a person.
 */

/**
 * What the gate makes of an edited answer. With no verdict, a command must run first.
 * @typedef {{verdict: ?Verdict, quotations: Quotation[]}} Judged
 */

/**
 * A finding in a document. One that is in another file has no range.
 * @typedef {object} Finding
 * @property {string} code
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string} help
 * @property {string} place
 * @property {?[number, number]} range
 */

/** @typedef {{name: string, text: string, version: string, is_built_in: boolean}} DocumentFile */

/**
 * What is on the screen. Its `keys` are pressed alone, outside any field.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {Record<string, () => unknown>} [keys]
 * @property {() => void} [onShown]
 */
