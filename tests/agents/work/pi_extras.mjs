// An extension that does, on a word in the prompt, what real extensions do to a turn.
export default function (pi) {
  pi.registerCommand("delegate", { handler: async (text) => void pi.sendUserMessage(text) });
  pi.registerCommand("note", { handler: async (_, context) => context.ui.notify("Noted") });

  let again = false;
  pi.on("input", async ({ text }, { ui }) => {
    again = text === "AGAIN";
    if (text === "HURRY") await ui.confirm("Too late?", "", { timeout: 200 });
    if (text !== "INTERVIEW") return undefined;
    const answers = [await ui.select("Colour?", ["Red", "Blue"]), await ui.input("Name?"), await ui.editor("Edit")];
    return { action: "transform", text: `SAY<${answers.join(" ")}>` };
  });
  pi.on("agent_settled", () => void (again && pi.sendUserMessage("SLOW1 SAY<second run>")));
  pi.on("session_start", async (_, { ui }) => void (process.env.GREET && (await ui.confirm("Start?", ""))));

  pi.registerProvider("priced", {
    baseUrl: "http://127.0.0.1:8099/v1",
    api: "openai-completions",
    apiKey: "dummy",
    models: [
      {
        id: "dear",
        name: "dear",
        input: ["text"],
        cost: { input: 1000, output: 2000, cacheRead: 0, cacheWrite: 0 },
        contextWindow: 128000,
        maxTokens: 1000,
      },
    ],
  });
}
