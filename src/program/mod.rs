//! The rule IR, and the resolver that builds it from a tree.
