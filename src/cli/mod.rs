//! Arguments in, text out; a file a command.
