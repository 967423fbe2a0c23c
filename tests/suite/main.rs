//! Tests of the binary and the library, linked once.

// The tests that need Unix leave some helpers unused.
#![cfg_attr(windows, allow(dead_code, unused_imports))]

mod pipelines;
mod support;

mod accuracy;
#[cfg(unix)]
mod agents;
mod architecture;
mod audit_gate;
mod audit_report;
mod audit_turn;
mod authoring;
mod coverage;
mod diagnostics;
#[cfg(unix)]
mod drivers;
#[cfg(unix)]
mod durability;
mod examples;
mod gate;
mod grounds;
#[cfg(unix)]
mod init;
mod items;
mod language;
mod library;
mod log;
mod mcp;
mod models;
mod outputs;
mod passed;
mod platforms;
mod quest;
mod reference;
mod repository;
mod results;
mod review;
mod rows;
mod serve;
mod source;
mod syntax;
mod text;
mod turn;
