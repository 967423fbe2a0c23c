//! The protocol, over standard input and output.
//!
//! The main thread holds the lock on standard output. So the server runs on a second thread and
//! writes into a pipe in memory, which the main thread copies out while it watches for a signal.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncBufReadExt, BufReader, DuplexStream};
use tokio::runtime::Runtime;
use tokio::sync::Mutex;

use super::descriptions;
use super::tools::Tools;
use crate::cli::input::MAX_LINE_BYTES;
use crate::cli::output::BUFFER_BYTES;
use crate::cli::signals::stop_on_signal;
use crate::cli::{Exit, Output};
use crate::{Error, ErrorKind, Result, Session};

/// Serves `session` until the client closes standard input, or a signal comes.
pub fn serve(mut session: Session, out: &mut Output) -> Result<Exit> {
    let interrupt = stop_on_signal(&mut session);
    let descriptions = descriptions::all(&session);
    let tools = Arc::new(Mutex::new(Tools::new(session)?));
    let handler = Handler {
        tools: tools.clone(),
        descriptions,
    };

    let (pipe_reader, pipe_writer) = tokio::io::duplex(BUFFER_BYTES);
    let server_runtime = runtime()?;
    let server_thread = std::thread::spawn(move || {
        let result = server_runtime.block_on(answer_requests(handler, pipe_writer));
        // A read of standard input might never finish.
        server_runtime.shutdown_background();
        result
    });

    let exit = runtime()?.block_on(async {
        tokio::select! {
            result = relay(pipe_reader, out) => result.map(|()| Exit::Done),
            () = interrupt.raised() => Ok(Exit::Interrupted),
        }
    });
    // Waits for any turn that is under way.
    drop(tools.blocking_lock());

    let exit = exit?;
    if exit == Exit::Done {
        server_thread.join().map_err(|_| stopped("it failed"))??;
    }
    Ok(exit)
}

/// A runtime of one thread, which starts calls in the order that they came.
fn runtime() -> Result<Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(stopped)
}

async fn answer_requests(handler: Handler, responses: DuplexStream) -> Result<()> {
    let transport = AsyncRwTransport::new_server(tokio::io::stdin(), responses)
        .with_max_line_length(MAX_LINE_BYTES);
    match handler.serve(transport).await {
        Ok(running) => running.waiting().await.map(drop).map_err(stopped),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(stopped(error)),
    }
}

/// Copies each of the server's responses to standard output.
async fn relay(responses: DuplexStream, out: &mut Output) -> Result<()> {
    let mut lines = BufReader::new(responses).lines();
    while let Some(line) = lines.next_line().await.map_err(stopped)? {
        out.line(line)?;
        out.flush_all()?;
    }
    Ok(())
}

fn stopped(why: impl std::fmt::Display) -> Error {
    Error::of(
        ErrorKind::Io,
        format!("the MCP server stopped: {why}"),
        "Have an agent's MCP client start `reins mcp`.",
    )
}

/// Answers a client's requests.
struct Handler {
    /// Calls take it one at a time.
    tools: Arc<Mutex<Tools>>,
    descriptions: Vec<Tool>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("reins", env!("CARGO_PKG_VERSION")))
            .with_instructions(descriptions::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.descriptions.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.clone();
        let mut tools = self.tools.clone().lock_owned().await;
        let call = move || tools.call(&request.name, request.arguments.unwrap_or_default());
        let answer = tokio::task::spawn_blocking(call)
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;

        let result = match answer {
            Some(Ok(text)) => CallToolResult::success(super::content::blocks(text)),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            None => {
                let why = format!("there is no tool {name}: call next, submit, status or rules");
                return Err(ErrorData::invalid_params(why, None));
            }
        };
        Ok(result.into())
    }
}
