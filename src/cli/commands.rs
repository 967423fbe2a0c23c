//! Every command, in groups by who uses it.
//!
//! The groups show only in `reins --help`. A command is declared inside its group, so none can be
//! left out there. The doc comment of a variant is that command's line of help.

use clap::Subcommand;

use super::{
    Exit, Output, SharedArgs, batches, check, compare, completions, copy, diff, effects, eval,
    export, fmt, graph, hook, init, judge, log, r#loop, lsp, mcp, next, recheck, redo, report,
    review, rules, run, scan, serve, status, submit, verify, work,
};
use crate::Result;

/// A heading of `reins --help`.
pub struct Group {
    pub heading: &'static str,
    /// Whether the command of this name stands under the heading.
    pub contains: fn(&str) -> bool,
}

/// The groups, in the order that they are shown.
pub const GROUPS: [Group; 4] = [
    Group {
        heading: "Running a quest",
        contains: QuestCommand::has_subcommand,
    },
    Group {
        heading: "Writing a gate",
        contains: GateCommand::has_subcommand,
    },
    Group {
        heading: "Auditing",
        contains: AuditCommand::has_subcommand,
    },
    Group {
        heading: "Agents and programs",
        contains: AgentCommand::has_subcommand,
    },
];

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Quest(QuestCommand),
    #[command(flatten)]
    Gate(GateCommand),
    #[command(flatten)]
    Audit(AuditCommand),
    #[command(flatten)]
    Agent(AgentCommand),
}

#[derive(Subcommand)]
pub enum QuestCommand {
    /// Write a working quest and a turn.md to edit
    #[command(
        after_help = "Example:\n  reins init my-quest\n  reins init --from customers.xlsx\n  \
            reins init --from invoices --field vendor:quote --field total:number=Total,Summe\n  \
            reins init --repository"
    )]
    Init(init::Args),
    /// Add items to the Log
    #[command(after_help = "Example:\n  reins scan more.csv")]
    Scan(scan::Args),
    /// Work through the open items with a model
    #[command(after_help = "Example:\n  reins loop --model ollama:gemma4:e4b --jobs 4")]
    Loop(r#loop::Args),
    /// Work the same random items under several models, quests or turns
    #[command(after_help = "Example:\n  \
            reins compare --model ollama:gemma4:e4b --model openai:gpt-5-mini --sample 200")]
    Compare(compare::Args),
    /// List the batches that are pending, and the replies that were never judged
    #[command(after_help = "Example:\n  reins batches")]
    Batches(batches::Args),
    /// Show the tally and the commonest root causes
    #[command(after_help = "Example:\n  reins status --check")]
    Status(status::Args),
    /// List the items that wait for a person, and accept, reject or correct them
    #[command(
        after_help = "Example:\n  reins review --key acme --accept --note 'Known sole trader'\n  \
            reins review --key acme --set email=kim@acme.example\n  reins review --from q.xlsx"
    )]
    Review(review::Args),
    /// Open a new round of some locked items
    #[command(after_help = "Example:\n  reins redo --state DONE\n  reins redo --failing --dry-run")]
    Redo(redo::Args),
    /// Open the quest in a browser, to follow it, review its items and edit its documents
    #[command(after_help = "Example:\n  reins serve --port 8080")]
    Serve(serve::Args),
    /// Bring the results file up to date, or write a snapshot
    #[command(after_help = "Example:\n  reins export --to results.xlsx")]
    Export(export::Args),
    /// Copy a whole Log to another store
    #[command(after_help = "Example:\n  reins copy --to postgres://reins@db.example/quests")]
    Copy(copy::Args),
}

#[derive(Subcommand)]
pub enum GateCommand {
    /// Find errors and weak rules, judge the examples and prove a turn's promises
    #[command(after_help = "Example:\n  reins check gate.md turn.md")]
    Check(check::Args),
    /// Show the gate's rules, levels and edges
    #[command(after_help = "Example:\n  reins rules --quest gate.md")]
    Rules(rules::Args),
    /// Judge lines of {item, submission} and record nothing
    #[command(after_help = "Example:\n  reins judge --batch replies.jsonl")]
    Judge(judge::Args),
    /// Judge a case on JSON objects, and explain
    #[command(after_help = "Example:\n  reins eval loans.md 'can approve' --input applicant.json")]
    Eval(eval::Args),
    /// Show what an edit changes in meaning
    #[command(after_help = "Example:\n  reins diff gate.md new-gate.md --session .reins/gate.db")]
    Diff(diff::Args),
    /// Tidy a document's statements, or translate them
    #[command(
        after_help = "Example:\n  reins fmt gate.md\n  reins fmt --locale ko turn.md > turn.ko.md"
    )]
    Fmt(fmt::Args),
    /// Draw a document's cases
    #[command(after_help = "Example:\n  reins graph turn.md > turn.svg")]
    Graph(graph::Args),
    /// Serve an editor with findings, fixes, completion and more
    #[command(after_help = "Example:\n  reins lsp")]
    Lsp(lsp::Args),
}

