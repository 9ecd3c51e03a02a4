// Runs one sminer guard before OpenCode's calls. `sminerctl finding undo` takes it out again.
// A guardrail, not a security boundary: whatever goes wrong, the call is let through.
import { execFile } from "node:child_process"
import { dirname, resolve } from "node:path"
import { fileURLToPath } from "node:url"

const GUARD = {}

function ask(event) {
  return new Promise((done) => {
    const script = resolve(dirname(fileURLToPath(import.meta.url)), GUARD.script)
    const words = ["-I", "-S", script, GUARD.id, "--agent=opencode"]
    const child = execFile("python3", words, { timeout: 5000 }, (error, output) => done(error ? "" : output))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
}

async function check(tool, input, cwd) {
  if (!GUARD.tools.includes(tool)) return
  const answer = await ask({ tool_name: tool, tool_input: input, cwd }).then(JSON.parse).catch(() => null)
  if (answer?.decision === "deny") throw new Error(answer.reason)
}

export default {
  id: `sminer-${GUARD.id}`,
  // OpenCode 1
  server: async ({ directory }) => ({ "tool.execute.before": ({ tool }, { args }) => check(tool, args, directory) }),
  // OpenCode 2
  setup: async (context) => {
    await context.tool?.hook("execute.before", ({ tool, input }) => check(tool, input, context.location?.directory))
  },
}
