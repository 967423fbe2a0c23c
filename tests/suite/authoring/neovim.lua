-- Works on the open gate through Neovim's own client, then saves it. Any failure exits with 1.

local PATIENCE_MS = 60000

local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params()
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, PATIENCE_MS)))
  return assert(answer.result, method .. ": " .. vim.inspect(answer))
end

local function position_of(pattern)
  assert(vim.fn.search(pattern, "w") > 0, pattern)
  return vim.lsp.util.make_position_params(0, "utf-16").position
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function drive()
  vim.lsp.buf_attach_client(0, vim.lsp.start_client({ cmd = { vim.env.REINS, "lsp" } }))
  assert(vim.wait(PATIENCE_MS, function() return #errors() == 1 end), "no finding came")
  local finding = errors()[1]
  local line = vim.fn.getline(finding.lnum + 1)
  assert(line:sub(finding.col + 1, finding.end_col) == "under", "the finding is misplaced")

  local at = position_of("under \\$0")
  local actions = ask("textDocument/codeAction", {
    range = { start = at, ["end"] = at },
    context = { diagnostics = {} },
  })
  vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-16")
  assert(vim.wait(PATIENCE_MS, function() return #errors() == 0 end), "the finding stayed")

  local found = ask("textDocument/definition", { position = position_of("환불` is a counter") })
  assert(found.range.start.line == finding.lnum, "the rule was not found")

  local renaming = { position = position_of("too large` when"), newName = "over" }
  vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", renaming), "utf-16")
  local edits = ask("textDocument/formatting", { options = { tabSize = 2, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")

  local verdict = ask("textDocument/codeLens", {})[2].command.title
  assert(verdict == "✓ FAIL by `over`", verdict)
  vim.cmd("write")
end

local succeeded, why = pcall(drive)
if not succeeded then
  io.stderr:write(tostring(why), "\n")
  vim.cmd("cquit 1")
end
vim.cmd("qall!")