#[derive(Subcommand)]
pub enum AuditCommand {
    /// Show the recorded attempts, oldest first
    #[command(after_help = "Example:\n  reins log --key acme")]
    Log(log::Args),
    /// Check the Log's hash chains and replay every attempt
    #[command(after_help = "Example:\n  reins verify\n  reins verify --session sent.db")]
    Verify(verify::Args),
    /// Check that every item which landed in the repository still holds on its tip
    #[command(after_help = "Example:\n  reins recheck")]
    Recheck,
    /// Write one offline HTML page for an auditor
    #[command(after_help = "Example:\n  reins report --to report.html")]
    Report(report::Args),
    /// List every action that an endpoint can reach
    #[command(after_help = "Example:\n  reins effects transfer.md transfer")]
    Effects(effects::Args),
}

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Show the next item's prompt
    #[command(after_help = "Example:\n  reins next --json")]
    Next(next::Args),
    /// Judge and record one reply
    #[command(after_help = "Example:\n  reins submit --key acme --in reply.json")]
    Submit(submit::Args),
    /// Start an interactive agent, with a Stop hook that keeps it at the quest
    #[command(after_help = "Example:\n  reins work claude -- --permission-mode acceptEdits")]
    Work(work::Args),
    /// As an agent's Stop hook: judge what it has done, and give it more
    #[command(after_help = "Example:\n  reins hook --quest /path/to/gate.md")]
    Hook(hook::Args),
    /// Serve next, submit, status and rules to an agent over MCP
    #[command(after_help = "Example:\n  reins mcp --quest gate.md")]
    Mcp(mcp::Args),
    /// Run an endpoint, or a document's ticks and events
    #[command(after_help = "Example:\n  \
            reins run transfer.md transfer --input order.json --host 'python3 bank.py'")]
    Run(run::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  \
            reins completions bash > ~/.local/share/bash-completion/completions/reins")]
    Completions(completions::Args),
}

impl Command {
    /// Hands the arguments to the command's own file.
    pub fn run(self, shared: &SharedArgs, out: &mut Output) -> Result<Exit> {
        match self {
            Self::Quest(command) => match command {
                QuestCommand::Init(args) => init::run(args, shared, out),
                QuestCommand::Scan(args) => scan::run(args, shared, out),
                QuestCommand::Loop(args) => r#loop::run(args, shared, out),
                QuestCommand::Compare(args) => compare::run(args, shared, out),
                QuestCommand::Batches(args) => batches::run(args, shared, out),
                QuestCommand::Status(args) => status::run(args, shared, out),
                QuestCommand::Review(args) => review::run(args, shared, out),
                QuestCommand::Redo(args) => redo::run(args, shared, out),
                QuestCommand::Serve(args) => serve::run(args, shared, out),
                QuestCommand::Export(args) => export::run(args, shared, out),
                QuestCommand::Copy(args) => copy::run(args, shared, out),
            },
            Self::Gate(command) => match command {
                GateCommand::Check(args) => check::run(args, shared, out),
                GateCommand::Rules(args) => rules::run(args, shared, out),
                GateCommand::Judge(args) => judge::run(args, shared, out),
                GateCommand::Eval(args) => eval::run(args, shared, out),
                GateCommand::Diff(args) => diff::run(args, shared, out),
                GateCommand::Fmt(args) => fmt::run(args, shared, out),
                GateCommand::Lsp(args) => lsp::run(args, out),
                GateCommand::Graph(args) => graph::run(args, shared, out),
            },
            Self::Audit(command) => match command {
                AuditCommand::Log(args) => log::run(args, shared, out),
                AuditCommand::Verify(args) => verify::run(args, shared, out),
                AuditCommand::Recheck => recheck::run(shared, out),
                AuditCommand::Report(args) => report::run(args, shared, out),
                AuditCommand::Effects(args) => effects::run(args, shared, out),
            },
            Self::Agent(command) => match command {
                AgentCommand::Next(args) => next::run(args, shared, out),
                AgentCommand::Submit(args) => submit::run(args, shared, out),
                AgentCommand::Work(args) => work::run(args, shared, out),
                AgentCommand::Hook(args) => hook::run(args, shared, out),
                AgentCommand::Mcp(args) => mcp::run(args, shared, out),
                AgentCommand::Run(args) => run::run(args, shared, out),
                AgentCommand::Completions(args) => completions::run(args, shared, out),
            },
        }
    }
}
