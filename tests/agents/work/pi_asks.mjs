// An extension that makes pi ask before it runs a shell command.
export default function (pi) {
  pi.on("tool_call", async (call, context) => {
    if (call.toolName !== "bash" || (await context.ui.confirm("Run this?", call.input.command))) return undefined;
    return { block: true, reason: "The user did not allow it." };
  });
}
