// Loaded by pi for one job: the guard before each tool, and the role's MCP servers.
import { spawnSync } from "node:child_process";

export default function (pi) {
  const { hook, mcp } = JSON.parse(process.env.ALF_PI);
  for (const [name, server] of Object.entries(mcp)) {
    pi.registerMcpServer(name, { ...server, exposure: "direct" });
  }
  if (!hook) return;
  pi.on("tool_call", (call) => {
    const input = JSON.stringify({ tool_name: call.toolName, tool_input: call.input, cwd: process.cwd() });
    const guard = spawnSync("/bin/sh", ["-c", hook], { input, encoding: "utf8" });
    if (guard.status !== 0) return { block: true, reason: `The guard failed: ${guard.stderr}` };
    if (!guard.stdout.trim()) return undefined;
    return { block: true, reason: JSON.parse(guard.stdout).hookSpecificOutput.permissionDecisionReason };
  });
}
