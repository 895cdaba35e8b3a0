// usage: mcp_client.cjs TABQ CALLS
// Makes each call, of a JSON array, through the official SDK, and prints the results as one. The SDK starts the
// server with few variables, and checks each result against the tool's output schema.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(program, calls) {
  const client = new Client({ name: "test", version: "1" });
  client.onerror = (error) => {
    throw error;
  };
  await client.connect(new StdioClientTransport({ command: program, args: ["mcp"] }));
  await client.ping();
  await client.listTools();
  const results = [];
  for (const [name, args] of JSON.parse(calls)) results.push(await client.callTool({ name, arguments: args }));
  await client.close();
  console.log(JSON.stringify(results));
}

main(...process.argv.slice(2));
