// A producer and a consumer of jobs. Run it where the package tabq is installed: node node.mjs
import { open } from "tabq";

const tab = open("jobs");
tab.pushAll(["resize cat.png", "resize dog.png"]);
await tab.sync(); // Now they survive a power cut too.

// A claimed item comes back if this process dies before the ack.
for await (const item of tab.consume({ claim: true, timeout: 100 })) {
  console.log(`${item.id}: ${item.text}`);
  tab.ack(item.id);
}
tab.close();
