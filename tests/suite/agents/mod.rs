//! The real agents' programs, driven through `reins` against a stand-in for their vendors.
//!
//! These tests do nothing unless `REINS_TEST_AGENTS` names a folder of the programs, such as
//! `.ci/install-agents` makes. It must hold `claude` and `codex`, and may hold `gemini` and `grok`.

mod backend;
mod mcp;
mod repository;
mod sandbox;
mod user;
mod vendor;
mod wire;

pub use sandbox::programs;

/// An agent's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cli {
    Claude,
    Codex,
    Gemini,
    Grok,
}

impl Cli {
    fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Grok => "grok",
        }
    }

    /// The value of `--model`. With no model's name, Gemini would make a call to choose one.
    fn backend(self) -> &'static str {
        if self == Self::Gemini {
            "geminicli:gemini-3-pro"
        } else {
            self.program()
        }
    }
}

/// A module of tests that runs each case on one program, inside the sandbox.
macro_rules! tests_of {
    ($module:ident, $cli:ident, $($file:ident::$case:ident),*) => {
        mod $module {
            tests_of!(@each $cli,
                backend::a_reply_passes_in_one_call,
                backend::a_reply_with_a_shape_keeps_its_digits,
                backend::a_cut_off_reply_is_neither_judged_nor_bought_again,
                backend::a_refusal_is_neither_judged_nor_bought_again,
                backend::a_reply_that_breaks_off_is_not_judged,
                backend::a_refused_key_stops_the_run_at_once,
                backend::a_rejected_prompt_is_set_aside,
                backend::a_rate_limit_is_waited_out,
                backend::a_missing_key_stops_the_run,
                backend::a_tool_reads_nothing_and_its_reply_is_not_judged,
                backend::the_users_set_up_stays_out,
                backend::item_text_pulls_in_nothing,
                repository::an_agent_edits_runs_the_tests_and_mends_its_work_after_a_fail,
                repository::an_agent_writes_nothing_outside_its_workspace
                $(, $file::$case)*
            );
        }
    };
    (@each $cli:ident, $($file:ident::$case:ident),*) => {$(
        #[test]
        fn $case() {
            let test = concat!(module_path!(), "::", stringify!($case));
            super::sandbox::enter(test, super::Cli::$cli, super::$file::$case);
        }
    )*};
}

tests_of!(
    claude,
    Claude,
    repository::an_agent_at_its_turn_limit_is_judged,
    repository::an_agent_that_is_killed_in_a_command_leaves_only_its_work,
    repository::the_hook_keeps_an_agent_at_work_to_the_end
);
tests_of!(
    codex,
    Codex,
    backend::a_stored_login_is_used,
    backend::a_spent_quota_stops_the_run,
    backend::no_network_is_an_outage,
    repository::an_agent_that_is_killed_in_a_command_leaves_only_its_work,
    repository::the_hook_keeps_an_agent_at_work_to_the_end,
    mcp::a_headless_agent_needs_no_approval,
    mcp::a_gate_that_runs_a_command_needs_approval
);
tests_of!(
    gemini,
    Gemini,
    repository::an_agent_at_its_turn_limit_is_judged,
    backend::a_stored_login_is_used,
    backend::the_users_default_model_is_kept
);
tests_of!(
    grok,
    Grok,
    repository::an_agent_at_its_turn_limit_is_judged,
    backend::a_stored_login_is_used,
    backend::the_users_default_model_is_kept
);
