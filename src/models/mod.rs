//! Model backends, and the retry and error policy that they share.
