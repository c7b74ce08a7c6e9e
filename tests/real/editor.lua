-- Runs one scenario in Neovim, through its own LSP client, and prints what was seen as JSON.

local function client()
  return vim.lsp.get_clients({ name = "kubeplumb" })[1]
end

local function ask(buffer, method, params)
  params.textDocument = vim.lsp.util.make_text_document_params(buffer)
  local response = assert(client():request_sync(method, params, 20000, buffer))
  assert(not response.err, vim.inspect(response.err))
  return response.result
end

-- The server publishes before it answers.
local function settle(buffer)
  ask(buffer, "textDocument/hover", { position = { line = 0, character = 0 } })
  vim.wait(10)
end

local function open(name)
  vim.cmd("hide edit " .. name)
  local buffer = vim.api.nvim_get_current_buf()
  assert(vim.wait(20000, function()
    return #vim.lsp.get_clients({ bufnr = buffer }) > 0
  end), "no server attached")
  settle(buffer)
  return buffer
end

local function set_line(buffer, number, text)
  vim.api.nvim_buf_set_lines(buffer, number, number + 1, true, { text })
  settle(buffer)
end

local function marks(buffer)
  local serious = vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })
  return vim.tbl_map(function(mark)
    return {
      code = mark.code,
      text = vim.api.nvim_buf_get_text(buffer, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1],
      related = vim.tbl_map(function(other)
        return vim.fs.basename(vim.uri_to_fname(other.location.uri))
      end, mark.user_data.lsp.relatedInformation),
    }
  end, serious)
end

local scenarios = {}

function scenarios.edit_and_fix()
  local kubelet, kubeadm = open("kubelet.yaml"), open("kubeadm.yaml")
  local seen = { opened = marks(kubelet) }
  set_line(kubeadm, 2, "networking: {serviceSubnet: 10.32.0.0/16}")
  seen.edited = marks(kubelet)
  set_line(kubeadm, 2, "networking: {serviceSubnet: 10.96.0.0/16}")
  seen.undone = marks(kubelet)
  set_line(kubeadm, 2, "networking: {serviceSubnet: 10.32.0.0/16}")
  vim.api.nvim_win_set_cursor(0, { 3, 30 })
  local tick = vim.b[kubelet].changedtick
  vim.lsp.buf.code_action({ apply = true })
  assert(vim.wait(20000, function()
    return vim.b[kubelet].changedtick ~= tick
  end), "no fix was applied")
  settle(kubelet)
  seen.fixed, seen.line = marks(kubelet), vim.api.nvim_buf_get_lines(kubelet, 2, 3, true)[1]
  return seen
end

function scenarios.wide_text()
  local script = open("up.sh")
  vim.fn.search("\\$PODS", "e")
  local cursor = vim.lsp.util.make_position_params(0, client().offset_encoding)
  return { marks = marks(script), hover = ask(script, "textDocument/hover", cursor).contents.value }
end

function scenarios.retype()
  local seen = { keys = 0, complaints = {} }
  vim.lsp.handlers["window/showMessage"] = function(_, shown)
    table.insert(seen.complaints, shown.message)
  end
  local buffer = open(vim.fn.glob("*"))
  local whole = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
  seen.before = marks(buffer)
  for length = 0, vim.fn.strchars(whole) do
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(vim.fn.strcharpart(whole, 0, length), "\n"))
    settle(buffer)
    seen.keys = length
  end
  seen.after = marks(buffer)
  return seen
end

io.stdout:write(vim.json.encode(scenarios[arg[1]]()))
